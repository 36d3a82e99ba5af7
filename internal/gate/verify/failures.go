package verify

import (
	"context"
	"slices"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
	"clp/internal/text"
)

// runChecks runs the checks in order, up to the first that fails.
func (v *verifier) runChecks(ctx context.Context) (*runner.TestRun, error) {
	all := &runner.TestRun{Complete: true}
	for i, check := range v.Settings.Checks {
		v.options.Progress("running " + check.Name)
		run, last, err := v.target.RunExcludingWaived(ctx, check, v.runner.Waivers)
		v.cases = append(v.cases, run.Cases...)
		if err == nil && !run.Passed {
			run.Passed, err = v.explainFailure(ctx, check, run, last)
		}
		if err != nil {
			return nil, err
		}
		v.result.Checks, all.Cases = append(v.result.Checks, run.CheckResult), v.cases
		if !run.Passed {
			unreported := slices.ContainsFunc(v.Settings.Checks[i+1:], func(c config.Check) bool { return c.Report != "" })
			all.Complete = !unreported && run.ReportError == "" && !run.TimedOut && !slices.ContainsFunc(run.Cases, func(c report.Case) bool { return c.Broken })
			break
		}
	}
	return all, nil
}

// explainFailure reports why a check failed. It returns true if a person has waived every failure. See runner.Target.RunExcludingWaived for run and last.
func (v *verifier) explainFailure(ctx context.Context, check config.Check, run, last runner.CheckRun) (waived bool, err error) {
	if len(run.ListFailures()) == 0 || run.TimedOut {
		v.add(describeCheckFailure(check, run))
		return false, nil
	}
	base, err := v.runBase()
	if err != nil {
		return false, err
	}
	waived, err = v.explainFailedTests(ctx, check, run.ListFailures(), base)
	if !waived || last.Passed {
		return waived, err
	}
	unconfirmed := finding.New(lifecycle.CodeWaiverUnconfirmed, "clp has not seen the check %s pass without its waived tests, so they may hide another failure or tests that never ran", check.Name)
	switch {
	case len(last.ListFailures()) > 0:
		unconfirmed = unconfirmed.WithFix("clp cannot make this command skip a test: fix the test, or have the command skip those that $%s lists", runner.SkipVariable)
	case slices.Contains(base.PassedChecks, check.Name):
		failure := describeCheckFailure(check, last)
		failure.Message += ", also without its waived tests; on the base it then passes"
		v.add(failure)
		return false, nil
	default:
		unconfirmed = unconfirmed.WithDetail(text.Tail(last.Output, runner.OutputLines)).WithFix("without them it still fails, on the base too: fix that failure")
	}
	v.add(unconfirmed.AsWarning())
	return true, nil
}

// describeCheckFailure returns the finding for a check that timed out, or failed with no failed test.
func describeCheckFailure(check config.Check, run runner.CheckRun) finding.Finding {
	failure := finding.New("check-failed", "the check %s %s", check.Name, run.ExitStatus).WithDetail(text.Tail(run.Output, runner.OutputLines))
	switch {
	case run.TimedOut:
		return failure.WithFix("make it faster, or have a person raise its timeout in %s", config.FileName)
	case run.ExitStatus == "":
		return finding.New("report-unreadable", "the check %s gave no report that clp can read: %s", check.Name, run.ReportError).
			WithDetail(failure.Detail).WithFix("it must give JUnit XML, go test -json, Jest or Vitest JSON, TAP or cargo's output")
	}
	return failure.WithFix("run it to see more: %s", check.Run)
}

// explainFailedTests attributes each failure to the change, to the base or to clp's checkout. It returns true if all are waived.
func (v *verifier) explainFailedTests(ctx context.Context, check config.Check, failures []report.Case, base *runner.TestRun) (waived bool, err error) {
	baseFailureCounts := map[string]int{} // tests may share a name, and each failure on the base accounts for one
	for _, test := range base.Cases {
		if test.Status == report.Failed {
			baseFailureCounts[test.Identity()]++
		}
	}
	var reference *referenceRun
	var couldNotRun []report.Case
	if slices.ContainsFunc(failures, func(test report.Case) bool {
		return baseFailureCounts[test.Identity()] > 0 && !runner.IsWaived(v.runner.Waivers, test)
	}) {
		if reference, err = v.runReference(ctx, check); err != nil {
			return false, err
		}
	}
	waivedCount := 0
	for _, test := range failures {
		failsOnBase := baseFailureCounts[test.Identity()] > 0
		baseFailureCounts[test.Identity()]--
		failure := finding.New("test-failed", "%s failed", test.Name()).At(test.File, 0).WithDetail(report.Excerpt(test))
		switch {
		case failsOnBase && reference.hasPassed(test):
			couldNotRun = append(couldNotRun, test)
		case failsOnBase && !test.Broken && base.Complete:
			failure.Code, failure.Message = lifecycle.CodeOldFailure, test.Name()+" fails, and already fails on the base"
			if v.addWaivable(failure.WithFix("fix it"), true, test.Identity()) {
				waivedCount++
			}
		default:
			if test.Broken {
				failure.Message = test.Name() + " did not build, or failed outside any test"
			}
			v.add(failure.WithFix("change the code until it passes; do not weaken the test"))
		}
	}
	if len(couldNotRun) == 0 {
		return waivedCount == len(failures), nil
	}
	findings, err := v.explainCouldNotRun(reference, couldNotRun)
	v.add(findings...)
	return false, err
}
