package project

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"clp/internal/discovery"
	"clp/internal/git"
)

// ChangeAround returns the change whose worktree contains a directory, and the project's
// directory there, or "" for any other checkout. It starts no process, and a
// worktree that clp made stays its change's even without its clp.yaml or its branch.
func ChangeAround(dir string) (change, projectDir string, err error) {
	resolved, _ := filepath.EvalSymlinks(dir) // a deleted directory is searched by its name
	found := discovery.Search(cmp.Or(resolved, dir))
	top, gitDir := found.CheckoutDir, found.GitDir
	if top == "" {
		return "", "", nil
	}
	started, err := ReadStartRecord(gitDir)
	if started != nil {
		return started.Change, filepath.Join(top, filepath.FromSlash(started.Project)), nil
	}
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	change, prefix, qualified := splitBranch(strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: "+git.BranchRefPrefix))
	if qualified {
		return change, filepath.Join(top, filepath.FromSlash(prefix)), nil
	}
	if change != "" && found.ProjectDir != "" {
		return change, found.ProjectDir, nil
	}
	return "", "", err
}

// OpenAt is Open for a directory that is known to be a project's, whatever it contains now.
func OpenAt(ctx context.Context, dir string) (*Repo, error) { return open(ctx, dir) }
