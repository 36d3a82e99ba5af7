package mergegate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/gate/verify"
	"clp/internal/lifecycle"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/closing"
	"clp/internal/workspace/update"
	"clp/internal/workspace/write"
)

// errBaseMoved restarts a landing whose base moved while it was being verified.
var errBaseMoved = errors.New("the base moved")

// Merge lands the change that shown assesses. Under the landing lock it is assessed again,
// merged with the base and verified as merged, and then one ref update makes it visible.
// approver is the person who approved shown.Head, or the zero Actor if nobody did.
func Merge(ctx context.Context, w *workspace.Workspace, shown *Assessment, approver actor.Actor, progress func(string)) (*Assessment, error) {
	approved := approver.IsPerson()
	unlock, err := w.LockLandings()
	if err != nil {
		return shown, err
	}
	defer unlock()
	const maxAttempts = 5
	for range maxAttempts {
		if err := errors.Join(w.Recover(), w.Refresh()); err != nil {
			return shown, err
		}
		s, err := Load(w, shown.Change)
		if err != nil {
			return NewRefusal(shown.Change), err
		}
		a, err := Assess(ctx, w, s, progress)
		switch {
		case err != nil:
			return a, err
		case a.Head != shown.Head:
			a.Decision = Refused
			return a, finding.New("verify-stale", "%s got a new commit after it was shown", a.Change).WithFix("run clp land %s", a.Change).Refuse()
		case a.Decision == Waiting && !approved:
			return a, a.NewWaitError()
		}
		err = a.verifyAndMerge(ctx, w, approved, progress)
		if err == nil {
			return a, nil
		}
		a.Decision = Refused
		if !errors.Is(err, errBaseMoved) {
			return Conclude(a.Change, a, err), err
		}
	}
	shown.Decision = Refused
	return shown, finding.New("base-busy", "%s moved during each of %d attempts to verify the merge", w.Settings.Base, maxAttempts).WithFix("run the command again").Refuse()
}

// planArchive merges the branch with the base into mergedTree, and plans the archive of the change in that tree. It moves no ref.
func planArchive(w *workspace.Workspace, s *lifecycle.Snapshot) (mergedTree string, archive *changes.ArchivePlan, err error) {
	if err := requireNoArchiveLock(w); err != nil {
		return "", nil, err
	}
	mergedTree, conflicted, err := w.MergeWithBase(s.Head)
	if err != nil {
		return "", nil, err
	}
	if len(conflicted) > 0 {
		return "", nil, finding.New("code-conflict", "%s conflicts with %s, which is untouched", s.Name, w.Settings.Base).WithDetail(strings.Join(conflicted, "\n")).
			WithFix("run clp update %s, resolve the conflict in the worktree, commit, and run clp land %s", s.Name, s.Name).Refuse()
	}
	tree := w.TreeAt(mergedTree)
	c, err := tree.RequireChange(s.Name)
	if err == nil {
		archive, err = tree.PlanArchive(c, time.Now())
	}
	return mergedTree, archive, err
}

func requireNoArchiveLock(w *workspace.Workspace) error {
	base, err := w.FindCheckout(w.Settings.Base)
	if _, statErr := os.Lstat(filepath.Join(base.Dir, w.ArchiveLockFile())); base.Dir == "" || statErr != nil {
		return err
	}
	return finding.New("archive-lock", "OpenSpec is archiving, or was killed while archiving").At(w.ArchiveLockFile(), 0).
		WithFix("wait for it; if it is no longer running, check canon with git status, and delete the lock file").Refuse()
}

func (a *Assessment) verifyAndMerge(ctx context.Context, w *workspace.Workspace, approved bool, progress func(string)) error {
	s := a.Snapshot
	mergedTree, archive, err := planArchive(w, s)
	if err != nil {
		return err
	}
	archivedTree, err := w.At(mergedTree).Edit(archive.Edits)
	if err != nil {
		return err
	}
	trialCommit, err := w.Git.CreateTemporaryCommit(archivedTree, s.BaseTip, s.Head)
	if err != nil {
		return err
	}
	progress("verifying the merged result in a fresh checkout")
	result, err := verify.RunMerged(ctx, w, s, mergedTree, trialCommit)
	if err != nil {
		return err
	}
	if !result.Passed {
		return recordRefusal(w, s, append(result.Findings, finding.New("merged-failed", "verify fails on %s merged with %s in a fresh checkout; nothing was merged", s.Name, w.Settings.Base).
			WithFix("run clp update %s and fix the failures in the worktree; if a file that git ignores is missing, set worktree.copy or worktree.setup", s.Name)).Refuse())
	}
	if !approved {
		a.Concerns.Add(lifecycle.ListVerifyConcerns(result)...)
		if len(lifecycle.ListNeededWaivers(result).Waivers) > 0 {
			a.Concerns.Add(finding.New("waived", "the merged result relies on a waiver").AsWarning())
		}
		if len(a.Concerns) > 0 {
			return a.NewWaitError()
		}
	}
	records, err := a.buildRecords(w, archive, result, approved)
	if err != nil {
		return err
	}
	tree, err := w.At(archivedTree).Edit(records)
	if err != nil {
		return err
	}
	a.Archive = archive.Dir
	err = w.Write(func() (*txn.Plan, error) { return a.planLanding(w, mergedTree, tree, archive) })
	if err != nil || w.UsesPullRequests() {
		return err
	}
	base, _ := w.FindCheckout(w.Settings.Base) // the landing has succeeded, and the lookup only serves a notice
	w.NotifyChangedSubmodules(base, s.BaseTip, a.Commit)
	return nil
}

// planLanding creates the commits of the landing, and plans the ref update. tree is mergedTree with the archive and its records.
func (a *Assessment) planLanding(w *workspace.Workspace, mergedTree, tree string, archive *changes.ArchivePlan) (*txn.Plan, error) {
	s := a.Snapshot
	tip := s.BaseTip
	if err := w.Refresh(); err != nil {
		return nil, err
	}
	location, err := w.Locate(s.Name)
	if err != nil {
		return nil, err
	}
	if w.BaseTip != tip || location.Head != s.Head {
		return nil, errBaseMoved
	}
	plan := &txn.Plan{Reason: "the landing of " + s.Name}
	if a.Commit, err = a.commitArchive(w, mergedTree, tree, archive.Merge); err != nil {
		return nil, err
	}
	if w.UsesPullRequests() {
		records := lifecycle.OpenRecords(w, s.Name)
		a.Decision, a.Description = Ready, records.GetPath(lifecycle.PullRequestText)
		plan.Write(records.Directory(), files.Edits{string(lifecycle.PullRequestText): a.formatPullRequest(s.Change, archive.Merge)})
		plan.RefUpdate, err = write.PlanRefUpdate(w, w.GetBranchName(s.Name), s.Head, a.Commit)
		return plan, err
	}
	a.Decision, plan.Cleanup = Merged, closing.PlanCleanup(w, location)
	closing.PlanDraftUpdates(w, plan, s.Name, archive)
	if a.Commit, err = w.Git.CreateCommit(tree, a.formatCommitMessage("Land", archive.Merge), tip, a.Commit); err != nil {
		return nil, err
	}
	plan.RefUpdate, err = write.PlanRefUpdate(w, w.Settings.Base, tip, a.Commit)
	return plan, err
}

// commitArchive merges the base into the branch if it is behind, and commits the archive on top. The archive
// must be an ordinary commit, because git pull --rebase and a forge's rebase merge drop merge commits.
func (a *Assessment) commitArchive(w *workspace.Workspace, mergedTree, tree string, merge *changes.Merge) (string, error) {
	s, parent := a.Snapshot, a.Snapshot.Head
	upToDate, err := w.Git.HasAncestor(s.Head, s.BaseTip)
	if err == nil && !upToDate {
		parents := []string{s.BaseTip, s.Head} // a rebase replays the last parent's commits last, directly before the archive
		if w.UsesPullRequests() {
			slices.Reverse(parents) // the branch continues from its first parent
		}
		parent, err = w.Git.CreateCommit(mergedTree, update.FormatMergeMessage(w, s.Name), parents...)
	}
	if err != nil {
		return "", err
	}
	return w.Git.CreateCommit(tree, a.formatCommitMessage("Archive", merge), parent)
}

func (a *Assessment) formatCommitMessage(verb string, merge *changes.Merge) string {
	var message strings.Builder
	fmt.Fprintf(&message, "%s %s\n\n", verb, a.Change)
	for _, line := range merge.Summary() {
		fmt.Fprintf(&message, "- %s\n", line)
	}
	fmt.Fprintf(&message, "- risk %s at %s\n\n%s: %s\n", a.Level, a.Autonomy, changes.TrailerArchive, a.Change)
	return message.String()
}
