// Package draft edits the backlog, a change's draft and its proposed terms.
package draft

import (
	"slices"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// Edit creates the directory of the change name if it does not exist, and applies edit to it.
func Edit(w *workspace.Workspace, name string, edit func(*changes.Drafter) error) error {
	location, err := w.Locate(name)
	if err == nil {
		err = location.RequireWorktree()
	}
	if err != nil {
		return err
	}
	return write.EditFiles(w, location.Worktree, "the draft of "+location.Name, func(t *changes.Tree) (files.Edits, error) {
		d := &changes.Drafter{Tree: t, Change: t.FindChange(location.Name), Name: location.Name, Language: w.Settings.Language, Original: t, Edits: files.Edits{}}
		if d.Change == nil {
			if err := createDirectory(w, d, location); err != nil {
				return nil, err
			}
		}
		if err := d.Change.Findings.Refuse(); err != nil {
			return nil, err
		}
		return d.Edits, edit(d)
	})
}

func createDirectory(w *workspace.Workspace, d *changes.Drafter, location *workspace.Location) error {
	names, err := d.Tree.ChangeNames()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(names, func(name string) bool { return text.Same(name, d.Name) }); i >= 0 {
		return finding.New("name-taken", "%s differs from the change %s only in letter case", d.Name, names[i]).WithFix("use that name, or another").Refuse()
	}
	if location.IsStarted() {
		return finding.New("branch-taken", "the branch %s exists, and contains no change of that name in this project", w.GetBranchName(d.Name)).WithFix("choose another name").Refuse()
	}
	if location.Worktree.OnChangeBranch() {
		return finding.New("wrong-branch", "a new draft does not belong on the branch %s", location.Worktree.Branch).
			WithFix("choose another name, and run the command where %s is checked out", w.Settings.Base).Refuse()
	}
	if err := w.RequireCurrentCanon(location.Worktree); err != nil {
		return err
	}
	head, err := w.Git.In(location.Worktree.Top).ResolveCommit("HEAD")
	dir := d.Tree.ChangeDir(d.Name)
	d.ApplyEdits(files.Edits{dir + "/" + changes.ProposalFile: []byte("# " + d.Name + "\n"), dir + "/" + changes.BaseFile: codec.Encode(changes.Base{Commit: head})})
	return err
}
