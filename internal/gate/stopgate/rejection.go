package stopgate

import (
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/workspace"
)

// An AttemptHistory retains one task's failed attempts across a PASS, which deletes their record,
// so that they still count when the commit of the passing files is rejected.
type AttemptHistory struct{ attempts []lifecycle.Attempt }

// Update reads the attempts that have been recorded since the last call.
func (h *AttemptHistory) Update(records lifecycle.Records) {
	if attempts := loadAttempts(records); len(attempts) > len(h.attempts) {
		h.attempts = attempts
	}
}

// CountRejection counts as a failed attempt a stop that passed verify, and whose commit was rejected.
func (h *AttemptHistory) CountRejection(w *workspace.Workspace, stop Stop, passed *lifecycle.VerifyResult, rejection finding.List) (Decision, error) {
	provenCount, _ := passed.CountProven()
	if err := lifecycle.OpenRecords(w, stop.Change).Attempts().Save(lifecycle.Attempts{Task: stop.Task, Proven: provenCount, Tried: h.attempts}); err != nil {
		return Decision{Failure: rejection}, err
	}
	return countFailure(w, stop, passed, rejection)
}
