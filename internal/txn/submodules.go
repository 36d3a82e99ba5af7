package txn

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/git"
)

// saveSubmodules gives the main checkout's submodules the commits and stashes that would be deleted with
// gitDir, the worktree's git directory. A landed gitlink may name one. names are the initialized submodules.
func (w Writer) saveSubmodules(r *Cleanup, gitDir string, names []string) error {
	if slices.ContainsFunc(names, func(name string) bool { return files.IsDir(filepath.Join(r.Worktree, name, ".git")) }) {
		if _, err := w.Git.In(r.Worktree).Run("submodule", "absorbgitdirs"); err != nil {
			return err
		}
	}
	counterparts := map[string]string{}
	for _, name := range names {
		source := git.FindGitDir(filepath.Join(r.Worktree, name))
		if !isBelow(source, gitDir) {
			return fmt.Errorf("the repository of the submodule %s is at %s, outside the worktree's git directory", name, source)
		}
		if r.MainCheckout != "" {
			counterparts[source] = git.FindGitDir(filepath.Join(r.MainCheckout, name))
		}
	}
	return w.saveModules(gitDir, w.CommonDir, counterparts, "saved/"+path.Base(r.Branch))
}

// saveModules saves each repository in the modules directory of sourceDir, including those of removed submodules. One
// that has no entry in counterparts goes to the same path in targetDir, where git submodule update looks for it.
func (w Writer) saveModules(sourceDir, targetDir string, counterparts map[string]string, branchPrefix string) error {
	modulesDir := filepath.Join(sourceDir, "modules")
	if !files.Exists(modulesDir) {
		return nil
	}
	return filepath.WalkDir(modulesDir, func(source string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !files.Exists(filepath.Join(source, "HEAD")) {
			return err
		}
		target := cmp.Or(counterparts[source], filepath.Join(targetDir, strings.TrimPrefix(source, sourceDir)))
		if err := w.saveCommits(source, target, branchPrefix); err != nil {
			return err
		}
		return cmp.Or(w.saveModules(source, target, counterparts, branchPrefix), fs.SkipDir)
	})
}

// openGitDir ignores core.worktree, which may name a directory that does not exist.
func (w Writer) openGitDir(gitDir string) git.Repo {
	return w.Git.In(gitDir).WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+gitDir)
}

// saveCommits makes each unpushed commit of the repository source reachable in the repository target.
// Tips that target lacks become branches whose names start with branchPrefix.
func (w Writer) saveCommits(source, target, branchPrefix string) error {
	tips, err := listUnpushedTips(w.openGitDir(source))
	if err != nil {
		return err
	}
	if !files.Exists(target) && (len(tips) > 0 || files.Exists(filepath.Join(source, "modules"))) { // nested repositories go inside target
		if err := w.copyRepository(source, target); err != nil {
			return err
		}
	}
	repo := w.openGitDir(target)
	for _, tip := range tips {
		if unreachable, err := repo.Run("rev-list", "--max-count=1", tip, "--not", "--all", "--"); unreachable == "" && err == nil {
			continue
		}
		branch := branchPrefix + "-" + git.AbbreviateID(tip)
		if _, err := repo.Run("-c", "protocol.file.allow=always", "-c", "protocol.version=2", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
			"--no-write-fetch-head", "--no-auto-gc", "--update-shallow", source, tip+":"+git.BranchRefPrefix+branch); err != nil {
			return err
		}
		w.Notify(fmt.Sprintf("saved a submodule's unpushed work as the branch %s in %s", branch, target))
	}
	return nil
}

// listUnpushedTips returns the newest commits that a ref or reflog has and no remote-tracking branch does. Stash entries are reflog entries.
func listUnpushedTips(repo git.Repo) (tips []string, err error) {
	output, err := repo.Run("rev-list", "--topo-order", "--parents", "--all", "--reflog", "--not", "--remotes", "--")
	isParent := map[string]bool{}
	for line := range strings.Lines(output) {
		ids := strings.Fields(line)
		if !isParent[ids[0]] {
			tips = append(tips, ids[0])
		}
		for _, parent := range ids[1:] {
			isParent[parent] = true
		}
	}
	return tips, err
}

// copyRepository makes target, a submodule's git directory that is not checked out, as a copy of source.
func (w Writer) copyRepository(source, target string) error {
	staged := w.getJournalDir().Path("submodule")
	if err := os.RemoveAll(staged); err != nil {
		return err
	}
	if err := os.CopyFS(staged, os.DirFS(source)); err != nil {
		return err
	}
	_, _ = w.Git.Run("config", "--file", filepath.Join(staged, "config"), "--unset", "core.worktree") // it fails if the key is not set
	// A nested submodule's repository is copied by its own call, if it has unpushed commits.
	if err := os.RemoveAll(filepath.Join(staged, "modules")); err != nil {
		return err
	}
	if err := moveFile(staged, target); err != nil {
		return err
	}
	w.Notify("saved a submodule's repository in " + target + ", where git submodule update --init finds it")
	return nil
}
