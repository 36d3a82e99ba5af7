// Package interview builds a draft contract from interactive answers.
// Each answer is saved as it is given, and the next question follows from what is saved.
package interview

import (
	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/draft"
)

// An Interview prompts for the draft of the change Name.
type Interview struct {
	Workspace *workspace.Workspace
	Name      string
	Actor     actor.Actor
	Prompter  terminal.Prompter
	Out       *terminal.Printer

	state savedState
}

// Run asks until the draft is ready to be shown. It returns false if the person stops before that.
func (iv *Interview) Run() (ready bool, err error) {
	iv.loadState()
	for {
		if err := iv.promptMissingParts(); err != nil {
			return false, err
		}
		action, err := iv.promptMenu()
		switch {
		case err != nil:
			return false, err
		case action != actionContinue:
			return action == actionReview, nil
		}
	}
}

// loadChange returns the change as it is on disk now. It is nil before the first answer.
func (iv *Interview) loadChange() (*workspace.Location, *changes.Change, error) {
	location, err := iv.Workspace.Locate(iv.Name)
	if err != nil {
		return nil, nil, err
	}
	return location, location.Tree.FindChange(iv.Name), nil
}

func (iv *Interview) editDraft(edit func(*changes.Drafter) error) error {
	return draft.Edit(iv.Workspace, iv.Name, edit)
}

// promptMissingParts asks for whatever the draft still lacks.
func (iv *Interview) promptMissingParts() error {
	for _, step := range []func(*workspace.Location, *changes.Change) error{iv.ensureSubject, iv.promptProposalFields, iv.promptScenarios, iv.reviewProposedTerms, iv.inferKind, iv.promptDesign} {
		location, c, err := iv.loadChange()
		if err == nil {
			err = step(location, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
