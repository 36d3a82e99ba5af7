package decision

import (
	"fmt"

	"clp/internal/lifecycle"
	"clp/internal/text"
)

// A Fact is one key point of a merge.
type Fact struct{ Label, Value string }

// DescribeLanding returns the key points of a change that meets every requirement of a merge.
func DescribeLanding(s *lifecycle.Snapshot, state lifecycle.State) (facts []Fact) {
	add := func(label, value string) { facts = append(facts, Fact{label, value}) }
	if reason := s.Change.Proposal.Reason(); reason != "" {
		add("why", reason)
	}
	for _, line := range s.Merge().Summary() {
		add("canon", line)
	}
	add("proof", text.Count(state.TaskCount, "task")+" proven")
	add("review", state.Verdict.Verdict+", by "+state.Verdict.By)
	if state.Evaluation != nil {
		add("screens", state.Evaluation.Summary())
	}
	diff, _ := s.Committed.Diff() // the state has refused a diff that cannot be read
	added, removed := diff.CountLines()
	add("diff", fmt.Sprintf("%s, +%d -%d", text.Count(len(diff), "file"), added, removed))
	if edits, _ := s.ListUncommitted(); len(edits) > 0 { // the state has refused a list that cannot be read
		names := edits[0].Path()
		if len(edits) > 1 {
			names += fmt.Sprintf(" and %d more", len(edits)-1)
		}
		add("not merged", names+", untracked")
	}
	add("risk", state.Rating.String())
	add("autonomy", s.Settings.Autonomy)
	return facts
}
