package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/retro"
	"clp/internal/retro/parts"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
)

func (a *app) retroCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "retro",
		Short: "Review past failures, and add the cheapest remedy that prevents them",
		Long: "Lists the retros, the failures that have none yet, and how many bytes the agent must read.\n" +
			"The steps of a retro are open, cause, case, remedy.",
		Example: "  clp retro\n  clp retro open add-order-cancel",
		RunE:    withArgs(func([]string) error { return a.listRetros() }),
	}
	command.AddCommand(&cobra.Command{
		Use:     "open <change or failure id>",
		Short:   "Open a retro on a handoff, a failed review or evaluation, or a defect",
		Long:    "Similar failures of other changes are added to it. A failure similar to one in an open retro is added to that retro.",
		Example: "  clp retro open add-order-cancel",
		Args:    cobra.ExactArgs(1),
		RunE:    a.withWritableWorkspace(a.openRetro),
	}, &cobra.Command{
		Use:     "show <retro>",
		Short:   "Show a retro with its evidence",
		Example: "  clp retro show add-order-cancel-review",
		Args:    cobra.ExactArgs(1),
		RunE:    withArgs(func(args []string) error { return a.showRetro(args[0]) }),
	}, &cobra.Command{
		Use:     "cause <retro> <text>",
		Short:   "Record why the failures happened",
		Example: `  clp retro cause add-order-cancel-review "nothing looks for debug output"`,
		Args:    cobra.ExactArgs(2),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			if err := a.promptIfEmpty(&args[1], "Why did it happen?", "the cause as text"); err != nil {
				return err
			}
			r, err := retro.SetCause(w, args[0], args[1])
			return a.printRetroStep(w, r, "recorded the cause", err)
		}),
	}, a.retroCaseCommand(), a.retroRemedyCommand(), a.retroDismissCommand())
	return command
}

func (a *app) openRetro(w *workspace.Workspace, args []string) error {
	opened, err := retro.Start(w, args[0], "")
	if err != nil {
		return err
	}
	if len(opened) == 0 {
		return finding.New("no-failure", "%q has no handoff, failed review, failed evaluation or defect without a retro", args[0]).
			WithFix("clp retro lists the failures").Refuse()
	}
	a.printJSON(struct {
		Retros []retro.Retro `json:"retros"`
	}{opened})
	for _, r := range opened {
		a.printRetro(w, r)
	}
	return nil
}

// printRetroStep prints the completed step of r and the next command. If err is set, it returns err instead.
func (a *app) printRetroStep(w *workspace.Workspace, r *retro.Retro, step string, err error) error {
	if err != nil {
		return err
	}
	a.printJSON(r)
	a.out.Line("%s %s: %s", terminal.StatusIcon(true), r.Name, step)
	a.out.NextCommand("%s", cmp.Or(r.NextCommand(), "commit "+retro.GetDirectory(w)+" with whatever the retro changed"))
	return nil
}

func (a *app) retroCaseCommand() *cobra.Command {
	var c retro.Case
	command := &cobra.Command{
		Use:   "case <retro>",
		Short: "Record a command that reproduces the failure; it must fail now",
		Long: "It runs in a fresh copy of the working files, where it may change anything and run clp.\n" +
			"Exit code 0 means that the failure is prevented. Keep its scripts and samples in cases/ under the root.",
		Example: `  clp retro case add-order-cancel-review --run 'cp clp/cases/debug.js src/ && ! clp parts checks'`,
		Args:    cobra.ExactArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			if c.Runs < 1 {
				return newUsageError("give --runs 1 or more", "--runs is %d, and a case must run at least once", c.Runs)
			}
			if err := a.promptIfEmpty(&c.Run, "Which command reproduces it?", "--run"); err != nil {
				return err
			}
			a.printProgress("running the case in a fresh checkout")
			r, tally, err := retro.SetCase(a.ctx, w, args[0], c)
			if err == nil && tally.Output != "" {
				a.out.Text("  ", tally.Output)
			}
			return a.printRetroStep(w, r, "the case fails now, as it must ("+formatPassCount(tally)+")", err)
		}),
	}
	command.Flags().StringVar(&c.Run, "run", "", "the shell `command`")
	command.Flags().IntVar(&c.Runs, "runs", 1, "how many `times` to run a case whose result varies")
	command.Flags().StringArrayVar(&c.Parts, "part", nil, "the `name` of a part in a file that the case depends on; repeatable")
	return command
}

func (a *app) retroRemedyCommand() *cobra.Command {
	var kind, what string
	reasons := map[retro.Kind]*string{}
	command := &cobra.Command{
		Use:   "remedy <retro>",
		Short: "Close a retro with the remedy that you have made; its case must now pass",
		Long: "Remedies are considered in this order: check, glossary, spec, instruction.\n" +
			"Skipping a kind needs a reason, because an instruction adds to the prompt of every run.",
		Example: "  clp retro remedy add-order-cancel-review --kind check --what \"lint forbids console.log\"\n" +
			"  clp retro remedy refund-review --kind glossary --what \"defines credit\" --not-check \"no program can tell the two apart\"",
		Args: cobra.ExactArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			remedy := retro.Remedy{Kind: retro.Kind(kind), What: what, WhyNot: map[retro.Kind]string{}}
			if err := a.completeRemedy(&remedy, reasons); err != nil {
				return err
			}
			a.printProgress("running the case with the remedy")
			r, err := retro.SetRemedy(a.ctx, w, args[0], remedy, parts.MeasureContext)
			if err == nil {
				a.printRemedy(r.Remedy)
			}
			return a.printRetroStep(w, r, "the case passes, and the retro is closed", err)
		}),
	}
	command.Flags().StringVar(&kind, "kind", "", "the `kind`: check, glossary, spec or instruction")
	command.Flags().StringVar(&what, "what", "", "what the remedy is, as `text`")
	for _, higher := range retro.RemedyOrder[:len(retro.RemedyOrder)-1] {
		reasons[higher] = command.Flags().String("not-"+string(higher), "", "the `reason` why no remedy of the kind "+string(higher)+" will do")
	}
	return command
}

// completeRemedy copies reasons into remedy, and prompts for the missing fields.
func (a *app) completeRemedy(remedy *retro.Remedy, reasons map[retro.Kind]*string) error {
	if err := a.promptIfEmpty((*string)(&remedy.Kind), "Is it a check, glossary, spec or instruction?", "--kind"); err != nil {
		return err
	}
	kindIndex := slices.Index(retro.RemedyOrder, remedy.Kind)
	if kindIndex < 0 {
		return newUsageError("give --kind check, glossary, spec or instruction", "%q is not a kind of remedy", remedy.Kind)
	}
	for _, higher := range retro.RemedyOrder[:kindIndex] {
		if a.prompter != nil { // otherwise SetRemedy reports every missing reason
			if err := a.promptIfEmpty(reasons[higher], "Why will no "+string(higher)+" do?", ""); err != nil {
				return err
			}
		}
		remedy.WhyNot[higher] = *reasons[higher]
	}
	return a.promptIfEmpty(&remedy.What, "What is the remedy?", "--what")
}

func (a *app) retroDismissCommand() *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:     "dismiss <retro>",
		Short:   "Close a retro with no remedy; only a person may",
		Example: `  clp retro dismiss add-order-cancel-evaluation --why "a typo, and the evaluation caught it"`,
		Args:    cobra.ExactArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWritableWorkspace()
			if err == nil {
				err = a.promptIfEmpty(&reason, "Why does it need no remedy?", "--why")
			}
			if err != nil {
				return err
			}
			r, err := retro.Dismiss(w, a.actor, args[0], reason)
			return a.printRetroStep(w, r, "closed with no remedy", err)
		}),
	}
	command.Flags().StringVar(&reason, "why", "", "the `reason`, which is recorded with your name")
	return command
}
