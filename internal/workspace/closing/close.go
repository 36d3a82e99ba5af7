// Package closing ends a change without landing it, and cleans up after any finished change.
package closing

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// A Result is the result of closing a change.
type Result struct {
	changes.Closure
	Dir string `json:"archive"`
	RestoredRequirements
	// Leftovers is the file of backlog text that could not be restored, if there is any.
	Leftovers string `json:"leftovers,omitempty"`
}

// Close ends a change without touching canon. Its new requirements are
// restored to the backlog, and its other files move to the archive.
func Close(w *workspace.Workspace, decider actor.Actor, name, outcome, note string) (closing *Result, err error) {
	if outcome == changes.Abandoned {
		if err := decider.RequirePerson("abandon a change"); err != nil {
			return nil, err
		}
	}
	err = w.Write(func() (*txn.Plan, error) {
		location, err := w.Locate(name)
		if err != nil {
			return nil, err
		}
		cl, err := newCloser(w, location)
		if err != nil {
			return nil, err
		}
		c, err := cl.source.RequireChange(location.Name)
		if err != nil {
			return nil, err
		}
		if outcome == changes.Answered && c.Kind() != changes.Explore {
			return nil, finding.New("not-explore", "%s is not an exploration", c.Name).WithFix("land it, or run clp abandon %s", c.Name).Refuse()
		}
		attribution, err := workspace.NewAttribution(w.Repo)
		if err != nil {
			return nil, err
		}
		closing = &Result{Change: c.Name, Outcome: outcome, Note: note, Attribution: attribution}
		cl.Result = closing
		return cl.buildPlan(location)
	})
	return closing, err
}

// A closer plans the closing of the change in its source tree.
type closer struct {
	w *workspace.Workspace
	*Result
	source *changes.Tree
	// ancestor is the tree at mergeBase, where the change's branch started, or nil.
	ancestor  *changes.Tree
	mergeBase string
}

func newCloser(w *workspace.Workspace, location *workspace.Location) (cl closer, err error) {
	cl = closer{w: w, source: location.Tree}
	if !location.IsStarted() {
		return cl, nil
	}
	if err := w.RequireAdopted(); err != nil {
		return cl, err
	}
	if cl.mergeBase, err = w.Git.FindMergeBase(w.BaseTip, location.Head); err != nil {
		return cl, err
	}
	cl.ancestor = w.TreeAt(cl.mergeBase)
	return cl.withSource(location.Tree, location.Name)
}

// withSource returns a closer that reads the change name from source, even if source has archived it for a pull request.
func (cl closer) withSource(source *changes.Tree, name string) (closer, error) {
	cl.source = source
	if cl.ancestor == nil {
		return cl, nil
	}
	edits, err := cl.w.PlanReopen(source, name, cl.mergeBase)
	cl.source = source.WithEdits(edits)
	return cl, err
}

func (cl closer) buildPlan(location *workspace.Location) (plan *txn.Plan, err error) {
	plan = &txn.Plan{Reason: "the closing of " + cl.Change, Cleanup: PlanCleanup(cl.w, location)}
	target, branch := location.Worktree, location.Worktree.Branch
	if location.IsStarted() {
		cl.Branch = fmt.Sprintf("closed/%s-%s", path.Base(plan.Cleanup.Branch), git.AbbreviateID(location.Head))
		plan.Cleanup.KeepAs, branch = cl.Branch, cl.w.Settings.Base
		if target, err = cl.w.FindCheckout(branch); err != nil {
			return nil, err
		}
		if err := cl.w.DescribeBaseEdit(cl.w.FindBaseEdit(cl.Change)).Refuse(); err != nil {
			return nil, err
		}
	}
	plan.RefUpdate, err = cl.planCommit(branch, location.Head)
	if err != nil || target.Dir == "" {
		if err == nil && plan.RefUpdate == nil {
			err = finding.New("wrong-branch", "no checkout can receive the files of %s", cl.Change).WithFix("check out %s, and run the command again", branch).Refuse()
		}
		return plan, err
	}
	edits, err := cl.planEdits(cl.w.Tree(target.Files()))
	return plan.Write(target.Dir, edits), err
}

// planCommit returns the ref update that closes the change on branch, from committed files only. It returns nil if there is
// nothing to commit.
func (cl closer) planCommit(branch, head string) (*txn.RefUpdate, error) {
	tip, err := cl.w.ResolveBranch(branch)
	if err != nil || tip == "" || cl.w.UsesPullRequests() {
		return nil, err
	}
	cl, err = cl.withSource(cl.w.TreeAt(cmp.Or(head, tip)), cl.Change)
	if err != nil || cl.source.FindChange(cl.Change) == nil || cl.w.TreeAt(tip).FindChange(cl.Change) == nil {
		return nil, err
	}
	edits, err := cl.planEdits(cl.w.TreeAt(tip))
	if err != nil {
		return nil, err
	}
	commit, err := write.CommitEdits(cl.w, tip, edits, fmt.Sprintf("Close %s: %s\n\n%s: %s\n", cl.Change, cl.Outcome, changes.TrailerBookkeeping, cl.Change))
	if err != nil {
		return nil, err
	}
	return write.PlanRefUpdate(cl.w, branch, tip, commit)
}

// planEdits returns the edits to t that close the change, whose files come from cl.source.
func (cl closer) planEdits(t *changes.Tree) (files.Edits, error) {
	dir := cl.source.FindChange(cl.Change).Dir
	edits, err := write.CopyDirectory(cl.source.Source, t.Source, dir, func(string) bool { return true })
	if err == nil && cl.ancestor != nil {
		err = mergeBaseEdits(cl.w, edits, cl.ancestor.Source, t.Source, dir)
	}
	if err != nil {
		return nil, err
	}
	restorePlan, err := newBacklogRestorePlan(t.WithEdits(edits), cl.source, cl.ancestor, cl.Change)
	if err == nil {
		err = restorePlan.addEdits(edits)
	}
	if err != nil {
		return nil, err
	}
	cl.Dir, cl.RestoredRequirements = cmp.Or(cl.Dir, t.ChooseArchiveDir(cl.Change+"-"+cl.Outcome, time.Now())), restorePlan.summary
	if edits[dir+"/"+leftoversFile] != nil {
		cl.Leftovers = cl.Dir + "/" + leftoversFile
	}
	edits[dir+"/"+changes.ClosedFile] = codec.Encode(cl.Closure)
	return edits, edits.Move(t.Source, dir, cl.Dir)
}

// mergeBaseEdits merges the edits to dir between old and base into edits, which contain the branch's copy of dir. On a conflict, the
// base's version is saved with the suffix ".base".
func mergeBaseEdits(w *workspace.Workspace, edits files.Edits, old, base files.Source, dir string) error {
	for _, name := range edits.Paths() {
		inside, _ := files.CutDir(dir, name)
		original, originalErr := old.Read(name)
		ours, oursErr := base.Read(name)
		if err := cmp.Or(originalErr, oursErr); err != nil {
			return err
		}
		if ours == nil || bytes.Equal(original, ours) && original != nil || slices.Contains([]string{changes.BaseFile, changes.TermsFile, changes.ApprovalFile}, inside) {
			continue
		}
		switch merged, clean, _ := w.Git.MergeText(original, edits[name], ours); {
		case clean:
			edits[name] = merged
		case edits[name] == nil:
			edits[name] = ours
		default:
			edits[name+".base"] = ours
		}
	}
	return nil
}
