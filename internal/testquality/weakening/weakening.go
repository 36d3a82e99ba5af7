// Package weakening finds the edits in a diff that make tests easier to pass.
// It runs nothing, and compares tokens, so code in a comment or a string does not count.
package weakening

import (
	"bytes"
	"cmp"
	"slices"

	"clp/internal/testquality/syntax"
)

// File is one changed file. OldPath is empty when it was added, NewPath when it was deleted.
type File struct {
	OldPath, NewPath string
	Old, New         []byte
}

// A Weakening is one edit that makes tests easier to pass.
type Weakening struct {
	Rule      string
	File      string
	Line      int      // in the new file, or in the old file for a deleted test
	Test      string   // the test or group as the source names it, or ""
	Enclosing []string // its groups, classes and parent tests, outermost first
	Message   string
	Evidence  string // the relevant code, independent of formatting and line numbers; part of the waiver id
}

// Subject returns a noun phrase for what was weakened.
func (w Weakening) Subject() string {
	if w.Rule == runnerSetting || w.Rule == runnerHook {
		return "the way that the tests are run"
	}
	return "the test"
}

// IsUncollected reports whether the finding infers that the runner does not collect the test, which a test report can refute.
func (w Weakening) IsUncollected() bool { return w.Rule == testHidden && w.Test != "" }

// Rename pairs a test or a named table row with what it became.
type Rename struct {
	OldFile, OldName, NewFile, NewName string
	OldEnclosing, NewEnclosing         []string
}

// Test is a test as its source declares it.
type Test struct {
	File, Name string
	Enclosing  []string
	Line       int
	Asserts    bool // can fail, directly or through a helper
}

// Result describes the effect of a change on the tests.
type Result struct {
	Weakenings []Weakening
	Renamed    []Rename
}

// IsSource reports whether file is the project's own code or the configuration of its tests. Scan needs production
// code to distinguish a test that was deleted with the code it covers from one that was deleted alone.
func IsSource(file string) bool {
	return !syntax.IsVendored(file) && (syntax.DetectLanguage(file) != 0 || syntax.DetectConfigKind(file) != 0 || syntax.IsOtherLanguageTest(file))
}

// Scan compares the two sides of a change. It needs every changed file for which IsSource is true.
func Scan(files []File) Result {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return f.OldPath == f.NewPath && bytes.Equal(f.Old, f.New)
	})
	c := newChange(files)
	c.pairUnits()
	c.compare()
	settings := diffLines(files, func(file string) bool { return syntax.DetectConfigKind(file) != 0 })
	commands := diffCommands(settings)
	found := slices.Concat(c.result.Weakenings, c.scanSettings(settings, commands), scanStepConditions(files), scanDocTests(files), c.scanOtherTests())
	if len(found) == 0 {
		found = c.scanCommentedLines(commands)
	}
	slices.SortStableFunc(found, compareLocations)
	c.result.Weakenings = found
	return c.result
}

func compareLocations(a, b Weakening) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// FindTests returns the tests and subtests that a file declares, in order.
func FindTests(path string, content []byte) []Test {
	var side side
	side.add(path, content, matcher{})
	side.linkHelpers()
	var tests []Test
	for _, u := range side.units {
		if u.role == test {
			tests = append(tests, u.toTest())
		}
	}
	return tests
}
