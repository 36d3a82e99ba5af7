package interview

import (
	"errors"
	"fmt"
	"slices"

	"clp/changes"
	"clp/glossary"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/spec"
)

// promptScenarios asks, for each requirement that has no new scenario yet, about the usual case, the refusal and the edge cases.
func (iv *Interview) promptScenarios(location *workspace.Location, c *changes.Change) error {
	tasks := location.Tree.Merge(c).Tasks(c)
	for _, delta := range c.Deltas {
		for _, block := range delta.Blocks() {
			query := delta.Boundary + "/" + block.Name
			key := getScenariosKey(query)
			specified := slices.ContainsFunc(tasks, func(t changes.Task) bool { return t.File == block.File && t.Requirement == block.Name })
			writtenElsewhere := !iv.hasAnswer(key+"begun") && (specified || c.Approval != nil)
			if len(block.Scenarios()) > 0 && (iv.hasAnswer(key+"done") || writtenElsewhere) {
				continue
			}
			if err := iv.promptRequirementScenarios(key, query, block); err != nil {
				return err
			}
		}
	}
	return nil
}

func (iv *Interview) promptRequirementScenarios(key, query string, block *spec.Requirement) error {
	if iv.hasAnswer(key + "done") { // its scenarios were deleted in the editor
		if err := iv.deleteAnswers(key); err != nil {
			return err
		}
	}
	iv.Out.Heading("%s", block.Name)
	iv.Out.Text("  ", block.Statement())
	for _, scenario := range block.Scenarios() {
		iv.Out.Line("  %s", terminal.Dim.Of("· "+scenario.Title))
	}
	if err := iv.saveAnswer(key+"begun", ""); err != nil {
		return err
	}
	first := question{key: key + "usual", text: "The usual case: what is the scenario's title?"}
	if len(block.Scenarios()) > 0 {
		first = question{key: first.key, text: "Which scenario is new or changes? Give its title.", hint: "Enter to skip", optional: true}
	}
	for _, q := range []question{first, {key: key + "refusal", text: "When must it be refused? Give that scenario's title.", hint: "Enter to skip", optional: true}} {
		if _, err := iv.promptScenario(query, q); err != nil {
			return err
		}
	}
	for n, more := 1, true; more; n++ {
		var err error
		if more, err = iv.promptScenario(query, question{key: fmt.Sprintf("%sedge-%d", key, n), text: "Is there an edge case? Give its title.",
			hint: "empty, twice, too late; Enter to finish", optional: true}); err != nil {
			return err
		}
	}
	return iv.saveAnswer(key+"done", "")
}

// promptScenario asks for one scenario, and reports whether the person gave one.
func (iv *Interview) promptScenario(query string, titleQuestion question) (given bool, err error) {
	key := titleQuestion.key + "/"
	getTitleKey := func(title string) string { return getScenariosKey(query) + "titles/" + text.Key(title) }
	titleQuestion.validate = func(title string) error {
		if iv.hasAnswer(getTitleKey(title)) {
			return finding.New("scenario-repeat", "you have already given a scenario that title").WithFix("choose another; the editor changes an earlier one").Refuse()
		}
		return iv.checkWording(title)
	}
	title, err := iv.promptText(titleQuestion)
	if title == "" || err != nil {
		return false, err
	}
	if !iv.hasAnswer(key + "written") {
		iv.showExistingScenario(query, title)
		when, err := iv.promptText(question{key: key + "when", text: "WHEN: what happens?", validate: iv.checkWording})
		if err != nil {
			return false, err
		}
		then, err := iv.promptText(question{key: key + "then", text: "THEN: what must be true afterwards?", validate: iv.checkWording})
		if err != nil {
			return false, err
		}
		if err := iv.editDraft(func(d *changes.Drafter) error { return d.PutScenario(query, title, when, then) }); err != nil {
			return false, err
		}
		if err := errors.Join(iv.saveAnswer(getTitleKey(title), ""), iv.saveAnswer(key+"written", "")); err != nil {
			return false, err
		}
	}
	return true, iv.promptNewTerms(key, "Does that use a business term that the glossary lacks?")
}

// showExistingScenario prints the scenario that the answers are about to edit, if the requirement has one with that title.
func (iv *Interview) showExistingScenario(query, title string) {
	_, c, _ := iv.loadChange() // writing the answers reports a change that cannot be read
	if c == nil {
		return
	}
	for _, delta := range c.Deltas {
		for _, block := range delta.Blocks() {
			for _, scenario := range block.Scenarios() {
				if text.Same(delta.Boundary+"/"+block.Name, query) && text.Same(scenario.Title, title) {
					iv.Out.Text("  ", scenario.Text())
					iv.Out.Line("  %s", terminal.Dim.Of("Your answers replace its first WHEN and THEN; the other lines stay."))
				}
			}
		}
	}
}

func getScenariosKey(query string) string { return "scenarios/" + text.Key(query) + "/" }

// checkWording refuses a placeholder or an avoided word while it can still be retyped.
func (iv *Interview) checkWording(answer string) error {
	location, c, _ := iv.loadChange() // approval reports whatever cannot be read
	if err := spec.CheckStep(answer); err != nil || c == nil {
		return err
	}
	terms, _ := location.Tree.ListEffectiveTerms(c)
	return glossary.NewMatcher(terms).Check("", 0, answer).Refuse()
}
