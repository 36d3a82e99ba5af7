package changes

import (
	"reflect"
	"slices"
	"strings"

	"clp/internal/finding"
)

// Answers are the interview's answers, supplied non-interactively. Every field is optional.
type Answers struct {
	Kind string
	// From and Modify name requirements in the backlog and in canon.
	From, Modify                []string
	Requirement, Boundary, Body string
	// Scenarios, Whens and Thens are parallel slices.
	Scenarios, Whens, Thens       []string
	Scope, After                  []string
	Bug                           bool
	Why, Cause, Direction, Impact string
	Question, Decisions, Files    string
}

// HasAny reports whether any field is set.
func (a Answers) HasAny() bool { return !reflect.ValueOf(a).IsZero() }

// Apply writes the answers into the draft. It is idempotent.
func (a Answers) Apply(d *Drafter) error {
	if len(a.Whens) != len(a.Scenarios) || len(a.Thens) != len(a.Scenarios) {
		return finding.New("usage", "each --scenario needs one --when and one --then; got %d --scenario, %d --when and %d --then",
			len(a.Scenarios), len(a.Whens), len(a.Thens)).WithFix("give the three together").Invalid()
	}
	d.SetField(FieldAfter, strings.Join(a.After, ", "))
	if err := a.applyRequirements(d); err != nil {
		return err
	}
	if len(a.Scenarios) > 0 && a.targetRequirement(d) == "" {
		return finding.New("usage", "the scenarios need exactly one requirement to belong to").WithFix("name it with --requirement").Invalid()
	}
	for i, title := range a.Scenarios {
		if err := d.PutScenario(a.targetRequirement(d), title, a.Whens[i], a.Thens[i]); err != nil {
			return err
		}
	}
	for i, field := range []Field{FieldWhy, FieldQuestion, FieldCause, FieldDirection, FieldImpact} {
		d.SetField(field, []string{a.Why, a.Question, a.Cause, a.Direction, a.Impact}[i])
	}
	d.SetScope(a.Scope)
	return a.applyKind(d)
}

func (a Answers) applyRequirements(d *Drafter) error {
	for _, query := range a.From {
		if err := d.TakeFromBacklog(query); err != nil {
			return err
		}
	}
	for _, query := range a.Modify {
		if err := d.ModifyRequirement(query); err != nil {
			return err
		}
	}
	existing, _ := d.FindRequirement(a.Requirement)
	switch {
	case a.Requirement != "" && a.Boundary != "" && a.Body != "":
		return d.AddRequirement(a.Boundary, a.Requirement, a.Body)
	case a.Requirement != "" && existing == nil, a.Body != "":
		return finding.New("usage", "a new requirement needs --requirement, --boundary and --body").WithFix("give all three").Invalid()
	case a.Boundary != "":
		return d.ScaffoldDelta(a.Boundary)
	}
	return nil
}

// targetRequirement returns the requirement that the scenarios belong to: a.Requirement, or else the change's only one.
func (a Answers) targetRequirement(d *Drafter) string {
	named := slices.Concat(a.From, a.Modify)
	if len(named) == 0 {
		for _, delta := range d.Change.Deltas {
			for _, block := range delta.Blocks() {
				named = append(named, delta.Boundary+"/"+block.Name)
			}
		}
	}
	if a.Requirement == "" && len(named) == 1 {
		return named[0]
	}
	return a.Requirement
}

func (a Answers) applyKind(d *Drafter) (err error) {
	var kind Kind
	switch {
	case a.Kind != "":
		if kind, err = ParseKind(a.Kind); err != nil {
			return err
		}
	case a.Question != "":
		kind = Explore
	case a.Decisions+a.Files != "" || d.Change.MinimumKind() == Large:
		kind = Large
	case a.Bug || a.Cause != "":
		kind = d.Change.MinimumKind()
	default:
		return nil
	}
	d.SetKind(kind)
	if kind == Small && (a.Bug || d.Change.Proposal.Text(FieldProof) == "") {
		d.SetBug(a.Bug)
	}
	if (a.Decisions == "") != (a.Files == "") {
		return finding.New("usage", "a design needs --decisions and --files").WithFix("give both").Invalid()
	}
	if a.Decisions != "" && d.Change.NeedsDesign() {
		d.FillDesign(a.Decisions)
		d.FillDesign(a.Files)
	}
	return nil
}
