package interview

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/approve"
)

type menuAction int

const (
	actionContinue menuAction = iota
	actionReview
	actionStop
)

// promptMenu prompts for the next action: approval, or an addition to the draft.
func (iv *Interview) promptMenu() (menuAction, error) {
	location, c, err := iv.loadChange()
	if err != nil {
		return actionStop, err
	}
	if iv.hasAnswer("extra/requirement") { // an added scenario was interrupted
		return actionContinue, iv.promptExtraScenario(c)
	}
	type option struct {
		label  string
		action menuAction
		run    func() error
	}
	var options []option
	addOption := func(isEnabled bool, label string, run func() error) {
		if isEnabled {
			options = append(options, option{label, actionContinue, run})
		}
	}
	_, approvalErr := approve.NewRequest(iv.Workspace, iv.Name)
	iv.Out.Line("")
	if !iv.printIfError(approvalErr) {
		options = append(options, option{label: "Review the contract", action: actionReview})
	}
	hasDeltas := len(c.Deltas) > 0
	addOption(true, "Edit it in $EDITOR", func() error { return iv.openEditor(location, c) })
	addOption(hasDeltas, "Add a scenario", func() error { return iv.promptExtraScenario(c) })
	addOption(hasDeltas, "Take another requirement", func() error { return iv.saveAnswer("subject/more", "") })
	addOption(true, "Add a term", iv.promptExtraTerms)
	addOption(true, "Limit the files that it may touch", func() error { return iv.promptScope(c) })
	addOption(c.Kind() == changes.Medium, "Call it large, and add a design", func() error {
		return iv.editDraft(func(d *changes.Drafter) error {
			d.SetKind(changes.Large)
			return nil
		})
	})
	options = append(options, option{label: "Stop here, and keep the draft", action: actionStop})
	labels := make([]string, len(options))
	for i, o := range options {
		labels[i] = o.label
	}
	index, err := iv.Prompter.Select("What next?", labels...)
	if err != nil || options[index].run == nil {
		return options[index].action, err
	}
	return actionContinue, options[index].run()
}

func (iv *Interview) promptExtraScenario(c *changes.Change) (err error) {
	var queries []string
	for _, delta := range c.Deltas {
		for _, block := range delta.Blocks() {
			queries = append(queries, delta.Boundary+"/"+block.Name)
		}
	}
	switch len(queries) {
	case 0:
		return iv.deleteAnswers("extra/")
	case 1:
		err = iv.saveAnswer("extra/requirement", queries[0])
	}
	if err != nil {
		return err
	}
	query, err := iv.promptChoice("extra/requirement", "For which requirement?", queries...)
	if err == nil {
		_, err = iv.promptScenario(query, question{key: "extra/scenario", text: "What is the scenario's title?", hint: "Enter to go back", optional: true})
	}
	if err != nil {
		return err
	}
	return iv.deleteAnswers("extra/")
}

func (iv *Interview) promptExtraTerms() error {
	if err := iv.promptNewTerms("extra/", "Which term?"); err != nil {
		return err
	}
	return iv.deleteAnswers("extra/")
}

func (iv *Interview) promptScope(c *changes.Change) error {
	const prompt = "Which files may it touch?"
	answer, err := iv.Prompter.Input(prompt, "globs with spaces between, such as orders/** go.mod", strings.Join(c.Proposal.Scope, " "))
	if err != nil {
		return err
	}
	return iv.editDraft(func(d *changes.Drafter) error {
		d.SetScope(strings.Fields(strings.ReplaceAll(answer, ", ", " ")))
		d.RecordAnswer(prompt, answer)
		return nil
	})
}

func (iv *Interview) openEditor(location *workspace.Location, c *changes.Change) (err error) {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(c.Contract)), func(name string) bool { return filepath.Ext(name) != ".md" })
	for _, f := range c.Findings { // a file that could not be read is in no contract
		if name, inside := strings.CutPrefix(f.File, c.Dir+"/"); inside && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	slices.Reverse(names) // deltas first
	index := 0
	if len(names) > 1 {
		if index, err = iv.Prompter.Select("Which file?", names...); err != nil {
			return err
		}
	}
	if err := iv.Prompter.Edit(filepath.Join(location.Worktree.Dir, c.File(names[index]))); err != nil {
		iv.printIfError(finding.New("editor", "the editor failed: %s", text.OneLine(err.Error())).WithFix("set EDITOR").Refuse())
	}
	iv.printIfError(iv.editDraft((*changes.Drafter).FollowRename))
	return nil
}
