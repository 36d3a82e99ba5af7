package txn

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/storage"
)

// gitMarker is written just before git takes one of its own locks for clp.
// Its modification time identifies the stale locks that are clp's.
const gitMarker = "git-running"

func (w Writer) updateRef(j *journal) error {
	// git inherits the locked marker, so a git that outlives clp still holds it.
	marker, err := lockedfile.Create(w.getJournalDir().Path(gitMarker))
	if err != nil {
		return err
	}
	defer marker.Close()
	swapErr := w.Git.UpdateRef(git.BranchRefPrefix+j.Swap.Branch, j.Swap.Old, j.Swap.New, "clp: "+j.Reason, marker.File)
	if swapErr == nil {
		return nil
	}
	if committed, _ := w.isCommitted(j); committed {
		return nil
	}
	return finding.New("ref-refused", "git refused to move %s, so nothing was changed", j.Swap.Branch).WithDetail(swapErr.Error()).
		WithFix("if the branch moved meanwhile, run the command again").Refuse()
}

// isCommitted reports whether the write of j reached its commit point.
func (w Writer) isCommitted(j *journal) (bool, error) {
	if j.Swap == nil {
		return true, nil
	}
	tip, err := w.Git.ResolveCommit(git.BranchRefPrefix + j.Swap.Branch)
	if tip == "" || tip == j.Swap.Old {
		return false, err
	}
	return w.Git.HasAncestor(tip, j.Swap.New)
}

func (w Writer) recoverJournal() error {
	j, err := storage.Load[journal](w.getJournalDir(), journalName)
	if err != nil {
		return err
	}
	if j == nil {
		return w.discardJournal()
	}
	w.removeStaleGitLocks(j)
	committed, err := w.isCommitted(j)
	if err != nil {
		return err
	}
	if !committed {
		w.Notify("undid an interrupted write: " + j.Reason)
		return w.discardJournal()
	}
	if j.Swap != nil && j.Swap.Checkout != "" {
		if branch, _ := w.Git.In(j.Swap.Checkout).GetCurrentBranch(); branch != j.Swap.Branch { // the user has switched branches
			j.Index, j.Directories = nil, nil
			j.Moves = slices.DeleteFunc(j.Moves, func(m move) bool {
				return isBelow(m.Path, j.Swap.Checkout) && !strings.HasPrefix(m.Path, w.CommonDir)
			})
		}
	}
	w.Notify("finishing an interrupted write: " + j.Reason)
	return w.applyJournal(j)
}

// removeStaleGitLocks waits for a git that outlived clp, and removes the locks of one that did not.
func (w Writer) removeStaleGitLocks(j *journal) {
	marker, err := lockedfile.OpenFile(w.getJournalDir().Path(gitMarker), os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer marker.Close()
	markerInfo, err := marker.Stat()
	if err != nil {
		return
	}
	const tolerance = 5 * time.Second
	for _, lock := range w.listGitLocks(j) {
		if info, err := os.Stat(lock); err == nil && info.ModTime().Sub(markerInfo.ModTime()).Abs() < tolerance && !waitForUnlock(lock) {
			_ = os.Remove(lock)
		}
	}
}

// listGitLocks lists the locks that git takes for a write.
func (w Writer) listGitLocks(j *journal) (locks []string) {
	add := func(dir string, names ...string) {
		for _, name := range names {
			locks = append(locks, filepath.Join(dir, filepath.FromSlash(name)+".lock"))
		}
	}
	if j.Retire != nil {
		add(w.CommonDir, git.BranchRefPrefix+j.Retire.Branch, "packed-refs", "config")
	}
	if j.Swap != nil {
		add(w.CommonDir, git.BranchRefPrefix+j.Swap.Branch)
		if directories, err := w.Git.In(j.Swap.Checkout).GetDirectories(); j.Swap.Checkout != "" && err == nil {
			add(directories.Git, "HEAD", "index")
		}
	}
	return locks
}

// touchGitMarker updates the modification time of gitMarker.
func (w Writer) touchGitMarker() {
	_ = os.WriteFile(w.getJournalDir().Path(gitMarker), []byte{'\n'}, 0o666)
}

// waitForUnlock reports whether the file lock is deleted within 2 seconds, as it is if its git is still running.
func waitForUnlock(lock string) bool {
	for deadline := time.Now().Add(2 * time.Second); files.Exists(lock); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// applyIndex updates the entries that the user has not restaged since the plan.
func (w Writer) applyIndex(j *journal) error {
	if len(j.Index) == 0 {
		return nil
	}
	repo := w.Git.In(j.Swap.Checkout)
	staged, err := repo.ReadIndex()
	if err != nil {
		return err
	}
	entries := map[string]git.Entry{}
	for _, entry := range j.Index {
		if staged[entry.Path] == entry.Before {
			entries[entry.Path] = entry.After
		}
	}
	const maxAttempts = 20 // an editor's git status may lock the index briefly
	for attempt := 1; ; attempt++ {
		w.touchGitMarker()
		err := repo.UpdateIndex(entries, len(j.Swap.New))
		if err == nil {
			_, _ = repo.Run("update-index", "-q", "--unmerged", "--refresh") // only saves the next git status from hashing the files
			return nil
		}
		if attempt == maxAttempts {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
