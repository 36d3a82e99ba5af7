package txn

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/git"
	"clp/internal/text"
)

// A Cleanup removes a finished change's branch, worktree and local records.
type Cleanup struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// KeepAs renames the branch and does not delete it.
	KeepAs string `json:"keep_as"`
	// Worktree is removed unless it contains uncommitted work. It is empty if there is none to remove.
	Worktree string `json:"worktree"`
	// SaveDir receives the ignored files of Worktree that are not reproducible. The Writer chooses it.
	SaveDir string `json:"save_dir"`
	Provenance
	Records []string `json:"records"`
	// Before runs after the commit point. It is not stored in the journal, so recovery omits it.
	Before func() `json:"-"`
}

// chooseSaveDir returns an unused path beside worktree.
func chooseSaveDir(worktree string) string {
	dir := worktree + ".saved"
	for n := 2; files.Exists(dir); n++ {
		dir = fmt.Sprintf("%s.saved-%d", worktree, n)
	}
	return dir
}

// cleanUp loses nothing when a step fails, so it reports the failure and continues. It is idempotent.
func (w Writer) cleanUp(r *Cleanup) {
	if r.Before != nil {
		r.Before()
	}
	repo := w.Git.In(w.CommonDir)
	if r.Worktree != "" {
		r.SaveDir = cmp.Or(r.SaveDir, chooseSaveDir(r.Worktree))
		err := w.removeWorktree(r)
		if entries, _ := os.ReadDir(r.SaveDir); len(entries) > 0 {
			w.Notify("moved the worktree's ignored files to " + r.SaveDir)
		}
		if err != nil {
			w.Notify(fmt.Sprintf("kept the worktree %s: %v", r.Worktree, err))
		} else if r.Worktree == w.Git.Dir {
			w.Notify("this worktree is removed; go back with: cd " + text.ShellQuote(cmp.Or(r.MainCheckout, filepath.Dir(w.CommonDir))))
		}
	}
	w.touchGitMarker()
	switch tip, _ := repo.ResolveCommit(git.BranchRefPrefix + r.Branch); {
	case tip == "":
	case r.KeepAs != "":
		_, _ = repo.Run("branch", "--move", r.Branch, r.KeepAs)
	case tip == r.Commit:
		if _, deleteErr := repo.Run("branch", "--delete", "--force", r.Branch); deleteErr != nil { // with its old name the change would be listed as open
			_, _ = repo.Run("branch", "--move", r.Branch, fmt.Sprintf("landed/%s-%s", path.Base(r.Branch), git.AbbreviateID(tip)))
		}
	}
	for _, record := range r.Records {
		_ = os.RemoveAll(record)
	}
}

// removeWorktree saves what exists only in r.Worktree, and then removes it. It inspects
// the worktree anew on each call, since the user may have worked there after a kill.
func (w Writer) removeWorktree(r *Cleanup) error {
	if !files.Exists(r.Worktree) {
		return nil
	}
	worktree, gitDir := w.Git.In(r.Worktree), git.FindGitDir(r.Worktree)
	switch branch, err := worktree.GetCurrentBranch(); {
	case gitDir == "" || branch != r.Branch:
		return cmp.Or(err, fmt.Errorf("it no longer has the branch %s checked out", r.Branch))
	case files.Exists(filepath.Join(gitDir, "locked")):
		return errors.New("it is locked")
	}
	worktrees, err := worktree.ListWorktrees()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(worktrees, func(other git.Worktree) bool { return isBelow(other.Dir, r.Worktree) }); i >= 0 {
		return fmt.Errorf("it contains the worktree %s", worktrees[i].Dir)
	}
	var content inventory
	if err := content.addCheckout(worktree, ""); err != nil {
		return err
	}
	if len(content.uncommitted) > 0 {
		return fmt.Errorf("it contains uncommitted work: %s", strings.Join(content.uncommitted, ", "))
	}
	args := []string{"worktree", "remove", r.Worktree}
	if len(content.submodules) > 0 || files.Exists(filepath.Join(gitDir, "modules")) {
		args = append(args, "--force") // git otherwise refuses any worktree with submodules
		if err := w.saveSubmodules(r, gitDir, content.submodules); err != nil {
			return err
		}
	}
	if err := r.saveIgnored(content.ignored); err != nil {
		return err
	}
	_, err = w.Git.In(w.CommonDir).Run(args...)
	return err
}

func isBelow(name, dir string) bool { return strings.HasPrefix(name, dir+string(filepath.Separator)) }

// An inventory lists what a worktree and its submodules contain beyond their commits, as paths from the worktree's root.
type inventory struct{ uncommitted, ignored, submodules []string }

// addCheckout adds the checkout at prefix and, recursively, its submodules.
func (v *inventory) addCheckout(repo git.Repo, prefix string) error {
	uncommitted, uncommittedErr := listUncommitted(repo)
	ignored, ignoredErr := repo.ListIgnored()
	index, indexErr := repo.ReadIndex()
	if err := cmp.Or(uncommittedErr, ignoredErr, indexErr); err != nil {
		return err
	}
	for _, name := range uncommitted {
		v.uncommitted = append(v.uncommitted, path.Join(prefix, name))
	}
	for _, name := range ignored {
		v.ignored = append(v.ignored, path.Join(prefix, name))
	}
	for name, entry := range index {
		switch dir := filepath.Join(repo.Dir, name); {
		case !entry.IsSubmodule():
		case git.FindGitDir(dir) == "": // git reports nothing inside an uninitialized submodule
			v.ignored = append(v.ignored, path.Join(prefix, name))
		default:
			v.submodules = append(v.submodules, path.Join(prefix, name))
			if err := v.addCheckout(repo.In(dir), path.Join(prefix, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// listUncommitted includes the edits that assume-unchanged and skip-worktree hide from git status.
func listUncommitted(repo git.Repo) ([]string, error) {
	names, err := repo.ListUncommitted()
	if len(names) > 0 || err != nil {
		return names, err
	}
	tree, err := repo.WriteWorkingTree(git.FindGitDir(repo.Dir))
	if err != nil {
		return nil, err
	}
	changes, err := repo.Diff("HEAD", tree, git.NoRenames)
	for _, change := range changes {
		names = append(names, change.Path())
	}
	return names, err
}
