// Package write has the steps that the writing operations share: commit edits, move a branch, edit working files.
package write

import (
	"fmt"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// DecisionResult describes where a decision was written.
type DecisionResult struct {
	// Commit is "" where the base is protected: the files then wait in the checkout for a pull request.
	Commit string   `json:"commit,omitempty"`
	Files  []string `json:"files"`
}

// CommitDecision commits the edits that plan returns, and nothing else, on the base. In pull request mode it writes them to the
// current checkout.
func CommitDecision(w *workspace.Workspace, subject string, plan func(files.Source) (files.Edits, error)) (decided DecisionResult, err error) {
	if err := w.RequireAdopted(); err != nil {
		return decided, err
	}
	err = w.Write(func() (*txn.Plan, error) {
		transaction := &txn.Plan{Reason: "the commit of \"" + subject + "\""}
		if err := w.Refresh(); err != nil {
			return nil, err
		}
		if w.UsesPullRequests() {
			edits, err := plan(w.CurrentCheckout.Files())
			decided.Files = edits.Paths()
			return transaction.Write(w.CurrentCheckout.Dir, edits), err
		}
		edits, err := plan(w.At(w.BaseTip))
		if err != nil {
			return nil, err
		}
		decided.Files = edits.Paths()
		if decided.Commit, err = CommitEdits(w, w.BaseTip, edits, fmt.Sprintf("%s\n\n%s: record\n", subject, changes.TrailerBookkeeping)); err != nil {
			return nil, err
		}
		transaction.RefUpdate, err = PlanRefUpdate(w, w.Settings.Base, w.BaseTip, decided.Commit)
		return transaction, err
	})
	return decided, err
}

// CopyDirectory returns the edits that make dir in to equal to dir in from. include selects the files, by path relative to dir.
func CopyDirectory(from, to files.Source, dir string, include func(name string) bool) (files.Edits, error) {
	edits := files.Edits{}
	for _, source := range []files.Source{to, from} {
		names, err := files.Walk(source, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if inside, _ := files.CutDir(dir, name); include(inside) {
				if edits[name], err = from.Read(name); err != nil {
					return nil, err
				}
			}
		}
	}
	return edits, nil
}

// PlanRefUpdate returns the update that moves branch, and the checkout that has it, from old to commit.
func PlanRefUpdate(w *workspace.Workspace, branch, old, commit string) (*txn.RefUpdate, error) {
	checkout, err := w.FindCheckout(branch)
	return &txn.RefUpdate{Branch: branch, Old: old, New: commit, Checkout: checkout.Top, Shared: w.GetSharedFileMerges()}, err
}

// CommitEdits creates an unreferenced commit that applies edits to parent. executable lists the paths that get the executable
// bit.
func CommitEdits(w *workspace.Workspace, parent string, edits files.Edits, message string, executable ...string) (string, error) {
	tree, err := w.At(parent).Edit(edits, executable...)
	if err != nil {
		return "", err
	}
	return w.Git.CreateCommit(tree, message, parent)
}

// EditFiles atomically applies the edits that plan returns to the working files of checkout. plan runs under the write lock.
func EditFiles(w *workspace.Workspace, checkout project.Checkout, reason string, plan func(*changes.Tree) (files.Edits, error)) error {
	return w.Write(func() (*txn.Plan, error) {
		edits, err := plan(w.TreeIn(checkout))
		return (&txn.Plan{Reason: reason}).Write(checkout.Dir, edits), err
	})
}

// EditChange is EditFiles for the checkout that contains the change name.
func EditChange(w *workspace.Workspace, name, reason string, plan func(*changes.Tree, *changes.Change) (files.Edits, error)) error {
	location, err := w.Locate(name)
	if err != nil {
		return err
	}
	if err := location.RequireWorktree(); err != nil {
		return err
	}
	return EditFiles(w, location.Worktree, reason, func(t *changes.Tree) (files.Edits, error) {
		c, err := t.RequireChange(location.Name)
		if err != nil {
			return nil, err
		}
		return plan(t, c)
	})
}
