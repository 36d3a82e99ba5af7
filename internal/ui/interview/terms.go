package interview

import (
	"fmt"
	"strings"

	"clp/changes"
	"clp/glossary"
	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/draft"
)

// promptNewTerms prompts for terms until the answer is empty.
func (iv *Interview) promptNewTerms(key, prompt string) error {
	for n := 1; ; n++ {
		key := fmt.Sprintf("%sterm-%d/", key, n)
		word, err := iv.promptText(question{key: key + "term", text: prompt, hint: "the term, or Enter for none", optional: true})
		if word == "" || err != nil {
			return err
		}
		prompt = "Another term?"
		if iv.hasAnswer(key + "proposed") {
			continue
		}
		if err := iv.proposeTerm(key, word); err != nil {
			return err
		}
		if err := iv.reviewProposedTerms(nil, nil); err != nil {
			return err
		}
	}
}

func (iv *Interview) proposeTerm(key, word string) error {
	meaning, err := iv.promptText(question{key: key + "meaning", text: fmt.Sprintf("What does %q mean?", word)})
	if err != nil {
		return err
	}
	codeName, err := iv.promptText(question{key: key + "code", text: "What is it called in code?", hint: "such as ShipmentPreparation", initial: glossary.SuggestCodeName(word)})
	if err != nil {
		return err
	}
	avoid, err := iv.promptText(question{key: key + "avoid", text: "Which words must not be used for it?", hint: "with commas, or Enter for none", optional: true})
	if err != nil {
		return err
	}
	term := glossary.Term{Term: word, Meaning: meaning, CodeName: codeName, Avoid: glossary.SplitWords(avoid)}
	for {
		err = draft.ProposeTerm(iv.Workspace, iv.Name, term)
		if finding.OutcomeOf(err) != finding.Refused {
			break
		}
		iv.printIfError(err)
		choice, err := iv.Prompter.Select("What now?", "Edit the term", "Drop it")
		if err == nil && choice == 0 {
			term, err = editTerm(iv.Prompter, term)
		}
		if err != nil {
			return err
		}
		if choice == 1 {
			return iv.saveAnswer(key+"proposed", "")
		}
	}
	if err != nil {
		return err
	}
	return iv.saveAnswer(key+"proposed", "")
}

// reviewProposedTerms prompts for a decision on each of the change's proposed terms.
func (iv *Interview) reviewProposedTerms(*workspace.Location, *changes.Change) error {
	proposed, err := iv.Workspace.ListProposedTerms(iv.Name)
	if err != nil {
		return err
	}
	return ReviewTerms(iv.Workspace, iv.Actor, proposed, iv.Prompter, iv.Out)
}

// ReviewTerms prompts to approve, edit, reject or postpone each of proposals.
func ReviewTerms(w *workspace.Workspace, decider actor.Actor, proposals []changes.ProposedTerm, prompter terminal.Prompter, out *terminal.Printer) error {
	for _, proposed := range proposals {
		if err := reviewTerm(w, decider, proposed, prompter, out); err != nil {
			return err
		}
	}
	return nil
}

func reviewTerm(w *workspace.Workspace, decider actor.Actor, proposed changes.ProposedTerm, prompter terminal.Prompter, out *terminal.Printer) error {
	const approve, edit, reject, postpone = 0, 1, 2, 3
	for term := proposed.Term; ; {
		out.Line("\n  %s  %s", terminal.Bold.Of(term.Term), terminal.Dim.Of("proposed for "+proposed.Change))
		out.Line("  meaning    %s\n  code name  %s\n  avoid      %s", term.Meaning, term.CodeName, strings.Join(term.Avoid, ", "))
		choice, err := prompter.Select("Add this term to the glossary?", "Approve", "Edit", "Reject", "Decide later")
		switch {
		case err != nil || choice == postpone:
			return err
		case choice == edit:
			if term, err = editTerm(prompter, term); err != nil {
				return err
			}
			continue
		}
		err = draft.DecideTerm(w, decider, proposed, term, choice == approve)
		if finding.OutcomeOf(err) != finding.Refused || choice == reject {
			return err
		}
		out.Findings(finding.Of(err))
	}
}

func editTerm(prompter terminal.Prompter, term glossary.Term) (edited glossary.Term, err error) {
	avoid := strings.Join(term.Avoid, ", ")
	for i, field := range []*string{&term.Term, &term.Meaning, &term.CodeName, &avoid} {
		if *field, err = prompter.Input([]string{"Term", "Meaning", "Code name", "Words to avoid"}[i], "", *field); err != nil {
			return term, err
		}
	}
	term.Avoid = glossary.SplitWords(avoid)
	return term, nil
}
