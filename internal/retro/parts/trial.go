package parts

import (
	"context"
	"slices"

	"clp/internal/finding"
	"clp/internal/retro"
	"clp/internal/text"
	"clp/internal/workspace"
)

// An Outcome is what a trial found of one part.
type Outcome string

// The outcomes. A permanent part that makes no difference is Unchanged, and never a Candidate.
const (
	Needed      Outcome = "needed"
	Candidate   Outcome = "candidate"
	Unchanged   Outcome = "unchanged"
	Unexercised Outcome = "unexercised"
)

// A Trial is the result of switching parts off, one at a time.
type Trial struct {
	Parts []PartResult `json:"parts"`
	// Broken names the cases that never pass with every part on. They are excluded from the comparison.
	Broken []string `json:"broken_cases"`
}

// PartResult is one part's result.
type PartResult struct {
	Part      string       `json:"part"`
	Permanent bool         `json:"permanent"`
	Outcome   Outcome      `json:"outcome"`
	Cases     []Comparison `json:"cases"`
}

// A Comparison is one case with a part and without it.
type Comparison struct {
	Case      string         `json:"case"`
	Exercises bool           `json:"exercises"`
	With      retro.RunStats `json:"with"`
	Without   retro.RunStats `json:"without"`
}

// IsWorse reports whether the case passes less often without the part.
func (c Comparison) IsWorse() bool {
	return c.Without.Passed*c.With.Runs < c.With.Passed*c.Without.Runs
}

// A baseline is a case's runs with every part on.
type baseline struct {
	name string
	retro.Case
	stats   retro.RunStats
	used    []string
	isFlaky bool
}

func (b *baseline) exercises(part Part) bool {
	if part.isObservable() {
		return slices.Contains(b.used, part.Name)
	}
	return slices.ContainsFunc(b.Parts, func(name string) bool { return text.Same(name, part.Name) })
}

// minRunCount is the minimum number of runs of a case, since one run cannot show that it is flaky.
const minRunCount = 2

type trialRunner struct {
	*harness
	ctx        context.Context
	runs       int
	progress   func(string)
	fullSystem variant
}

// RunTrial disables each part in names, or else each temporary part, and reruns the retros' cases. A case that is flaky or prompts
// an agent runs at least runs times.
func RunTrial(ctx context.Context, w *workspace.Workspace, names []string, runs int, progress func(string)) (*Trial, error) {
	parts, err := List(w)
	if err != nil {
		return nil, err
	}
	selected, err := selectParts(parts, names)
	if err != nil {
		return nil, err
	}
	cases, err := listBaselines(w)
	if err != nil {
		return nil, err
	}
	sandbox, err := retro.NewSandbox(w)
	if err != nil {
		return nil, err
	}
	defer sandbox.Close()
	t := trialRunner{ctx: ctx, runs: runs, progress: progress}
	if t.harness, err = newHarness(sandbox, parts); err != nil {
		return nil, err
	}
	if t.fullSystem, err = t.createVariant(Part{}); err != nil {
		return nil, err
	}
	return t.runTrials(selected, cases)
}

func selectParts(parts []Part, names []string) (selected []Part, err error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return p.Permanent }), nil
	}
	for _, name := range names {
		part, err := findPart(parts, name)
		if err != nil {
			return nil, err
		}
		if part.Kind == Judge || part.Name == screensPart {
			return nil, finding.New("part-permanent", "%s cannot be switched off, even for a trial", part.Name).WithFix("clp parts lists the temporary ones").Refuse()
		}
		selected = append(selected, part)
	}
	return selected, nil
}

func listBaselines(w *workspace.Workspace) (cases []*baseline, err error) {
	retros, err := retro.ListAll(w)
	for _, r := range retros {
		if r.Case != nil && r.Remedy != nil {
			cases = append(cases, &baseline{name: r.Name, Case: *r.Case, isFlaky: r.Case.Runs > 1})
		}
	}
	if len(cases) == 0 && err == nil {
		err = finding.New("no-cases", "there is no case to rerun, so a trial would show nothing").
			WithFix("each retro that ends in a remedy leaves one; see clp retro").Refuse()
	}
	return cases, err
}

func (t trialRunner) runTrials(selected []Part, cases []*baseline) (*Trial, error) {
	result := &Trial{Parts: []PartResult{}, Broken: []string{}}
	var passing []*baseline
	for _, c := range cases {
		t.progress("running " + c.name + " with every part on")
		if err := t.runRepeatedly(c, t.fullSystem, &c.stats); err != nil {
			return nil, err
		}
		if c.stats.Passed == 0 {
			result.Broken = append(result.Broken, c.name)
		} else {
			passing = append(passing, c)
		}
	}
	for _, part := range selected {
		partResult, err := t.runTrial(part, passing)
		if err != nil {
			return nil, err
		}
		result.Parts = append(result.Parts, partResult)
	}
	return result, nil
}

// runRepeatedly runs c on target until stats has the number of runs that c needs.
func (t trialRunner) runRepeatedly(c *baseline, target variant, stats *retro.RunStats) error {
	for stats.Runs < minRunCount || c.isFlaky && stats.Runs < max(t.runs, c.Runs) {
		if err := t.clearMarkers(); err != nil {
			return err
		}
		result, err := t.Run(t.ctx, target.tree, c.Case, target.env)
		if err != nil {
			return err
		}
		stats.Add(result)
		used, prompted := t.listUsedParts()
		if stats == &c.stats && result.OK() {
			c.used = append(c.used, used...)
		}
		c.isFlaky = c.isFlaky || prompted || stats.Passed > 0 && stats.Passed < stats.Runs
	}
	return nil
}

func (t trialRunner) runTrial(part Part, cases []*baseline) (PartResult, error) {
	partResult := PartResult{Part: part.Name, Permanent: part.Permanent, Outcome: Unexercised, Cases: []Comparison{}}
	exercised := slices.ContainsFunc(cases, func(c *baseline) bool { return c.exercises(part) })
	if !exercised && part.isObservable() {
		return partResult, nil
	}
	disabled, err := t.createVariant(part)
	if err != nil {
		return partResult, err
	}
	for _, c := range cases {
		t.progress("running " + c.name + " without " + part.Name)
		comparison := Comparison{Case: c.name, Exercises: c.exercises(part)}
		if err := t.runRepeatedly(c, disabled, &comparison.Without); err != nil {
			return partResult, err
		}
		if err := t.runRepeatedly(c, t.fullSystem, &c.stats); err != nil { // it may have varied only now
			return partResult, err
		}
		comparison.With = c.stats
		partResult.Cases = append(partResult.Cases, comparison)
	}
	switch {
	case slices.ContainsFunc(partResult.Cases, Comparison.IsWorse):
		partResult.Outcome = Needed
	case exercised && part.Permanent:
		partResult.Outcome = Unchanged
	case exercised:
		partResult.Outcome = Candidate
	}
	return partResult, nil
}
