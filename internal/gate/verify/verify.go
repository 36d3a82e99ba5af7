// Package verify is the first gate: it alone decides pass or fail. It takes
// its rules from the base branch, and derives every proof again on each run.
package verify

import (
	"context"
	"slices"
	"sync"

	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// Options vary a run. The zero value verifies the whole change.
type Options struct {
	// Tasks, if not nil, limits the required proofs to the tasks with these ids.
	Tasks []string
	// Reuse returns the last result if nothing that it depends on has changed.
	Reuse bool
	// Progress is called with a description of each command before it runs.
	Progress func(string)
}

// A verifier has the state of one run.
type verifier struct {
	*lifecycle.Snapshot
	w       *workspace.Workspace
	options Options
	records lifecycle.Records
	runner  *runner.Runner
	target  runner.Target
	result  *lifecycle.VerifyResult
	// cases are the tests that the checks have reported so far.
	cases []report.Case
	// runBase returns the tests at the merge-base, and runs them at most once.
	runBase func() (*runner.TestRun, error)
}

func newVerifier(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, options Options) (v *verifier, err error) {
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	v = &verifier{Snapshot: s, w: w, options: options, records: lifecycle.OpenRecords(w, s.Name), target: runner.Target{Workspace: w, Checkout: s.Worktree}}
	v.runBase = sync.OnceValues(func() (*runner.TestRun, error) { return v.runner.RunBase(ctx, v.cases) })
	v.result = &lifecycle.VerifyResult{
		Change: s.Name, Tree: s.Working.Tree, Commit: s.Head, At: codec.Now(),
		Checks: []lifecycle.CheckResult{}, Proofs: []lifecycle.Proof{}, Waivable: []lifecycle.Waivable{},
	}
	v.runner, err = runner.New(w, s, s.Working, options.Progress)
	if s.Change != nil {
		v.result.Contract, v.result.Key = s.Change.Digest(), v.digestInputs()
	}
	return v, err
}

// Run verifies a change's working files, and records the result. An error means that there is no result, which is never a pass.
func Run(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, options Options) (*lifecycle.VerifyResult, error) {
	unlock, err := lifecycle.OpenRecords(w, s.Name).LockRuns()
	if err != nil {
		return nil, err
	}
	defer unlock()
	v, err := newVerifier(ctx, w, s, options)
	if err != nil {
		return nil, err
	}
	if contractErrors := s.CheckContract(); contractErrors != nil {
		// Nothing runs for a contract that is not the approved one, since its steps are commands.
		v.result.Key = ""
		v.add(slices.Concat(contractErrors, s.Spec.Check(s.Change, w.TreeAt(s.BaseTip)))...)
		return v.save()
	}
	if options.Reuse {
		if last := v.findReusable(""); last != nil {
			return last, nil
		}
	}
	if v.target.Vars, err = w.PrepareEnvironment(s.Name); err != nil {
		return nil, err
	}
	if err := v.verifyBranch(ctx); err != nil {
		return nil, err
	}
	v.recordEnvironment()
	return v.save()
}

func (v *verifier) add(findings ...finding.Finding) { v.result.Findings.Add(findings...) }

func (v *verifier) finish() *lifecycle.VerifyResult {
	v.result.Findings = v.result.Findings.Sorted()
	v.result.Passed = !v.result.Findings.Failed()
	return v.result
}

func (v *verifier) save() (*lifecycle.VerifyResult, error) {
	v.reopenBrokenTasks()
	result := v.finish()
	return result, v.records.SaveVerification(v.Snapshot, result, v.options.Tasks != nil)
}

func (v *verifier) verifyBranch(ctx context.Context) error {
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = v.Working.Diff() }) // git reads the diff meanwhile; checkRules gets the result
	defer reading.Wait()
	protectedEdits, err := v.checkProtectedFiles()
	if err != nil {
		return err
	}
	v.add(protectedEdits...)
	err = v.checkRules()
	if err != nil || protectedEdits.Failed() || v.Merge().Findings.Failed() {
		return err
	}
	run, err := v.checkAndProve(ctx)
	if err != nil {
		return err
	}
	return v.checkWeakening(run)
}

// checkRules applies all the rules that run no command.
func (v *verifier) checkRules() error {
	baseSpec := v.w.TreeAt(v.BaseTip)
	v.add(v.Spec.Check(v.Change, baseSpec)...)
	diff, err := v.Working.Diff()
	if err != nil {
		return err
	}
	v.add(checkScope(v.Change, diff)...)
	terms, _ := baseSpec.ListEffectiveTerms(v.Change) // Check has reported a glossary that cannot be read
	v.checkAvoidedTerms(diff, terms)
	return nil
}

func (v *verifier) checkAndProve(ctx context.Context) (*runner.TestRun, error) {
	run, err := v.runChecks(ctx)
	if err != nil {
		return nil, err
	}
	return run, v.proveTasks(ctx, run)
}

// RunMerged verifies the result of landing: tree is the branch merged with the base, and commit is the same with
// the change archived. The checks run in a temporary checkout, so they cannot depend on a file that git does not have.
func RunMerged(ctx context.Context, w *workspace.Workspace, branch *lifecycle.Snapshot, tree, commit string) (*lifecycle.VerifyResult, error) {
	merged, err := lifecycle.LoadMerged(w, branch, tree)
	if err != nil {
		return nil, err
	}
	unlock, err := lifecycle.OpenRecords(w, branch.Name).LockRuns()
	if err != nil {
		return nil, err
	}
	defer unlock()
	v, err := newVerifier(ctx, w, merged, Options{})
	if err != nil {
		return nil, err
	}
	if merged.Change.Digest() != branch.Change.Digest() {
		v.add(w.NewBaseEditFinding(branch.Change))
	}
	err = v.checkRules()
	if err != nil || v.result.Findings.Failed() {
		return v.finish(), err
	}
	err = w.WithScratchCheckout(ctx, branch.Name, commit, func(scratch project.Checkout, vars []string) error {
		v.target.Checkout, v.target.Vars = scratch, vars
		_, err := v.checkAndProve(ctx)
		return err
	})
	return v.finish(), err
}
