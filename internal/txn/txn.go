// Package txn applies a write of many files and at most one ref atomically.
//
// Invariant: nothing visible changes until every step that can fail has been tried.
//
//  1. Every new file is written and synced inside the journal's directory.
//  2. The journal is saved. Without a ref, this is the commit point.
//  3. The ref is updated by compare-and-swap. With a ref, this is the commit point.
//  4. The files are renamed to their paths, and the index is updated.
//     A finished change's worktree is removed, after its unique files are saved.
//  5. The journal is deleted.
//
// The next holder of the lock that finds a journal repeats steps 4 and 5 if the
// write reached its commit point, and only step 5 otherwise.
package txn

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/storage"
)

// A Plan is everything that one command writes.
type Plan struct {
	// Reason names the write in the reflog and in messages.
	Reason string
	// Files maps an absolute path to its content, or to nil to delete it.
	Files     map[string][]byte
	RefUpdate *RefUpdate
	Cleanup   *Cleanup
}

// Write adds edits, whose paths are relative to dir.
func (p *Plan) Write(dir string, edits files.Edits) *Plan {
	if p.Files == nil {
		p.Files = map[string][]byte{}
	}
	for name, content := range edits {
		p.Files[filepath.Join(dir, filepath.FromSlash(name))] = content
	}
	return p
}

// A RefUpdate updates Branch from Old to New, together with the files and index of Checkout.
type RefUpdate struct {
	Branch string `json:"branch"`
	// Old is empty for a new branch.
	Old string `json:"old"`
	New string `json:"new"`
	// Checkout is the worktree that has the branch, if any does.
	Checkout string `json:"checkout"`
	// Shared maps each path whose uncommitted edits are retained to its merge function.
	Shared map[string]MergeFunc `json:"-"`
}

// A MergeFunc applies the difference between old and next to local, the user's version of a file.
type MergeFunc func(old, next, local []byte) ([]byte, error)

type journal struct {
	Reason string     `json:"reason"`
	Swap   *RefUpdate `json:"swap"`
	Moves  []move     `json:"moves"`
	// Directories are created empty for new submodules, which git would otherwise see as deleted.
	Directories []string     `json:"folders"`
	Index       []indexEntry `json:"index"`
	Retire      *Cleanup     `json:"retire"`
}

const journalName = "journal.json"

// A Writer writes to one repository.
type Writer struct {
	Git git.Repo
	// CommonDir is git's common directory.
	CommonDir string
	// Notify reports to the user what a recovery or cleanup did.
	Notify func(string)
}

func (w Writer) getStore() storage.Store { return storage.Store(filepath.Join(w.CommonDir, "clp")) }

func (w Writer) getJournalDir() storage.Store { return w.getStore().In("journal") }

// HasJournal reports whether a write is in progress or was interrupted.
func (w Writer) HasJournal() bool {
	_, err := os.Stat(w.getJournalDir().Path(journalName))
	return err == nil
}

// Apply takes the repository's lock, recovers any interrupted write, and then
// applies the plan that build returns. A nil plan writes nothing.
func (w Writer) Apply(build func() (*Plan, error)) error {
	unlock, err := w.getStore().Lock("write")
	if err != nil {
		return err
	}
	defer unlock()
	w.Git = w.Git.Uninterrupted()
	if err := w.recoverJournal(); err != nil {
		return err
	}
	plan, err := build()
	if plan == nil || err != nil {
		return err
	}
	j, err := w.prepareJournal(plan)
	if err == nil && j.Swap != nil {
		err = w.updateRef(j)
	}
	if err != nil {
		return errors.Join(err, w.discardJournal())
	}
	return w.applyJournal(j)
}

func (w Writer) prepareJournal(plan *Plan) (*journal, error) {
	j := &journal{Reason: plan.Reason, Swap: plan.RefUpdate, Retire: plan.Cleanup}
	if err := w.RequireIdle(plan.listBranches()...); err != nil {
		return nil, err
	}
	if j.Retire != nil && j.Retire.Worktree != "" {
		j.Retire.SaveDir = chooseSaveDir(j.Retire.Worktree)
	}
	if err := os.MkdirAll(w.getJournalDir().Path(), 0o777); err != nil {
		return nil, err
	}
	if plan.RefUpdate != nil && plan.RefUpdate.Checkout != "" {
		if err := w.prepareCheckout(j, plan); err != nil {
			return nil, err
		}
	}
	for _, name := range files.Edits(plan.Files).Paths() {
		if err := w.stageFile(j, name, plan.Files[name]); err != nil {
			return nil, err
		}
	}
	return j, storage.Save(w.getJournalDir(), journalName, j)
}

// stageFile adds a move that writes content to name, or deletes name if content is nil.
func (w Writer) stageFile(j *journal, name string, content []byte) error {
	if content == nil {
		j.Moves = append(j.Moves, move{Path: name, Before: computeFingerprint(name)})
		return nil
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	staged := w.getJournalDir().Path(strconv.Itoa(len(j.Moves)))
	j.Moves = append(j.Moves, move{name, staged, computeFingerprint(name)})
	if err := files.WriteAtomically(staged, content); err != nil {
		return err
	}
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		return os.Chmod(staged, info.Mode())
	}
	return nil
}

func (w Writer) applyJournal(j *journal) error {
	err := w.applyMoves(j.Moves)
	for _, dir := range j.Directories {
		err = cmp.Or(err, os.MkdirAll(dir, 0o777))
	}
	if err == nil {
		err = w.applyIndex(j)
	}
	if err != nil {
		return finding.New("unfinished", "%s is recorded, but the working files could not be updated: %v", j.Reason, err).
			WithFix("remove the cause and run clp recover; nothing is lost").Invalid()
	}
	if j.Retire != nil {
		w.cleanUp(j.Retire)
	}
	return w.discardJournal()
}

// discardJournal deletes the journal before its staged files, since recovery treats a missing staged file as already renamed.
func (w Writer) discardJournal() error {
	if err := os.Remove(w.getJournalDir().Path(journalName)); err != nil && !os.IsNotExist(err) {
		return err
	}
	_ = os.RemoveAll(w.getJournalDir().Path()) // the next write removes any remainder
	return nil
}
