package changes

import (
	"cmp"
	"fmt"
	"slices"

	"clp/backlog"
	"clp/internal/codec"
	"clp/spec"
)

// A Loss is a scenario that a change drops, renames or reverts. Approval confirms each one separately.
type Loss struct {
	Boundary    string `json:"boundary"`
	Requirement string `json:"requirement"`
	// Scenario is the old title, and RenamedTo the new title, if any.
	Scenario  string `json:"scenario"`
	RenamedTo string `json:"renamed_to,omitempty"`
	// Undoes names the landed change whose edit it would undo.
	Undoes string `json:"undoes,omitempty"`
}

// Losses lists the dropped and renamed scenarios of requirements that are not removed.
func (m *Merge) Losses() []Loss {
	losses := []Loss{}
	for _, merged := range m.Specs {
		for _, effect := range merged.Effects {
			for _, scenario := range effect.Scenarios {
				switch {
				case effect.Operation == spec.Removed:
				case scenario.Kind == spec.ScenarioDropped:
					losses = append(losses, Loss{merged.Boundary, effect.Name, scenario.Title, "", ""})
				case scenario.Kind == spec.ScenarioRenamed:
					losses = append(losses, Loss{merged.Boundary, effect.Name, scenario.OldTitle, scenario.Title, ""})
				}
			}
		}
	}
	return losses
}

// FindAmendmentLosses lists the scenarios of the approved contract that the amended one removes or renames.
func (t *Tree) FindAmendmentLosses(approved, amended *Change) (losses []Loss) {
	before, after := indexBlocks(approved), indexBlocks(amended)
	// A scenario whose text is now under another requirement has moved with it, and is not lost.
	var relocated []spec.Scenario
	for key, block := range after {
		for _, change := range spec.CompareScenarios(before[key], block) {
			if change.Kind == spec.ScenarioAdded {
				relocated = append(relocated, change.Scenario)
			}
		}
	}
	for _, delta := range approved.Deltas {
		for _, block := range delta.Blocks() {
			current := after[backlog.KeyOf(delta.Boundary, block.Name)]
			retained := relocated
			if name := delta.NameBefore(block.Name); current == nil && !amended.Keys()[backlog.KeyOf(delta.Boundary, name)] {
				canon, _ := t.Spec(delta.Boundary) // a withdrawn MODIFIED block leaves canon's scenarios in place
				retained = slices.Concat(retained, canon.Find(name).Scenarios())
			}
			for _, change := range spec.CompareScenarios(block, current) {
				switch {
				case change.Kind == spec.ScenarioRenamed:
					losses = append(losses, Loss{t.CanonicalBoundary(delta.Boundary), block.Name, change.OldTitle, change.Title, ""})
				case change.Kind == spec.ScenarioDropped && !slices.ContainsFunc(retained, change.Scenario.SameText):
					losses = append(losses, Loss{t.CanonicalBoundary(delta.Boundary), block.Name, change.Title, "", ""})
				}
			}
		}
	}
	return losses
}

func indexBlocks(c *Change) map[backlog.Key]*spec.Requirement {
	blocks := map[backlog.Key]*spec.Requirement{}
	for _, delta := range c.Deltas {
		for _, block := range delta.Blocks() {
			blocks[backlog.KeyOf(delta.Boundary, block.Name)] = block
		}
	}
	return blocks
}

func (l Loss) String() string {
	if l.Undoes != "" {
		return fmt.Sprintf("text of %q in %q goes back to what %s replaced", l.Scenario, l.Requirement, l.Undoes)
	}
	if l.RenamedTo != "" {
		return fmt.Sprintf("scenario %q of %q is renamed to %q", l.Scenario, l.Requirement, l.RenamedTo)
	}
	return fmt.Sprintf("scenario %q of %q is dropped", l.Scenario, l.Requirement)
}

// FindReverts finds the parts that m reverts to their text before a landed change. A stale draft
// does that when a rebase, a squash or a move has made its base impossible to determine.
func (t *Tree) FindReverts(m *Merge) (losses []Loss) {
	modified := map[backlog.Key]spec.Effect{}
	for _, merged := range m.Specs {
		for _, effect := range merged.Effects {
			if effect.Operation == spec.Modified {
				modified[backlog.KeyOf(merged.Boundary, effect.OldName)] = effect
			}
		}
	}
	if len(modified) == 0 {
		return nil
	}
	for _, dir := range slices.DeleteFunc(t.ArchiveDirs(), t.isClosed) {
		landed, _ := codec.Read[Base](t.Source, dir+"/"+BaseFile) // an archive made by OpenSpec has none
		for _, base := range cmp.Or(landed, &Base{}).Requirements {
			if effect, found := modified[backlog.KeyOf(base.Boundary, base.Name)]; found {
				parse := t.Keywords.ParseRequirement
				for _, part := range spec.FindRevertedParts(parse(base.Text), parse(effect.Before), parse(effect.After)) {
					losses = append(losses, Loss{base.Boundary, effect.Name, part, "", t.readArchivedName(dir)})
				}
			}
		}
	}
	return losses
}
