package update

import (
	"fmt"

	"clp/changes"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// FormatReopenSubject is the subject of the commit that Reopen makes.
func FormatReopenSubject(name string) string { return "Reopen " + name }

// Reopen undoes, with a new commit, the archive that a branch contains for a pull request.
func Reopen(w *workspace.Workspace, name string) error {
	return w.Write(func() (*txn.Plan, error) {
		location, err := w.LocateStarted(name)
		if err != nil {
			return nil, err
		}
		head, err := createReopenCommit(w, location)
		if err != nil || head == location.Head {
			return nil, err
		}
		refUpdate, err := write.PlanRefUpdate(w, w.GetBranchName(location.Name), location.Head, head)
		return &txn.Plan{Reason: "the reopening of " + location.Name, RefUpdate: refUpdate}, err
	})
}

// createReopenCommit returns a commit in which the change is open: location.Head, or a new unreferenced commit that undoes its archive.
func createReopenCommit(w *workspace.Workspace, location *workspace.Location) (string, error) {
	mergeBase, err := w.Git.FindMergeBase(w.BaseTip, location.Head)
	if err != nil {
		return "", err
	}
	edits, err := w.PlanReopen(w.TreeAt(location.Head), location.Name, mergeBase)
	if err != nil || edits == nil {
		return location.Head, err
	}
	return write.CommitEdits(w, location.Head, edits, fmt.Sprintf("%s\n\n%s: %s\n", FormatReopenSubject(location.Name), changes.TrailerBookkeeping, location.Name))
}
