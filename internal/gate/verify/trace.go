package verify

import (
	"cmp"
	"context"
	"slices"

	"clp/changes"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/workspace"
)

// Trace runs the checks and returns the proof of every scenario in canon and in the change.
// s may be nil, for the current checkout's canon alone. It decides and records nothing.
func Trace(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot) ([]lifecycle.Proof, error) {
	v, catalog, err := prepareTrace(ctx, w, s)
	if err != nil {
		return nil, err
	}
	unlock, err := v.records.LockRuns()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if v.target.Vars, err = w.PrepareEnvironment(v.Name); err != nil {
		return nil, err
	}
	run, err := v.runner.RunChecks(ctx, v.target, v.runner.ListReportingChecks())
	if err != nil {
		return nil, err
	}
	var tasks []changes.Task
	if s != nil {
		tasks = s.Tasks()
	}
	inCanon, err := catalog.ListScenarios(func(id string) bool {
		return !slices.ContainsFunc(tasks, func(t changes.Task) bool { return catalog.GetCanonID(t.ID) == id })
	})
	if err != nil {
		return nil, err
	}
	p := v.newProver(catalog, run)
	defer p.steps.Close()
	proofs := []lifecycle.Proof{}
	for i, task := range slices.Concat(tasks, inCanon) {
		proof, err := p.proveTask(ctx, task, i < len(tasks), true)
		if err != nil {
			return nil, err
		}
		proofs = append(proofs, proof)
	}
	return proofs, nil
}

func prepareTrace(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot) (*verifier, *runner.Catalog, error) {
	if s == nil {
		tree := w.Tree(w.CurrentCheckout.Files())
		ledger, ledgerErr := lifecycle.ReadLedger(tree)
		v, err := newVerifier(ctx, w, &lifecycle.Snapshot{Name: runner.NoChange, Settings: w.Settings, Worktree: w.CurrentCheckout, Working: lifecycle.Code{Tree: "HEAD"}}, Options{})
		return v, runner.NewCatalog(tree, &changes.Merge{}, ledger), cmp.Or(ledgerErr, err)
	}
	v, err := newVerifier(ctx, w, s, Options{})
	protectedEdits, protectedErr := v.checkProtectedFiles()
	catalog, catalogErr := v.runner.LoadCatalog()
	return v, catalog, cmp.Or(err, protectedErr, s.CheckContract().Refuse(), protectedEdits.Refuse(), catalogErr)
}
