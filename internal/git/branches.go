package git

import "slices"

// AddWorktree adds a worktree in dir for branch, without checking out files.
// If startPoint is not "", it creates branch at that commit.
func (r Repo) AddWorktree(dir, branch, startPoint string) error {
	target := []string{dir, branch}
	if startPoint != "" {
		target = []string{"--no-track", "-b", branch, dir, startPoint}
	}
	// --force allows a branch whose previous worktree was deleted without git.
	_, err := r.Run(append([]string{"worktree", "add", "--quiet", "--no-checkout", "--force"}, target...)...)
	return err
}

// MoveBranch sets branch to commit only if it is still at old. reason goes to the reflog.
func (r Repo) MoveBranch(branch, old, commit, reason string) error {
	_, err := r.Run("update-ref", "-m", reason, BranchRefPrefix+branch, commit, old)
	return err
}

// AttachHead creates or resets branch at a detached HEAD, and points HEAD at it.
func (r Repo) AttachHead(branch string) error {
	if _, err := r.Run("branch", "--force", branch); err != nil {
		return err
	}
	_, err := r.Run("symbolic-ref", "HEAD", BranchRefPrefix+branch)
	return err
}

// SetIdentity sets user.name and user.email in the repository's configuration.
func (r Repo) SetIdentity(name, email string) error {
	if _, err := r.Run("config", "user.name", name); err != nil {
		return err
	}
	_, err := r.Run("config", "user.email", email)
	return err
}

// ResetIndex resets the index to HEAD, and does not modify the working files.
func (r Repo) ResetIndex() error {
	_, err := r.Run("reset", "--quiet", "--mixed")
	return err
}

// StagePath adds the working file at path to the index.
func (r Repo) StagePath(path string) error {
	_, err := r.Run("add", "--", LiteralPathspec(path))
	return err
}

// StartMerge merges commit into the working files without committing. A conflict is also an error.
func (r Repo) StartMerge(commit, message string) error {
	_, err := r.Run("merge", "--no-ff", "--no-commit", "--no-autostash", "-m", message, commit)
	return err
}

// ListBranchCommits returns, newest first and with Files, the commits of branch that are not reachable from excluded.
func (r Repo) ListBranchCommits(branch string, excluded ...string) ([]Commit, error) {
	return r.Log(slices.Concat([]string{"--name-only", "--topo-order", BranchRefPrefix + branch, "--not"}, excluded, []string{"--"})...)
}

// SearchCommits returns, newest first, the commits in base..head whose message matches the basic regular expression pattern.
func (r Repo) SearchCommits(base, head, pattern string) ([]Commit, error) {
	return r.Log("--grep="+pattern, base+".."+head)
}

// ListPathCommits returns, newest first and with Files, the commits in revisions (a commit or a range) that changed path.
func (r Repo) ListPathCommits(revisions, path string) ([]Commit, error) {
	return r.Log("--name-only", revisions, "--", LiteralPathspec(path))
}

// ListFullPathHistory returns, parents first and with Files, the commits in
// base..head that changed one of paths. It applies no history simplification.
func (r Repo) ListFullPathHistory(base, head string, paths ...string) ([]Commit, error) {
	args := []string{"--topo-order", "--reverse", "--full-history", "--name-only", base + ".." + head, "--"}
	for _, path := range paths {
		args = append(args, LiteralPathspec(path))
	}
	return r.Log(args...)
}

// ListReflogPathCommits returns, newest first, the commits that changed path and are reachable from tip or from a reflog.
func (r Repo) ListReflogPathCommits(tip, path string) ([]Commit, error) {
	return r.Log("--reflog", "--full-history", tip, "--", LiteralPathspec(path))
}

// ListAdditionsAndDeletions returns, newest first, the commits of tip that added or deleted
// a file in dir and outside excludedDir. The parameters and Files are relative to r.Dir.
func (r Repo) ListAdditionsAndDeletions(tip, dir, excludedDir string) ([]Commit, error) {
	return r.Log("--relative", "--diff-filter=AD", "--name-only", tip, "--", LiteralPathspec(dir), ":(exclude,literal)"+excludedDir)
}
