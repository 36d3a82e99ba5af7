// Package approve checks a contract for approval, and commits it.
package approve

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"clp/backlog"
	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/storage"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/internal/workspace/write"
)

// Commit commits the contract that decider confirmed in reviewed: its directory, backlog rows and terms, and nothing else. It
// refuses if the contract has changed since.
func Commit(w *workspace.Workspace, decider actor.Actor, reviewed *Request) (approval *changes.Approval, commit string, err error) {
	err = w.Write(func() (*txn.Plan, error) {
		r, err := NewRequest(w, reviewed.Change.Name)
		if err != nil {
			return nil, err
		}
		c := r.Change
		if c.Digest() != reviewed.Change.Digest() {
			return nil, finding.New(changes.CodeEdited, "the contract changed while you were reading it").WithFix("run clp approve %s again", c.Name).Refuse()
		}
		attribution, err := workspace.AttributeDecision(w.Repo, decider)
		if err != nil {
			return nil, err
		}
		approval = &changes.Approval{Change: c.Name, Attribution: attribution, Digest: c.Digest(), Kind: c.Kind(), Base: w.Settings.Base,
			Files: changes.DigestFiles(c.Contract), Confirmed: r.confirmed}
		if r.Amends != nil {
			approval.Supersedes = slices.Concat(r.Amends.Supersedes, []string{r.Amends.ID()})
		}
		approval.Checksum = approval.ComputeChecksum()
		r.records[c.File(changes.ApprovalFile)] = codec.Encode(approval)
		if commit, err = commitContract(w, r, approval); err != nil {
			return nil, err
		}
		return planApproval(w, r, approval, commit)
	})
	return approval, commit, err
}

func commitContract(w *workspace.Workspace, r *Request, approval *changes.Approval) (string, error) {
	c, parent := r.Change, w.TreeAt(r.parent)
	edits, err := write.CopyDirectory(r.tree.Source, parent.Source, c.Dir, func(name string) bool { return !changes.IsEditorFile(name) })
	if err != nil {
		return "", err
	}
	maps.Copy(edits, r.records)
	committed, err := parent.Backlog()
	if err != nil {
		return "", err
	}
	working, err := r.tree.Backlog()
	if err != nil {
		return "", err
	}
	if moves := listApprovedMoves(c, committed, working); len(moves) > 0 {
		if edits[w.BacklogFile()], err = committed.Apply(moves); err != nil {
			return "", err
		}
	}
	if len(r.Terms) > 0 {
		terms, err := parent.Glossary()
		if err != nil {
			return "", err
		}
		if edits[w.GlossaryFile()], err = terms.Apply(r.Terms); err != nil {
			return "", err
		}
	}
	verb := "Approve"
	if r.Amends != nil {
		verb = "Amend"
	}
	message := fmt.Sprintf("%s the contract of %s\n\n%s: %s %s\n", verb, c.Name, changes.TrailerApproval, c.Name, approval.ID())
	return commitDirectory(w, r.parent, edits, message, cmp.Or(r.location.Worktree, r.source), c.Dir)
}

// listApprovedMoves returns the moves that apply the rows of c in working to committed.
func listApprovedMoves(c *changes.Change, committed, working *backlog.Backlog) []backlog.Move {
	var moves []backlog.Move
	assigned, statements, changeKeys := map[backlog.Key]bool{}, map[string]bool{}, c.Keys()
	assign := func(boundary, name string) {
		row := backlog.Row{Name: name, Boundary: boundary, State: backlog.InProgress, Change: c.Name}
		if !assigned[row.Key()] {
			moves, assigned[row.Key()] = append(moves, backlog.Move{To: row, CustomCells: working.Find(row.Key()).CustomCells()}), true
		}
	}
	for _, entry := range working.Entries {
		if entry.Change == c.Name {
			assign(entry.Boundary, entry.Name)
		}
	}
	for _, delta := range c.Deltas {
		for _, block := range delta.Added {
			assign(delta.Boundary, block.Name)
			statements[block.StatementKey()] = true
		}
	}
	for _, entry := range committed.Entries {
		workingEntry := working.Find(entry.Key())
		renamed := workingEntry == nil && entry.Body != nil && (changeKeys[entry.Key()] || statements[entry.Body.StatementKey()])
		switch {
		case assigned[entry.Key()]:
		case entry.Change == c.Name && workingEntry != nil: // an amendment returned it to the backlog
			moves = append(moves, workingEntry.ToMove())
		case entry.Change == c.Name || renamed:
			moves = append(moves, backlog.Move{From: entry.Key()})
		}
	}
	return changes.PairRename(moves, committed)
}

func planApproval(w *workspace.Workspace, r *Request, approval *changes.Approval, commit string) (*txn.Plan, error) {
	refUpdate, err := write.PlanRefUpdate(w, r.Branch, r.old, commit)
	if err != nil {
		return nil, err
	}
	plan := &txn.Plan{Reason: "the approval of " + approval.Change, RefUpdate: refUpdate}
	plan.Write(w.ChangeStore(approval.Change).Path(), files.Edits{changes.ApprovalFile: storage.EncodeWithChecksum(changes.ApprovalFile, approval)})
	if r.source.Dir == "" {
		return plan, nil
	}
	if r.source.Branch == r.Branch {
		return plan.Write(r.source.Dir, r.records), nil
	}
	cleanup, err := planSourceCleanup(w, r, commit)
	return plan.Write(r.source.Dir, cleanup), err
}

// commitDirectory commits edits, which contain dir as the checkout from has it. It omits the files that git ignores, which may
// contain secrets, and preserves executable bits.
func commitDirectory(w *workspace.Workspace, parent string, edits files.Edits, message string, from project.Checkout, dir string) (string, error) {
	if from.Dir == "" {
		return write.CommitEdits(w, parent, edits, message)
	}
	var notes, executable []string
	for name, content := range edits {
		if inside, isInside := files.CutDir(dir, name); isInside && content != nil && !changes.IsContractFile(inside) && inside != changes.ApprovalFile {
			notes = append(notes, name)
			if info, err := os.Stat(filepath.Join(from.Dir, name)); err == nil && info.Mode()&0o100 != 0 {
				executable = append(executable, name)
			}
		}
	}
	ignored, err := w.Git.In(from.Dir).FilterIgnored(notes)
	if err != nil {
		return "", err
	}
	for _, name := range ignored {
		delete(edits, name)
	}
	return write.CommitEdits(w, parent, edits, message, executable...)
}
