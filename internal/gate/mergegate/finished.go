package mergegate

import (
	"cmp"
	"os"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/closing"
	"clp/internal/workspace/update"
)

// AssessIfFinished returns the assessment of a change that is already merged or ready for its pull request, or nil.
// It reopens a ready branch if the base has moved or the branch has a new commit.
func AssessIfFinished(w *workspace.Workspace, location *workspace.Location) (*Assessment, error) {
	if w.BaseTip == "" {
		return nil, nil
	}
	base := w.TreeAt(w.BaseTip)
	onBase := base.FindChange(location.Name) == nil && base.HasLanded(location.Name)
	if !location.IsStarted() {
		if onBase && location.Tree.FindChange(location.Name) == nil {
			return readArchivedAssessment(base, location.Name, Merged)
		}
		return nil, nil
	}
	mergeBase, err := w.Git.FindMergeBase(w.BaseTip, location.Head)
	if err != nil {
		return nil, err
	}
	branch := w.TreeAt(location.Head)
	archived := w.FindBranchArchive(branch, location.Name, mergeBase) != ""
	// A name can be used again, so an archive on the base may be an earlier change's.
	if onBase && (w.FindBranchArchive(base, location.Name, mergeBase) != "" || !archived && branch.FindChange(location.Name) == nil) {
		return cleanUpLanded(w, location, base)
	}
	if !archived {
		return nil, nil
	}
	a, err := readArchivedAssessment(branch, location.Name, Ready)
	if err != nil {
		return nil, err
	}
	intact, err := endsWithArchive(w, location.Head, a)
	if !intact || mergeBase != w.BaseTip {
		return nil, cmp.Or(err, update.Reopen(w, location.Name))
	}
	if location.Worktree.Dir != "" { // an edit that is not committed would be missing from the pull request
		if _, err := Load(w, location.Name); err != nil {
			return nil, err
		}
	}
	a.Commit, a.Description = location.Head, lifecycle.OpenRecords(w, location.Name).GetPath(lifecycle.PullRequestText)
	if _, statErr := os.Stat(a.Description); statErr != nil {
		return a, regenerateDescription(*a, base, branch)
	}
	return a, nil
}

// regenerateDescription writes a.Description from the archived records, for a branch that another clone archived.
func regenerateDescription(a Assessment, base, branch *changes.Tree) error {
	c := branch.ReadArchived(a.Archive)
	evidence, evidenceErr := lifecycle.ArchivedEvidence.Read(branch.Source, a.Archive)
	verdict, verdictErr := lifecycle.ArchivedVerdict.Read(branch.Source, a.Archive)
	if evidence == nil || verdict == nil {
		return cmp.Or(evidenceErr, verdictErr, finding.New("record", "the archive lacks its evidence or verdict").At(a.Archive, 0).
			WithFix("run clp update %s, then clp land %s", a.Change, a.Change).Refuse())
	}
	a.Verdict, a.Proofs = verdict, lifecycle.FilterOwnProofs(evidence.Proofs)
	return files.WriteAtomically(a.Description, a.formatPullRequest(c, base.Merge(c)))
}

// cleanUpLanded removes the branch and worktree of a change that is archived in base. It refuses if the branch has unmerged commits.
func cleanUpLanded(w *workspace.Workspace, location *workspace.Location, base *changes.Tree) (*Assessment, error) {
	a, err := readArchivedAssessment(base, location.Name, Merged)
	if err != nil {
		return nil, err
	}
	fullyMerged, err := isFullyMerged(w, location.Head, a)
	if err != nil {
		return nil, err
	}
	if !fullyMerged {
		return nil, finding.New("landed-without", "%s has landed on %s, and its branch here has commits that did not", location.Name, w.Settings.Base).At(a.Archive, 0).
			WithFix("take what you need into a new change, then remove the worktree and the branch %s with git", w.GetBranchName(location.Name)).Refuse()
	}
	return a, w.Write(func() (*txn.Plan, error) {
		return &txn.Plan{Reason: "the cleanup of " + location.Name, Cleanup: closing.PlanCleanup(w, location)}, nil
	})
}

// isFullyMerged reports whether the base contains all changes of head, whether by merge, squash or rebase.
func isFullyMerged(w *workspace.Workspace, head string, a *Assessment) (bool, error) {
	if intact, err := endsWithArchive(w, head, a); intact || err != nil {
		return intact, err
	}
	merged, _, err := w.Git.MergeCommits(w.BaseTip, head)
	if err != nil {
		return false, err
	}
	tip, err := w.Git.ResolveTree(w.BaseTip)
	return merged == tip, err
}

// endsWithArchive reports whether a branch is as merge-gate left it: the assessed commit,
// perhaps merged with the base, and then the archive. An amended or rebased branch is not.
func endsWithArchive(w *workspace.Workspace, head string, a *Assessment) (bool, error) {
	commits, err := w.Git.ListFirstParentCommits(head, 2)
	if len(commits) < 2 {
		return false, err
	}
	archive, parent := commits[0], commits[1]
	return len(archive.Parents) == 1 && archive.Trailers(changes.TrailerArchive) != nil &&
		!touchesCode(w, archive) &&
		(parent.ID == a.Head || isUpdateOf(parent, a.Head)), nil
}

// isUpdateOf reports whether commit is clp's merge of the base into head.
func isUpdateOf(commit git.Commit, head string) bool {
	return len(commit.Parents) == 2 && commit.Parents[0] == head && commit.Trailers(changes.TrailerBookkeeping) != nil
}

func readArchivedAssessment(tree *changes.Tree, name string, decision Decision) (*Assessment, error) {
	a := &Assessment{Change: name, Decision: decision, Archive: tree.FindLatestArchive(name), Concerns: finding.List{}, Proofs: []lifecycle.Proof{}}
	record, err := lifecycle.ArchivedLanding.Read(tree.Source, a.Archive)
	if record != nil {
		a.Kind, a.Rating, a.Autonomy, a.Head, a.At = record.Kind, record.Rating, record.Autonomy, record.Head, record.At
		a.Concerns = append(a.Concerns, record.Concerns...)
	}
	return a, err
}
