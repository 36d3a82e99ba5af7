package runner

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"clp/internal/codec"
	"clp/internal/config"
	"clp/internal/lifecycle"
	"clp/internal/runner/report"
	"clp/internal/secret"
	"clp/internal/testquality/syntax"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A TestRun is the tests of one checkout.
type TestRun struct {
	Cases []report.Case `json:"cases"`
	// Complete is set if every check ran and gave a whole report.
	Complete bool `json:"complete"`
	// CouldNotRun is the reason, if a check failed because a tool or dependency is missing.
	CouldNotRun string `json:"could_not_run,omitempty"`
	// FailedChecks names the checks that failed and gave no report.
	FailedChecks []string `json:"failed_checks,omitempty"`

	// PassedChecks names the checks that passed, possibly without their waived tests. A cached run has none.
	PassedChecks []string `json:"-"`
}

// HasUnknownTests reports whether some tests are unknown, because there was no report or they did not build.
func (r *TestRun) HasUnknownTests() bool {
	return !r.Complete || slices.ContainsFunc(r.Cases, func(c report.Case) bool { return c.Broken })
}

// A Runner runs the project's checks for one change.
type Runner struct {
	w        *workspace.Workspace
	snapshot *lifecycle.Snapshot
	progress func(string)
	// Waivers are those that apply to the change.
	Waivers []lifecycle.Waiver
	// ListFiles returns the change's files, which distinguish its own missing code from a missing dependency.
	ListFiles func() []string
	// LoadCatalog returns canon's scenarios as they will be after the change.
	LoadCatalog func() (*Catalog, error)
}

// New returns a runner for code, which is one version of the change in s. progress is called before the base is tested.
func New(w *workspace.Workspace, s *lifecycle.Snapshot, code lifecycle.Code, progress func(string)) (r *Runner, err error) {
	r = &Runner{w: w, snapshot: s, progress: progress}
	r.ListFiles = sync.OnceValue(func() []string {
		names, _ := w.Git.ListFiles(code.Tree) // without them more runs count as "could not run", which is safe
		for i, name := range names {
			names[i] = w.ToProjectPath(name)
		}
		return names
	})
	r.LoadCatalog = sync.OnceValues(func() (*Catalog, error) {
		ledger, err := lifecycle.ReadLedger(w.TreeAt(s.MergeBase))
		before, _ := s.Spec.WithPredecessors(s.Change) // check reports a wrong After line
		return NewCatalog(before, s.Merge(), ledger), err
	})
	r.Waivers, err = lifecycle.OpenRecords(w, s.Name).ListWaivers(s)
	return r, err
}

// ListReportingChecks returns the checks up to the last one that has a report. Earlier checks may build what it needs.
func (r *Runner) ListReportingChecks() []config.Check {
	checks := r.snapshot.Settings.Checks
	for len(checks) > 0 && checks[len(checks)-1].Report == "" {
		checks = checks[:len(checks)-1]
	}
	return checks
}

// RunChecks runs checks in target whatever their results, and returns the tests that they report.
func (r *Runner) RunChecks(ctx context.Context, target Target, checks []config.Check) (*TestRun, error) {
	all := &TestRun{Complete: true}
	for _, check := range checks {
		run, last, err := target.RunExcludingWaived(ctx, check, r.Waivers)
		if err != nil {
			return nil, err
		}
		all.Cases = append(all.Cases, run.Cases...)
		if last.Passed {
			all.PassedChecks = append(all.PassedChecks, check.Name)
		}
		if run.Passed || run.NoReport && target.hasNoTests(check) {
			continue
		}
		if check.Report == "" || run.ReportError != "" {
			all.FailedChecks = append(all.FailedChecks, check.Name)
		}
		if check.Report == "" {
			continue
		}
		all.Complete = all.Complete && run.ReportError == "" && !run.TimedOut
		outputs := []string{run.Output}
		for _, failure := range run.ListFailures() {
			outputs = append(outputs, failure.Output)
		}
		if reason, missing := report.FindMissingDependency(strings.Join(outputs, "\n"), run.exitCode, r.ListFiles()...); missing {
			all.Complete, all.CouldNotRun = false, reason
		} else if run.TimedOut {
			all.CouldNotRun = fmt.Sprintf("the check %s %s", check.Name, run.ExitStatus)
		}
	}
	return all, nil
}

// hasNoTests reports whether the checkout lacks tests for a check to run.
func (target Target) hasNoTests(check config.Check) bool {
	tracked, err := target.Workspace.Git.In(target.Checkout.Dir).ReadIndex()
	forJVM := jvmReports().MatchString(check.Report)
	for name := range tracked {
		if syntax.IsTest(name) && (!forJVM || jvmSource().MatchString(name)) {
			return false
		}
	}
	return err == nil
}

var (
	jvmReports = text.Pattern(`(?:surefire|failsafe)-reports|build/test-results`)
	jvmSource  = text.Pattern(`\.(?:java|kt|groovy|scala)$`)
)

// RunBase returns the tests at the merge-base. head has the change's own tests, and may be nil; see isReusable.
func (r *Runner) RunBase(ctx context.Context, head []report.Case) (*TestRun, error) {
	s, checks := r.snapshot, r.ListReportingChecks()
	if len(checks) == 0 {
		return &TestRun{Complete: true}, nil
	}
	tree, err := r.w.Objects.ResolveTree(s.MergeBase)
	if err != nil {
		return nil, err
	}
	key := text.Digest(tree, fmt.Sprintf("%#v %#v", s.Settings.Checks, s.Settings.Worktree), DigestVariables())
	cache := r.w.Cache().File[TestRun]("tests-" + key[:32] + ".json")
	if cached, _ := cache.Load(); cached != nil && isReusable(cached, head) { // an unreadable cache is empty
		return cached, nil
	}
	r.progress("running the tests on the base")
	run, err := r.RunChecksAt(ctx, s.MergeBase, checks, nil)
	if err != nil || run.HasUnknownTests() || len(run.FailedChecks) > 0 {
		return run, err
	}
	if encoded := codec.Encode(run); bytes.Equal(encoded, secret.MaskJSON(encoded)) { // a test's name may contain a secret
		_ = cache.Save(*run) // the cache only saves time
	}
	return run, nil
}

// isReusable reports whether every test that failed in a cached run passes in head. No verdict may rest on
// a cached failure, because its cause may have been the machine or a service that has since recovered.
func isReusable(cached *TestRun, head []report.Case) bool {
	passes := map[string]bool{}
	for _, c := range head {
		passes[c.Identity()] = c.Status == report.Passed
	}
	for _, c := range report.Failures(head) {
		passes[c.Identity()] = false
	}
	return !slices.ContainsFunc(report.Failures(cached.Cases), func(c report.Case) bool { return !passes[c.Identity()] })
}

// RunChecksAt is RunChecks in a temporary checkout of commit. after, if not nil, then runs in that checkout.
func (r *Runner) RunChecksAt(ctx context.Context, commit string, checks []config.Check, after func(project.Checkout, []string)) (run *TestRun, err error) {
	err = r.w.WithScratchCheckout(ctx, r.snapshot.Name, commit, func(scratch project.Checkout, vars []string) (err error) {
		run, err = r.RunChecks(ctx, Target{r.w, scratch, vars}, checks)
		if err == nil && after != nil {
			after(scratch, vars)
		}
		return err
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && run == nil {
		return &TestRun{CouldNotRun: err.Error()}, nil
	}
	return run, err
}

// DigestVariables identifies the variables that checks inherit, since one such as GOFLAGS decides
// which tests run. It leaves out those that only tell which shell, terminal or agent started clp.
func DigestVariables() string {
	incidental := strings.Fields("_= PWD= OLDPWD= SHLVL= PORT= COLUMNS= LINES= CLP_ GIT_ TERM TMUX SSH_ XDG_SESSION CLAUDE CODEX GEMINI HYPERFINE_")
	vars := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return !strings.HasPrefix(v, "GIT_CONFIG") && slices.ContainsFunc(incidental, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
	slices.Sort(vars)
	return text.Digest(vars...)
}
