package project

import (
	"path/filepath"
	"strings"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/git"
)

// A Checkout is the project in one worktree.
type Checkout struct {
	// Top is the worktree's root, and Dir the project's directory in it.
	Top, Dir string
	// Branch is "" if HEAD is detached.
	Branch string

	change string
}

// Files returns the checkout's working files.
func (c Checkout) Files() files.Source { return files.NewDir(c.Dir) }

// Change returns the change of this project whose branch the checkout has, or "".
func (c Checkout) Change() string { return c.change }

// OnChangeBranch reports whether the checkout has the branch of any project's change.
func (c Checkout) OnChangeBranch() bool { return strings.HasPrefix(c.Branch, config.BranchPrefix) }

func (r *Repo) newCheckout(w git.Worktree) Checkout {
	change := r.ParseBranch(w.Branch)
	if change != "" && r.sharesRepository() {
		if owner, found := readOwner(w.Dir, change); found && owner != r.Prefix {
			change = ""
		}
	}
	return Checkout{w.Dir, filepath.Join(w.Dir, filepath.FromSlash(r.Prefix)), w.Branch, change}
}

// ListCheckouts lists the project in every worktree, the main one first.
func (r *Repo) ListCheckouts() ([]Checkout, error) {
	worktrees, err := r.Git.ListWorktrees()
	checkouts := make([]Checkout, len(worktrees))
	for i, worktree := range worktrees {
		checkouts[i] = r.newCheckout(worktree)
	}
	return checkouts, err
}

// FindCheckout returns the checkout that has branch checked out, or the zero Checkout.
func (r *Repo) FindCheckout(branch string) (Checkout, error) {
	if r.CurrentCheckout.Branch == branch {
		return r.CurrentCheckout, nil
	}
	checkouts, err := r.ListCheckouts()
	for _, checkout := range checkouts {
		if checkout.Branch == branch {
			return checkout, nil
		}
	}
	return Checkout{}, err
}

// WriteWorkingTree returns the git tree of a checkout's working files, committed or not.
func (r *Repo) WriteWorkingTree(checkout Checkout) (tree string, err error) {
	repo := r.Git.In(checkout.Top)
	directories, err := repo.GetDirectories()
	if err != nil {
		return "", err
	}
	return repo.WriteWorkingTree(directories.Git)
}
