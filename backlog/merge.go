package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// Diff returns the moves and added notes that transform old into b.
func (b *Backlog) Diff(old *Backlog) (moves []Move, notes []string) {
	successors := b.findRenamedRows(old)
	oldKeys := map[*Entry]Key{}
	for key, entry := range successors {
		oldKeys[entry] = key
	}
	for _, entry := range b.Entries {
		previous, move := old.byKey[entry.Key()], entry.ToMove()
		if from, renamed := oldKeys[entry]; renamed {
			move.From, move.CustomCells = from, entry.CustomCells()
		} else {
			move.CustomCells = entry.CustomCells().ChangedSince(previous.CustomCells())
			if previous.Equal(entry) && len(move.CustomCells) == 0 {
				continue
			}
		}
		moves = append(moves, move)
	}
	for _, previous := range old.Entries {
		if b.byKey[previous.Key()] == nil && successors[previous.Key()] == nil {
			moves = append(moves, Move{From: previous.Key()})
		}
	}
	return moves, b.NotesExcept(old.Notes)
}

// findRenamedRows maps the old key of each row that was renamed in place to its new entry, so that its custom cells follow it.
// Rows in state Todo are excluded, because they have a body that could be lost.
func (b *Backlog) findRenamedRows(old *Backlog) map[Key]*Entry {
	successors := map[Key]*Entry{}
	for i, entry := range b.Entries[:min(len(b.Entries), len(old.Entries))] {
		previous := old.Entries[i]
		if entry.State != Todo && previous.State != Todo && entry.Change == previous.Change && old.byKey[entry.Key()] == nil && b.byKey[previous.Key()] == nil {
			successors[previous.Key()] = entry
		}
	}
	return successors
}

// Equal reports whether two entries have the same status and body. Either may be nil.
func (e *Entry) Equal(other *Entry) bool {
	if e == nil || other == nil {
		return e == other
	}
	return e.Status() == other.Status() && text.Equivalent(e.Body.Text(), other.Body.Text())
}

// HasStructuralEdits reports whether b differs from old in a way that Diff cannot express.
func (b *Backlog) HasStructuralEdits(old *Backlog) bool {
	lines := make([]int, len(b.Entries))
	for i, entry := range b.Entries {
		if previous := old.byKey[entry.Key()]; previous != nil {
			lines[i] = previous.Line
		}
	}
	return b.ProseKey() != old.ProseKey() || len(old.NotesExcept(b.Notes)) > 0 || markdown.IsReordered(lines)
}

// Merge returns this file with the moves and new notes from old to next applied.
// It returns an error if that would overwrite a body or a cell that was edited in b.
func (b *Backlog) Merge(old, next *Backlog) ([]byte, error) {
	moves, _ := next.Diff(old)
	renamedLocally := b.findRenamedRows(old)
	for i, move := range moves {
		key := cmp.Or(move.From, move.To.Key())
		local, previous := b.byKey[key], old.byKey[key]
		if err := b.table.CheckColumns(move.CustomCells); err != nil {
			return nil, err
		}
		onlyCells := previous != nil && previous.Equal(next.byKey[key])
		if onlyCells {
			local = cmp.Or(local, renamedLocally[key])
		}
		if local != nil {
			moves[i].CustomCells = move.CustomCells.ChangedSince(previous.CustomCells())
		}
		localCells := local.CustomCells().ChangedSince(previous.CustomCells())
		switch {
		case local == nil && onlyCells && move.CustomCells.HasText():
			return nil, finding.New("backlog-conflict", "the row of %q was deleted on one side, and got new cells on the other", previous.Name).At(b.doc.File, 0).
				WithDetail(next.Source(next.byKey[key])).WithFix("put the row back, or empty those cells").Refuse()
		case local == nil && onlyCells:
			moves[i] = Move{}
		case local == nil:
		case moves[i].CustomCells.ConflictsWith(localCells), move.To == Row{} && localCells.HasText(), !onlyCells && !local.Equal(previous) && !isCompatible(local, move):
			return nil, finding.New("backlog-conflict", "the row or body of %q was edited in two ways", local.Name).At(b.doc.File, local.Line).
				WithDetail(strings.TrimSpace(fmt.Sprintf("%s\n%s\n\n%s\n%s", local.Status(), local.Body.Text(), cmp.Or(move.To.Status(), "deleted"), move.Body))).
				WithFix("if a change has taken the body, put the new text in its delta and approve it; else undo one edit, also where it is staged").Refuse()
		case onlyCells, !local.Equal(previous) && rankState(local.State) > rankState(move.To.State) && move.To != Row{}:
			moves[i].To, moves[i].Body = local.Row, local.Body.Text()
		}
	}
	return b.Apply(moves, next.NotesExcept(slices.Concat(old.Notes, b.Notes))...)
}

// isCompatible reports whether two edits to one requirement differ at most in its state.
func isCompatible(local *Entry, move Move) bool {
	return text.Equivalent(local.Body.Text(), move.Body) && (local.Change == "" || move.To.Change == "" || local.Change == move.To.Change)
}

func rankState(state State) int {
	return slices.Index([]State{Todo, Aligning, InProgress, Done}, state)
}
