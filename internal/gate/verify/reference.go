package verify

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
	"clp/internal/workspace/project"
)

// A referenceRun is one check's run in the user's own checkout, which has the files that clp's checkouts may lack.
type referenceRun struct {
	checkout project.Checkout
	runner.CheckRun
}

// runReference runs check in the base branch's checkout, or else the main one. It returns nil if the check has just failed there.
func (v *verifier) runReference(ctx context.Context, check config.Check) (*referenceRun, error) {
	checkouts, err := v.w.ListCheckouts()
	if len(checkouts) == 0 {
		return nil, err
	}
	checkout := checkouts[max(0, slices.IndexFunc(checkouts, func(c project.Checkout) bool { return c.Branch == v.Settings.Base }))]
	if _, statErr := os.Stat(checkout.Dir); statErr != nil || checkout.Top == v.target.Checkout.Top {
		return nil, nil
	}
	unlock, err := lifecycle.OpenRecords(v.w, runner.NoChange).LockRuns()
	if err != nil {
		return nil, err
	}
	defer unlock()
	vars, err := v.w.PrepareEnvironmentIn(checkout, runner.NoChange)
	if err != nil {
		return nil, err
	}
	v.options.Progress("running " + check.Name + " in " + checkout.Dir)
	run, _, err := runner.Target{Workspace: v.w, Checkout: checkout, Vars: vars}.RunExcludingWaived(ctx, check, v.runner.Waivers)
	return &referenceRun{checkout, run}, err
}

// hasPassed reports whether a test that failed in clp's checkouts passed in this run, or a suite that did not build there did.
func (r *referenceRun) hasPassed(test report.Case) bool {
	if r == nil || runner.ContainsTest(r.ListFailures(), test) {
		return false
	}
	return slices.ContainsFunc(r.Cases, func(other report.Case) bool {
		return other.Status == report.Passed && (test.Broken || other.Identity() == test.Identity())
	})
}

// explainCouldNotRun names what the reference checkout has and clp's checkout lacks.
func (v *verifier) explainCouldNotRun(reference *referenceRun, tests []report.Case) (finding.List, error) {
	repo := v.w.Git.In(reference.checkout.Top)
	ignored, ignoredErr := repo.ListIgnored()
	uncommitted, uncommittedErr := repo.ListUncommitted()
	head, headErr := repo.ResolveCommit("HEAD")
	ignored = slices.DeleteFunc(ignored, func(name string) bool {
		_, statErr := os.Lstat(filepath.Join(v.target.Checkout.Top, name))
		return statErr == nil
	})
	uncommitted = slices.DeleteFunc(uncommitted, func(name string) bool { return v.w.ContainsPath(v.w.ToProjectPath(name)) })
	var fixes []string
	if len(ignored) > 0 {
		fixes = append(fixes, "supply the ignored files that it needs with worktree.copy or worktree.setup (missing here: "+summarizePaths(ignored)+")")
	}
	if len(uncommitted) > 0 {
		fixes = append(fixes, "commit what it needs of "+summarizePaths(uncommitted))
	}
	if head != v.MergeBase {
		fixes = append(fixes, "run clp update "+v.Name+", because that checkout is at "+git.AbbreviateID(head))
	}
	fix := cmp.Or(strings.Join(fixes, "; or "), "both checkouts have the same files, so the test is flaky or depends on its directory; run verify again")
	var findings finding.List
	for _, test := range tests {
		findings.Add(finding.New(lifecycle.CodeCouldNotRun, "%s could not run: it passes in %s, and fails in clp's checkouts even without the change", test.Name(), reference.checkout.Dir).
			At(test.File, 0).WithDetail(report.Excerpt(test)).WithFix("%s", fix))
	}
	return findings, cmp.Or(ignoredErr, uncommittedErr, headErr)
}

// summarizePaths joins the first few names, the least nested first.
func summarizePaths(names []string) string {
	const maxNames = 8
	depth := func(name string) int { return strings.Count(strings.TrimSuffix(name, "/"), "/") }
	slices.SortStableFunc(names, func(a, b string) int { return depth(a) - depth(b) })
	if len(names) > maxNames {
		names = append(names[:maxNames], "…")
	}
	return strings.Join(names, ", ")
}
