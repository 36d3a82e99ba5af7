package verify

import (
	"regexp"
	"slices"
	"strings"

	"clp/internal/runner/report"
	"clp/internal/testquality/syntax"
	"clp/internal/testquality/weakening"
	"clp/internal/text"
)

// titlePlaceholder matches what a parametrised test replaces in its title, after regexp.QuoteMeta.
var titlePlaceholder = text.Pattern(`%[a-z#]|\\\$\\\{.*?\\\}|\\\$\w+`)

// newExpectedFailureTest returns a function that reports whether a test's source declares it as expected to
// fail, or gives it no body. Some runners report such a test as passed, so only its source tells.
func (v *verifier) newExpectedFailureTest() func(report.Case) bool {
	declared := map[string][]weakening.Test{}
	return func(test report.Case) bool {
		if _, cached := declared[test.File]; !cached {
			declared[test.File] = v.findExpectedFailures(test.File)
		}
		name := strings.Join(test.Path, " ")
		return slices.ContainsFunc(declared[test.File], func(source weakening.Test) bool {
			title := regexp.QuoteMeta(strings.Join(strings.Split(source.Name, " > "), " "))
			matched, _ := regexp.MatchString(`(?s)(^| )`+titlePlaceholder().ReplaceAllString(title, ".*")+`(\[.*\])?$`, name)
			return matched && !slices.ContainsFunc(source.Enclosing, func(group string) bool {
				return !strings.Contains(test.Name(), group) && !titlePlaceholder().MatchString(regexp.QuoteMeta(group))
			})
		})
	}
}

// findExpectedFailures reads the file that a report names, whose path may start at a workspace
// package. If the report names none, it reads the test files that the change touches.
func (v *verifier) findExpectedFailures(file string) (tests []weakening.Test) {
	var names []string
	if file != "" {
		names = slices.DeleteFunc(slices.Clone(v.runner.ListFiles()), func(name string) bool { return !strings.HasSuffix("/"+name, "/"+file) })
	}
	if len(names) == 0 {
		diff, _ := v.Working.Diff() // checkRules reports the error
		names = slices.DeleteFunc(diff.Paths(), func(name string) bool { return !syntax.IsTest(name) })
	}
	for _, name := range names {
		content, _ := v.w.At(v.Working.Tree).Read(name) // a deleted file declares nothing
		tests = append(tests, weakening.FindExpectedFailures(name, content)...)
	}
	return tests
}
