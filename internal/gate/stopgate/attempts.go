package stopgate

import (
	"fmt"

	"clp/internal/lifecycle"
)

// maxRepeats is the number of identical failures that causes a handoff.
const maxRepeats = 3

// recordAttempt appends attempt, and returns the attempts recorded for task. The record is reset if provenCount
// has increased, or if it is unreadable, since an error would block the agent indefinitely.
func recordAttempt(records lifecycle.Records, task string, provenCount int, attempt lifecycle.Attempt) ([]lifecycle.Attempt, error) {
	unlock, err := records.Attempts().Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	history, _ := records.Attempts().Load()
	if history == nil || history.Task != task || history.Proven < provenCount {
		history = &lifecycle.Attempts{Task: task, Proven: provenCount}
	}
	history.Tried = append(history.Tried, attempt)
	return history.Tried, records.Attempts().Save(*history)
}

func loadAttempts(records lifecycle.Records) []lifecycle.Attempt {
	if history, _ := records.Attempts().Load(); history != nil {
		return history.Tried
	}
	return nil
}

// ResetAttempts closes a change's handoff, and deletes its recorded attempts.
func ResetAttempts(records lifecycle.Records) error {
	deleteAttempts(records)
	return records.CloseHandoff()
}

func deleteAttempts(records lifecycle.Records) { _ = records.Attempts().Delete() }

// findHandoffCause returns why attempts end the loop, or "". limit is agent.max_attempts. attempts must not be empty.
func findHandoffCause(attempts []lifecycle.Attempt, limit int) (cause lifecycle.HandoffCause, reason string) {
	last, occurrences, consecutive := attempts[len(attempts)-1], 0, 0
	for _, attempt := range attempts {
		if attempt.Fingerprint == last.Fingerprint {
			occurrences++
			consecutive++
		} else {
			consecutive = 0
		}
	}
	switch {
	case consecutive >= maxRepeats:
		return lifecycle.CauseRepeated, fmt.Sprintf("the same failure came %d times in a row: %s", maxRepeats, last.Failure)
	case occurrences >= maxRepeats:
		return lifecycle.CauseAlternating, fmt.Sprintf("failures alternate, and this one came %d times: %s", maxRepeats, last.Failure)
	case len(attempts) >= limit:
		return lifecycle.CauseLimit, fmt.Sprintf("attempt %d failed, the limit of agent.max_attempts: %s", len(attempts), last.Failure)
	}
	return "", ""
}
