// Package land takes a change through its last steps: verify, review, screen evaluation and merge-gate.
// It decides nothing itself.
package land

import (
	"cmp"
	"context"

	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/gate/mergegate"
	"clp/internal/gate/verify"
	"clp/internal/lifecycle"
	"clp/internal/workspace"
	"clp/review"
)

// A Host shows each step's result, and prompts the person where one is present.
type Host interface {
	// GetActor returns who answers the prompts.
	GetActor() actor.Actor
	ShowProgress(step string)
	ShowVerification(*lifecycle.VerifyResult)
	// PromptVerdict returns the person's answer on a package, or nil if nobody can give one now.
	PromptVerdict(*review.Package) (*review.Answer, error)
	ShowVerdict(*review.Verdict)
	// ShowEvaluation gets the screen evaluation, if the change has one.
	ShowEvaluation(change string, evaluation *lifecycle.Evaluation)
	// PromptMerge shows an assessment, and returns the person who approves the merge, or the zero Actor.
	PromptMerge(*mergegate.Assessment) (actor.Actor, error)
	// RetainFailures is called before a landing may delete the change's records, and after a failed review.
	RetainFailures(change string)
}

// Land verifies a change, has it reviewed and its screens evaluated, and passes it to the gate.
// The assessment is nil if the change did not reach the gate.
func Land(ctx context.Context, w *workspace.Workspace, name string, host Host) (*mergegate.Assessment, error) {
	finished, s, err := mergegate.Begin(w, name)
	if finished != nil || err != nil {
		return finished, err
	}
	if names, err := w.Git.In(s.Worktree.Top).ListUncommitted(); len(names) > 0 || err != nil {
		return nil, cmp.Or(err, lifecycle.NewUncommittedError(s, names))
	}
	result, err := verify.Run(ctx, w, s, verify.Options{Progress: host.ShowProgress})
	if err != nil {
		return nil, err
	}
	host.ShowVerification(result)
	if !result.Passed {
		return nil, finding.New(lifecycle.CodeVerifyFailed, "%s failed verify, so nothing was reviewed or merged", s.Name).
			WithFix("fix the failures, commit, and run clp land %s", s.Name).Refuse()
	}
	verdict, err := obtainVerdict(ctx, w, s, host)
	if err != nil {
		return nil, err
	}
	host.ShowVerdict(verdict)
	if !verdict.Passed() {
		host.RetainFailures(s.Name)
		return nil, verdict.Refusal(s.Name)
	}
	if err := evaluateScreens(ctx, w, s, host); err != nil {
		return nil, err
	}
	return runMergeGate(ctx, w, s, host)
}

// RunMergeGate runs only merge-gate, the last step of Land.
func RunMergeGate(ctx context.Context, w *workspace.Workspace, name string, host Host) (*mergegate.Assessment, error) {
	finished, s, err := mergegate.Begin(w, name)
	if finished != nil || err != nil {
		return finished, err
	}
	return runMergeGate(ctx, w, s, host)
}

// runMergeGate assesses the change in s, and merges it if the gate allows or a person approves.
func runMergeGate(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, host Host) (*mergegate.Assessment, error) {
	a, err := mergegate.Assess(ctx, w, s, host.ShowProgress)
	if err != nil {
		return a, err
	}
	approver, err := host.PromptMerge(a)
	if err != nil {
		return a, err
	}
	if !approver.IsPerson() && a.Decision == mergegate.Waiting {
		return a, a.NewWaitError()
	}
	host.RetainFailures(s.Name)
	return mergegate.Merge(ctx, w, a, approver, host.ShowProgress)
}

func evaluateState(w *workspace.Workspace, s *lifecycle.Snapshot) lifecycle.State {
	return lifecycle.EvaluateState(s, lifecycle.OpenRecords(w, s.Name).ReadAll())
}
