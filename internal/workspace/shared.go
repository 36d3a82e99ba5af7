package workspace

import (
	"cmp"

	"clp/backlog"
	"clp/glossary"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/txn"
)

// GetSharedFileMerges returns the row-wise merge functions of the backlog and the glossary, by repository path.
func (w *Workspace) GetSharedFileMerges() map[string]txn.MergeFunc {
	return map[string]txn.MergeFunc{
		w.ToRepositoryPath(w.BacklogFile()):  newRowMerge(w.Git, w.BacklogFile(), func(file string, raw []byte) (*backlog.Backlog, error) { return backlog.Parse(w.keywords, file, raw) }),
		w.ToRepositoryPath(w.GlossaryFile()): newRowMerge(w.Git, w.GlossaryFile(), glossary.Parse),
	}
}

type table[T any] interface {
	HasStructuralEdits(old T) bool
	Merge(old, theirs T) ([]byte, error)
}

// newRowMerge returns a three-way merge that applies one side's rows to the other side's file. It starts from the side whose
// prose, columns or order changed, since row edits cannot express those.
func newRowMerge[T table[T]](repo git.Repo, file string, parse func(string, []byte) (T, error)) txn.MergeFunc {
	return func(oldText, theirsText, oursText []byte) ([]byte, error) {
		old, oldErr := parse(file, oldText)
		theirs, theirsErr := parse(file, theirsText)
		ours, oursErr := parse(file, oursText)
		if err := cmp.Or(oldErr, theirsErr, oursErr); err != nil {
			return nil, err
		}
		switch {
		case !theirs.HasStructuralEdits(old), !theirs.HasStructuralEdits(ours) && !ours.HasStructuralEdits(theirs):
			return ours.Merge(old, theirs)
		case !ours.HasStructuralEdits(old):
			return theirs.Merge(old, ours)
		}
		merged, clean, err := repo.MergeText(oldText, theirsText, oursText)
		if !clean && err == nil {
			err = finding.New("shared-conflict", "both sides edited the text outside the rows").At(file, 0).
				WithFix("undo one side's edit to the prose or the notes; a change's branch only adds rows and notes").Refuse()
		}
		return merged, err
	}
}
