package workspace

import (
	"cmp"
	"slices"
	"strings"

	"clp/backlog"
	"clp/changes"
	"clp/internal/files"
	"clp/internal/text"
)

// MergeWithBase returns the git tree of the base's tip merged with a change's
// branch, with backlog and glossary merged row by row, and the paths that still conflict.
func (w *Workspace) MergeWithBase(head string) (tree string, conflicted []string, err error) {
	mergeBase, err := w.Git.FindMergeBase(w.BaseTip, head)
	if err != nil {
		return "", nil, err
	}
	if tree, conflicted, err = w.Git.MergeCommits(w.BaseTip, head); err != nil {
		return "", nil, err
	}
	edits, err := w.MergeSharedFiles(mergeBase, head)
	if err == nil && len(edits) > 0 {
		tree, err = w.At(tree).Edit(edits)
	}
	return tree, slices.DeleteFunc(conflicted, func(name string) bool { return edits[w.ToProjectPath(name)] != nil }), err
}

// MergeSharedFiles merges the backlog and the glossary, each only if both the base and head changed it since mergeBase.
func (w *Workspace) MergeSharedFiles(mergeBase, head string) (files.Edits, error) {
	edits := files.Edits{}
	for repositoryPath, merge := range w.GetSharedFileMerges() {
		name := w.ToProjectPath(repositoryPath)
		old, oldErr := w.At(mergeBase).Read(name)
		theirs, theirsErr := w.At(head).Read(name)
		ours, oursErr := w.At(w.BaseTip).Read(name)
		err := cmp.Or(oldErr, theirsErr, oursErr)
		if err == nil && string(old) != string(theirs) && string(old) != string(ours) {
			if name == w.BacklogFile() {
				old = w.applyAdoptedBodies(old, w.TreeAt(mergeBase), w.TreeAt(head))
			}
			edits[name], err = merge(old, theirs, ours)
		}
		if err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// applyAdoptedBodies returns raw, the backlog at the merge-base, updated with each body that the base has since reworded and
// that a delta in branch contains in full. Such an edit then does not conflict.
func (w *Workspace) applyAdoptedBodies(raw []byte, ancestor, branch *changes.Tree) []byte {
	old, oldErr := ancestor.Backlog()
	base, baseErr := w.TreeAt(w.BaseTip).Backlog()
	onBranch, branchErr := branch.Backlog()
	if cmp.Or(oldErr, baseErr, branchErr) != nil {
		return raw // the merge reports it
	}
	moves, _ := base.Diff(old)
	moves = slices.DeleteFunc(moves, func(move backlog.Move) bool {
		entry := onBranch.Find(move.To.Key())
		if move.Body == "" || entry == nil || branch.FindChange(entry.Change) == nil {
			return true
		}
		delta := branch.FindChange(entry.Change).Delta(entry.Boundary)
		return delta == nil || !strings.Contains(text.Key(delta.Doc.Text), text.Key(move.Body))
	})
	for i := range moves {
		moves[i].CustomCells = nil
	}
	if adopted, err := old.Apply(moves); err == nil && len(moves) > 0 {
		return adopted
	}
	return raw
}
