package git

import (
	"os"
	"path/filepath"
	"strings"

	"clp/internal/files"
	"clp/internal/git/layout"
)

// A Worktree is one checkout. Branch is "" if HEAD is detached.
type Worktree struct{ Dir, Branch string }

// ListWorktrees lists the checkouts that exist, the main one first.
func (r Repo) ListWorktrees() ([]Worktree, error) {
	if worktrees, ok := r.readWorktrees(); ok {
		return worktrees, nil
	}
	output, err := r.Run("worktree", "list", "--porcelain", "-z")
	var worktrees []Worktree
	for _, field := range splitNUL(output) {
		switch key, value, _ := strings.Cut(field, " "); key {
		case "worktree":
			worktrees = append(worktrees, Worktree{Dir: filepath.Clean(value)})
		case "branch":
			worktrees[len(worktrees)-1].Branch = strings.TrimPrefix(value, BranchRefPrefix)
		case "prunable", "bare":
			worktrees = worktrees[:len(worktrees)-1]
		}
	}
	return worktrees, err
}

// readWorktrees is Worktrees without a process. If ok is false, git must be run.
func (r Repo) readWorktrees() (worktrees []Worktree, ok bool) {
	if _, ok := r.readDirectories(); !ok {
		return nil, false
	}
	main := layout.Worktree{Dir: filepath.Dir(r.commonDir), GitDir: r.commonDir}
	for _, worktree := range append([]layout.Worktree{main}, layout.ListLinkedWorktrees(r.commonDir)...) {
		branch, ok := layout.ReadHead(r.commonDir, worktree.GitDir)
		if !ok {
			return nil, false
		}
		if !worktree.Prunable {
			worktrees = append(worktrees, Worktree{worktree.Dir, branch})
		}
	}
	return worktrees, true
}

// ListUncommitted lists the files that are modified, staged or untracked.
func (r Repo) ListUncommitted() ([]string, error) {
	return r.listByStatus(func(byte, byte) bool { return true })
}

// ListStagedOnly lists the files whose staged content differs from both HEAD and the working file.
func (r Repo) ListStagedOnly() ([]string, error) {
	return r.listByStatus(func(staged, working byte) bool {
		return strings.IndexByte("MAT", staged) >= 0 && strings.IndexByte("MDT", working) >= 0
	})
}

// listByStatus lists the uncommitted files whose two letters in git's short status isSelected accepts.
func (r Repo) listByStatus(isSelected func(staged, working byte) bool) ([]string, error) {
	output, err := r.Run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	var names []string
	for _, record := range splitNUL(output) {
		if isSelected(record[0], record[1]) {
			names = append(names, record[len("XY "):])
		}
	}
	return names, err
}

// ListIgnored lists the ignored files, and wholly ignored directories with a final slash.
func (r Repo) ListIgnored() ([]string, error) {
	output, err := r.Run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return splitNUL(output), err
}

// Populate checks out the files of a worktree that was added with --no-checkout, and does nothing if it has an index.
// gitDir is the worktree's own git directory, and sourceGitDirs are where filters have their keys.
func (r Repo) Populate(gitDir string, sourceGitDirs ...string) error {
	if files.Exists(filepath.Join(gitDir, "index")) {
		return nil
	}
	// git worktree add copies the sparse patterns. Without them the checkout is full.
	if err := os.RemoveAll(filepath.Join(gitDir, sparsePatterns)); err != nil {
		return err
	}
	if err := copyFromFirstSource(gitCryptKeys, gitDir, sourceGitDirs...); err != nil {
		return err
	}
	if _, err := r.Run("reset", "--quiet", "--hard", "--no-recurse-submodules"); err != nil {
		return err
	}
	head, err := r.ResolveCommit("HEAD")
	if err == nil { // as git worktree add does
		_, err = r.Run("hook", "run", "--ignore-missing", "post-checkout", "--", strings.Repeat("0", len(head)), head, "1")
	}
	return err
}

const sparsePatterns = "info/sparse-checkout"

// IsSparse reports whether the checkout omits tracked files by sparse patterns. gitDir is its own git directory.
func (r Repo) IsSparse(gitDir string) (bool, error) {
	if !files.Exists(filepath.Join(gitDir, sparsePatterns)) {
		return false, nil
	}
	enabled, err := r.Run("config", "--type=bool", "--default=false", "core.sparseCheckout")
	return enabled == "true", err
}

// IsTracked reports whether the index has the file name, or a file below the directory name.
func (r Repo) IsTracked(name string) (bool, error) {
	output, err := r.Run("ls-files", "-z", "--", LiteralPathspec(name))
	return output != "", err
}
