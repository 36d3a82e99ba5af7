package land

import (
	"cmp"
	"context"

	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/gate/mergegate"
	"clp/internal/lifecycle"
	"clp/internal/runner/evaluation"
	"clp/internal/workspace"
)

// evaluateScreens runs the evaluator if the change needs an evaluation that it lacks or has failed. The gate acts on the result.
func evaluateScreens(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, host Host) (err error) {
	state := evaluateState(w, s)
	current := state.Evaluation
	if finding.HasCode(state.Refusal, lifecycle.CodeNoEvaluation, lifecycle.CodeEvaluationFailed) && s.Settings.UI.HasEvaluator() {
		current, err = evaluation.Run(ctx, w, s, host.ShowProgress)
	}
	if current != nil && err == nil {
		host.ShowEvaluation(s.Name, current)
	}
	return err
}

// SkipEvaluation records a person's reason to land a change, as it is now, without its screen evaluation.
func SkipEvaluation(w *workspace.Workspace, decider actor.Actor, name, reason string) error {
	finished, s, err := mergegate.Begin(w, name)
	if finished != nil || err != nil {
		return err
	}
	if needed, err := s.TouchesScreens(); !needed {
		w.Notify(s.Name + " touches no screen, so there is no evaluation to skip")
		return err
	}
	digest, digestErr := s.DigestReview()
	attribution, err := workspace.AttributeDecision(w.Repo, decider)
	if err := cmp.Or(digestErr, err); err != nil {
		return err
	}
	return lifecycle.OpenRecords(w, s.Name).AddEvaluation(&lifecycle.Evaluation{
		Status: lifecycle.EvaluationSkipped, Digest: digest, Threshold: s.Settings.UI.Threshold, Attribution: attribution, Why: reason,
	})
}
