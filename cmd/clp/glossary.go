package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/glossary"
	"clp/internal/text"
	"clp/internal/ui/interview"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/draft"
)

func (a *app) glossaryCommand() *cobra.Command {
	command := &cobra.Command{Use: "glossary", Short: "Propose, decide and list business terms", Example: "  clp glossary review"}
	command.AddCommand(a.proposeCommand(), &cobra.Command{
		Use:     "review [change]",
		Short:   "Approve, edit or reject each proposed term",
		Example: "  clp glossary review",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withArgs(func(args []string) error { return a.reviewTerms(getFirstArg(args)) }),
	}, a.termDecisionCommand("approve", "Add a proposed term to the glossary"), a.termDecisionCommand("reject", "Drop a proposed term"), &cobra.Command{
		Use:     "list",
		Short:   "List the terms, and those that wait for a person",
		Example: "  clp glossary list",
		Args:    cobra.NoArgs,
		RunE:    withArgs(func([]string) error { return a.listTerms() }),
	})
	return command
}

// termFlags are the flags that describe a term.
type termFlags struct{ change, meaning, codeName, avoid string }

func (f *termFlags) registerFlags(command *cobra.Command, withDetails bool) {
	command.Flags().StringVar(&f.change, "change", "", "the `change` that proposes the term")
	if withDetails {
		command.Flags().StringVar(&f.meaning, "meaning", "", "what it means, as `text`")
		command.Flags().StringVar(&f.codeName, "code-name", "", "its `name` in code")
		command.Flags().StringVar(&f.avoid, "avoid", "", "the `words` that must not be used for it, comma-separated")
	}
}

// applyTo returns term with the fields whose flags were set replaced.
func (f *termFlags) applyTo(term glossary.Term) glossary.Term {
	return glossary.Term{Term: term.Term, Meaning: cmp.Or(strings.TrimSpace(f.meaning), term.Meaning), CodeName: cmp.Or(text.OneLine(f.codeName), term.CodeName),
		Avoid: glossary.SplitWords(cmp.Or(f.avoid, strings.Join(term.Avoid, ",")))}
}

func (a *app) proposeCommand() *cobra.Command {
	var flags termFlags
	command := &cobra.Command{
		Use:     "propose <term>",
		Short:   "Propose a term, for a person to approve",
		Example: "  clp glossary propose \"출하 준비\" --change add-order-cancel --meaning \"출하할 상품을 포장하는 단계\" \\\n    --code-name ShipmentPreparation --avoid \"배송 준비,packing\"",
		Args:    cobra.ExactArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWritableWorkspace()
			if err == nil {
				err = a.promptIfEmpty(&flags.meaning, "What does it mean?", "--meaning")
			}
			if err == nil {
				err = a.promptIfEmpty(&flags.codeName, "What is it called in code?", "--code-name")
			}
			term := flags.applyTo(glossary.Term{Term: text.Normalize(text.OneLine(args[0]))})
			if err == nil {
				err = draft.ProposeTerm(w, flags.change, term)
			}
			if err != nil {
				return err
			}
			a.printJSON(changes.ProposedTerm{Term: term, Change: cmp.Or(flags.change, w.CurrentCheckout.Change())})
			a.out.Line("%s proposed %s", terminal.StatusIcon(true), term)
			a.out.NextCommand("a person runs clp glossary review")
			return nil
		}),
	}
	flags.registerFlags(command, true)
	return command
}

func (a *app) termDecisionCommand(verb, short string) *cobra.Command {
	var flags termFlags
	command := &cobra.Command{
		Use:     verb + " <term>",
		Short:   short,
		Example: "  clp glossary " + verb + " \"출하 준비\"",
		Args:    cobra.ExactArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			proposed, err := draft.FindProposal(w, flags.change, args[0])
			if err != nil {
				return err
			}
			term := flags.applyTo(proposed.Term)
			if err := draft.DecideTerm(w, a.actor, proposed, term, verb == "approve"); err != nil {
				return err
			}
			a.printJSON(changes.ProposedTerm{Term: term, Change: proposed.Change})
			a.out.Line("%s %sed %s", terminal.StatusIcon(true), strings.TrimSuffix(verb, "e"), term)
			a.out.NextCommand("clp approve %s", proposed.Change)
			return nil
		}),
	}
	flags.registerFlags(command, verb == "approve")
	return command
}

func (a *app) reviewTerms(change string) error {
	w, err := a.openWritableWorkspace()
	if err != nil {
		return err
	}
	proposed, err := w.ListProposedTerms(change)
	switch {
	case err != nil:
		return err
	case len(proposed) == 0:
		a.printJSON(struct {
			Proposed []changes.ProposedTerm `json:"proposed"`
		}{proposed})
		a.out.Line("No term waits for you.")
		return nil
	case a.prompter == nil:
		return newNoTerminalError("each decision with clp glossary approve <term> or clp glossary reject <term>")
	}
	if err := interview.ReviewTerms(w, a.actor, proposed, a.prompter, a.out); err != nil {
		return err
	}
	a.out.NextCommand("clp approve %s", proposed[0].Change)
	return nil
}

func (a *app) listTerms() error {
	tree, err := a.openTree()
	if err != nil {
		return err
	}
	approved, err := tree.Glossary()
	if err == nil {
		err = approved.Findings.Refuse()
	}
	proposed := []changes.ProposedTerm{}
	if w, openErr := a.openWorkspace(); err == nil && openErr == nil {
		proposed, err = w.ListProposedTerms("")
	}
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Terms    []glossary.Term        `json:"terms"`
		Proposed []changes.ProposedTerm `json:"proposed"`
	}{approved.Terms(), proposed})
	for _, term := range approved.Terms() {
		a.out.Line("%s", term)
	}
	if len(proposed) > 0 {
		a.out.Heading("Proposed, and waiting for clp glossary review")
	} else if len(approved.Entries) == 0 {
		a.out.Line("The glossary has no term yet.")
	}
	for _, p := range proposed {
		a.out.Line("%s %s", p.Term, terminal.Dim.Of("["+p.Change+"]"))
	}
	return nil
}
