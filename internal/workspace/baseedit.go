package workspace

import (
	"maps"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
)

// CheckBaseEdit reports an edit to a started change's contract that was committed on the base, and that its branch lacks.
func (w *Workspace) CheckBaseEdit(c *changes.Change, head string) finding.List {
	onBase := w.TreeAt(w.BaseTip).FindChange(c.Name)
	if onBase == nil || onBase.Digest() == c.Digest() {
		return nil
	}
	mergeBase, err := w.Git.FindMergeBase(w.BaseTip, head)
	if err != nil {
		return finding.Of(err)
	}
	allFiles := maps.Clone(c.Contract)
	maps.Copy(allFiles, onBase.Contract)
	for name := range allFiles {
		old, _ := w.At(mergeBase).Read(c.File(name)) // an unreadable file counts as different
		merged, clean, _ := w.Git.MergeText(old, onBase.ReadContractFile(name), c.ReadContractFile(name))
		if !clean || !text.Equivalent(merged, c.ReadContractFile(name)) {
			return finding.List{w.NewBaseEditFinding(c)}
		}
	}
	return nil
}

// NewBaseEditFinding returns the finding that the base has an edit to the contract of c that its branch lacks.
func (w *Workspace) NewBaseEditFinding(c *changes.Change) finding.Finding {
	return finding.New(changes.CodeEdited, "the contract was also edited on %s", w.Settings.Base).At(c.Dir, 0).
		WithFix("run clp update %s, then clp approve %s", c.Name, c.Name)
}

// CheckAllBaseEdits reports the edits to a started change's contract that were made on the base, committed or not.
func (w *Workspace) CheckAllBaseEdits(c *changes.Change, head string) finding.List {
	if findings := w.DescribeBaseEdit(w.FindBaseEdit(c.Name)); findings != nil {
		return findings
	}
	return w.CheckBaseEdit(c, head)
}

// CorrectCopyFindings replaces the edited-contract findings for the current checkout's copies of started changes. Such a copy may be
// the base's outdated one, so the correct finding depends on the change's branch.
func (w *Workspace) CorrectCopyFindings(findings finding.List) finding.List {
	started, err := w.ListStartedLocations()
	current, base := w.Tree(w.CurrentCheckout.Files()), w.TreeAt(w.BaseTip)
	for _, location := range started {
		copied, committed, c := current.FindChange(location.Name), base.FindChange(location.Name), location.Tree.FindChange(location.Name)
		if copied == nil || committed == nil || c == nil || copied.Stage() != changes.Edited || location.Worktree == w.CurrentCheckout ||
			w.CurrentCheckout.Branch != w.Settings.Base && copied.Digest() != committed.Digest() {
			continue
		}
		replacements := w.CheckAllBaseEdits(c, location.Head)
		if replacements == nil && c.Stage() == changes.Edited {
			continue
		}
		findings = append(slices.DeleteFunc(findings, func(f finding.Finding) bool {
			return f.Code == changes.CodeEdited && strings.HasPrefix(f.File+"/", copied.Dir+"/")
		}), replacements...)
	}
	return append(findings, finding.Of(err)...).Sorted()
}
