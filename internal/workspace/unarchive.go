package workspace

import (
	"cmp"
	"slices"

	"clp/backlog"
	"clp/changes"
	"clp/internal/files"
	"clp/spec"
)

// FindBranchArchive returns the directory of a change that its own branch has archived for a pull request, or "".
func (w *Workspace) FindBranchArchive(tree *changes.Tree, name, mergeBase string) string {
	if tree.FindChange(name) != nil {
		return ""
	}
	existing := w.TreeAt(mergeBase).FindArchives(name)
	if dirs := slices.DeleteFunc(tree.FindArchives(name), func(dir string) bool { return slices.Contains(existing, dir) }); len(dirs) > 0 {
		return dirs[0]
	}
	return ""
}

// PlanUnarchive returns the edits that move the change name from the archive directory dir back to the open changes, and restore
// its canon to mergeBase.
func (w *Workspace) PlanUnarchive(tree *changes.Tree, name, dir, mergeBase string) (files.Edits, error) {
	edits, before := files.Edits{}, w.TreeAt(mergeBase)
	for _, boundary := range tree.ReadArchived(dir).Boundaries() {
		var err error
		file := w.SpecFile(before.CanonicalBoundary(boundary))
		if edits[file], err = before.Source.Read(file); err != nil {
			return nil, err
		}
	}
	for _, record := range changes.LandingRecords {
		edits[dir+"/"+record] = nil
	}
	if err := edits.Move(tree.Source, dir, w.ChangeDir(name)); err != nil {
		return nil, err
	}
	return edits, reopenRows(edits, tree, before, tree.WithEdits(edits).FindChange(name))
}

// PlanReopen is Unarchive for a branch that may have no archive, in which case it returns nil.
func (w *Workspace) PlanReopen(tree *changes.Tree, name, mergeBase string) (files.Edits, error) {
	if dir := w.FindBranchArchive(tree, name, mergeBase); dir != "" {
		return w.PlanUnarchive(tree, name, dir, mergeBase)
	}
	return nil, nil
}

// reopenRows adds the edit that restores the backlog rows of c to their state before the archive.
func reopenRows(edits files.Edits, archived, before *changes.Tree, c *changes.Change) error {
	current, currentErr := archived.Backlog()
	old, oldErr := before.Backlog()
	if err := cmp.Or(currentErr, oldErr); err != nil || c == nil {
		return err
	}
	var moves []backlog.Move
	visited := map[backlog.Key]bool{}
	for _, delta := range c.Deltas {
		for _, name := range slices.Backward(delta.Names()) {
			key := backlog.KeyOf(delta.Boundary, name)
			switch oldEntry := old.Find(key); {
			case visited[key]:
			case slices.ContainsFunc(delta.Added, func(r *spec.Requirement) bool { return r.Name == name }):
				moves = append(moves, backlog.Move{To: backlog.Row{Name: name, Boundary: delta.Boundary, State: backlog.InProgress, Change: c.Name}})
			case oldEntry != nil:
				moves = append(moves, oldEntry.ToMove())
			case current.Find(key) != nil:
				moves = append(moves, backlog.Move{From: key})
			}
			visited[key] = true
		}
	}
	var err error
	if len(moves) > 0 {
		edits[current.File()], err = current.Apply(moves)
	}
	return err
}
