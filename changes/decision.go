package changes

import (
	"fmt"
	"strings"
	"time"

	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/text"
)

// DecisionsDir is the directory for decisions of one kind that belong to no open change.
// Each decision is a separate file, so that two clones never conflict.
func (l Layout) DecisionsDir(kind string) string { return l.Root + "/record/" + kind }

// A Justification is the reason for a decision, with its attribution.
type Justification struct {
	Why string `json:"why"`
	Attribution
}

// PlanDecision returns the edit that records decision. File names sort chronologically.
func PlanDecision[T any](l Layout, kind string, attribution Attribution, decision T) files.Edits {
	content := codec.Encode(decision)
	return files.Edits{fmt.Sprintf("%s/%s-%s.json", l.DecisionsDir(kind), attribution.At.Format("2006-01-02-150405"), text.Digest(string(content))[:8]): content}
}

// ReadDecisions reads the decisions of one kind, oldest first.
func ReadDecisions[T any](t *Tree, kind string) ([]T, error) {
	entries, err := t.Source.List(t.DecisionsDir(kind))
	decisions := []T{}
	for _, entry := range entries {
		if entry.Dir || !strings.HasSuffix(entry.Name, ".json") {
			continue
		}
		decision, err := codec.Read[T](t.Source, t.DecisionsDir(kind)+"/"+entry.Name)
		if decision == nil {
			return nil, err
		}
		decisions = append(decisions, *decision)
	}
	return decisions, err
}

// An Attribution records who made a decision, and when.
type Attribution struct {
	By string    `json:"by"`
	At time.Time `json:"at"`
}

// Closure records a change that ended without landing.
type Closure struct {
	Change string `json:"change"`
	// Outcome is Abandoned or Answered.
	Outcome string `json:"outcome"`
	// Note is the reason for abandoning, or an exploration's answer.
	Note string `json:"note,omitempty"`
	Attribution
	// Branch is the retained branch with the change's code, if it had any.
	Branch string `json:"branch,omitempty"`
}

// The outcomes of Closed.
const (
	Abandoned = "abandoned"
	Answered  = "answered"
)
