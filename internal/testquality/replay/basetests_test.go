package replay

import (
	"strings"
	"testing"

	"clp/internal/runner"
	"clp/internal/runner/report"
)

func TestRegressionDetailIncludesMessageBeforeStackTrace(t *testing.T) {
	passed := report.Case{Path: []string{"discounts"}, Status: report.Passed}
	failed := report.Case{Path: passed.Path, Status: report.Failed, Output: "80 !== 90\n" + strings.Repeat("at frame\n", 40)}
	found := findRegressions(&runner.TestRun{Cases: []report.Case{passed}}, &runner.TestRun{Cases: []report.Case{failed}}, func(report.Case) bool { return false })
	if len(found) == 0 || !strings.Contains(found[0].Detail, "80 !== 90") {
		t.Errorf("got %+v", found)
	}
}
