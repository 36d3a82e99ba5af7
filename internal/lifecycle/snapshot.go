// Package lifecycle owns a change's state. A Snapshot is the change at one moment, Records reads and writes
// what was recorded about it, and EvaluateState derives its stage, its blockers and the next action from both.
package lifecycle

import (
	"fmt"
	"sync"
	"time"

	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/review"
)

// A Snapshot is a change at one moment. It is immutable; its functions read git on first use and cache the result.
type Snapshot struct {
	Name string
	// Settings are those committed at BaseTip.
	Settings *config.Settings
	// Worktree has the change's files. It is zero for a branch without one.
	Worktree project.Checkout
	// Head is the commit of the change's branch, or "" if the change has not started.
	Head, BaseTip, MergeBase string
	// Spec is the spec tree with the change open. SpecOnBranch differs from it only if ArchivedIn is set.
	Spec, SpecOnBranch *changes.Tree
	Change             *changes.Change
	// ArchivedIn is the change's directory if its branch has archived it for a pull request.
	ArchivedIn string
	// Working is what verify evaluates: the working files, committed or not. Committed is what would merge.
	Working, Committed Code
	LoadedAt           time.Time

	// CheckContract returns why the contract of a started change is not the approved one, or nil.
	CheckContract func() finding.List
	// FindBaseEdit returns the contract as someone has edited it in the base's checkout, or nil.
	FindBaseEdit func() (*workspace.BaseEdit, error)
	// ListUncommitted returns the differences between Committed and Working.
	ListUncommitted func() ([]git.Change, error)
	// IsReverted reports whether the change has landed under its present approval, and was reverted.
	IsReverted func() (bool, error)
	// ReadBranchArchive needs ArchivedIn to be set.
	ReadBranchArchive func() (BranchArchive, error)
	// FindLastWrite returns when the newest of some files was saved.
	FindLastWrite func(checkout project.Checkout, names ...string) time.Time
}

// Code is one version of a change's files, compared with the merge-base. Paths and Diff leave out the spec tree.
type Code struct {
	// Tree is the id of a git tree.
	Tree  string
	Paths func() ([]string, error)
	Diff  func() (codediff.Diff, error)
}

// A BranchArchive is the archive that a branch has made for its pull request.
type BranchArchive struct {
	Landing *Landing
	// Modified is set if any file has changed since the archive was committed.
	Modified bool
}

// NewCode returns the code in tree, compared with the commit from.
func NewCode(w *workspace.Workspace, from, tree string) Code {
	return Code{
		Tree:  tree,
		Paths: sync.OnceValues(func() ([]string, error) { return codediff.ListPaths(w.Git, from, tree, w.GetDiffOptions()) }),
		Diff:  sync.OnceValues(func() (codediff.Diff, error) { return w.ReadCodeDiff(from, tree) }),
	}
}

// IsStarted reports whether the change has a branch.
func (s *Snapshot) IsStarted() bool { return s.Head != "" }

// Merge is what the change does to the branch's canon.
func (s *Snapshot) Merge() *changes.Merge { return s.Spec.Merge(s.Change) }

// Tasks are the change's tasks.
func (s *Snapshot) Tasks() []changes.Task { return s.Merge().Tasks(s.Change) }

// DigestReview returns the digest to which a verdict and a screen evaluation are bound.
func (s *Snapshot) DigestReview() (string, error) {
	diff, err := s.Committed.Diff()
	return review.Digest(s.Change, diff), err
}

// DigestReplay identifies all that the findings of a replay depend on.
func (s *Snapshot) DigestReplay() (string, error) {
	diff, err := s.Committed.Diff()
	settings := fmt.Sprintf("%#v %#v %#v", s.Settings.Checks, s.Settings.Services, s.Settings.Worktree)
	return text.Digest(diff.Digest(), s.MergeBase, s.Change.Digest(), settings), err
}

// TouchesScreens reports whether the change needs a screen evaluation.
func (s *Snapshot) TouchesScreens() (bool, error) {
	paths, err := s.Committed.Paths()
	return s.Settings.UI.TouchedBy(paths), err
}
