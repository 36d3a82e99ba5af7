package audit

import (
	"slices"

	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/config"
	"clp/internal/git"
	"clp/internal/workspace/update"
	"clp/review"
)

// countRebasedCommits returns how many of commits, counted back from the archive commit at their end,
// a rebase replayed from the change's branch. l is the landing of that archive commit.
func (l *landing) countRebasedCommits(commits []git.CommitDiff) (int, error) {
	limit := l.countSinceApproval(commits)
	settings, err := l.readSettingsAt(l.before)
	if err != nil || settings.Landing == config.PullRequest { // check reports unreadable settings
		return limit, nil
	}
	// The contract was approved on the base, so other commits may lie between it and the branch's.
	// A rebase drops commits that have become empty, so the recorded count is only an upper bound.
	length, workCount := 1, 0
	options := codediff.Options{InProject: l.w.ToProjectPath, Skip: l.w.ContainsPath, Generated: settings.Review.Generated}
	for i := 2; i <= limit && workCount < len(l.record.Commits); i++ {
		commit := commits[len(commits)-i]
		if !l.hasCode(commit) {
			continue
		}
		length, workCount = i, workCount+1
		diff, err := codediff.Read(l.w.Git, l.w.Objects, commit.Parents[0], l.ID, options)
		if err != nil || review.Digest(l.change, diff) == l.verdict.Digest {
			return length, err
		}
	}
	return length, nil
}

// countSinceApproval counts commits back to the one that added the change's approval, or to another change's landing.
func (l *landing) countSinceApproval(commits []git.CommitDiff) int {
	name := l.change.Name
	approval := l.w.ToRepositoryPath(l.w.ChangeDir(name) + "/" + changes.ApprovalFile)
	length := 1
	for _, commit := range slices.Backward(commits[:len(commits)-1]) {
		if len(commit.Parents) != 1 || len(l.listLandedDirs(commit)) > 0 && !slices.ContainsFunc(commit.Changes, func(c git.Change) bool { return c.OldPath == approval }) {
			break
		}
		length++
		if commit.Subject() != update.FormatReopenSubject(name) && slices.ContainsFunc(commit.Changes, func(c git.Change) bool { return c.OldPath == "" && c.NewPath == approval }) {
			break
		}
	}
	return length
}

func (a *auditor) hasCode(commit git.CommitDiff) bool {
	return slices.ContainsFunc(commit.Changes, func(c git.Change) bool { return !a.w.ContainsPath(a.w.ToProjectPath(c.Path())) })
}
