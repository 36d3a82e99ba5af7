package approve

import (
	"cmp"
	"slices"

	"clp/backlog"
	"clp/changes"
	"clp/internal/files"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// planSourceCleanup returns the edits that remove the contract from the checkout in which it was written, since commit contains it on
// the change's branch.
func planSourceCleanup(w *workspace.Workspace, r *Request, commit string) (files.Edits, error) {
	head, err := w.Git.In(r.source.Top).ResolveCommit("HEAD")
	if err != nil {
		return nil, err
	}
	c, workingTree, committed := r.Change, w.Tree(r.source.Files()), w.TreeAt(head)
	edits, err := write.CopyDirectory(committed.Source, workingTree.Source, c.Dir, func(name string) bool {
		blobID, _ := w.At(commit).ID(c.File(name))
		return changes.IsContractFile(name) || name == changes.ProposedFile || !r.location.IsStarted() && blobID != ""
	})
	if err != nil {
		return nil, err
	}
	if err := restoreRows(edits, workingTree, committed, c); err != nil {
		return nil, err
	}
	terms, err := workingTree.Glossary()
	committedTerms, findings := committed.ReadTerms()
	var moved []string
	for _, term := range r.Terms {
		if err == nil && terms.Has(term) && !slices.ContainsFunc(committedTerms, term.Equal) {
			moved = append(moved, term.Term)
		}
	}
	if len(moved) > 0 && !findings.Failed() {
		edits[w.GlossaryFile()], err = terms.Apply(nil, moved...)
	}
	return edits, err
}

// restoreRows adds the edit that restores the backlog rows of c in workingTree to their committed state.
func restoreRows(edits files.Edits, workingTree, committed *changes.Tree, c *changes.Change) error {
	working, workingErr := workingTree.Backlog()
	old, oldErr := committed.Backlog()
	if err := cmp.Or(workingErr, oldErr); err != nil {
		return err
	}
	moves := listChangeMoves(c, working, old)
	if len(moves) == 0 {
		return nil
	}
	content, err := working.Apply(moves)
	if err != nil {
		return err
	}
	edits[workingTree.BacklogFile()] = content
	// If that was the only edit, restore the committed bytes, so that git reports no modification.
	restored, err := backlog.Parse(workingTree.Keywords, workingTree.BacklogFile(), content)
	if err != nil {
		return err
	}
	if remaining, notes := restored.Diff(old); len(remaining)+len(notes) == 0 && restored.ProseKey() == old.ProseKey() && len(old.NotesExcept(restored.Notes)) == 0 {
		edits[workingTree.BacklogFile()], err = old.Apply(nil)
	}
	return err
}

// listChangeMoves returns the moves from one backlog to another that concern a change's rows.
func listChangeMoves(c *changes.Change, from, to *backlog.Backlog) []backlog.Move {
	moves, _ := to.Diff(from)
	changeKeys := c.Keys()
	return slices.DeleteFunc(moves, func(move backlog.Move) bool {
		key := cmp.Or(move.From, move.To.Key())
		oldEntry := from.Find(key)
		assigned := move.To.Change == c.Name || oldEntry != nil && oldEntry.Change == c.Name
		// Approval commits no cell of a row that is not assigned to c, so such an edit is not moved.
		return !assigned && (!changeKeys[key] || oldEntry.Equal(to.Find(key)))
	})
}
