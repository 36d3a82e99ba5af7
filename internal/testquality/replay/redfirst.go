package replay

import (
	"context"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
	"clp/internal/testquality/weakening"
	"clp/internal/workspace/project"
)

// FilterProofWarnings matches archived findings by these codes and phrases, so they are part of the stored format.
const (
	codeNeverRed      = "never-red"
	codeRedUnknown    = "red-unknown"
	codeNoAssertion   = "no-assertion"
	againstBase       = "against the base's code"
	proofsSubject     = "the new proofs"
	servicesSubject   = "the services"
	stepSubjectPrefix = "a step of "
)

// checkRedFirst runs each task's proof against the base's code, where it must fail.
func (r replayer) checkRedFirst(ctx context.Context) (findings finding.List, err error) {
	tasks := slices.DeleteFunc(r.Tasks(), func(t changes.Task) bool { return t.Refactoring || r.passed.Proof(t.ID) == nil })
	if len(tasks) == 0 {
		return nil, nil
	}
	pairs, _, err := r.loadPairs(true, tasks)
	if err != nil {
		return nil, err
	}
	commit, err := r.commitOverlay(r.MergeBase, buildOverlay(certain, pairs))
	if err != nil {
		return nil, err
	}
	r.progress("running the new proofs against the base's code")
	run, err := r.runner.RunChecksAt(ctx, commit, r.runner.ListReportingChecks(), func(scratch project.Checkout, vars []string) {
		findings = r.runSteps(ctx, tasks, scratch, vars, againstBase, func(task changes.Task, passed bool) finding.List {
			if passed {
				return finding.List{newNeverRed(task)}
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	if run.CouldNotRun != "" {
		findings.Add(newCouldNotRun(proofsSubject+", "+againstBase+",", run.CouldNotRun))
	}
	onBase, declared := report.NewIndex(run.Cases), report.NewIndex(r.findDeclaredTests())
	for _, task := range tasks {
		proof := r.passed.Proof(task.ID)
		tests, sources := runner.FindTests(proof.Names, onBase), findProofSources(proof, declared)
		switch {
		case len(task.Blocks) > 0:
		case len(sources) > 0 && !slices.ContainsFunc(sources, func(c report.Case) bool { return !c.NoAssertions }):
			findings.Add(finding.New(codeNoAssertion, "the test of %q asserts nothing, so it proves nothing", task.Title).At(sources[0].File, 0).WithFix("make it check the THEN"))
		case run.CouldNotRun != "", slices.ContainsFunc(tests, func(c report.Case) bool { return c.Status == report.Failed }):
		case len(tests) > 0:
			findings.Add(newNeverRed(task))
		// A test that does not build without the new code is red only if its source shows an assertion.
		case !run.HasUnknownTests() || len(sources) == 0:
			findings.Add(finding.New(codeRedUnknown, "the test of %q did not run against the base's code", task.Title).At(task.File, task.Line).
				WithFix("check manually that the test exists and would fail on the base"))
		}
	}
	return findings, nil
}

func newNeverRed(task changes.Task) finding.Finding {
	return finding.New(codeNeverRed, "the proof of %q does not fail on the base's code, so it does not show the change", task.Title).
		At(task.File, task.Line).WithFix("make it check the new behaviour")
}

// findDeclaredTests lists the tests that the changed files declare.
func (r replayer) findDeclaredTests() (cases []report.Case) {
	for _, source := range r.sources {
		for _, test := range weakening.FindTests(source.NewPath, source.New) {
			c := runner.NewSourceCase(test.Enclosing, test.Name)
			c.Suite, c.File, c.NoAssertions = source.NewPath, source.NewPath, !test.Asserts
			cases = append(cases, c)
		}
	}
	return cases
}

// findProofSources returns the declarations of a proof's tests.
// A table row is named only at run time, so its enclosing test represents it.
func findProofSources(proof *lifecycle.Proof, declared report.Index) []report.Case {
	sources := runner.FindTests(proof.Names, declared)
	if len(sources) > 0 {
		return sources
	}
	for _, test := range proof.Tests {
		for segment := range strings.FieldsFuncSeq(test.Name, func(r rune) bool { return strings.ContainsRune(">/[", r) }) {
			sources = append(sources, declared.FindByTitle(segment)...)
		}
	}
	return sources
}
