package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/git/layout"
	"clp/internal/text"
)

// PopulateWorktree checks out the files and submodules of a worktree that was added without them. It is idempotent.
func (r *Repo) PopulateWorktree(worktree Checkout, checkouts []Checkout) error {
	repo := r.Git.In(worktree.Top).Uninterrupted()
	directories, err := repo.GetDirectories()
	if err != nil || directories.Git == directories.Common {
		return err
	}
	started, err := ReadStartRecord(directories.Git)
	if started == nil && err == nil { // once it is started, its files may be the user's work
		err = repo.Populate(directories.Git, r.Directories.Git, r.Directories.Common)
	}
	if err != nil {
		return err
	}
	return r.completeCheckout(worktree, directories, checkouts)
}

// completeCheckout adds the files that sparse patterns or empty submodules omit, since their tests would not run.
// It changes nothing in the main checkout, and refuses that if it is sparse.
func (r *Repo) completeCheckout(checkout Checkout, directories git.Directories, checkouts []Checkout) error {
	repo, writable := r.Git.In(checkout.Top).Uninterrupted(), directories.Git != directories.Common
	sparse, err := repo.IsSparse(directories.Git)
	switch {
	case sparse && !writable:
		return finding.New("sparse-checkout", "%s is a sparse checkout, so the tests outside its patterns would not run", checkout.Top).
			WithFix("switch it to %s and run clp start %s, which makes a full worktree", r.base, checkout.Change()).Refuse()
	case sparse:
		r.Notify("disabled the sparse checkout of " + checkout.Top + ", so that all tests run")
		_, err = repo.Run("sparse-checkout", "disable")
	}
	if err != nil || !writable {
		return err
	}
	return repo.FillSubmodules(listRoots(checkouts))
}

func listRoots(checkouts []Checkout) (roots []string) {
	for _, checkout := range checkouts {
		roots = append(roots, checkout.Top)
	}
	return roots
}

// RepairWorktrees reconnects the worktrees whose repository has moved. The worktree of change may have moved with it.
func (r *Repo) RepairWorktrees(change string) error {
	checkouts, err := r.ListCheckouts()
	if err != nil {
		return err
	}
	roots := listRoots(checkouts)
	parent := r.WorktreeDir(checkouts[0], "")
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if dir := filepath.Join(parent, entry.Name()); strings.HasPrefix(entry.Name(), change) && !slices.Contains(roots, dir) {
			roots = append(roots, dir)
		}
	}
	roots = slices.DeleteFunc(roots, func(top string) bool {
		gitDir := layout.ReadGitFile(top)
		return gitDir == "" || files.IsDir(gitDir) || !files.IsDir(filepath.Join(r.Directories.Common, "worktrees", filepath.Base(gitDir)))
	})
	if len(roots) == 0 {
		return nil
	}
	if _, err := r.Git.Run(append([]string{"worktree", "repair"}, roots...)...); err != nil {
		return err
	}
	r.Notify("the repository has moved; repaired " + strings.Join(roots, ", "))
	return nil
}

// NotifyChangedSubmodules tells the user how to update checkout if its branch went from commit before to after, and that changed a gitlink.
func (r *Repo) NotifyChangedSubmodules(checkout Checkout, before, after string) {
	if entry, _ := r.Objects.At(after, "").ID(".gitmodules"); entry == "" || checkout.Top == "" {
		return
	}
	changes, _ := r.Git.Diff(before, after, git.NoRenames) // the write has succeeded, and this is only advice
	for _, change := range changes {
		if change.New.IsSubmodule() {
			r.Notify(fmt.Sprintf("the submodule %s is now at %s; run git -C %s submodule update --init --recursive -- %s, and push that commit if its remote lacks it",
				change.NewPath, git.AbbreviateID(change.New.ID), text.ShellQuote(checkout.Top), text.ShellQuote(change.NewPath)))
		}
	}
}
