package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"clp/internal/finding"
)

const fixtureDir = "testdata/runner-reports"

func readFixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(fixtureDir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parseString(content string) ([]Case, error) {
	parser := Parser{Dir: "/project"}
	return parser.Parse(strings.NewReader(content))
}

func mustParse(t *testing.T, content string) []Case {
	t.Helper()
	cases, err := parseString(content)
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func listFixtures(t testing.TB) []string {
	var names []string
	for _, row := range strings.Split(strings.TrimSpace(readFixture(t, "MANIFEST.tsv")), "\n")[1:] {
		names = append(names, strings.Fields(row)[0])
	}
	return names
}

// summarizeReport returns the counts "passed failed skipped broken", or the error's code.
func summarizeReport(content string) string {
	cases, err := parseString(content)
	if err != nil {
		return finding.Of(err)[0].Code
	}
	counts, broken := map[Status]int{}, 0
	for _, c := range cases {
		if c.Broken {
			broken++
		} else {
			counts[c.Status]++
		}
	}
	return fmt.Sprint(counts[Passed], counts[Failed], counts[Skipped], broken)
}

func TestEverySavedReport(t *testing.T) {
	expectedCounts := map[string]string{
		"node/basic.tap": "8 3 5 0", "node/basic.xml": "9 2 4 0", "node/broken.xml": "0 0 0 1",
		"node/todo.xml": "0 0 1 0", "node/exit0.xml": "0 0 1 0", "node/only.xml": "2 1 0 0",
		"node/parent-fails.xml": "1 0 0 1", "node20/only-flag.xml": "1 0 2 0", "node24/only-flag.xml": "1 0 1 0",
		"node20/nomatch.xml": "0 0 2 0", "node24/nomatch.xml": "0 0 1 0",

		"vitest/basic.xml": "9 2 3 0", "vitest/basic.json": "9 2 3 0", "vitest/broken.xml": "0 0 0 1",
		"vitest/unhandled.xml": "1 0 0 0", "vitest/retry.xml": "1 0 0 0", "vitest/only.xml": "2 0 1 0",
		"vitest/only-ci.xml": "1 1 1 0", "vitest/nomatch.xml": "0 0 1 0", "vitest/nofiles.xml": "0 0 0 0",
		"vitest/snap-ci.xml": "0 1 0 0", "vitest/snap.xml": "1 0 0 0",

		"jest/basic.xml": "10 2 2 0", "jest/basic-file.xml": "10 2 2 0", "jest/basic.json": "8 2 4 0",
		"jest/broken.xml": "0 0 0 0", "jest/broken-reported.xml": "0 0 0 2", "jest/retry.xml": "1 0 0 0",
		"jest/only-ci.xml": "2 0 1 0", "jest/nomatch.xml": "0 0 1 0", "jest/nofiles.xml": "0 0 0 0",
		"jest/snap-ci-env.xml": "0 1 0 0", "jest/snap-ci.xml": "0 1 0 0", "jest/snap.xml": "1 0 0 0",

		"pytest/basic.xml": "10 4 3 0", "pytest/basic-xunit1.xml": "9 5 3 0", "pytest/broken.xml": "0 0 0 1",
		"pytest/hook.xml": "2 0 0 0", "pytest/deselect.xml": "1 0 0 0", "pytest/exit0.xml": "1 1 0 0",
		"pytest/modskip.xml": "1 0 1 0", "pytest/empty.xml": "0 0 0 0", "pytest/k-filter.xml": "1 0 0 0",

		"cargo/basic.txt": "3 1 2 0", "cargo/basic-no-fail-fast.txt": "6 1 2 0", "cargo/nomatch.txt": "0 0 0 0",
		"cargo/broken.txt": "0 0 0 1", "cargo/json-on-stable.txt": "report-unknown", "cargo/junit-on-stable.txt": "report-unknown",

		"go/basic.jsonl": "9 4 3 0", "go/broken.jsonl": "0 0 0 1", "go/exit0.jsonl": "0 1 0 0",
		"go/mainnorun.jsonl": "0 0 0 0", "go/tagged.jsonl": "0 0 0 0", "go/panics.jsonl": "0 1 0 0",
		"go/notests.jsonl": "0 0 0 0", "go/printed-lines.jsonl": "2 0 0 0", "go/green-first.jsonl": "1 0 0 0",
		"go/green-cached.jsonl": "report-cached", "go/nomatch.jsonl": "0 0 0 0", "go/goflags-skip.jsonl": "0 0 0 0",
		"go/gotestsum-basic.xml": "9 4 3 0", "go/gotestsum-broken.xml": "0 0 0 1",
		"go/gotestsum-exit0.xml": "0 1 0 0", "go/gotestsum-panics.xml": "0 1 0 0",
	}
	anyVersion := strings.NewReplacer("node20", "node", "node24", "node", "pytest7", "pytest", "pytest9", "pytest")
	for _, name := range listFixtures(t) {
		expected, found := expectedCounts[name]
		if !found {
			expected = expectedCounts[anyVersion.Replace(name)]
		}
		content := readFixture(t, name)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		for form, variant := range map[string]string{
			"as saved":     content,
			"BOM and CRLF": "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n"),
			"UTF-16":       utf16,
			"among logs":   "\n> shop@1.0.0 test\n> run <all>\n{\"level\":30}\n\xff\n" + content + "\nnpm error <done> {\n",
		} {
			if actual := summarizeReport(variant); actual != expected {
				t.Errorf("%s, %s: got %s, expected %s", name, form, actual, expected)
			}
		}
	}
}

func TestNamesAreTheSameInEveryCheckout(t *testing.T) {
	for name, expected := range map[string]string{
		"cargo/basic-no-fail-fast.txt": "shop doc-tests > src/lib.rs - one",
		"cargo/basic.txt":              "shop src/lib.rs > tests > fail",
		"go/basic.jsonl":               "example.test/shop/basic > TestOrder/nbsp_ideo_zw\u200bend",
		"jest/basic.json":              "basic.test.js > 주문 취소 > dup",
		"node20/broken.xml":            "broken.test.mjs",
		"node24/basic.xml":             `basic.test.mjs > 주문 취소 > [ORD-001] cancel #1 "quoted"`,
		"node24/basic.tap":             `주문 취소 > [ORD-001] cancel #1 "quoted"`,
		"pytest9/basic.xml":            "test_order.TestGroup > test_method",
	} {
		if actual := joinNames(mustParse(t, readFixture(t, name))); !strings.Contains("|"+actual+"|", "|"+expected+"|") {
			t.Errorf("%s: no %q in %q", name, expected, actual)
		}
	}
}

func joinNames(cases []Case) string {
	var caseNames []string
	for _, c := range cases {
		caseNames = append(caseNames, c.Name())
	}
	return strings.Join(caseNames, "|")
}

func TestFailuresIncludeOutput(t *testing.T) {
	for name, expected := range map[string]string{
		"cargo/basic.txt": "left: 1", "cargo/broken.txt": "undefined_fn", "go/basic.jsonl": "got 1, want 2",
		"go/broken.jsonl": "undefined: undefinedFn", "jest/basic.json": "(basic.test.js:3:32)",
		"node20/basic.tap": "1 == 2", "pytest7/broken.xml": "SyntaxError", "vitest/basic.xml": "expected 1 to be 2",
	} {
		var output string
		for _, c := range mustParse(t, readFixture(t, name)) {
			output += c.Output
		}
		if !strings.Contains(output, expected) {
			t.Errorf("%s: no %q in %q", name, expected, output)
		}
	}
}

func TestJestCountsAssertions(t *testing.T) {
	for name, expected := range map[string]bool{"jest/basic.json": true, "vitest/basic.json": false} {
		index := NewIndex(mustParse(t, readFixture(t, name)))
		actual := []bool{index.FindByTitle("no assertions")[0].NoAssertions, index.FindByTitle("pass")[0].NoAssertions}
		if diff := cmp.Diff([]bool{expected, false}, actual); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTruncatedReportNeverPasses(t *testing.T) {
	for _, name := range []string{"go/green-first.jsonl", "vitest/snap.xml", "vitest/basic.json", "node24/basic.tap", "cargo/basic.txt"} {
		content := readFixture(t, name)
		for end := range len(content) * 9 / 10 {
			if cases, err := parseString(content[:end]); err == nil && (len(cases) != 1 || cases[0].Status != Failed) {
				t.Fatalf("%s truncated at %d parses as %s", name, end, summarizeReport(content[:end]))
			}
		}
	}
}

func formatGoEvents(events ...string) string {
	var out strings.Builder
	for _, event := range events {
		action, test, _ := strings.Cut(event, " ")
		fmt.Fprintf(&out, `{"Action":%q,"Package":"p","Test":%q}`+"\n", action, test)
	}
	return out.String()
}

func TestReportEdgeCases(t *testing.T) {
	const jest = `{"numTotalTests":1,"testResults":[{"name":"a.js","assertionResults":[{"title":"a","status":"passed"}]}]}` + "\n"
	for name, c := range map[string]struct{ report, expected string }{
		"blank":                   {" \n", "report-empty"},
		"plain go test":           {"ok  \tshop\t0.1s\n", "report-unknown"},
		"go test never ends":      {formatGoEvents("run TestA", "fail"), "0 1 0 0"},
		"go package fails alone":  {formatGoEvents("run TestA", "pass TestA", "fail"), "1 0 0 1"},
		"go -count=2":             {formatGoEvents("run TestA", "fail TestA", "run TestA", "pass TestA", "fail"), "1 1 0 0"},
		"go skips two levels":     {formatGoEvents("skip TestA/b/c", "pass TestA/b", "pass TestA", "pass"), "0 0 3 0"},
		"go benchmark":            {formatGoEvents("run BenchmarkA", "pass"), "0 0 0 0"},
		"go before 1.24":          {"FAIL\tq [build failed]\n" + formatGoEvents("pass TestA", "pass"), "1 0 0 1"},
		"two Jest reports":        {jest + "> next\n" + jest, "2 0 0 0"},
		"Jest file fails to load": {`{"testResults":[{"name":"a.js","status":"failed","assertionResults":[]}]}`, "0 0 0 1"},
		"Jest interrupted":        {`{"testResults":[],"wasInterrupted":true}`, "report-damaged"},
		"TAP without a version":   {"1..2\nok 1 a\nnot ok 2 b\n", "1 1 0 0"},
		"TAP short of its plan":   {"1..2\nok 1 a\n", "report-damaged"},
		"TAP bails out":           {"1..2\nok 1 a\nBail out! no db\n", "1 0 0 1"},
		"TAP quotes a result":     {"1..1\nnot ok 1 a\n  ---\n  e: |\n    ok 2 b\n  ...\n", "0 1 0 0"},
		"TAP escaped directive":   {"1..1\nok 1 - a \\# SKIP\n", "1 0 0 0"},
		"TAP todo parent":         {"1..1\n    ok 1 - b\nok 1 - a # TODO\n", "0 0 1 0"},
		"TAP hook fails":          {"1..1\n    not ok 1 - b\nnot ok 1 - a\n  ---\n  failureType: 'hookFailed'\n  ...\n", "0 2 0 0"},
		"cargo quotes results":    {"running 1 test\ntest a ... FAILED\nfailures:\n---- a stdout ----\ntest b ... ok\ntest result: ok. 9 passed; 0 failed; 0 ignored\nfailures:\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n", "0 1 0 0"},
		"cargo --quiet":           {"running 1 test\n.\ntest result: ok. 1 passed; 0 failed; 0 ignored\n", "report-damaged"},
		"cargo binary aborts":     {"running 2 tests\ntest a ... ok\nerror: test failed, to rerun\n", "1 0 0 1"},
		"Surefire":                {`<testsuite name="A"><testcase classname="A" name="b"><flakyFailure/></testcase><testcase name="c" status="notrun"/></testsuite>`, "1 0 1 0"},
		"color in XML":            {"<testsuite><testcase name=\"a\"><failure>\x1b[31m\x00</failure></testcase></testsuite>", "0 1 0 0"},
		"suite error":             {`<testsuite name="A"><error message="x"/></testsuite>`, "0 0 0 1"},
		"deep XML":                {strings.Repeat("<testsuite>", 1e5), "report-too-deep"},
		"deep TAP":                {"1..1\n" + strings.Repeat(" ", 999) + "ok 1\n", "report-too-deep"},
	} {
		if actual := summarizeReport(c.report); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", name, actual, c.expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range listFixtures(f) {
		f.Add([]byte(readFixture(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cases, _ := parseString(string(data))
		for _, c := range cases {
			if c.Broken && c.Status != Failed || c.Status == Passed && len(c.Path) == 0 {
				t.Errorf("inconsistent case %+v", c)
			}
		}
		NewIndex(cases)
		FindMissingDependency(string(data), 1, "a/b.py")
		if changed := append(FindRemoved(cases, cases), FindAdded(cases, cases)...); len(changed) > 0 {
			t.Errorf("a run differs from itself: %+v", changed)
		}
	})
}
