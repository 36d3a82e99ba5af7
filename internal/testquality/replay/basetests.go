package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/runner"
	"clp/internal/runner/report"
	"clp/internal/workspace/project"
)

// checkBaseTests runs the base's tests and runner configuration against the new code.
// If they fail and production code was renamed or moved, it retries with the new names and paths.
func (r replayer) checkBaseTests(ctx context.Context) (findings finding.List, err error) {
	canon, err := r.catalog.ListRetained(r.Tasks())
	if err != nil {
		return nil, err
	}
	pairs, base, err := r.loadPairs(false, canon)
	if err != nil {
		return nil, err
	}
	checks := selectChecks(r.Settings.Checks, pairs, base)
	findings, err = r.replayByRank(ctx, pairs, checks, canon)
	if len(findings) == 0 {
		return nil, err
	}
	pairs, renamed := applyRenames(pairs, base)
	if moved := applyMoves(pairs); moved != nil {
		pairs = moved
	} else if !renamed {
		return findings, nil
	}
	return r.replayByRank(ctx, pairs, checks, canon)
}

// replayByRank runs once for each rank that restores more files, until a run has findings.
func (r replayer) replayByRank(ctx context.Context, pairs []filePair, checks []config.Check, canon []changes.Task) (findings finding.List, err error) {
	var uncertainPaths []string
	for limit := certain; limit <= possible && len(findings) == 0 && err == nil; limit++ {
		o, before := buildOverlay(limit, pairs), len(uncertainPaths)
		for _, p := range pairs {
			if p.rank == likely && p.tests.path != p.code.path {
				o[p.tests.path] = p.tests // restoring a deleted or moved file hides no edit
			} else if p.rank == limit && limit != certain {
				uncertainPaths = append(uncertainPaths, p.tests.path)
			}
		}
		o.addDoctests(pairs, r.w.At(r.Committed.Tree))
		// With an empty overlay, the run would repeat verify.
		if len(uncertainPaths) > before || limit == certain && len(o) > 0 {
			findings, err = r.replayOverlay(ctx, o, checks, canon)
		}
	}
	for i := range findings {
		if len(uncertainPaths) > 0 {
			findings[i].Message += " after also restoring " + strings.Join(uncertainPaths, ", ")
		}
	}
	return findings, err
}

func (r replayer) replayOverlay(ctx context.Context, o overlay, checks []config.Check, canon []changes.Task) (findings finding.List, err error) {
	base, err := r.runner.RunBase(ctx, nil)
	if err != nil {
		return nil, err
	}
	commit, err := r.commitOverlay(r.Committed.Tree, o)
	if err != nil {
		return nil, err
	}
	r.progress("replaying the base's tests against the new code")
	run, err := r.runner.RunChecksAt(ctx, commit, checks, func(scratch project.Checkout, vars []string) {
		findings = r.runSteps(ctx, canon, scratch, vars, "with the base's tests", func(task changes.Task, passed bool) finding.List {
			if passed {
				return nil
			}
			return finding.List{newReplayFailure("the steps of %q fail with the base's tests", task.Title).At(task.File, task.Line)}
		})
	})
	if err != nil {
		return nil, err
	}
	if run.CouldNotRun != "" {
		return finding.List{newCouldNotRun("the base's tests, against the new code,", run.CouldNotRun)}, nil
	}
	return append(findings, findRegressions(base, run, r.catalog.IsSuperseded)...), nil
}

// selectChecks omits trailing checks such as a linter or a coverage threshold, which may fail only because
// the new tests are absent, unless the change edits their scripts.
func selectChecks(checks []config.Check, pairs []filePair, base *referenceIndex) []config.Check {
	edited := map[string]bool{}
	for _, p := range pairs {
		if name := cmp.Or(p.tests.path, p.code.path); p.rank <= possible {
			for _, script := range append(base.findEditedScripts(p), name) {
				for _, referrer := range base.findRunners(script) {
					edited[referrer.name] = true
				}
			}
		}
	}
	for len(checks) > 0 {
		last := checks[len(checks)-1]
		if last.Report != "" || strings.Contains(last.Name+last.Run, "test") || edited[last.Run] {
			break
		}
		checks = checks[:len(checks)-1]
	}
	return checks
}

func newReplayFailure(format string, args ...any) finding.Finding {
	return finding.New("replay-failed", format, args...).WithFix("check that the contract really changes this behaviour")
}

func findRegressions(base, run *runner.TestRun, releases func(report.Case) bool) (findings finding.List) {
	if !slices.ContainsFunc(base.Cases, func(c report.Case) bool { return c.Status == report.Passed }) && len(base.FailedChecks)+len(base.Cases) > 0 {
		return nil // no test passes on the base, so none can regress
	}
	regressed := map[string]bool{}
	for _, c := range report.FindRegressions(base.Cases, run.Cases) {
		regressed[c.Identity()] = true
	}
	for _, c := range report.Failures(run.Cases) {
		if strings.Contains(c.Name(), doctestItemPrefix) {
			findings.Add(newReplayFailure("an example in a doc comment (base version) fails against the new code").At(c.File, 0).WithDetail(report.Excerpt(c)))
		} else if c.Broken || regressed[c.Identity()] && !releases(c) {
			findings.Add(newReplayFailure("%s (base version) fails against the new code", c.Name()).At(c.File, 0).WithDetail(report.Excerpt(c)))
		}
	}
	if !slices.ContainsFunc(run.Cases, func(c report.Case) bool { return c.Broken }) {
		for _, name := range run.FailedChecks {
			findings.Add(newReplayFailure("the check %s, with the base's tests and settings, fails against the new code", name))
		}
	}
	if run.HasUnknownTests() {
		return findings
	}
	for _, c := range report.Leaves(report.FindRemoved(base.Cases, run.Cases)) {
		if !releases(c) {
			findings.Add(newReplayFailure("%s (base version) does not run against the new code", c.Name()).At(c.File, 0))
		}
	}
	return findings
}
