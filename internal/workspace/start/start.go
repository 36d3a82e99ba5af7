// Package start gives an approved change its branch and worktree.
package start

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/storage"
	"clp/internal/text"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// CreateWorktree gives an approved change its branch and worktree. It is idempotent.
func CreateWorktree(ctx context.Context, w *workspace.Workspace, name string) (worktree project.Checkout, err error) {
	if err := w.RequireAdopted(); err != nil {
		return worktree, err
	}
	if err := w.RepairWorktrees(name); err != nil {
		return worktree, err
	}
	checkouts, err := w.ListCheckouts()
	if err != nil {
		return worktree, err
	}
	// The lock keeps git from reading a worktree that another clp is still creating.
	if err := w.Write(func() (*txn.Plan, error) {
		location, err := w.Locate(name)
		if err = cmp.Or(err, w.Refresh()); err == nil {
			name = location.Name
			worktree, err = addWorktree(w, location, checkouts[0])
		}
		if err == nil {
			err = w.PopulateWorktree(worktree, checkouts)
		}
		if err == nil { // the allocated ports also record which project owns the branch
			_, err = w.BuildIsolationVariables(name)
		}
		return nil, err
	}); err != nil {
		return worktree, err
	}
	directories, err := w.Git.In(worktree.Top).GetDirectories()
	if err != nil || directories.Git == directories.Common { // the person switched the main checkout to the branch
		return worktree, err
	}
	if started, err := project.ReadStartRecord(directories.Git); started != nil || err != nil {
		return worktree, err
	}
	vars, err := w.BuildIsolationVariables(name)
	if err == nil {
		err = w.Prepare(ctx, worktree, vars, checkouts[0])
	}
	if err != nil {
		return worktree, err
	}
	return worktree, files.WriteAtomically(filepath.Join(directories.Git, project.StartRecordFile), codec.Encode(project.StartRecord{Change: name, Project: w.Prefix, Base: w.Settings.Base}))
}

func addWorktree(w *workspace.Workspace, location *workspace.Location, main project.Checkout) (project.Checkout, error) {
	if location.IsStarted() && location.Tree.FindChange(location.Name) == nil && location.Tree.FindLatestArchive(location.Name) == "" {
		return location.Worktree, finding.New("branch-taken", "the branch %s exists and contains no change of that name", w.GetBranchName(location.Name)).
			WithFix("rename that branch, or give the change another name").Refuse()
	}
	if location.IsStarted() && location.Worktree.Dir != "" {
		return location.Worktree, nil
	}
	dir := w.WorktreeDir(main, location.Name)
	for n := 2; hasEntries(dir); n++ { // an earlier change of that name may have left unsaved work there
		dir = fmt.Sprintf("%s-%d", w.WorktreeDir(main, location.Name), n)
	}
	startPoint := ""
	if !location.IsStarted() {
		var err error
		startPoint, err = findStartPoint(w, location)
		if err = cmp.Or(err, checkBranchName(w, w.GetBranchName(location.Name))); err != nil {
			return location.Worktree, err
		}
	}
	if err := w.Git.Uninterrupted().AddWorktree(dir, w.GetBranchName(location.Name), startPoint); err != nil {
		return location.Worktree, err
	}
	return w.FindCheckout(w.GetBranchName(location.Name))
}

// checkBranchName refuses a new branch that git cannot create, because another branch's name is a directory of it or is below it.
func checkBranchName(w *workspace.Workspace, branch string) error {
	root, _, _ := strings.Cut(branch, "/")
	refs, err := w.Git.ListRefs(git.BranchRefPrefix + root)
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if other := strings.TrimPrefix(ref, git.BranchRefPrefix); strings.HasPrefix(branch, other+"/") || strings.HasPrefix(other, branch+"/") {
			return finding.New("branch-taken", "git cannot create the branch %s while the branch %s exists", branch, other).
				WithFix("run git branch --move %s %s", text.ShellQuote(other), text.ShellQuote("old-"+other)).Refuse()
		}
	}
	return err
}

// findStartPoint returns the commit that contains the approved contract: the base's
// tip, a teammate's branch, or the branch that the approval was given on.
func findStartPoint(w *workspace.Workspace, location *workspace.Location) (string, error) {
	remote, err := w.Git.ResolveCommit("refs/remotes/origin/" + w.GetBranchName(location.Name))
	if err != nil ||
		remote != "" && w.UsesPullRequests() && !w.TreeAt(w.BaseTip).HasLanded(location.Name) {
		return remote, err
	}
	c, err := location.LoadChange()
	if err != nil {
		return "", err
	}
	if c.Stage() == changes.Edited {
		return "", c.DescribeEdit(c.Approval).Refuse()
	}
	head, err := w.Git.In(location.Worktree.Top).ResolveCommit("HEAD")
	if err != nil {
		return "", err
	}
	for _, commit := range []string{w.BaseTip, head} {
		if committed := w.TreeAt(commit).FindChange(c.Name); committed != nil && committed.Stage() == changes.Approved && committed.Digest() == c.Digest() {
			if commit != w.BaseTip {
				w.Notify(fmt.Sprintf("the contract was approved on %s, so that branch's other commits land with it", location.Worktree.Branch))
			}
			return commit, storage.Save(w.ChangeStore(c.Name), changes.ApprovalFile, committed.Approval)
		}
	}
	return "", finding.New("not-approved", "the contract of %s is not approved", c.Name).WithFix("run clp approve %s", c.Name).Refuse()
}

func hasEntries(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) > 0
}
