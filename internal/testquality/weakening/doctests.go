package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// scanDocTests reports Rust doctests that cargo no longer runs.
func scanDocTests(files []File) []Weakening {
	var found []Weakening
	for _, f := range files {
		if syntax.DetectLanguage(f.OldPath) != syntax.Rust || syntax.DetectLanguage(f.NewPath) != syntax.Rust {
			continue
		}
		base, head := findDocTests(f.OldPath, f.Old), findDocTests(f.NewPath, f.New)
		for i := 0; len(base) == len(head) && i < len(head); i++ {
			if base[i].runs && (!head[i].runs || head[i].countHiddenReturns() > base[i].countHiddenReturns()) {
				found = append(found, Weakening{
					Rule: skipAdded, File: f.NewPath, Line: head[i].line, Message: "a documentation test is skipped where it used to run", Evidence: strings.Join(head[i].code, "\n"),
				})
			}
		}
	}
	return found
}

var conditionalFence = text.Pattern("^\\s*#!?\\[cfg_attr\\(.*doc = \" ?```")

type docTest struct {
	line int
	runs bool
	code []string
}

var hiddenExit = text.Pattern(`^# .*\breturn( Ok\(\(\)\))?\s*(;|\}|$)`)

// countHiddenReturns counts the return statements on lines that rustdoc hides.
func (d docTest) countHiddenReturns() int {
	return len(filter(d.code, hiddenExit().MatchString))
}

func findDocTests(file string, content []byte) []docTest {
	var tests []docTest
	open := false
	for n, line := range strings.Split(syntax.Decode(file, content), "\n") {
		if !open && conditionalFence().MatchString(line) {
			line = "///```conditional"
		}
		line = strings.TrimSpace(line)
		if !syntax.HasAnyPrefix(line, "///", "//!") {
			continue
		}
		line = strings.TrimSpace(line[len("///"):])
		info, fence := strings.CutPrefix(line, "```")
		open = open != fence
		if open && fence {
			tests = append(tests, docTest{line: n + 1, runs: info == "" || info == "rust"})
		}
		if open {
			tests[len(tests)-1].code = append(tests[len(tests)-1].code, line)
		}
	}
	return tests
}
