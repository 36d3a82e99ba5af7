package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/retro/parts"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

func (a *app) partsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "parts",
		Short: "List the system's parts, and find those that it no longer needs",
		Long: "Each check, hook, prompt passage and reviewer assumes that there is something the model cannot do.\n" +
			"A temporary part comes due after a quarter, and when the configured model changes.",
		Example: "  clp parts\n  clp parts trial",
		RunE:    withArgs(func([]string) error { return a.listParts() }),
	}
	command.AddCommand(a.partsAddCommand(), a.partsTrialCommand(),
		a.partsDecisionCommand(parts.Keep, "Record that a temporary part is kept; only a person may"),
		a.partsDecisionCommand(parts.Remove, "Record that a temporary part is to be removed, and show how; only a person may"),
		&cobra.Command{
			Use:     "checks",
			Short:   "Run the checks on the working files, for use in a case",
			Long:    "Exits with 1 if a check does not exit with 0. Unlike verify, it evaluates no change.",
			Example: "  cp clp/cases/debug.js src/ && ! clp parts checks",
			Args:    cobra.NoArgs,
			RunE:    withArgs(func([]string) error { return a.runPartChecks() }),
		})
	return command
}

func (a *app) listParts() error {
	w, err := a.openWorkspace()
	if err != nil {
		return err
	}
	all, err := parts.List(w)
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Parts []parts.Part `json:"parts"`
	}{all})
	rows := []terminal.Row{{terminal.Dim.Of("part"), terminal.Dim.Of("kind"), terminal.Dim.Of("term"), terminal.Dim.Of("assumes that the model cannot")}}
	var reasons []string
	dueCounts := map[string]int{}
	for _, part := range all {
		rows = append(rows, terminal.Row{terminal.Plain.Of(part.Name), terminal.Plain.Of(string(part.Kind)), formatLifetime(part), terminal.Plain.Of(part.Assumes)})
		dueCounts[part.Due]++
		if part.Due != "" && dueCounts[part.Due] == 1 {
			reasons = append(reasons, part.Due)
		}
	}
	a.out.Table("", rows)
	for _, reason := range reasons {
		a.out.Line("%s due: %s", text.Count(dueCounts[reason], "part"), reason)
	}
	if len(reasons) > 0 {
		a.out.NextCommand("clp parts trial, then clp parts keep (or remove) PART... --why TEXT")
	}
	return nil
}

func formatLifetime(part parts.Part) terminal.Styled {
	switch {
	case part.Permanent:
		return terminal.Dim.Of("permanent")
	case part.Due != "":
		return terminal.Yellow.Of("temporary, due")
	case part.Since.Decision == parts.Remove:
		return terminal.Yellow.Of("to remove")
	case part.Since.Decision == parts.Keep:
		return terminal.Plain.Of("temporary, kept " + part.Since.At.Format(time.DateOnly))
	}
	return terminal.Plain.Of("temporary")
}

func (a *app) partsAddCommand() *cobra.Command {
	var part parts.Part
	command := &cobra.Command{
		Use:   "add <name>",
		Short: "Register a hook, instruction or reviewer of your own, or state what a check assumes",
		Example: "  clp parts add cents --kind prompt --file AGENTS.md --text \"Money is in cents.\" --assumes \"infer the unit of money\"\n" +
			"  clp parts add check:lint --assumes \"leave out debug output\"",
		Args: cobra.ExactArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) (err error) {
			part.Name = args[0]
			err = a.promptIfEmpty(&part.Assumes, "What does it assume that the model cannot do?", "--assumes")
			if err == nil {
				part, err = parts.Add(w, a.actor, part)
			}
			if err != nil {
				return err
			}
			a.printJSON(part)
			a.out.Line("%s %s is in %s", terminal.StatusIcon(true), part.Name, parts.GetRegistryPath(w))
			return nil
		}),
	}
	command.Flags().StringVar((*string)(&part.Kind), "kind", "", "the `kind`: hook, prompt or reviewer")
	command.Flags().StringVar(&part.File, "file", "", "the `path` of the file that contains it, relative to the project's directory")
	command.Flags().StringVar(&part.Text, "text", "", "the passage, or the hook's command, as the file has that `text`; without it the part is the whole file")
	command.Flags().StringVar(&part.Assumes, "assumes", "", "`what` it assumes that the model cannot do")
	command.Flags().BoolVar(&part.Permanent, "permanent", false, "it never comes due; only a person may set this")
	return command
}

func (a *app) partsTrialCommand() *cobra.Command {
	var runs int
	command := &cobra.Command{
		Use:   "trial [part]...",
		Short: "Disable parts, one at a time, and rerun the retros' cases",
		Long: "With no name it tries every temporary part. Each run is in a scratch checkout, and nothing is changed or removed.\n" +
			"A part is a candidate for removal if a case used it and none got worse without it.",
		Example: "  clp parts trial\n  clp parts trial prompt:test-first --runs 10",
		Args:    cobra.ArbitraryArgs,
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			if runs < 2 {
				return newUsageError("give --runs 2 or more", "--runs is %d, and measuring variance needs at least 2", runs)
			}
			trial, err := parts.RunTrial(a.ctx, w, args, runs, a.printProgress)
			if err != nil {
				return err
			}
			a.printJSON(trial)
			a.printTrial(trial)
			return nil
		}),
	}
	command.Flags().IntVar(&runs, "runs", 5, "how many `times` to run a case that varies or prompts an agent")
	return command
}

func (a *app) printTrial(trial *parts.Trial) {
	labels := map[parts.Outcome]terminal.Styled{
		parts.Needed: terminal.Green.Of("needed"), parts.Candidate: terminal.Yellow.Of("candidate for removal"),
		parts.Unchanged: terminal.Plain.Of("no case got worse, but it is permanent"), parts.Unexercised: terminal.Dim.Of("unknown, since no case exercised it"),
	}
	for _, tried := range trial.Parts {
		a.out.Line("%s: %s", tried.Part, labels[tried.Outcome])
		for _, c := range tried.Cases {
			if c.Exercises || c.IsWorse() {
				a.out.Line("    %s: %s with it, %s without", c.Case, formatPassCount(c.With), formatPassCount(c.Without))
			}
		}
	}
	for _, name := range trial.Broken {
		a.out.Line("%s the case of %s fails with every part on, so it was left out", terminal.Yellow.Of("note:"), name)
	}
	if slices.ContainsFunc(trial.Parts, func(tried parts.PartResult) bool { return !tried.Permanent }) {
		a.out.NextCommand("a person decides: clp parts keep (or remove) PART... --why TEXT")
	}
}

func (a *app) partsDecisionCommand(decision parts.Decision, short string) *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:     string(decision) + " <part>...",
		Short:   short,
		Example: "  clp parts " + string(decision) + ` check:lint --why "as the trial showed"`,
		Args:    cobra.MinimumNArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWritableWorkspace()
			if err == nil {
				err = a.promptIfEmpty(&reason, "Why?", "--why")
			}
			if err != nil {
				return err
			}
			decided, err := parts.Decide(w, a.actor, args, decision, reason)
			if err != nil {
				return err
			}
			a.printJSON(struct {
				Parts []parts.Part `json:"parts"`
			}{decided})
			for _, part := range decided {
				a.out.Line("%s recorded in %s: %s %s", terminal.StatusIcon(true), parts.GetRegistryPath(w), string(decision), part.Name)
				if decision == parts.Remove {
					a.out.NextCommand("%s", part.DescribeRemoval(w.Root))
				}
			}
			return nil
		}),
	}
	command.Flags().StringVar(&reason, "why", "", "the `reason`, which is recorded with your name")
	return command
}

func (a *app) runPartChecks() error {
	p, err := project.Find(a.dir)
	if err != nil {
		return err
	}
	findings, err := parts.RunChecks(a.ctx, p)
	if err != nil || findings.Failed() {
		return cmp.Or(err, findings.Refuse())
	}
	a.printJSON(struct {
		Findings finding.List `json:"findings"`
	}{findings})
	a.out.Line("%s %s passed", terminal.StatusIcon(true), text.Count(len(p.Settings.Checks), "check"))
	return nil
}
