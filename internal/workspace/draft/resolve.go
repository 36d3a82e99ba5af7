package draft

import (
	"cmp"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/workspace"
	"clp/internal/workspace/update"
	"clp/internal/workspace/write"
	"clp/spec"
)

// Resolve rewrites a change's deltas against canon as it is now, and asks
// resolve about each conflict. The contract then needs a person's approval again.
// If resolve fails, nothing is written.
func Resolve(w *workspace.Workspace, name string, resolve func(spec.Conflict) (string, error)) error {
	location, err := w.Locate(name)
	if err == nil && location.IsStarted() {
		if _, err = update.MergeBaseIntoBranch(w, location.Name); err == nil {
			location, err = w.Locate(location.Name)
		}
	}
	if err != nil {
		return err
	}
	original, err := location.LoadChange()
	if err = cmp.Or(err, location.RequireWorktree()); err != nil {
		return err
	}
	head, err := w.Git.In(location.Worktree.Top).ResolveCommit("HEAD")
	if err != nil {
		return err
	}
	edits, err := location.Tree.Rebase(original, head, resolve) // the person answers outside the lock
	if err != nil {
		return err
	}
	return write.EditChange(w, location.Name, "the resolution of "+location.Name, func(_ *changes.Tree, c *changes.Change) (files.Edits, error) {
		if c.Digest() != original.Digest() {
			return nil, finding.New(changes.CodeEdited, "the contract changed while you were answering").WithFix("run clp resolve %s again", c.Name).Refuse()
		}
		return edits, nil
	})
}

// RepairDeltas repairs a change whose added requirements were already copied into canon, and returns their names.
func RepairDeltas(w *workspace.Workspace, name string) (repaired []string, err error) {
	repaired = []string{}
	err = write.EditChange(w, name, "the repair of "+name, func(t *changes.Tree, c *changes.Change) (files.Edits, error) {
		edits, base := files.Edits{}, *cmp.Or(c.Base, &changes.Base{})
		for _, delta := range c.Deltas {
			canon, err := t.Spec(delta.Boundary)
			if err != nil {
				return nil, err
			}
			content, copied, err := spec.RepairDelta(canon, delta)
			if err != nil {
				return nil, err
			}
			for _, requirement := range copied {
				base.SetRequirement(delta.Boundary, requirement.Name, requirement.Text())
				repaired = append(repaired, requirement.Name)
				edits[delta.Doc.File], edits[c.File(changes.BaseFile)] = content, codec.Encode(base)
			}
		}
		return edits, nil
	})
	return repaired, err
}
