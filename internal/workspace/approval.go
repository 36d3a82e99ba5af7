package workspace

import (
	"path"
	"slices"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/storage"
	"clp/internal/workspace/project"
)

// FindEffectiveApproval returns the effective approval of the change name at head, or nil, and the commit that introduced it. It starts
// with the approval at mergeBase. A later commit replaces that if its trailer names its approval or, after a squash or a
// reworded message, if its approval has a valid checksum and supersedes the effective one.
func (w *Workspace) FindEffectiveApproval(name, head, mergeBase string) (approval *changes.Approval, commit string, err error) {
	file := w.ChangeDir(name) + "/" + changes.ApprovalFile
	commits, err := w.Git.ListFullPathHistory(mergeBase, head, w.ToRepositoryPath(file), w.ToRepositoryPath(w.ArchiveDir()))
	if err != nil {
		return nil, "", err
	}
	approval, err = codec.Read[changes.Approval](w.At(mergeBase), file)
	commit = mergeBase
	for _, candidate := range commits {
		for _, changed := range candidate.Files { // a squash that includes the archive commit has the record only in the archive
			if path.Base(changed) != changes.ApprovalFile {
				continue
			}
			found, _ := codec.Read[changes.Approval](w.At(candidate.ID), w.ToProjectPath(changed)) // a damaged record approves nothing
			if found != nil && found.Change == name && (found.CanReplace(approval) || slices.Contains(candidate.Trailers(changes.TrailerApproval), name+" "+found.ID())) {
				approval, commit, err = found, candidate.ID, nil
			}
		}
	}
	return approval, commit, err
}

// FindApprovedText returns the contract that approval covers. That is the one in commit, unless
// an edit was committed or squashed together with it; then it is the one in history or the reflog, if any.
func (w *Workspace) FindApprovedText(approval *changes.Approval, commit string) (*changes.Change, error) {
	committed := w.TreeAt(commit).FindChange(approval.Change)
	if committed != nil && committed.Digest() == approval.Digest {
		return committed, nil
	}
	commits, err := w.Git.ListReflogPathCommits(commit, w.ToRepositoryPath(w.ChangeDir(approval.Change)+"/"+changes.ApprovalFile))
	for _, candidate := range commits {
		if c := w.TreeAt(candidate.ID).FindChange(approval.Change); c != nil && c.Digest() == approval.Digest {
			return c, nil
		}
	}
	return committed, err
}

// CheckApproval returns a finding if c does not match the effective approval at head.
func (w *Workspace) CheckApproval(c *changes.Change, head, mergeBase string) finding.List {
	effective, _, err := w.FindEffectiveApproval(c.Name, head, mergeBase)
	// The local copy detects a branch that was reset to a commit before an amendment.
	local, localErr := storage.Load[changes.Approval](w.ChangeStore(c.Name), changes.ApprovalFile)
	mismatch := finding.New("approval-touched", "the approval is not the one that a person last gave").At(c.File(changes.ApprovalFile), 0).
		WithFix("restore the change's directory from git, or have a person run clp approve %s", c.Name)
	switch {
	case err != nil || localErr != nil:
		return append(finding.Of(err), finding.Of(localErr)...)
	case effective == nil:
		return finding.List{finding.New("not-approved", "the contract of %s is not approved", c.Name).WithFix("have a person run clp approve %s", c.Name)}
	case c.Approval == nil || c.Approval.ID() != effective.ID() || effective.Change != c.Name || local != nil && local.ID() != effective.ID():
		return finding.List{mismatch}
	case effective.Digest != c.Digest():
		return finding.List{c.DescribeEdit(effective)}
	case effective.Base != w.Settings.Base:
		return finding.List{finding.New("other-base", "the contract was approved for %s, and the base is now %s", effective.Base, w.Settings.Base).
			WithFix("have a person run clp approve %s", c.Name)}
	}
	return nil
}

// A BaseEdit is an uncommitted edit to a started change's contract in the base's checkout.
type BaseEdit struct {
	Checkout project.Checkout
	Tree     *changes.Tree
	Edited   *changes.Change
	// Committed is the text that the edit started from.
	Committed files.Source
}

// FindBaseEdit returns the base edit of the change name, or nil if there is none.
func (w *Workspace) FindBaseEdit(name string) (*BaseEdit, error) {
	checkout, err := w.FindCheckout(w.Settings.Base)
	if checkout.Dir == "" {
		return nil, err
	}
	tree := w.Tree(checkout.Files())
	edited := tree.FindChange(name)
	if edited == nil || len(edited.Contract) == 0 || edited.Stage() == changes.Approved {
		return nil, nil
	}
	head, err := w.ResolveBranch(w.Settings.Base)
	if head == "" {
		return nil, err
	}
	if committed := w.TreeAt(head).FindChange(name); committed != nil && committed.Digest() == edited.Digest() {
		return nil, nil
	}
	return &BaseEdit{Checkout: checkout, Tree: tree, Edited: edited, Committed: w.At(head)}, nil
}

// DescribeBaseEdit returns the findings for a result of FindBaseEdit.
func (w *Workspace) DescribeBaseEdit(edit *BaseEdit, err error) finding.List {
	if edit == nil || w.HasInterruptedWrite() { // a landing in progress updates the checkout after the ref
		return finding.Of(err)
	}
	return finding.List{finding.New(changes.CodeEdited, "the contract was edited in %s after it was approved", edit.Checkout.Dir).At(edit.Edited.Dir, 0).
		WithFix("undo the edit, or have a person run clp approve %s, which moves it to the change's branch", edit.Edited.Name)}
}

// ListRevertedApprovals returns the ids of the approvals that were archived on the base and later deleted. Reverting a landing
// restores its contract, which is still approved.
func (w *Workspace) ListRevertedApprovals() (map[string]bool, error) {
	if w.BaseTip == "" {
		return nil, nil
	}
	commits, err := w.Git.ListPathDiffs(w.BaseTip, w.ToRepositoryPath(w.ArchiveDir()))
	reverted := map[string]bool{}
	for _, commit := range commits {
		for _, edit := range commit.Changes {
			if edit.NewPath != "" || path.Base(edit.OldPath) != changes.ApprovalFile {
				continue
			}
			raw, err := w.Objects.ReadBlob(edit.Old.ID)
			if err != nil {
				return nil, err
			}
			if approval, _ := codec.Decode[changes.Approval](edit.OldPath, raw); approval != nil { // an unreadable one approves nothing
				reverted[approval.ID()] = true
			}
		}
	}
	return reverted, err
}
