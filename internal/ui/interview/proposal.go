package interview

import (
	"fmt"

	"clp/changes"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
)

// promptProposalFields fills in the proposal's fields that the change's kind needs.
func (iv *Interview) promptProposalFields(_ *workspace.Location, c *changes.Change) error {
	type field struct {
		field changes.Field
		text  string
	}
	required := []field{{changes.FieldWhy, "Why is this change needed?"}}
	switch {
	case c.Kind() == changes.Explore:
		required = []field{{changes.FieldQuestion, "What question should the prototype answer?"}}
	case c.Kind() == changes.Small && (c.Proposal.Text(changes.FieldWhy) == "" || c.CheckKind() != nil):
		required = []field{{changes.FieldCause, "What is the cause?"}, {changes.FieldDirection, "How will it be fixed?"}, {changes.FieldImpact, "What else does it affect?"}}
	}
	for _, entry := range required {
		if c.Proposal.Text(entry.field) != "" {
			continue
		}
		answer, err := iv.promptText(question{key: "field/" + string(entry.field), text: entry.text})
		if err == nil {
			err = iv.editDraft(func(d *changes.Drafter) error {
				d.SetField(entry.field, answer)
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return iv.deleteAnswers("field/")
}

// inferKind sets the kind that follows from the deltas, unless the person chose a larger one.
func (iv *Interview) inferKind(_ *workspace.Location, c *changes.Change) error {
	if c.Proposal.Kind != "" && !c.IsKindTooSmall() || c.Stage() == changes.Approved {
		return nil
	}
	iv.Out.Line("%s", terminal.Dim.Of(fmt.Sprintf("  This is a change of kind %s.", c.MinimumKind())))
	return iv.editDraft(func(d *changes.Drafter) error {
		d.SetKind(c.MinimumKind())
		return nil
	})
}

func (iv *Interview) promptDesign(_ *workspace.Location, c *changes.Change) error {
	if !c.NeedsDesign() {
		return nil
	}
	decisions, err := iv.promptText(question{key: "design/decisions", text: "A large change needs a design. What are the main decisions?"})
	if err != nil {
		return err
	}
	paths, err := iv.promptText(question{key: "design/files", text: "Which files will it add or change?"})
	if err != nil {
		return err
	}
	if err := iv.editDraft(func(d *changes.Drafter) error {
		d.SetKind(changes.Large)
		d.FillDesign(decisions)
		d.FillDesign(paths)
		return nil
	}); err != nil {
		return err
	}
	return iv.deleteAnswers("design/")
}
