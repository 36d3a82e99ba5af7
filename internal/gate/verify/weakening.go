package verify

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
	"clp/internal/testquality/weakening"
)

// NewWeakeningFinding returns a weakening as a finding.
func NewWeakeningFinding(w weakening.Weakening) finding.Finding {
	return finding.New(w.Rule, "%s", w.Message).At(w.File, w.Line).WithFix("put %s back as it was, and change the code instead", w.Subject())
}

// checkWeakening looks for weakened tests in the diff, and then in the reports.
func (v *verifier) checkWeakening(head *runner.TestRun) error {
	diff, err := v.Working.Diff()
	if len(diff) == 0 {
		return err
	}
	catalog, err := v.runner.LoadCatalog()
	if err != nil {
		return err
	}
	sources, err := weakening.ReadFiles(diff)
	if err != nil {
		return err
	}
	scan := weakening.Scan(sources)
	headIndex := report.NewIndex(head.Cases)
	scan.Weakenings = slices.DeleteFunc(scan.Weakenings, func(w weakening.Weakening) bool {
		return w.IsUncollected() && slices.ContainsFunc(headIndex.FindByTitle(w.Test), isPassed)
	})
	for _, w := range scan.Weakenings {
		if !catalog.IsSuperseded(runner.NewSourceCase(w.Enclosing, w.Test)) {
			v.addWaivable(NewWeakeningFinding(w), false, w.File, strings.Join(w.Enclosing, "\n"), w.Test, w.Evidence)
		}
	}
	if !head.Complete {
		return nil
	}
	base, err := v.runBase()
	if err != nil {
		return err
	}
	if base.HasUnknownTests() {
		v.add(finding.New(lifecycle.CodeNoBaseRun, "not all tests could run on the base, so clp cannot tell whether one was removed").
			WithDetail(base.CouldNotRun).WithFix("if a dependency is missing, set worktree.setup or worktree.copy").AsWarning())
	}
	for _, c := range findUnexplainedRemovals(base.Cases, head.Cases, scan) {
		if !catalog.IsSuperseded(c) {
			v.addWaivable(finding.New("test-vanished", "%s passed on the base, and now is skipped or gone", c.Name()).At(c.File, 0).
				WithFix("make it run again"), false, c.Identity())
		}
	}
	return nil
}

// findUnexplainedRemovals returns the tests that passed in base and no longer run in head,
// except those that scan has as renamed or weakened.
func findUnexplainedRemovals(base, head []report.Case, scan weakening.Result) []report.Case {
	removed, added := report.FindRemoved(base, head), report.FindAdded(base, head)
	removed = dropRelabelledRows(removed, added, head)
	removedIndex, addedIndex := report.NewIndex(removed), report.NewIndex(added)
	explained := map[string]bool{}
	markExplained := func(name string) {
		for _, c := range removedIndex.FindByTitle(name) {
			explained[c.Identity()] = true
		}
	}
	for _, w := range scan.Weakenings {
		markExplained(w.Test)
	}
	for _, rename := range scan.Renamed {
		if len(addedIndex.FindByTitle(rename.NewName)) > 0 {
			markExplained(rename.OldName)
		}
	}
	for _, c := range removed { // jest-junit joins a test's name to its groups'
		explained[c.Identity()] = explained[c.Identity()] || slices.ContainsFunc(scan.Renamed, func(r weakening.Rename) bool {
			return strings.HasSuffix(c.Name(), " "+r.OldName) && slices.ContainsFunc(added, func(a report.Case) bool { return strings.HasSuffix(a.Name(), " "+r.NewName) })
		})
	}
	return report.Leaves(slices.DeleteFunc(removed, func(c report.Case) bool { return explained[c.Identity()] }))
}

// dropRelabelledRows drops one removed row of a parametrised test for each row added to that test.
// A row's label consists of its values, and replay checks changes to those.
func dropRelabelledRows(removed, added, head []report.Case) []report.Case {
	parseRowName := func(c report.Case) (name string, isRow bool) {
		name, _, isRow = strings.Cut(c.Identity(), "[")
		return name, isRow && strings.HasSuffix(c.Identity(), "]")
	}
	addedRowCounts, inHead := map[string]int{}, map[string]bool{}
	for _, c := range added {
		if name, isRow := parseRowName(c); isRow {
			addedRowCounts[name]++
		}
	}
	for _, c := range head {
		inHead[c.Identity()] = true
	}
	return slices.DeleteFunc(removed, func(c report.Case) bool {
		name, isRow := parseRowName(c)
		if !isRow || inHead[c.Identity()] {
			return false
		}
		addedRowCounts[name]--
		return addedRowCounts[name] >= 0
	})
}
