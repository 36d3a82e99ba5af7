package verify

import (
	"context"
	"slices"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
)

// A prover matches scenarios with one run's tests.
type prover struct {
	*runner.Catalog
	index    report.Index
	complete bool
	steps    *runner.StepRunner
	// isExpectedFailure reports whether a test's pass proves nothing.
	isExpectedFailure func(report.Case) bool
}

func (v *verifier) newProver(catalog *runner.Catalog, run *runner.TestRun) prover {
	return prover{catalog, report.NewIndex(run.Cases), run.Complete, runner.NewStepRunner(v.Settings, v.target.Checkout, v.target.Vars, nil), v.newExpectedFailureTest()}
}

// proveTask derives the proof of task. Every test that carries the scenario's name must pass, and so must its steps.
func (p prover) proveTask(ctx context.Context, task changes.Task, isOwn, runSteps bool) (lifecycle.Proof, error) {
	proof := lifecycle.Proof{ID: task.ID, Boundary: task.Boundary, Requirement: task.Requirement, Title: task.Title, Canon: !isOwn, Status: lifecycle.Proven, Names: p.GetNames(task, p.index)}
	if task.Boundary != "" {
		proof.CanonID = p.GetCanonID(task.ID)
	}
	for _, c := range runner.FindTests(proof.Names, p.index) {
		// Only the change's own tasks need the source check: weakening detection reports edits to other tests.
		if c.Status == report.Passed && isOwn && p.isExpectedFailure(c) {
			c.Status = report.Skipped
		}
		proof.Tests = append(proof.Tests, lifecycle.ProofTest{Name: c.Name(), Status: string(c.Status)})
		if c.Status != report.Passed {
			proof.Status = lifecycle.ProofFailed
		}
	}
	var err error
	hasSteps := len(task.Blocks) > 0
	switch {
	case proof.Status == lifecycle.ProofFailed:
	case hasSteps && runSteps:
		if proof.Steps, err = p.steps.Run(ctx, task); err != nil {
			proof.Status = lifecycle.ProofNotRun
		} else if !proof.Steps.Passed {
			proof.Status = lifecycle.ProofFailed
		}
	case hasSteps, proof.Tests == nil && !p.complete:
		proof.Status = lifecycle.ProofNotRun
	case proof.Tests == nil:
		proof.Status = lifecycle.ProofMissing
	}
	return proof, err
}

// proveTasks derives the proofs of the change's tasks, and of canon's scenarios that landed proven.
func (v *verifier) proveTasks(ctx context.Context, run *runner.TestRun) error {
	catalog, err := v.runner.LoadCatalog()
	if err != nil {
		return err
	}
	ownTasks := v.Tasks()
	retained, err := catalog.ListRetained(ownTasks)
	if err != nil {
		return err
	}
	p := v.newProver(catalog, run)
	defer p.steps.Close()
	tasks := slices.Concat(ownTasks, retained)
	checksPassed := !slices.ContainsFunc(v.result.Checks, func(c lifecycle.CheckResult) bool { return !c.Passed })
	for i, task := range tasks {
		inCanon := i >= len(ownTasks)
		required := inCanon || v.options.Tasks == nil || slices.Contains(v.options.Tasks, task.ID)
		proof, err := p.proveTask(ctx, task, !inCanon, required && checksPassed)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		v.add(finding.Of(err)...)
		if task.Refactoring {
			proof.Status = v.proveRefactoring(task, checksPassed)
		} else if required {
			v.reportUnproven(task, proof, p)
		}
		v.result.Proofs = append(v.result.Proofs, proof)
	}
	if len(v.Settings.Checks) == 0 && !slices.ContainsFunc(tasks, func(t changes.Task) bool { return len(t.Blocks) > 0 }) {
		v.add(finding.New("no-checks", "no check is configured, so nothing was tested").At(config.FileName, 0).WithFix("add one under checks, and commit it on %s", v.Settings.Base))
	}
	return nil
}

func (v *verifier) proveRefactoring(task changes.Task, checksPassed bool) lifecycle.ProofStatus {
	if diff, _ := v.Working.Diff(); len(diff) == 0 { // checkRules has read it
		v.add(finding.New("empty-diff", "the change has no code yet").At(task.File, 0).WithFix("make the change in %s", v.Worktree.Dir))
		return lifecycle.ProofMissing
	}
	if !checksPassed {
		return lifecycle.ProofNotRun
	}
	return lifecycle.Proven
}
