package git

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git/layout"
)

// Directories are the directories of one checkout.
type Directories struct {
	// Top is the root of the checkout, Git its own git directory, and Common the git directory that all worktrees share.
	Top, Git, Common string
}

// Open returns a Repo at the root of the checkout that contains dir. Unlike At, it has git validate the repository, so
// that the Repo and those derived from it can read refs and worktrees from files, and can cache immutable output.
func Open(ctx context.Context, dir string) (Repo, Directories, error) {
	directories, err := At(ctx, dir).GetDirectories()
	repo := Repo{Dir: directories.Top, ctx: ctx, cache: &outputCache{}}
	if err == nil && layout.IsStandard(directories.Common) {
		repo.commonDir = directories.Common
	}
	return repo, directories, err
}

// GetDirectories returns the directories of the checkout that contains r.Dir.
func (r Repo) GetDirectories() (Directories, error) {
	if directories, ok := r.readDirectories(); ok {
		return directories, nil
	}
	output, err := r.Run("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	lines := strings.Split(output, "\n")
	if err != nil || len(lines) != 3 {
		return Directories{}, finding.New("no-repository", "%s is not in a git checkout", r.Dir).WithDetail(fmt.Sprint(err)).
			WithFix("run git init and make a first commit; if the repository has moved, run clp start in its main checkout").Invalid()
	}
	return Directories{filepath.Clean(lines[0]), filepath.Clean(lines[1]), filepath.Clean(lines[2])}, nil
}

// readDirectories starts no process. ok is false unless r.Dir is the root of a worktree of the repository at r.commonDir.
func (r Repo) readDirectories() (directories Directories, ok bool) {
	if r.commonDir == "" || len(r.env) > 0 || !filepath.IsAbs(r.Dir) {
		return Directories{}, false
	}
	top, err := filepath.EvalSymlinks(r.Dir)
	gitDir := FindGitDir(top)
	ok = err == nil && (gitDir == r.commonDir || filepath.Dir(gitDir) == filepath.Join(r.commonDir, "worktrees"))
	return Directories{top, gitDir, r.commonDir}, ok
}

// FindGitDir returns the git directory of the checkout whose root is top, or "" if top is not the root of one. It starts no process.
func FindGitDir(top string) string {
	gitDir := cmp.Or(layout.ReadGitFile(top), filepath.Join(top, ".git"))
	if !files.IsDir(gitDir) {
		return ""
	}
	return gitDir
}
