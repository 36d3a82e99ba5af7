package project

import (
	"os"
	"path/filepath"
	"time"

	"clp/internal/files"
	"clp/internal/git"
	"clp/internal/storage"
)

// IndexCache returns the store of the index that WriteWorkingTreeCached caches for the worktree of change.
func (r *Repo) IndexCache(change string) storage.Store { return r.Cache().In("indexes", change) }

// WriteWorkingTreeCached is WriteWorkingTree for the worktree of a change whose branch is at head. It is
// fast if few files changed since the last call, and returns "" if the cache cannot be used.
func (r *Repo) WriteWorkingTreeCached(checkout Checkout, head string) string {
	gitDir := git.FindGitDir(checkout.Top)
	fingerprint := r.FingerprintWithGitConfig(gitDir)
	if fingerprint == "" {
		return ""
	}
	cache := r.IndexCache(checkout.Change())
	unlock, err := cache.Lock("use")
	if err != nil {
		return ""
	}
	defer unlock()
	indexFile := cache.Path("kept", fingerprint)
	// Anything else there is an older index, or a lock that a killed git left.
	if entries, _ := os.ReadDir(filepath.Dir(indexFile)); len(entries) != 1 || entries[0].Name() != fingerprint {
		_ = os.RemoveAll(filepath.Dir(indexFile))
		_ = os.Mkdir(filepath.Dir(indexFile), 0o777) // copying the index reports a failure
	}
	tree, err := r.Git.In(checkout.Top).WriteTreeCached(gitDir, indexFile)
	if err != nil {
		_ = os.Remove(indexFile)
		return ""
	}
	if tree == "" {
		tree, _ = r.Objects.ResolveTree(head)
	}
	return tree
}

// FingerprintWithGitConfig fingerprints paths together with git's index, configuration and exclude files.
// It returns "" if one was modified too recently for a reliable result.
func (r *Repo) FingerprintWithGitConfig(gitDir string, paths ...string) string {
	home, _ := os.UserHomeDir()
	startTime := time.Now()
	fingerprint, stableAt := files.Fingerprint(append(paths, filepath.Join(gitDir, "index"), filepath.Join(r.Directories.Common, "config"),
		filepath.Join(r.Directories.Common, "info"), filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config", "git"))...)
	if stableAt.After(startTime) {
		return ""
	}
	return fingerprint
}
