package board

import (
	"slices"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/testquality/replay"
)

// A proof is a task beside its result, which is nil if verify has none.
type proof struct {
	changes.Task
	Result *lifecycle.Proof
	// Warnings has the red-first warnings of a proven task.
	Warnings finding.List
}

// addProofs adds a proof for each of tasks. v.Concerns must already be set.
func (v *changeView) addProofs(tasks []changes.Task, result *lifecycle.VerifyResult) {
	for _, task := range tasks {
		view := proof{Task: task}
		if result != nil {
			view.Result = result.Proof(task.ID)
		}
		if view.Result != nil && view.Result.Status == lifecycle.Proven {
			v.Proven++
			view.Warnings = replay.FilterProofWarnings(v.Concerns, task)
			if len(view.Warnings) > 0 {
				v.WarningCount++
			}
		}
		v.Proofs = append(v.Proofs, view)
	}
}

// findScenariosWithWarnings returns the ids of the scenarios that had a red-first warning at the last landing that proved them.
func (h *history) findScenariosWithWarnings(tree *changes.Tree) map[string]bool {
	ids := map[string]bool{}
	for _, l := range h.landings {
		if l.record == nil || len(l.record.Concerns) == 0 && len(ids) == 0 {
			continue
		}
		evidence, _ := lifecycle.ArchivedEvidence.Read(tree.Source, l.change.Dir) // the ledger reports a damaged one
		if evidence == nil {
			continue
		}
		tasks := indexDeltaTasks(l.change)
		for _, proof := range slices.DeleteFunc(evidence.Proofs, func(p lifecycle.Proof) bool { return p.Canon }) {
			for _, id := range proof.Names.IDs {
				delete(ids, id)
			}
			if task, found := tasks[proof.ID]; found && len(replay.FilterProofWarnings(l.record.Concerns, task)) > 0 {
				ids[proof.ID] = true
			}
		}
	}
	return ids
}

// indexDeltaTasks returns a task for each scenario in a change's deltas, by id.
func indexDeltaTasks(c *changes.Change) map[string]changes.Task {
	tasks := map[string]changes.Task{}
	for _, delta := range c.Deltas {
		for _, block := range delta.Blocks() {
			for _, scenario := range block.Scenarios() {
				task := changes.NewScenarioTask(delta.Boundary, block.Name, scenario)
				tasks[task.ID] = task
			}
		}
	}
	return tasks
}
