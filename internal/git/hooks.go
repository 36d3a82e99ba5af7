package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"clp/internal/files"
	"clp/internal/proc"
)

// CommitHooks runs the hooks of git commit in one checkout. They get a temporary index,
// as with git commit --all, so a kill leaves the real index unchanged and unlocked.
type CommitHooks struct {
	// Env contains additional NAME=value pairs for the hooks, and Timeout limits each hook.
	Env     []string
	Timeout time.Duration

	repo   Repo
	gitDir string
	// missingFiles maps each hook file that the checkout lacks to its path in the main checkout.
	missingFiles map[string]string
}

// A HookError is a hook that did not exit with 0.
type HookError struct {
	Hook   string
	Result proc.Result
}

func (e *HookError) Error() string { return "the " + e.Hook + " hook " + e.Result.DescribeExit() }

var commitHookNames = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}

// FindCommitHooks returns the hooks of the checkout whose root is r.Dir, or nil if it has none.
func (r Repo) FindCommitHooks() (*CommitHooks, error) {
	directories, directoriesErr := r.GetDirectories()
	dir, err := r.Run("rev-parse", "--git-path", "hooks") // core.hooksPath, if that is set
	if err := cmp.Or(err, directoriesErr); err != nil {
		return nil, err
	}
	hooks := &CommitHooks{repo: r, gitDir: directories.Git}
	if !filepath.IsAbs(dir) {
		hooks.missingFiles, err = r.findMissingFiles(dir)
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(r.Dir, dir)
	}
	for _, name := range commitHookNames {
		file := filepath.Join(dir, name)
		if _, err := os.Stat(cmp.Or(hooks.missingFiles[file], file)); err == nil {
			return hooks, nil
		}
	}
	_, err = r.Run("config", "--get-regexp", `^hook\..*\.event$`, "commit") // hooks that git's configuration defines
	if isExitCodeOne(err) {
		return nil, nil
	}
	return hooks, err
}

// findMissingFiles returns the untracked files below dir in the main checkout that this checkout
// lacks. husky generates its hooks in an ignored directory, without which git silently runs none.
func (r Repo) findMissingFiles(dir string) (map[string]string, error) {
	worktrees, err := r.ListWorktrees()
	if err != nil || len(worktrees) == 0 {
		return nil, err
	}
	mainDir, missing := worktrees[0].Dir, map[string]string{}
	var names []string
	if entries, _ := os.ReadDir(filepath.Join(mainDir, dir)); len(entries) > 0 && filepath.IsLocal(dir) {
		output, err := r.In(mainDir).Run("ls-files", "--others", "-z", "--", LiteralPathspec(filepath.ToSlash(dir)))
		if err != nil {
			return nil, err
		}
		names = splitNUL(output)
	}
	for _, name := range names {
		source, target := filepath.Join(mainDir, name), filepath.Join(r.Dir, name)
		sourceInfo, sourceErr := os.Stat(source)
		targetInfo, targetErr := os.Stat(target)
		if sourceErr == nil && sourceInfo.Mode().IsRegular() && (targetErr != nil || targetInfo.Size() == 0) { // a kill can leave an empty copy
			missing[target] = source
		}
	}
	return missing, nil
}

// RunPreCommit runs pre-commit with tree staged, and returns the tree that is staged afterwards.
func (h *CommitHooks) RunPreCommit(tree string) (staged string, err error) {
	err = h.withStagedTree(tree, func(index Repo) (err error) {
		if err := h.run(index, "pre-commit"); err != nil {
			return err
		}
		staged, err = index.Run("write-tree")
		return err
	})
	return staged, err
}

// RunMessageHooks runs prepare-commit-msg and commit-msg with tree staged, and returns the message as they leave it.
func (h *CommitHooks) RunMessageHooks(tree, message string) (string, error) {
	file := filepath.Join(h.gitDir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message), 0o666); err != nil {
		return "", err
	}
	if err := h.withStagedTree(tree, func(index Repo) error {
		if err := h.run(index, "prepare-commit-msg", file, "message"); err != nil {
			return err
		}
		return h.run(index, "commit-msg", file)
	}); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	message, err = h.repo.Feed(string(edited), "stripspace")
	return message + "\n", err
}

// RunPostCommit runs post-commit.
func (h *CommitHooks) RunPostCommit() error { return h.run(h.repo, "post-commit") }

func (h *CommitHooks) withStagedTree(tree string, work func(index Repo) error) error {
	return h.repo.WithIndex("", func(index Repo, scratch string) error {
		// A copy of the real index has the file times and the sparse checkout's flags.
		if err := copyIndex(h.gitDir, filepath.Join(filepath.Dir(scratch), "index")); err != nil {
			return err
		}
		if _, err := index.Run("read-tree", "--reset", tree); err != nil {
			return err
		}
		if _, err := index.Run("update-index", "-q", "--refresh"); err != nil {
			return err
		}
		return work(index)
	})
}

// run runs one hook with the user's own git settings, and with the missing files present only while it runs.
func (h *CommitHooks) run(index Repo, hook string, args ...string) error {
	for target, source := range h.missingFiles {
		defer h.removeCopy(target)
		if err := files.CopyFile(source, target); err != nil {
			return err
		}
	}
	result, err := proc.Run(h.repo.ctx, proc.Command{
		Args: slices.Concat([]string{"git", "hook", "run", "--ignore-missing", hook, "--"}, args),
		Dir:  h.repo.Dir, Env: slices.Concat(h.Env, index.env, []string{"GIT_EDITOR=:"}), Timeout: h.Timeout,
	})
	if err == nil && !result.OK() {
		return &HookError{hook, result}
	}
	return err
}

// removeCopy removes a file, and the directories of the checkout that this leaves empty.
func (h *CommitHooks) removeCopy(file string) {
	for file != h.repo.Dir && os.Remove(file) == nil {
		file = filepath.Dir(file)
	}
}
