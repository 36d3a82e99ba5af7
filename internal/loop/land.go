package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"clp/internal/agent"
	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/gate/land"
	"clp/internal/gate/mergegate"
	"clp/internal/lifecycle"
	"clp/review"
)

// land runs the landing gates, and passes the failures that they find in the code to an agent.
func (r *runner) land(ctx context.Context) error {
	for round := 1; ; round++ {
		host := &unattendedHost{runner: r}
		assessment, err := host.landOnMovingBase(ctx)
		if host.failure == nil {
			return r.recordLanding(assessment, err)
		}
		reason := fmt.Sprintf("%s failed in round %d, and agent.review_rounds allows no more", host.failedGate, round)
		if round <= r.w.Settings.Agent.ReviewRounds {
			r.logProgress("back to the agent: %s", host.failure[0].String())
			changed, err := r.fixFailure(ctx, host.failure)
			if err != nil {
				return err
			}
			if changed {
				continue
			}
			// Reviewing unchanged code again would only retry for a different verdict.
			reason = host.failedGate + " failed, and the agent changed nothing"
		}
		return r.openHandoff(lifecycle.Handoff{Cause: lifecycle.CauseReview, Reason: reason, Failure: host.failure})
	}
}

func (r *runner) recordLanding(assessment *mergegate.Assessment, err error) error {
	r.Landing, r.Status = assessment, Landed
	if err == nil && assessment.Decision == mergegate.Ready {
		r.Status = Ready
	}
	return err
}

// An unattendedHost runs a landing without a terminal: a step that needs a person waits.
type unattendedHost struct {
	*runner
	// failedGate names the gate that rejected the code, if any, and failure lists its findings.
	failedGate string
	failure    finding.List
}

// landOnMovingBase merges the base and lands again for as long as concurrent landings invalidate the attempt.
func (h *unattendedHost) landOnMovingBase(ctx context.Context) (*mergegate.Assessment, error) {
	for {
		assessment, refusal := h.land(ctx)
		if !isStaleBaseError(refusal) {
			return assessment, refusal
		}
		moved, err := h.mergeBaseBranch(ctx)
		if !moved || err != nil {
			return assessment, cmp.Or(err, refusal)
		}
		if err := h.completeTasks(ctx); err != nil {
			return nil, err
		}
	}
}

func (h *unattendedHost) land(ctx context.Context) (assessment *mergegate.Assessment, err error) {
	interrupted := h.retry(ctx, func() string {
		assessment, err = land.Land(ctx, h.w, h.Change, h)
		if errors.Is(err, agent.ErrTransient) {
			return "the reviewer had a transient failure"
		}
		return ""
	})
	if interrupted != nil {
		return nil, interrupted
	}
	if finding.HasCode(err, lifecycle.CodeEvaluationFailed) {
		h.failedGate, h.failure = "the screen evaluation", finding.Of(err)
	}
	return assessment, err
}

func (h *unattendedHost) ShowProgress(step string) { h.logProgress("%s", step) }

func (h *unattendedHost) ShowVerification(result *lifecycle.VerifyResult) {
	if !result.Passed {
		h.failedGate, h.failure = "verify", result.Findings.Errors()
	}
}

func (h *unattendedHost) PromptVerdict(*review.Package) (*review.Answer, error) { return nil, nil }

func (h *unattendedHost) ShowVerdict(verdict *review.Verdict) {
	h.logProgress("review: %s", verdict.Verdict)
	if !verdict.Passed() {
		h.failedGate = "the review"
		h.failure = slices.Concat(verdict.ListFindings(), finding.List{finding.New(review.CodeFailed, "the review by %s failed", verdict.By)})
	}
}

func (h *unattendedHost) GetActor() actor.Actor { return actor.Actor{} }

func (h *unattendedHost) PromptMerge(*mergegate.Assessment) (actor.Actor, error) {
	return actor.Actor{}, nil
}

func (h *unattendedHost) ShowEvaluation(change string, evaluation *lifecycle.Evaluation) {
	h.options.Retros.RecordEvaluation(h.w, change, evaluation)
}

func (h *unattendedHost) RetainFailures(change string) { h.options.Retros.RetainFailures(h.w, change) }
