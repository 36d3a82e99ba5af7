package lifecycle

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"time"

	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A Loader loads snapshots, and shares between them what does not depend on the change.
type Loader struct {
	w           *workspace.Workspace
	listReverts func() (map[string]bool, error)
	// HashWorktree returns the git tree of a checkout's working files. head is its branch's commit.
	HashWorktree func(checkout project.Checkout, head string) (string, error)
}

// NewLoader returns a loader for the workspace as it is now.
func NewLoader(w *workspace.Workspace) *Loader {
	return &Loader{
		w:            w,
		listReverts:  sync.OnceValues(w.ListRevertedApprovals),
		HashWorktree: func(checkout project.Checkout, _ string) (string, error) { return w.WriteWorkingTree(checkout) },
	}
}

// LoadStarted loads a started change from its worktree, for a gate. An empty name means the current branch's change.
func LoadStarted(w *workspace.Workspace, name string) (*Snapshot, error) {
	if err := w.RequireAdopted(); err != nil {
		return nil, err
	}
	location, err := w.LocateCheckedOut(name)
	if err != nil {
		return nil, err
	}
	return NewLoader(w).Load(location)
}

// Load loads the open change at a location.
func (l *Loader) Load(location *workspace.Location) (s *Snapshot, err error) {
	w := l.w
	s = &Snapshot{
		Name: location.Name, Settings: w.Settings, Worktree: location.Worktree, Head: location.Head, BaseTip: w.BaseTip,
		Spec: location.Tree, SpecOnBranch: location.Tree, LoadedAt: time.Now(), FindLastWrite: findLastWrite,
	}
	s.IsReverted = func() (bool, error) {
		reverted, err := l.listReverts()
		return s.Change.Approval != nil && reverted[s.Change.Approval.ID()], err
	}
	if s.IsStarted() {
		if err := l.loadBranch(s); err != nil {
			return nil, err
		}
	}
	s.Change, err = s.Spec.RequireChange(s.Name)
	return s, err
}

func (l *Loader) loadBranch(s *Snapshot) error {
	w := l.w
	committed, err := w.Objects.ResolveTree(s.Head)
	working := committed
	var hashing sync.WaitGroup
	var hashErr, mergeBaseErr error
	if s.Worktree.Dir != "" {
		hashing.Go(func() { working, hashErr = l.HashWorktree(s.Worktree, s.Head) })
	}
	s.MergeBase, mergeBaseErr = w.Git.FindMergeBase(w.BaseTip, s.Head)
	hashing.Wait()
	if err := cmp.Or(err, mergeBaseErr, hashErr); err != nil {
		return err
	}
	s.Committed = NewCode(w, s.MergeBase, committed)
	s.Working, s.ListUncommitted = s.Committed, func() ([]git.Change, error) { return nil, nil }
	if working != committed {
		s.Working = NewCode(w, s.MergeBase, working)
		s.ListUncommitted = sync.OnceValues(func() ([]git.Change, error) { return w.Git.Diff(committed, working, git.NoRenames) })
	}
	s.FindBaseEdit = sync.OnceValues(func() (*workspace.BaseEdit, error) { return w.FindBaseEdit(s.Name) })
	s.CheckContract = sync.OnceValue(func() finding.List {
		if findings := w.CheckApproval(s.Change, s.Head, s.MergeBase); findings != nil {
			return findings
		}
		return w.DescribeBaseEdit(s.FindBaseEdit())
	})
	s.ReadBranchArchive = sync.OnceValues(func() (BranchArchive, error) { return readBranchArchive(w, s) })
	s.ArchivedIn = w.FindBranchArchive(s.Spec, s.Name, s.MergeBase)
	if s.ArchivedIn == "" {
		return nil
	}
	edits, err := w.PlanUnarchive(s.Spec, s.Name, s.ArchivedIn, s.MergeBase)
	s.Spec = s.Spec.WithEdits(edits)
	return err
}

func readBranchArchive(w *workspace.Workspace, s *Snapshot) (BranchArchive, error) {
	landing, err := ArchivedLanding.Read(w.At(s.Head), s.ArchivedIn)
	commit, logErr := w.Git.FindLastCommit(s.Head, w.ToRepositoryPath(ArchivedLanding.PathIn(s.ArchivedIn)))
	if commit == "" {
		return BranchArchive{landing, true}, cmp.Or(err, logErr)
	}
	archived, treeErr := w.Objects.ResolveTree(commit)
	return BranchArchive{landing, archived != s.Working.Tree}, cmp.Or(err, treeErr)
}

// findLastWrite takes files that are in no checkout to be new.
func findLastWrite(checkout project.Checkout, names ...string) (last time.Time) {
	for _, name := range names {
		info, err := os.Stat(filepath.Join(checkout.Dir, filepath.FromSlash(name)))
		if checkout.Dir != "" && err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return cmp.Or(last, codec.Now())
}

// LoadMerged returns the change in tree, which is its branch merged with the base.
func LoadMerged(w *workspace.Workspace, branch *Snapshot, tree string) (s *Snapshot, err error) {
	code, spec := NewCode(w, branch.BaseTip, tree), w.TreeAt(tree)
	s = &Snapshot{
		Name: branch.Name, Settings: branch.Settings, Worktree: branch.Worktree, Head: branch.Head, BaseTip: branch.BaseTip, MergeBase: branch.BaseTip,
		Spec: spec, SpecOnBranch: spec, Working: code, Committed: code,
	}
	s.Change, err = spec.RequireChange(s.Name)
	return s, err
}
