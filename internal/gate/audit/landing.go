package audit

import (
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
	"clp/internal/text"
	"clp/review"
)

// A landing is a span that archives one change, with the records that it adds. A missing record has its zero value.
type landing struct {
	*auditor
	span
	archiveTree *changes.Tree
	change      *changes.Change
	record      lifecycle.Landing
	evidence    lifecycle.Evidence
	verdict     review.Verdict
	waivers     lifecycle.Waivers
	findings    finding.List
}

func (a *auditor) readLanding(s span, dir string) (*landing, error) {
	archiveTree, err := a.w.ReadArchiveFromDiff(s.Changes, dir)
	if err != nil {
		return nil, err
	}
	l := &landing{auditor: a, span: s, archiveTree: archiveTree, change: archiveTree.ReadArchived(dir)}
	l.record, l.evidence = readRecord(l, lifecycle.ArchivedLanding), readRecord(l, lifecycle.ArchivedEvidence)
	l.verdict, l.waivers = readRecord(l, lifecycle.ArchivedVerdict), readRecord(l, lifecycle.ArchivedWaivers)
	return l, nil
}

func readRecord[T any](l *landing, archived lifecycle.ArchivedRecord[T]) (record T) {
	found, err := archived.Read(l.archiveTree.Source, l.change.Dir)
	l.findings.Add(finding.Of(err)...)
	if found != nil {
		return *found
	}
	return record
}

func (l *landing) isMergeGateCommit() bool { return l.Trailers(changes.TrailerArchive) != nil }

// require adds a finding at file, in the archived directory, unless condition is true.
func (l *landing) require(condition bool, code, file, format string, args ...any) {
	if !condition {
		l.findings.Add(finding.New(code, format, args...).At(l.change.File(file), 0))
	}
}

func (l *landing) check() error {
	settings, err := l.readSettingsAt(l.before)
	if err != nil {
		l.addFindings(l.Commit, finding.New("settings", "the base's settings were unreadable when %s landed", l.change.Name).At(config.FileName, 0).WithDetail(err.Error()))
		return nil
	}
	// Keywords affect how a delta is parsed, so the merge is replayed with those of the base at that commit.
	before, err := changes.NewTree(l.w.At(l.before), settings, nil)
	if err != nil {
		return err
	}
	l.archiveTree.Keywords = before.Keywords
	l.change = l.archiveTree.ReadArchived(l.change.Dir)
	merge := before.Merge(l.change)
	entry := Landing{Change: l.change.Name, Commit: l.getDisplayID(l.Commit), Automatic: l.record.Automatic}
	l.checkApproval()
	l.checkCanon(merge)
	l.checkProofs(merge)
	entry.Rewritten = l.checkCommits(settings)
	paths, err := l.checkReview(settings)
	if err != nil {
		return err
	}
	if !l.record.GitignoreGlobs {
		settings = settings.WithAnchoredGlobs()
	}
	entry.Rating = risk.Rate(settings, paths)
	l.checkScreens(settings, paths)
	l.checkLevel(settings.Autonomy, entry.Rating)
	l.Landings = append(l.Landings, entry)
	l.addFindings(l.Commit, l.findings...)
	return nil
}

func (l *landing) checkApproval() {
	approval := l.change.Approval
	l.require(approval != nil && approval.By != "" && approval.Change == l.record.Change, "not-approved", changes.ApprovalFile, "%s landed with no approval of its own", l.change.Name)
	l.require(l.change.Stage() != changes.Edited, changes.CodeEdited, changes.ApprovalFile, "the archived contract of %s is not the one that was approved", l.change.Name)
}

func (l *landing) checkCanon(merge *changes.Merge) {
	if mergeErrors := merge.Findings.Errors(); len(mergeErrors) > 0 {
		l.findings.Add(finding.New("canon-differs", "the delta of %s does not merge into the canon that the base had", l.change.Name).At(l.change.Dir, 0).WithDetail(mergeErrors.Refuse().Error()))
		return
	}
	edits := merge.Edits()
	for _, name := range edits.Paths() {
		if actual, err := l.w.At(l.ID).Read(name); err != nil || !text.Equivalent(actual, edits[name]) {
			l.findings.Add(finding.New("canon-differs", "canon is not what archiving %s gives", l.change.Name).At(name, 0))
		}
	}
	l.findings.Add(l.findUnexplainedEdits(l.span, edits)...)
}

// checkProofs derives the tasks from the contract again, and looks for each in the evidence.
func (l *landing) checkProofs(merge *changes.Merge) {
	var problems []string
	if l.evidence.Commit == "" {
		problems = append(problems, "there is no evidence")
	}
	for _, check := range l.evidence.Checks {
		if !check.Passed && len(l.waivers.Waivers) == 0 {
			problems = append(problems, "the check "+check.Name+" failed")
		}
	}
	proven := map[string]bool{}
	for _, proof := range l.evidence.Proofs {
		proven[proof.ID] = proven[proof.ID] || proof.Status == lifecycle.Proven
	}
	for _, task := range merge.Tasks(l.change) {
		if !proven[task.ID] {
			problems = append(problems, task.Title+" is not proven")
		}
	}
	if len(problems) > 0 {
		l.findings.Add(finding.New("not-verified", "%s landed unverified", l.change.Name).At(l.change.File(changes.EvidenceFile), 0).WithDetail(strings.Join(problems, "\n")))
	}
}

// checkCommits requires the commits that the records name to be in the history. For a squashed or rebased pull request
// only its base is required: its other commits exist in some clones, which must not change the result.
func (l *landing) checkCommits(settings *config.Settings) (rewritten bool) {
	var commitIDs []string
	pullRequest := settings.Landing == config.PullRequest
	rewritten = len(l.Parents) == 1 && (pullRequest || l.isMergeGateCommit()) && !l.inHistory[l.record.Head]
	if pullRequest || !rewritten { // git pull --rebase also rewrites the base's own unpushed commits
		commitIDs = append(commitIDs, l.record.Base)
	}
	if !rewritten {
		commitIDs = append(commitIDs, l.record.Head)
		for _, commit := range l.record.Commits {
			commitIDs = append(commitIDs, commit.ID)
		}
	}
	missing := slices.DeleteFunc(commitIDs, func(id string) bool { return l.inHistory[id] })
	for i, id := range missing {
		missing[i] = git.AbbreviateID(id)
	}
	l.require(len(missing) == 0, "no-such-commit", changes.LandingFile, "the records of %s name commits that are not in the history: %s", l.change.Name, strings.Join(slices.Compact(missing), ", "))
	l.require(l.evidence.Commit == "" || l.evidence.Commit == l.record.Head && l.evidence.Base == l.record.Base,
		"no-such-commit", changes.EvidenceFile, "the evidence of %s is for other commits than those that landed", l.change.Name)
	return rewritten
}

// checkScreens requires, of a change that touches the screens, a passed evaluation or a person's skip.
func (l *landing) checkScreens(settings *config.Settings, paths []string) {
	if !settings.UI.TouchedBy(paths) {
		return
	}
	record := readRecord(l, lifecycle.ArchivedEvaluation)
	skipped := record.Status == lifecycle.EvaluationSkipped && !l.record.Automatic
	l.require(record.Digest == l.verdict.Digest && (record.Status == lifecycle.EvaluationPassed || skipped), "not-evaluated", changes.EvaluationFile,
		"%s touches the screens, and landed with no passed evaluation and no person's skip", l.change.Name)
}

func (l *landing) checkLevel(level string, rating risk.Rating) {
	if !l.record.Automatic {
		l.require(l.record.By != "", "past-level", changes.LandingFile, "the record does not say who approved the merge of %s", l.change.Name)
		return
	}
	hasConcerns := len(l.record.Concerns)+len(lifecycle.ListDecisionConcerns(&l.verdict, nil, l.waivers.Waivers)) > 0
	automatic := rating.Level.Automatic(level)
	l.require(automatic, "past-level", changes.LandingFile, "%s merged automatically at %s, and its risk is %s", l.change.Name, level, rating)
	l.require(!automatic || !hasConcerns, "past-level", changes.LandingFile, "%s merged automatically with a waiver or an open finding", l.change.Name)
}
