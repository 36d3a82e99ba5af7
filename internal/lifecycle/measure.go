package lifecycle

import (
	"cmp"
	"time"

	"clp/internal/finding"
	"clp/internal/lifecycle/risk"
)

// VerifyStatus is the outcome of a change's last verify.
type VerifyStatus struct {
	Passed bool `json:"passed"`
	// Stale is set if the working files or the contract have changed since.
	Stale bool      `json:"stale"`
	At    time.Time `json:"at"`
}

func (v *VerifyStatus) String() string {
	outcome := "FAIL"
	if v.Passed {
		outcome = "PASS"
	}
	if v.Stale {
		return outcome + ", stale"
	}
	return outcome
}

// measure sets the parts of the state that do not depend on the stage.
func (e *evaluator) measure() {
	s := e.snapshot
	tasks := s.Tasks()
	e.TaskCount = len(tasks)
	if !s.IsStarted() {
		return
	}
	current := e.findVerification(s.Working)
	result := cmp.Or(current, e.records.Verification)
	if result != nil {
		e.Verify = &VerifyStatus{Passed: result.Passed, Stale: current == nil, At: result.At}
		if result.Contract == s.Change.Digest() {
			e.LastResult = result
		}
	}
	for _, task := range joinProgress(e.records.Progress, tasks).Tasks {
		if isPassing(task, e.LastResult) {
			e.PassingCount++
		}
	}
	paths, err := s.Committed.Paths()
	e.Unreadable.Add(finding.Of(err)...)
	if len(paths) > 0 {
		e.Rating = risk.Rate(s.Settings, paths)
	}
	if len(e.records.Verdicts)+len(e.records.Evaluations) == 0 {
		return
	}
	digest := e.digestReview()
	for _, verdict := range e.records.Verdicts {
		if verdict.Digest == digest {
			e.Verdict = &verdict
		}
	}
	for _, evaluation := range e.records.Evaluations {
		if evaluation.Digest == digest && evaluation.Status != EvaluationWaiting && s.Settings.UI.TouchedBy(paths) {
			e.Evaluation = evaluation.applyThreshold(s.Settings.UI.Threshold)
		}
	}
}

// findVerification returns the last verify of code under the present contract, or nil.
func (e *evaluator) findVerification(code Code) *VerifyResult {
	for _, result := range []*VerifyResult{e.records.Verification, e.records.CommittedVerification} {
		if result != nil && result.Covers(code.Tree, e.snapshot.Change) {
			return result
		}
	}
	return nil
}

func (e *evaluator) digestReview() string {
	digest, err := e.snapshot.DigestReview()
	e.Unreadable.Add(finding.Of(err)...)
	return digest
}

// isPassing follows whichever is newer: result, which may be nil, or the task's recorded state.
func isPassing(task Feature, result *VerifyResult) bool {
	recorded := task.State == Passing
	if result == nil || recorded && task.Evidence != nil && !task.Evidence.At.Before(result.At) {
		return recorded
	}
	if proof := result.Proof(task.ID); proof != nil {
		return proof.Status == Proven
	}
	return recorded
}
