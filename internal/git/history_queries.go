package git

import (
	"slices"
	"strconv"
)

// NoLimit makes ListFirstParentCommits return every commit.
const NoLimit = 0

// ListFirstParentCommits returns up to limit commits of the first-parent history of tip, newest
// first, with their Files. If paths are given, it returns only the commits that change one of them.
func (r Repo) ListFirstParentCommits(tip string, limit int, paths ...string) ([]Commit, error) {
	args := []string{"--first-parent", "--name-only"}
	if limit != NoLimit {
		args = append(args, "--max-count="+strconv.Itoa(limit))
	}
	args = append(args, tip, "--")
	for _, name := range paths {
		args = append(args, LiteralPathspec(name))
	}
	return r.Log(args...)
}

// ListNonMergeCommits returns the commits in base..head other than merges, oldest first, with their Files.
func (r Repo) ListNonMergeCommits(base, head string) ([]Commit, error) {
	return r.Log("--no-merges", "--reverse", "--name-only", base+".."+head, "--")
}

// ListFirstParentDiffs returns the first-parent history of tip, oldest first, without the commits reachable from excluded.
func (r Repo) ListFirstParentDiffs(tip string, excluded ...string) ([]CommitDiff, error) {
	return r.ListCommitDiffs(slices.Concat([]string{"--first-parent", tip, "--not"}, excluded))
}

// ListPathDiffs returns every commit reachable from tip, parents first, each with only its changes at or below path.
func (r Repo) ListPathDiffs(tip, path string) ([]CommitDiff, error) {
	return r.ListCommitDiffs([]string{tip}, LiteralPathspec(path))
}

// WriteEmptyTree returns the id of the empty tree, which depends on the repository's hash algorithm.
func (r Repo) WriteEmptyTree() (string, error) { return r.Run("mktree") }

// FindLastCommit returns the newest commit in the history of tip that changed path, or "".
func (r Repo) FindLastCommit(tip, path string) (string, error) {
	return r.Run("rev-list", "-1", tip, "--", LiteralPathspec(path))
}
