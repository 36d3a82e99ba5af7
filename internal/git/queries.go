package git

import "clp/internal/finding"

// RequireRepository fails unless r.Dir is in a repository, which may be bare.
func (r Repo) RequireRepository() error {
	if _, err := r.Run("rev-parse", "--git-dir"); err != nil {
		return finding.New("no-repository", "%s is not in a git repository", r.Dir).WithDetail(err.Error()).WithFix("name one with -C DIRECTORY").Invalid()
	}
	return nil
}

// ListFilesInDir lists the files of commit below r.Dir, relative to r.Dir.
func (r Repo) ListFilesInDir(commit string) ([]string, error) {
	output, err := r.Run("ls-tree", "-r", "--name-only", "-z", commit)
	return splitNUL(output), err
}
