package changes

import (
	"slices"

	"clp/backlog"
	"clp/internal/text"
	"clp/spec"
)

// PairRename combines a single deletion and a single insertion in moves into one rename,
// so that the row keeps its position and its custom cells.
func PairRename(moves []backlog.Move, committed *backlog.Backlog) []backlog.Move {
	var deleted, added []int
	for i, move := range moves {
		if move.To == (backlog.Row{}) {
			deleted = append(deleted, i)
		} else if committed.Find(move.To.Key()) == nil {
			added = append(added, i)
		}
	}
	if len(deleted) != 1 || len(added) != 1 {
		return moves
	}
	moves[added[0]].From = moves[deleted[0]].From
	return slices.Delete(moves, deleted[0], deleted[0]+1)
}

func planLandedRows(index *backlog.Backlog, c *Change, merge *Merge) []backlog.Move {
	var moves []backlog.Move
	for _, merged := range merge.Specs {
		retained := map[string]bool{}
		for _, effect := range merged.Effects {
			retained[text.Key(effect.Name)] = effect.Operation != spec.Removed
		}
		for _, effect := range merged.Effects {
			done := backlog.Row{Name: effect.Name, Boundary: merged.Boundary, State: backlog.Done}
			oldEntry, newEntry := index.Find(backlog.KeyOf(merged.Boundary, effect.OldName)), index.Find(done.Key())
			renamed := oldEntry != nil && oldEntry != newEntry
			switch {
			case effect.Operation == spec.Removed && oldEntry != nil && !retained[text.Key(effect.Name)]:
				moves = append(moves, backlog.Move{From: oldEntry.Key()})
			case effect.Operation == spec.Removed:
			case renamed && !retained[text.Key(effect.OldName)]:
				moves = append(moves, backlog.Move{From: oldEntry.Key(), To: done})
			case effect.Operation == spec.Added, renamed, newEntry != nil && newEntry.Change == c.Name:
				moves = append(moves, backlog.Move{To: done})
			}
		}
	}
	return moves
}
