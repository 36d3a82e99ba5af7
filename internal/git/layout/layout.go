// Package layout reads the files that gitrepository-layout(5) describes, which is much cheaper than starting git.
// A function with an ok result handles only the common case. If ok is false, the caller runs git.
package layout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsStandard reports whether commonDir is the .git directory of a main worktree, in a repository that uses no extension such as reftable.
func IsStandard(commonDir string) bool {
	content, _ := os.ReadFile(filepath.Join(commonDir, "config"))
	config := strings.ToLower(string(content))
	return filepath.Base(commonDir) == ".git" && strings.Contains(config, "\tbare = false\n") && strings.Count(config, "bare") == 1 &&
		!strings.Contains(config, "[extensions") && !strings.Contains(config, "worktree")
}

// ReadGitFile returns the git directory that the .git file of the checkout at top names, or "" if .git is not such a file.
func ReadGitFile(top string) string {
	content, err := os.ReadFile(filepath.Join(top, ".git"))
	if err != nil {
		return ""
	}
	return resolvePath(top, strings.TrimPrefix(string(content), "gitdir:"))
}

// ReadCommonDir returns the directory that gitDir shares with the other worktrees of its repository.
func ReadCommonDir(gitDir string) string {
	content, _ := os.ReadFile(filepath.Join(gitDir, "commondir")) // absent in a main worktree
	return resolvePath(gitDir, string(content))
}

// resolvePath returns the path in the content of a one-line file. A relative path starts at dir.
func resolvePath(dir, content string) string {
	name := strings.TrimSpace(content)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// A Worktree is a checkout and its own git directory.
type Worktree struct {
	Dir, GitDir string
	// Prunable is set if Dir has no .git file and the worktree is not locked.
	Prunable bool
}

// ListLinkedWorktrees returns the linked worktrees, sorted by Dir.
func ListLinkedWorktrees(commonDir string) (worktrees []Worktree) {
	entries, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // absent without linked worktrees
	for _, entry := range entries {
		gitDir := filepath.Join(commonDir, "worktrees", entry.Name())
		content, _ := os.ReadFile(filepath.Join(gitDir, "gitdir"))
		if len(content) == 0 { // git is still adding or removing it
			continue
		}
		gitFile := resolvePath(gitDir, string(content))
		_, gitFileErr := os.Lstat(gitFile)
		_, lockErr := os.Lstat(filepath.Join(gitDir, "locked"))
		worktrees = append(worktrees, Worktree{filepath.Dir(gitFile), gitDir, gitFileErr != nil && lockErr != nil})
	}
	slices.SortFunc(worktrees, func(a, b Worktree) int { return strings.Compare(a.Dir, b.Dir) })
	return worktrees
}
