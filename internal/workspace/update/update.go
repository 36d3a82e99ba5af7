// Package update merges the base into a change's branch, and reopens a branch that was archived for a pull request.
package update

import (
	"fmt"
	"strings"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// MergeBaseIntoBranch merges the base into a change's branch, and reports whether there was
// anything to merge. A conflict in code is left in the worktree for a person or agent to resolve.
func MergeBaseIntoBranch(w *workspace.Workspace, name string) (moved bool, err error) {
	var conflicted []string
	var location *workspace.Location
	err = w.Write(func() (*txn.Plan, error) {
		if location, err = w.LocateStarted(name); err != nil {
			return nil, err
		}
		head, err := createReopenCommit(w, location)
		if err != nil {
			return nil, err
		}
		var next string
		next, conflicted, err = createMergeCommit(w, location.Name, head)
		if err != nil || next == location.Head {
			return nil, err
		}
		moved = next != head
		if len(conflicted) > 0 { // a refusal must come before the branch is reopened
			if err := requireCleanWorktree(w, location); err != nil {
				return nil, err
			}
		}
		refUpdate, err := write.PlanRefUpdate(w, w.GetBranchName(location.Name), location.Head, next)
		return &txn.Plan{Reason: "the update of " + location.Name, RefUpdate: refUpdate}, err
	})
	if err != nil || len(conflicted) == 0 {
		return moved, err
	}
	return false, beginMerge(w, location, conflicted)
}

// createMergeCommit returns a commit that merges the base into head. It returns head if that contains the base or conflicts with it.
func createMergeCommit(w *workspace.Workspace, name, head string) (commit string, conflicted []string, err error) {
	if current, err := w.Git.HasAncestor(head, w.BaseTip); current || err != nil {
		return head, nil, err
	}
	tree, conflicted, err := w.MergeWithBase(head)
	if err != nil || len(conflicted) > 0 {
		return head, conflicted, err
	}
	commit, err = w.Git.CreateCommit(tree, FormatMergeMessage(w, name), head, w.BaseTip)
	return commit, nil, err
}

// requireCleanWorktree refuses a worktree in which git might not start a merge.
func requireCleanWorktree(w *workspace.Workspace, location *workspace.Location) error {
	if err := location.RequireWorktree(); err != nil {
		return err
	}
	names, err := w.Git.In(location.Worktree.Top).ListUncommitted()
	if len(names) > 0 {
		return newMergeBlockedError(location, strings.Join(names, "\n"))
	}
	return err
}

func newMergeBlockedError(location *workspace.Location, detail string) error {
	return finding.New("in-the-way", "git could not start the merge in %s", location.Worktree.Top).WithDetail(detail).
		WithFix("commit the work there, and run clp update %s again", location.Name).Refuse()
}

// FormatMergeMessage is the message of a merge of the base into a change's branch.
func FormatMergeMessage(w *workspace.Workspace, name string) string {
	return fmt.Sprintf("Merge %s into %s\n\n%s: %s\n", w.Settings.Base, w.GetBranchName(name), changes.TrailerBookkeeping, name)
}

// beginMerge starts the merge in the worktree, resolves the backlog and the glossary, and returns a code-conflict finding for
// conflicted.
func beginMerge(w *workspace.Workspace, location *workspace.Location, conflicted []string) error {
	if err := location.RequireWorktree(); err != nil {
		return err
	}
	head, err := w.ResolveBranch(w.GetBranchName(location.Name)) // it may just have been reopened
	if err != nil {
		return err
	}
	mergeBase, err := w.Git.FindMergeBase(w.BaseTip, head)
	if err != nil {
		return err
	}
	edits, err := w.MergeSharedFiles(mergeBase, head)
	if err != nil {
		return err
	}
	repo := w.Git.In(location.Worktree.Dir)
	mergeErr := repo.StartMerge(w.BaseTip, fmt.Sprintf("Merge %s into %s", w.Settings.Base, w.GetBranchName(location.Name)))
	if mergeHead, _ := repo.ResolveCommit("MERGE_HEAD"); mergeHead == "" {
		return newMergeBlockedError(location, fmt.Sprint(mergeErr))
	}
	if err := write.EditFiles(w, location.Worktree, "the update of "+location.Name, func(*changes.Tree) (files.Edits, error) { return edits, nil }); err != nil {
		return err
	}
	for name := range edits {
		if err := repo.StagePath(name); err != nil {
			return err
		}
	}
	return finding.New("code-conflict", "the code conflicts with %s; the merge is open in %s", w.Settings.Base, location.Worktree.Top).
		WithDetail(strings.Join(conflicted, "\n")).WithFix("resolve the conflicts in those files, run git commit -a, then clp land %s", location.Name).Refuse()
}
