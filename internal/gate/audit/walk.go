package audit

import (
	"path"
	"slices"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/text"
	"clp/spec"
)

// A span is the effect of one push or pull request on a branch: its last commit,
// with the changes since before, the parent of its first commit.
type span struct {
	git.CommitDiff
	before string
}

// walk audits the first-parent history of end, except the commits that are reachable from audited.
func (a *auditor) walk(end string, audited ...string) error {
	commits, err := a.w.Git.ListFirstParentDiffs(end, audited...)
	if err != nil {
		return err
	}
	var spans []span
	for len(commits) > 0 {
		s, length, err := a.findLastSpan(commits)
		if err != nil {
			return err
		}
		spans, commits = append(spans, s), commits[:len(commits)-length]
	}
	for _, s := range slices.Backward(spans) {
		if err := a.checkSpan(s, audited); err != nil {
			return err
		}
	}
	return nil
}

// findLastSpan returns the span at the end of commits, and its length in commits.
// The length is 1 except after a rebase, which linearizes a branch.
func (a *auditor) findLastSpan(commits []git.CommitDiff) (s span, length int, err error) {
	s = span{CommitDiff: commits[len(commits)-1]}
	if len(s.Parents) == 0 { // an unrelated history was merged in
		s.before, err = a.w.Git.WriteEmptyTree()
		return s, 1, err
	}
	s.before = s.Parents[0]
	landedDirs := a.listLandedDirs(s.CommitDiff)
	if len(s.Parents) > 1 || len(landedDirs) != 1 || a.hasCode(s.CommitDiff) {
		return s, 1, nil
	}
	archive, err := a.readLanding(s, landedDirs[0])
	if err != nil {
		return s, 1, err
	}
	if length, err = archive.countRebasedCommits(commits); err != nil {
		return s, 1, err
	}
	s.before = commits[len(commits)-length].Parents[0]
	s.Changes, err = a.w.Git.Diff(s.before, s.ID, git.NoRenames)
	return s, length, err
}

func (a *auditor) usesPullRequestsAt(commit string) bool {
	settings, err := a.readSettingsAt(commit)
	return err == nil && settings.Landing == config.PullRequest
}

// splitArchivePath splits name, a repository path, into an archived directory and a file directly in it.
func (a *auditor) splitArchivePath(name string) (dir, file string, found bool) {
	dir = path.Dir(a.w.ToProjectPath(name))
	return dir, path.Base(name), name != "" && path.Dir(dir) == a.w.ArchiveDir()
}

// listLandedDirs returns the archived directories to which commit adds a landing record.
func (a *auditor) listLandedDirs(commit git.CommitDiff) (dirs []string) {
	for _, change := range commit.Changes {
		if dir, file, found := a.splitArchivePath(change.NewPath); found && file == changes.LandingFile && change.OldPath == "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (a *auditor) checkSpan(s span, audited []string) error {
	landedDirs := a.listLandedDirs(s.CommitDiff)
	if len(landedDirs) == 1 {
		l, err := a.readLanding(s, landedDirs[0])
		if err != nil {
			return err
		}
		if len(s.Parents) == 1 || l.isMergeGateCommit() || a.usesPullRequestsAt(s.before) {
			return l.check()
		}
	}
	findings := a.findUnexplainedEdits(s, nil)
	switch {
	case len(s.Parents) == 2 && len(findings)+len(landedDirs) > 0:
		return a.checkSyncMerge(s, audited)
	case len(landedDirs) > 1:
		findings = finding.List{finding.New("several-landings", "%d changes are archived at once, so no diff can be matched to its review", len(landedDirs)).
			WithFix("give each change its own pull request")}
	}
	a.addFindings(s.Commit, findings...)
	return nil
}

// checkSyncMerge audits a merge that is not a landing, such as one by git pull: first the history
// of its second parent, then its differences from git's automatic merge result.
func (a *auditor) checkSyncMerge(s span, audited []string) error {
	if err := a.walk(s.Parents[1], append(slices.Clone(audited), s.before)...); err != nil {
		return err
	}
	mergedTree, _, err := a.w.Git.MergeCommits(s.before, s.Parents[1])
	if err != nil || mergedTree == "" {
		a.addFindings(s.Commit, a.findUnexplainedEdits(s, nil)...)
		return nil // git refuses to merge unrelated histories, so every change is attributed to this commit
	}
	s.before = mergedTree
	s.Changes, err = a.w.Git.Diff(mergedTree, s.ID, git.NoRenames)
	a.addFindings(s.Commit, a.findUnexplainedEdits(s, nil)...)
	for _, dir := range a.listLandedDirs(s.CommitDiff) {
		a.addFindings(s.Commit, finding.New("not-landed", "this archive was not made by merge-gate on this history").At(dir, 0))
	}
	return err
}

// findUnexplainedEdits reports the edits in s to canon files that are not in archived, and its edits to archived records.
func (a *auditor) findUnexplainedEdits(s span, archived files.Edits) (findings finding.List) {
	for _, change := range s.Changes {
		name := a.w.ToProjectPath(change.Path())
		_, explained := archived[name]
		_, inCanon := files.CutDir(a.w.SpecsDir(), name)
		dir, file, isArchived := a.splitArchivePath(change.OldPath)
		isRecord := file == changes.ApprovalFile || slices.Contains(changes.LandingRecords, file)
		switch {
		case inCanon && path.Base(name) == spec.FileName && !explained && !a.hasEquivalentText(change):
			findings.Add(finding.New("canon-edited", "canon was edited, and no archive explains it").At(name, 0).
				WithFix("undo the edit, and make it as a change: clp align NAME"))
		case isArchived && isRecord && !a.hasEquivalentText(change):
			findings.Add(finding.New("archive-edited", "the records of a landing were edited or removed").At(dir, 0).WithFix("undo the edit"))
		}
	}
	return findings.Sorted()
}

// hasEquivalentText reports whether a file changed only in mode, line endings or Unicode form.
func (a *auditor) hasEquivalentText(change git.Change) bool {
	if change.OldPath == "" || change.NewPath == "" {
		return false
	}
	before, beforeErr := a.w.Objects.ReadBlob(change.Old.ID)
	after, afterErr := a.w.Objects.ReadBlob(change.New.ID)
	return beforeErr == nil && afterErr == nil && text.Equivalent(before, after)
}
