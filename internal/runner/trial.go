package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/runner/report"
	"clp/internal/text"
	"clp/internal/workspace"
)

// A Trial is one run of a check outside any change.
type Trial struct {
	// TestCount counts every test in the report, including those that failed or were skipped.
	TestCount    int  `json:"tests"`
	FailedCount  int  `json:"failed"`
	SkippedCount int  `json:"skipped"`
	Passed       bool `json:"passed"`
	// Findings explain a failure, a report without tests, and files that the check left uncommitted.
	Findings finding.List `json:"-"`
}

// TryCheck runs a check in the current checkout as verify would, and deletes the report files that it wrote.
// The check need not be committed.
func TryCheck(ctx context.Context, w *workspace.Workspace, check config.Check) (*Trial, error) {
	vars, varsErr := w.PrepareEnvironment(NoChange)
	target := Target{Workspace: w, Checkout: w.CurrentCheckout, Vars: vars}
	retained, clearErr := target.clearReports(check)
	uncommittedBefore, statusErr := w.Git.ListUncommitted()
	if err := errors.Join(varsErr, clearErr, statusErr); err != nil {
		return nil, err
	}
	run, runErr := target.RunCheck(ctx, check)
	reports, err := target.listReportFiles(check)
	for _, name := range reports {
		if _, isRetained := retained[name]; !isRetained {
			err = errors.Join(err, os.Remove(filepath.Join(w.CurrentCheckout.Dir, name)))
		}
	}
	uncommitted, statusErr := w.Git.ListUncommitted()
	if err := errors.Join(runErr, err, statusErr); err != nil {
		return nil, err
	}
	trial := &Trial{Passed: run.Passed}
	for _, c := range run.Cases {
		if len(c.Path) == 0 { // a whole suite, not a test
			continue
		}
		trial.TestCount++
		switch c.Status {
		case report.Failed:
			trial.FailedCount++
		case report.Skipped:
			trial.SkippedCount++
		}
	}
	trial.Findings = explainTrial(check, run)
	if written := slices.DeleteFunc(uncommitted, func(name string) bool { return slices.Contains(uncommittedBefore, name) }); len(written) > 0 {
		trial.Findings.Add(finding.New("not-ignored", "the check %s wrote %s that git does not ignore, such as %s", check.Name, text.Count(len(written), "file"), written[0]).
			WithFix("add the check's output to .gitignore, or it counts as uncommitted work").AsWarning())
	}
	return trial, nil
}

func explainTrial(check config.Check, run CheckRun) finding.List {
	failures, output := run.ListFailures(), text.Tail(run.Output, OutputLines)
	reason, isMissingDependency := report.FindMissingDependency(run.Output, run.exitCode)
	var result finding.Finding
	switch {
	case run.Passed && (check.Report == "" || run.Tests > 0):
		return nil
	case run.Passed, run.NoReport && run.ExitStatus != "":
		result = finding.New("no-tests", "the check %s ran no test, so it proves no scenario", check.Name).
			WithFix("if the project has tests, correct the check's command in %s", config.FileName).AsWarning()
	case run.TimedOut:
		result = finding.New("check-failed", "the check %s %s", check.Name, run.ExitStatus).
			WithFix("turn off its watch mode, or raise its timeout in %s", config.FileName)
	case isMissingDependency:
		result = finding.New("check-failed", "the check %s could not run: %s", check.Name, reason).
			WithFix("install the project's dependencies, and run clp init --run-checks")
	case len(failures) > 0:
		output = report.Excerpt(failures[0])
		result = finding.New("test-failed", "the check %s has %s; the first is %s", check.Name, text.Count(len(failures), "failure"), failures[0].Name()).
			WithFix("fix the failures, or each change will need a waiver for them")
	case run.ExitStatus != "":
		result = finding.New("check-failed", "the check %s %s", check.Name, run.ExitStatus).WithFix("run it to see more: %s", check.Run)
	default:
		result = finding.New("report-unreadable", "the check %s gave no report that clp can read: %s", check.Name, run.ReportError).
			WithFix("if the project has tests, correct the check's run or report in %s", config.FileName)
	}
	return finding.List{result.WithDetail(strings.TrimSpace(output))}
}
