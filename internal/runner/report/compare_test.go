package report

import (
	"strings"
	"testing"
)

// parseCases parses tokens of the form "suite/parent/name". The suffix "!" means Failed, and "?" Skipped.
func parseCases(tokens string) []Case {
	var cases []Case
	for token := range strings.FieldsSeq(tokens) {
		parts := strings.Split(strings.TrimRight(token, "!?"), "/")
		c := Case{Suite: parts[0], Path: parts[1:], Status: Passed}
		if strings.HasSuffix(token, "!") {
			c.Status = Failed
		} else if strings.HasSuffix(token, "?") {
			c.Status = Skipped
		}
		cases = append(cases, c)
	}
	return cases
}

func TestRemovedAndAddedTests(t *testing.T) {
	for name, c := range map[string]struct{ base, head, removed, added string }{
		"deleted":                      {"s/a s/b", "s/a", "s/b", ""},
		"skipped":                      {"s/a", "s/a?", "s/a", ""},
		"now fails":                    {"s/a", "s/a!", "", ""},
		"never passed":                 {"s/a! s/b?", "", "", ""},
		"fixed":                        {"s/a! s/b?", "s/a s/b", "", ""},
		"renamed":                      {"s/a", "s/b", "s/a", "s/b"},
		"moved":                        {"s/d/a s/b", "t/e/a t/b", "", ""},
		"a Python example moved":       {"shop/shop.total", "store.price/store.price.total", "", ""},
		"moved and skipped":            {"s/a", "t/a?", "s/a", ""},
		"same name existed in base":    {"s/a t/a", "t/a", "s/a", ""},
		"same name failed in base":     {"s/a t/a!", "t/a", "s/a", ""},
		"one duplicate deleted":        {"s/a s/a", "s/a", "s/a", ""},
		"passing duplicate deleted":    {"s/a s/a!", "s/a!", "s/a", ""},
		"full path precedes name":      {"s/d/a s/e/a", "t/e/a", "s/d/a", ""},
		"one move explains one test":   {"s/a", "t/a u/a", "", "u/a"},
		"new tests that prove nothing": {"", "s/a! s/b?", "", ""},
	} {
		base, head := parseCases(c.base), parseCases(c.head)
		if actual, expected := joinNames(FindRemoved(base, head)), joinNames(parseCases(c.removed)); actual != expected {
			t.Errorf("%s: removed %q, expected %q", name, actual, expected)
		}
		if actual, expected := joinNames(FindAdded(base, head)), joinNames(parseCases(c.added)); actual != expected {
			t.Errorf("%s: added %q, expected %q", name, actual, expected)
		}
	}
}

func TestMovedRustDocTestsMatch(t *testing.T) {
	newDocTest := func(file, item string) Case {
		return Case{Suite: "shop doc-tests", File: file, Path: []string{file + " - " + item}, Status: Passed}
	}
	base := []Case{newDocTest("src/tax.rs", "tax"), newDocTest("src/tax.rs", "tax::of"), newDocTest("src/tax.rs", "tax::rate")}
	head := []Case{newDocTest("src/levy/mod.rs", "levy"), newDocTest("src/levy/mod.rs", "levy::of"), newDocTest("src/lib.rs", "other")}
	if actual, expected := joinNames(FindRemoved(base, head)), joinNames(base[2:]); actual != expected {
		t.Errorf("removed %q, expected %q", actual, expected)
	}
}

func TestRegressed(t *testing.T) {
	regressions := FindRegressions(parseCases("s/a s/b s/c! t/c s/d!"), parseCases("s/a! t/b! s/c! t/d! s/new!"))
	if actual, expected := joinNames(regressions), joinNames(parseCases("s/a! t/b!")); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
