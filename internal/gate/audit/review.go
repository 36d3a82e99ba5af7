package audit

import (
	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/config"
	"clp/review"
)

// checkReview requires that the verdict is for the code that was merged, and returns that code's paths.
func (l *landing) checkReview(settings *config.Settings) (paths []string, err error) {
	if l.inHistory[l.record.Base] { // use the review.generated globs that applied at review time
		if atReview, err := l.readSettingsAt(l.record.Base); err == nil {
			settings = atReview
		}
	}
	matcher := reviewMatcher{l, codediff.Options{InProject: l.w.ToProjectPath, Skip: l.w.ContainsPath, Generated: settings.Review.Generated}}
	diff, err := matcher.readDiff(l.before, l.ID)
	if err != nil {
		return nil, err
	}
	l.require(l.verdict.Passed(), "not-reviewed", changes.VerdictFile, "%s landed with no passing verdict", l.change.Name)
	if !l.verdict.Passed() {
		return diff.Paths(), nil
	}
	matched := review.Digest(l.change, diff) == l.verdict.Digest
	if !matched && l.inHistory[l.record.Head] && l.inHistory[l.record.Base] {
		matched, err = matcher.matchesOnBranch()
	} else if !matched {
		matched, err = matcher.matchesOnEarlierBase(diff)
	}
	l.require(matched, "not-reviewed", changes.VerdictFile, "the contract and code that %s brought are not those that were reviewed", l.change.Name)
	return diff.Paths(), err
}

// A reviewMatcher reconstructs the reviewed diff. A verdict's digest includes the context lines,
// so the merged diff has another digest if the base has since edited those lines.
type reviewMatcher struct {
	*landing
	options codediff.Options
}

func (r reviewMatcher) readDiff(from, to string) (codediff.Diff, error) {
	return codediff.Read(r.w.Git, r.w.Objects, from, to, r.options)
}

func (r reviewMatcher) matchesVerdict(from, to string) (bool, error) {
	diff, err := r.readDiff(from, to)
	return err == nil && review.Digest(r.change, diff) == r.verdict.Digest, err
}

// matchesOnBranch reports whether the verdict is for the branch's diff, and the merge added nothing to it.
func (r reviewMatcher) matchesOnBranch() (bool, error) {
	mergeBase, err := r.w.Git.FindMergeBase(r.record.Base, r.record.Head)
	if err != nil {
		return false, err
	}
	if matched, err := r.matchesVerdict(mergeBase, r.record.Head); !matched {
		return false, err
	}
	merged, _, err := r.w.Git.MergeCommits(r.before, r.record.Head)
	if err != nil {
		return false, err
	}
	extra, err := r.readDiff(merged, r.ID)
	return len(extra) == 0, err
}

// matchesOnEarlierBase is for a history without the branch's commits. It rebases merged onto the parent
// of each recent base commit that edited the same files, and reports whether one result matches the verdict.
func (r reviewMatcher) matchesOnEarlierBase(merged codediff.Diff) (bool, error) {
	const maxCommits, maxPaths = 20, 500
	paths := merged.Paths()
	for i, name := range paths {
		paths[i] = r.w.ToRepositoryPath(name)
	}
	edits, err := r.w.Git.ListFirstParentCommits(r.before, maxCommits, paths[:min(len(paths), maxPaths)]...)
	for _, edit := range edits {
		if len(edit.Parents) == 0 {
			break
		}
		reverted, err := r.w.Git.CreateTemporaryCommit(edit.Parents[0]+"^{tree}", r.before)
		if err != nil {
			return false, err
		}
		rebased, _, err := r.w.Git.MergeCommits(reverted, r.ID)
		if err != nil {
			return false, err
		}
		if matched, err := r.matchesVerdict(edit.Parents[0], rebased); matched || err != nil {
			return matched, err
		}
	}
	return false, err
}
