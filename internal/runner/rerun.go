package runner

import (
	"context"
	"slices"

	"clp/internal/config"
	"clp/internal/lifecycle"
	"clp/internal/runner/report"
)

// maxReruns bounds the reruns of one check, each of which may reveal another waived test that aborts the runner.
const maxReruns = 8

// RunExcludingWaived runs a check. While only waived tests fail, it runs the check again without them, because a
// failure may abort the runner or skip the rest of the command. combined has the first run's exit status and
// the tests of all runs. last is the final run: if it passed, the waived tests were the only cause of failure.
func (target Target) RunExcludingWaived(ctx context.Context, check config.Check, waivers []lifecycle.Waiver) (combined, last CheckRun, err error) {
	combined, err = target.RunCheck(ctx, check)
	last = combined
	var excluded []report.Case
	for range maxReruns {
		failures := last.ListFailures()
		if err != nil || last.TimedOut || len(failures) == 0 || slices.ContainsFunc(failures, func(test report.Case) bool {
			return !IsWaived(waivers, test) || ContainsTest(excluded, test)
		}) {
			break
		}
		excluded = append(excluded, failures...)
		last, err = target.RunCheck(ctx, excludeTests(check, excluded))
		combined.Cases, combined.Duration = mergeCases(combined.Cases, last.Cases), combined.Duration+last.Duration
		combined.Tests, combined.FailedCount = countPassed(combined.Cases), len(combined.ListFailures())
	}
	return combined, last, err
}

// IsWaived reports whether one of waivers covers the failure of test on the base.
func IsWaived(waivers []lifecycle.Waiver, test report.Case) bool {
	id := lifecycle.GetWaiverID(lifecycle.CodeOldFailure, test.Identity())
	return !test.Broken && slices.ContainsFunc(waivers, func(waiver lifecycle.Waiver) bool { return waiver.ID == id })
}

// ContainsTest reports whether one of tests has the identity of test.
func ContainsTest(tests []report.Case, test report.Case) bool {
	return slices.ContainsFunc(tests, func(other report.Case) bool { return other.Identity() == test.Identity() })
}

// mergeCases returns each test's worst result in two runs, except that any result replaces a skip.
func mergeCases(earlier, later []report.Case) []report.Case {
	rankTests := func(tests []report.Case) map[string]int {
		ranks := map[string]int{}
		for _, test := range tests {
			rank := 1 + slices.Index([]report.Status{report.Skipped, report.Passed, report.Failed}, test.Status)
			ranks[test.Identity()] = max(ranks[test.Identity()], rank)
		}
		return ranks
	}
	earlierRanks, laterRanks := rankTests(earlier), rankTests(later)
	isReplaced := func(test report.Case) bool { return laterRanks[test.Identity()] > earlierRanks[test.Identity()] }
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(earlier), isReplaced),
		slices.DeleteFunc(slices.Clone(later), func(test report.Case) bool { return !isReplaced(test) }),
	)
}
