package report

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"clp/internal/finding"
)

func TestForbiddenXMLCharacters(t *testing.T) {
	for _, character := range []string{
		"\x00", "\x1f", "\uffff", "\ufffe", "\xed\xa0\x80", "\xff", "&#0;", "&#1;", "&#x1B;", "&#X1b;", "&#x0000c;", "&#xFFFF;", "&#65534;",
		"&#xD83D;&#xDE00;", "&#x110000;", "&#99999999999999999999;", "]]\x00>", "-\x01-",
	} {
		report := strings.ReplaceAll(`<?xml version="1.1"?><testsuite name="@"><!--@--><testcase name="a@"><system-out>@<![CDATA[@]]></system-out></testcase>`+
			`<testcase name="&#xAC00;&amp;"><failure message='@'>@</failure></testcase></testsuite>`, "@", character)
		cases, err := parseString(report)
		if err != nil || len(cases) != 2 || cases[0].Status != Passed || cases[1].Status != Failed || cases[1].Path[0] != "가&" {
			t.Errorf("with %q: got %+v, %v", character, cases, err)
		}
	}
}

// verboseReports have a passing and a failing test. Each @ stands for repetitions of filler.
var verboseReports = map[string]struct{ template, filler string }{
	"go events": {formatGoEvents("run TestA") + "@" + formatGoEvents("pass TestA", "run TestA") + "@" + formatGoEvents("fail TestA", "fail"),
		`{"Action":"output","Package":"p","Test":"TestA","Output":"` + strings.Repeat("log ", 200) + `\n"}` + "\n"},
	"go line":        {formatGoEvents("pass TestA", "run TestB") + `{"Action":"output","Package":"p","Test":"TestB","Output":"@"}` + "\n" + formatGoEvents("fail TestB", "fail"), `\"log\u00e9`},
	"TAP lines":      {"@ok 1 a\nnot ok 2 b\n  ---\n@  ...\n1..2\n", "  # a line of the log of a test\n"},
	"TAP line":       {"TAP version 13\nok 1 a\n# @\nnot ok 2 b\n1..2\n", "log "},
	"cargo":          {"@running 2 tests\ntest a ... ok\n@test b ... FAILED\n---- b stdout ----\n@failures:\ntest result: FAILED. 1 passed; 1 failed; 0 ignored\n", "a line of the log of a test\n"},
	"JUnit text":     {`<testsuite><testcase name="a"><system-out>@</system-out></testcase><testcase name="b"><failure message="@">@</failure></testcase></testsuite>`, "é&#xAC00;&lt;"},
	"JUnit sections": {`<testsuite><!--@--><testcase name="a"/><testcase name="b"><error><![CDATA[@]]></error></testcase></testsuite>`, "<log> ]] & "},
	"Jest":           {`{"testResults":[{"assertionResults":[{"title":"a","status":"passed"},{"title":"b","status":"failed","failureMessages":["@"]}]}],"coverageMap":"@"}`, `\\\"é\u00e9}`},
}

// A repeatReader yields content count times, and records the largest live heap that it sees.
type repeatReader struct {
	content       string
	count, offset int
	peakHeap      *uint64
}

func (r *repeatReader) Read(destination []byte) (int, error) {
	if r.offset == len(r.content) {
		r.count, r.offset = r.count-1, 0
	}
	if r.count == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		*r.peakHeap = max(*r.peakHeap, stats.HeapAlloc)
		return 0, io.EOF
	}
	length := copy(destination, r.content[r.offset:])
	r.offset += length
	return length, nil
}

func TestMemoryIsIndependentOfLogSize(t *testing.T) {
	const logSize = 4 << 20
	for name, c := range verboseReports {
		var baseline runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&baseline)
		peakHeap, chunk := baseline.HeapAlloc, strings.Repeat(c.filler, 100)
		var parts []io.Reader
		for part := range strings.SplitSeq(c.template, "@") {
			parts = append(parts, &repeatReader{content: chunk, count: logSize / len(chunk), peakHeap: &peakHeap}, strings.NewReader(part))
		}
		cases, err := new(Parser).Parse(io.MultiReader(parts[1:]...))
		if err != nil || len(cases) != 2 || cases[0].Status != Passed || cases[1].Status != Failed || len(cases[1].Output) > 2*maxOutputSize {
			t.Errorf("%s: got %d cases, %v", name, len(cases), err)
		}
		if growth := peakHeap - baseline.HeapAlloc; growth > logSize/4 {
			t.Errorf("%s: the heap grew by %d bytes", name, growth)
		}
	}
}

func TestTruncationAtEveryOffsetKeepsReportsReadable(t *testing.T) {
	for _, name := range []string{"go line", "JUnit text", "Jest"} {
		c := verboseReports[name]
		for offset := range len(c.filler) {
			padding := strings.Repeat("x", offset)
			report := strings.ReplaceAll(c.template, "@", padding+strings.Repeat(c.filler, 1+maxTokenSize/len(c.filler))+padding)
			if actual := summarizeReport(report); actual != "1 1 0 0" {
				t.Errorf("%s at offset %d: got %s", name, offset, actual)
			}
		}
	}
}

func TestEntryLimitSpansAllReportsOfACheck(t *testing.T) {
	for name, c := range verboseReports {
		parser := Parser{budget: budget{entryCount: maxEntries - 1}}
		_, err := parser.Parse(strings.NewReader(strings.ReplaceAll(c.template, "@", "")))
		if err == nil || finding.Of(err)[0].Code != "report-too-large" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFailuresPastTheOutputBudgetAreStillReported(t *testing.T) {
	count := maxTotalOutputSize/maxOutputSize + 100
	failure := "not ok\n  ---\n  " + strings.Repeat("x", maxOutputSize) + "\n  ...\n"
	cases := mustParse(t, fmt.Sprintf("1..%d\n", count)+strings.Repeat(failure, count))
	if len(cases) != count || cases[0].Output == "" || cases[count-1].Status != Failed || cases[count-1].Output != "" {
		t.Errorf("got %d cases, the last %+v", len(cases), cases[len(cases)-1])
	}
}

func TestReadErrorIsReturned(t *testing.T) {
	expected := errors.New("input/output error")
	if _, err := new(Parser).Parse(io.MultiReader(strings.NewReader("1..1\nok 1\n"), iotest.ErrReader(expected))); !errors.Is(err, expected) {
		t.Errorf("got %v", err)
	}
}
