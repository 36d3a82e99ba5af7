// Package report parses test reports, finds a scenario's tests in them, and compares two runs.
package report

import (
	"cmp"
	"strings"
)

// Status is a test's outcome.
type Status string

// Skipped includes every other outcome that proves nothing: a todo, an expected failure, a parent whose subtests are all skipped,
// and a file that ran no test.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// A Case is one test in one run.
type Case struct {
	// Suite is the package, class, file or cargo binary, the same in every
	// checkout. It is empty where the report names none.
	Suite string `json:"suite,omitempty"`
	// Path contains the names of the parents and then of the test. It is empty if the case represents the whole suite.
	Path []string `json:"path,omitempty"`
	// Separator is set if the report gave Path as one string, in which case a title that contains it may have been split.
	Separator string `json:"separator,omitempty"`
	File      string `json:"file,omitempty"`
	Status    Status `json:"status"`
	// Output is the text of a failure.
	Output string `json:"output,omitempty"`
	// Broken is set for a failure outside any test, such as a compile error.
	Broken bool `json:"broken,omitempty"`
	// NoAssertions is set if the runner reported an assertion count of zero.
	NoAssertions bool `json:"no_assertions,omitempty"`
}

// Name returns the display name, which waivers also use.
func (c Case) Name() string {
	name := strings.Join(c.Path, cmp.Or(c.Separator, " > "))
	if c.Suite != "" && name != "" {
		return c.Suite + " > " + name
	}
	return cmp.Or(name, c.Suite, "the test run")
}

// Identity returns a key that is equal for the same test in two runs, and for duplicate tests.
func (c Case) Identity() string { return c.Suite + "\x1e" + c.pathKey() }

func (c Case) pathKey() string { return strings.Join(c.Path, cmp.Or(c.Separator, "\x1f")) }

func newBrokenSuite(suite, output string) Case {
	return Case{Suite: suite, Status: Failed, Broken: true, Output: output}
}

// toFileCase converts a case that the runner named after file to a case for the whole file.
func (c Case) toFileCase(file string) Case {
	if c.Status == Failed {
		c.Broken = true
	} else {
		c.Status = Skipped
	}
	c.Suite, c.File, c.Path, c.Separator = file, file, nil, ""
	return c
}
