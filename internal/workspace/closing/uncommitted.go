package closing

import (
	"path"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/spec"
)

// PlanDraftUpdates adds to a landing's plan the edits to uncommitted files in the base's checkout. Untracked notes of the
// change name move to its archive. An uncommitted draft whose canon is about to change gets a base record, since no commit
// could identify its base later.
func PlanDraftUpdates(w *workspace.Workspace, plan *txn.Plan, name string, archive *changes.ArchivePlan) {
	checkout, _ := w.FindCheckout(w.Settings.Base) // the swap reports a failure to list checkouts
	if checkout.Dir == "" {
		return
	}
	working, committed := w.Tree(checkout.Files()), w.TreeAt(w.BaseTip)
	notes, _ := files.Walk(working.Source, w.ChangeDir(name))
	for _, note := range notes {
		moved := archive.Dir + strings.TrimPrefix(note, w.ChangeDir(name))
		tracked, _ := w.At(w.BaseTip).ID(note)
		if archive.Edits[moved] != nil { // the branch has a file of that name
			moved += ".base"
		}
		if content, _ := working.Source.Read(note); content != nil && tracked == "" && !slices.Contains(changes.LandingRecords, path.Base(note)) {
			plan.Write(checkout.Dir, files.Edits{note: nil, moved: content})
		}
	}
	names, _ := working.ChangeNames()
	committedNames, _ := committed.ChangeNames()
	for _, name := range names {
		if slices.Contains(committedNames, name) {
			continue
		}
		c := working.FindChange(name)
		if c.Base == nil && slices.ContainsFunc(archive.Merge.Specs, func(m *spec.Merged) bool { return c.Delta(m.Boundary) != nil }) {
			plan.Write(checkout.Dir, files.Edits{c.File(changes.BaseFile): codec.Encode(changes.Base{Commit: w.BaseTip})})
		}
	}
}
