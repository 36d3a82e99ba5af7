// Package stopgate is the second gate: it alone decides whether a loop may
// stop. It may when verify passes, or when the work is handed to the person.
package stopgate

import (
	"context"
	"slices"

	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/internal/workspace"
)

// A Stop is an agent's request to finish.
type Stop struct {
	Change string
	// Task is the id of the task that clp run dispatched. Without one the whole change is verified.
	Task string
	// LastMessage is the agent's last message, and Crash why its process failed, if it did.
	LastMessage, Crash string
}

// A Decision is the gate's result. If Pass and Handoff are both nil, the agent must continue.
type Decision struct {
	Pass    *lifecycle.VerifyResult
	Handoff *lifecycle.Handoff
	Failure finding.List
	// Attempt counts the failures since the task changed or more tasks were proven.
	Attempt int
}

// Decide evaluates stop. It returns an error only if ctx is cancelled or a record cannot be written.
func Decide(ctx context.Context, w *workspace.Workspace, stop Stop) (Decision, error) {
	records := lifecycle.OpenRecords(w, stop.Change)
	openHandoff, _ := records.FindOpenHandoff() // an unreadable handoff does not allow the stop
	if openHandoff != nil && openHandoff.Cause == lifecycle.CauseBlocked {
		return Decision{Handoff: openHandoff}, nil
	}
	result, err := verifyWithLimits(ctx, w, stop)
	switch {
	case ctx.Err() != nil:
		return Decision{}, ctx.Err()
	case err == nil && result.Passed:
		return Decision{Pass: result}, ResetAttempts(records)
	case finding.OutcomeOf(err) == finding.Waiting:
		return decideHandoff(w, stop, lifecycle.Handoff{Cause: lifecycle.CauseNoResult, Reason: err.Error(), Failure: finding.Of(err)})
	case err != nil:
		result = &lifecycle.VerifyResult{Findings: finding.Of(err)}
	}
	failure := result.Findings.Errors()
	if stop.Crash != "" {
		failure = append(finding.List{finding.New("agent-failed", "the agent failed: %s", stop.Crash)}, failure...)
	}
	if openHandoff != nil && openHandoff.Fingerprint == Fingerprint(failure) {
		return Decision{Handoff: openHandoff}, nil
	}
	return countFailure(w, stop, result, failure)
}

func countFailure(w *workspace.Workspace, stop Stop, result *lifecycle.VerifyResult, failure finding.List) (Decision, error) {
	const maxFailureLength, maxMessageLength = 200, 2000
	provenCount, _ := result.CountProven()
	attempts, err := recordAttempt(lifecycle.OpenRecords(w, stop.Change), stop.Task, provenCount, lifecycle.Attempt{
		At: codec.Now(), Fingerprint: Fingerprint(failure), Tree: result.Tree,
		Failure: text.Truncate(text.OneLine(secret.Mask(failure[0].String())), maxFailureLength), Message: text.Truncate(secret.Mask(stop.LastMessage), maxMessageLength),
	})
	if err != nil {
		return Decision{Failure: failure}, err
	}
	cause, reason := findHandoffCause(attempts, w.Settings.Agent.MaxAttempts)
	switch {
	case cause == "":
		return Decision{Failure: failure, Attempt: len(attempts)}, nil
	case stop.Crash != "":
		cause = lifecycle.CauseAgentFailed
	case result.Tree == "":
		cause = lifecycle.CauseNoResult
	}
	return decideHandoff(w, stop, lifecycle.Handoff{Cause: cause, Reason: reason, Failure: failure})
}

func decideHandoff(w *workspace.Workspace, stop Stop, record lifecycle.Handoff) (Decision, error) {
	record.Change, record.Task = stop.Change, stop.Task
	opened, err := HandOver(w, record)
	return Decision{Handoff: opened, Failure: record.Failure}, err
}

// HandOver ends a loop. It adds the attempts and the diff to record, and saves it as the open handoff.
func HandOver(w *workspace.Workspace, record lifecycle.Handoff) (*lifecycle.Handoff, error) {
	records := lifecycle.OpenRecords(w, record.Change)
	record.At, record.Tried = codec.Now(), append([]lifecycle.Attempt{}, loadAttempts(records)...)
	if err := addChangeDetails(w, &record); err != nil { // the handoff is recorded even without a diff
		record.Diff = "The diff could not be read: " + err.Error()
	}
	record.Failure = record.Failure.Sorted()
	if record.Failure.Failed() {
		record.Fingerprint = Fingerprint(record.Failure)
	}
	deleteAttempts(records)
	return &record, records.OpenHandoff(record)
}

// listRequiredTasks returns the ids of task, of the tasks before it, and of those that pass.
// It returns nil, meaning the whole change, if that is every task or task is unknown.
func listRequiredTasks(progress *lifecycle.Progress, task string) []string {
	last := slices.IndexFunc(progress.Tasks, func(f lifecycle.Feature) bool { return f.ID == task })
	var ids []string
	for i, feature := range progress.Tasks {
		if i <= last || feature.State == lifecycle.Passing {
			ids = append(ids, feature.ID)
		}
	}
	if last < 0 || len(ids) == len(progress.Tasks) {
		return nil
	}
	return ids
}
