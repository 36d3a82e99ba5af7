package project

import (
	"context"
	"net/url"
	"path"
	"path/filepath"

	"clp/internal/config"
	"clp/internal/git"
	"clp/internal/storage"
	"clp/internal/txn"
)

// A Repo is a project in its git repository.
type Repo struct {
	// Git runs at the root of the current checkout.
	Git         git.Repo
	Objects     *git.Objects
	Directories git.Directories
	// Prefix is the project's directory relative to the root of a checkout, or "" for the root itself.
	Prefix string
	// CurrentCheckout is the checkout in which the command was started.
	CurrentCheckout Checkout
	State           storage.Store
	// BaseTip is the base branch's commit, "" if there is none.
	BaseTip string
	// Settings are those committed at Tip, or the working file's until Adopted.
	Settings *config.Settings
	Adopted  bool
	// Notify shows the user a notice that is not part of the command's result.
	Notify func(string)

	base string
}

func open(ctx context.Context, dir string) (*Repo, error) {
	repo, directories, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{Git: repo, Directories: directories, Notify: func(string) {}}
	r.Objects = r.Git.OpenObjects()
	if prefix, _ := filepath.Rel(directories.Top, dir); prefix != "." {
		r.Prefix = filepath.ToSlash(prefix)
	}
	r.State = GetProjectStore(directories.Common, r.Prefix)
	branch, err := r.Git.GetCurrentBranch()
	r.CurrentCheckout = r.newCheckout(git.Worktree{Dir: directories.Top, Branch: branch})
	if err == nil {
		err = r.findBase()
	}
	if err == nil {
		err = r.confirmCurrentChange()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// projectsDir contains the local records of the projects in subdirectories of the repository.
const projectsDir = "projects"

// GetProjectStore returns the store of the local records of the project at prefix.
func GetProjectStore(commonDir, prefix string) storage.Store {
	store := storage.Store(filepath.Join(commonDir, "clp"))
	if prefix != "" {
		return store.In(projectsDir, url.PathEscape(prefix))
	}
	return store
}

// getSharedStore returns the store of the records that all projects of the repository share.
func (r *Repo) getSharedStore() storage.Store { return GetProjectStore(r.Directories.Common, "") }

// Close releases the repository.
func (r *Repo) Close() { r.Objects.Close() }

// At returns the project's files in a commit or tree.
func (r *Repo) At(id string) git.Snapshot { return r.Objects.At(id, r.Prefix) }

// ToRepositoryPath converts name, which is relative to the project, to a path relative to the repository's root.
func (r *Repo) ToRepositoryPath(name string) string { return path.Join(r.Prefix, name) }

// ToProjectPath is the inverse of ToRepositoryPath. The result starts with "../" if name is outside the project.
func (r *Repo) ToProjectPath(name string) string {
	relative, _ := filepath.Rel("/"+r.Prefix, "/"+name)
	return filepath.ToSlash(relative)
}

// ChangeStore returns the store of a change's local records.
func (r *Repo) ChangeStore(change string) storage.Store { return r.State.In("changes", change) }

// Cache returns a store whose content may be deleted at any time.
func (r *Repo) Cache() storage.Store {
	return storage.Store(filepath.Join(r.Directories.Common, "clp", "cache", url.PathEscape(r.Prefix)))
}

func (r *Repo) newWriter() txn.Writer {
	return txn.Writer{Git: r.Git, CommonDir: r.Directories.Common, Notify: r.Notify}
}

// Write calls build under the repository's lock, and applies its plan atomically.
func (r *Repo) Write(build func() (*txn.Plan, error)) error { return r.newWriter().Apply(build) }

// RequireIdle refuses while a stopped git operation in any checkout involves one of branches.
// Write checks this itself; a command calls it to refuse before slow work.
func (r *Repo) RequireIdle(branches ...string) error { return r.newWriter().RequireIdle(branches...) }

// HasInterruptedWrite reports whether a write is unfinished.
func (r *Repo) HasInterruptedWrite() bool { return r.newWriter().HasJournal() }

// Recover finishes or undoes an interrupted write.
func (r *Repo) Recover() error {
	if !r.HasInterruptedWrite() {
		return nil
	}
	if err := r.Write(func() (*txn.Plan, error) { return nil, nil }); err != nil {
		return err
	}
	return r.Refresh()
}

// ResolveBranch returns the commit of a local branch, or "".
func (r *Repo) ResolveBranch(branch string) (string, error) {
	return r.Git.ResolveCommit(git.BranchRefPrefix + branch)
}

// LockLandings blocks until it holds the repository's landing lock.
func (r *Repo) LockLandings() (unlock func(), err error) {
	return r.getSharedStore().Lock("landing")
}
