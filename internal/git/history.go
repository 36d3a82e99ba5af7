package git

import (
	"slices"
	"strings"
)

// A CommitDiff is a commit, with the files in which it differs from its first parent.
type CommitDiff struct {
	Commit
	Changes []Change
}

// ListCommitDiffs returns every commit that git log selects with the arguments, parents
// first. The pathspecs narrow each commit's changes, and leave out no commit.
func (r Repo) ListCommitDiffs(args []string, pathspecs ...string) ([]CommitDiff, error) {
	commits, err := r.Log(slices.Concat([]string{"--topo-order", "--reverse", "--full-history", "--sparse", "--diff-merges=first-parent", "--raw", "--no-abbrev"},
		args, []string{"--"}, pathspecs)...)
	steps := make([]CommitDiff, len(commits))
	for i, commit := range commits {
		steps[i].Changes = parseRawDiff(commit.Files)
		commit.Files = nil
		steps[i].Commit = commit
	}
	return steps, err
}

// ListReachable returns the set of commits that git rev-list selects.
func (r Repo) ListReachable(revisions ...string) (map[string]bool, error) {
	output, err := r.Run(slices.Concat([]string{"rev-list"}, revisions, []string{"--"})...)
	set := map[string]bool{}
	for id := range strings.FieldsSeq(output) {
		set[id] = true
	}
	return set, err
}

// IsShallow reports whether the repository is a shallow clone.
func (r Repo) IsShallow() (bool, error) {
	output, err := r.Run("rev-parse", "--is-shallow-repository")
	return output == "true", err
}

// CreateTemporaryCommit creates an unreferenced, unsigned commit as input for other commands. It does not need the user's identity.
func (r Repo) CreateTemporaryCommit(tree string, parents ...string) (string, error) {
	args := append(buildCommitArgs(tree, parents), "--no-gpg-sign", "-m", "trial")
	return r.WithEnv("GIT_AUTHOR_NAME=clp", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=clp", "GIT_COMMITTER_EMAIL=").Run(args...)
}
