package lifecycle

import (
	"time"

	"clp/internal/finding"
)

// A HandoffCause is why a loop ended.
type HandoffCause string

// The causes of a handoff.
const (
	CauseRepeated    HandoffCause = "repeated"    // the same failure, several times in a row
	CauseAlternating HandoffCause = "alternating" // failures that take turns
	CauseLimit       HandoffCause = "limit"       // attempts, time or cost ran out
	CauseBlocked     HandoffCause = "blocked"     // the agent said that the contract cannot be met
	CauseNoResult    HandoffCause = "unjudged"    // verify reached no judgement
	CauseAgentFailed HandoffCause = "agent"       // the agent's process keeps failing
	CauseReview      HandoffCause = "review"      // the reviewer keeps failing the change
)

// A Handoff tells the person what failed and what was tried.
type Handoff struct {
	Change string       `json:"change"`
	Cause  HandoffCause `json:"cause"`
	// Reason is one line for the person.
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// Task is the id of the task in hand, if there was one.
	Task        string       `json:"task,omitempty"`
	Fingerprint string       `json:"fingerprint,omitempty"`
	Failure     finding.List `json:"failure"`
	Tried       []Attempt    `json:"tried"`
	// TaskTitle is that task's title, and Blocker the agent's own words where it blocked the task.
	TaskTitle string `json:"task_title,omitempty"`
	Blocker   string `json:"blocker,omitempty"`
	// EditedContract is the contract's digest, if by then it was no longer the approved one.
	EditedContract string `json:"edited_contract,omitempty"`
	// Diff is the change's work so far, committed or not, with any edit to canon or the contract.
	Diff string `json:"diff"`
}

// An Attempt is one time that an agent called its work finished, and it was not.
type Attempt struct {
	At          time.Time `json:"at"`
	Fingerprint string    `json:"fingerprint"`
	// Failure is the first finding, and Said the agent's last message.
	Failure string `json:"failure"`
	Message string `json:"said,omitempty"`
	// Tree is the git tree of the working files.
	Tree string `json:"tree,omitempty"`
}

type handoffHistory struct {
	Records []Handoff `json:"records"`
	// Open is set while the last record waits for the person.
	Open bool `json:"open"`
	// Verified is the key of the last whole verify before that record.
	Verified string `json:"verified"`
}

// FindOpenHandoff returns a change's open handoff, or nil. A new clp run or a later PASS closes it.
func (r Records) FindOpenHandoff() (*Handoff, error) {
	h, err := r.handoffs().Load()
	if h == nil || !h.Open {
		return nil, err
	}
	record := &h.Records[len(h.Records)-1]
	// A result that cannot be read closes nothing.
	if last, _ := r.Verification(false).Load(); last != nil && last.Passed && (last.Key != h.Verified || last.At.After(record.At)) {
		return nil, nil
	}
	return record, nil
}

// ListHandoffs returns every handoff of a change, oldest first. Only the last keeps its diff.
func (r Records) ListHandoffs() ([]Handoff, error) {
	h, err := r.handoffs().Load()
	if h == nil {
		return nil, err
	}
	return h.Records, nil
}

// OpenHandoff records a handoff.
func (r Records) OpenHandoff(record Handoff) error {
	record.Failure, record.Tried = record.Failure.Sorted(), append([]Attempt{}, record.Tried...)
	return r.handoffs().Update(func(h *handoffHistory) error {
		for i := range h.Records {
			h.Records[i].Diff = ""
		}
		*h = handoffHistory{Records: append(h.Records, record), Open: true}
		if last, _ := r.Verification(false).Load(); last != nil {
			h.Verified = last.Key
		}
		return nil
	})
}

// CloseHandoff marks the open handoff, if any, as dealt with.
func (r Records) CloseHandoff() error {
	if h, err := r.handoffs().Load(); h == nil || !h.Open {
		return err
	}
	return r.handoffs().Update(func(h *handoffHistory) error {
		h.Open = false
		return nil
	})
}
