package loop

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle"
)

const heartbeatInterval = 100 * time.Millisecond

// hasDispatchMarker reports whether an agent may have left uncommitted files in the worktree. While a loop runs, the marker is empty
// and is touched at every heartbeat. A loop that exits writes the tree id of the working files to it.
func (r *runner) hasDispatchMarker() bool {
	_, err := os.Stat(r.records().GetPath(lifecycle.DispatchMarker))
	return err == nil
}

func (r *runner) writeDispatchMarker(tree string) error {
	return files.WriteAtomically(r.records().GetPath(lifecycle.DispatchMarker), []byte(tree))
}

// watchWorktree touches the dispatch marker at every heartbeat. stop ends that, and writes the tree id of the working files to
// the marker.
func (r *runner) watchWorktree(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	marker := r.records().GetPath(lifecycle.DispatchMarker)
	go func() {
		for sleep(ctx, heartbeatInterval) == nil {
			_ = os.Chtimes(marker, time.Time{}, time.Now()) // there is no marker between tasks
		}
	}()
	return func() {
		cancel()
		if !r.hasDispatchMarker() {
			return
		}
		r.w.Git = r.w.Git.Uninterrupted()
		location, err := r.w.Locate(r.Change)
		var tree string
		if err == nil {
			tree, err = r.w.WriteWorkingTree(location.Worktree)
		}
		if err == nil {
			err = r.writeDispatchMarker(tree)
		}
		if err != nil {
			r.logProgress("the state of the worktree is not recorded: %v", err)
		}
	}
}

// rejectUserEdits refuses uncommitted edits, except those that an agent of an earlier loop left.
func (r *runner) rejectUserEdits(s *lifecycle.Snapshot) error {
	uncommitted, err := r.listChangedPaths(s.Head, s.Working.Tree)
	if err == nil && r.hasDispatchMarker() {
		uncommitted, err = r.excludeAgentEdits(s, uncommitted)
	}
	staged, stagedErr := r.listStagedOnly(s)
	uncommitted = slices.Compact(slices.Sorted(slices.Values(append(uncommitted, staged...))))
	err = cmp.Or(err, stagedErr)
	if err != nil || len(uncommitted) == 0 {
		return err
	}
	return finding.New("uncommitted", "%s has uncommitted work that no agent of clp run is known to have left there", s.Worktree.Top).WithDetail(strings.Join(uncommitted, "\n")).
		WithFix("commit your work first, and move or ignore what is private; then run clp run %s", r.Change).Refuse()
}

func (r *runner) excludeAgentEdits(s *lifecycle.Snapshot, uncommitted []string) ([]string, error) {
	recordedTree, err := os.ReadFile(r.records().GetPath(lifecycle.DispatchMarker))
	if err != nil {
		return nil, err
	}
	if len(recordedTree) == 0 {
		return r.listEditsAfterKill(s, uncommitted)
	}
	if tree, _ := r.w.Git.ResolveTree(string(recordedTree)); tree == "" { // git has pruned it
		return uncommitted, nil
	}
	edited, err := r.listChangedPaths(string(recordedTree), s.Working.Tree)
	return slices.DeleteFunc(uncommitted, func(name string) bool {
		_, found := slices.BinarySearch(edited, name)
		return !found
	}), err
}

// listEditsAfterKill returns the files that may have changed after the killed loop's last heartbeat.
func (r *runner) listEditsAfterKill(s *lifecycle.Snapshot, uncommitted []string) ([]string, error) {
	marker, err := os.Stat(r.records().GetPath(lifecycle.DispatchMarker))
	if err != nil {
		return nil, err
	}
	edited := slices.DeleteFunc(slices.Clone(uncommitted), func(name string) bool { return isPathUnchangedSince(s.Worktree.Top, name, marker.ModTime()) })
	if len(edited) == 0 && len(uncommitted) > 0 {
		r.logProgress("the killed loop recorded no files, so what changed while it ran counts as the agent's: %s", strings.Join(uncommitted, ", "))
	}
	return edited, nil
}

// isPathUnchangedSince reports whether the path name below top is unchanged since the time since. It also checks the parent directories,
// whose ctime alone shows a deleted file or a moved directory.
func isPathUnchangedSince(top, name string, since time.Time) bool {
	pathExists := false
	for ; name != "."; name = path.Dir(name) {
		if _, statErr := os.Lstat(filepath.Join(top, name)); statErr == nil {
			pathExists = true
			if !isUnchangedSince(filepath.Join(top, name), since) {
				return false
			}
		}
	}
	return pathExists || isUnchangedSince(top, since)
}

// listStagedOnly returns the files whose staged text a commit of the working files would drop, unless an agent staged it.
func (r *runner) listStagedOnly(s *lifecycle.Snapshot) ([]string, error) {
	repo := r.w.Git.In(s.Worktree.Top)
	directories, err := repo.GetDirectories()
	if err != nil {
		return nil, err
	}
	if marker, statErr := os.Stat(r.records().GetPath(lifecycle.DispatchMarker)); statErr == nil && isUnchangedSince(filepath.Join(directories.Git, "index"), marker.ModTime()) {
		return nil, nil
	}
	return repo.ListStagedOnly()
}

// listChangedPaths returns, in order, the files that differ between two commits or trees.
func (r *runner) listChangedPaths(from, to string) (names []string, err error) {
	edits, err := r.w.Git.Diff(from, to, git.NoRenames)
	for _, edit := range edits {
		names = append(names, edit.Path())
	}
	slices.Sort(names)
	return names, err
}
