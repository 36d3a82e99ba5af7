package main

import (
	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/closing"
)

func (a *app) abandonCommand() *cobra.Command {
	var reason string
	var yes bool
	command := &cobra.Command{
		Use:   "abandon [change]",
		Short: "Drop a change; its requirements go back to the backlog",
		Long: "Nothing is deleted: new requirements return to the backlog with their scenarios, the rest of the directory\n" +
			"moves to the archive, and the branch is kept under closed/.",
		Example: "  clp abandon add-order-cancel --why \"the sellers do not need it\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWritableWorkspace()
			if err == nil && a.prompter != nil && !yes {
				yes, err = a.prompter.Confirm("Abandon this change? Its text and code are kept.")
				if !yes && err == nil {
					return exitUnlessPassed(false)
				}
			}
			if err != nil {
				return err
			}
			return a.closeChange(w, getFirstArg(args), changes.Abandoned, reason)
		}),
	}
	command.Flags().StringVar(&reason, "why", "", "the reason, as `text`")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not prompt for confirmation")
	return command
}

func (a *app) closeCommand() *cobra.Command {
	var answer string
	command := &cobra.Command{
		Use:     "close [change]",
		Short:   "End an exploration with its answer; its code never merges",
		Example: "  clp close try-sqlite --answer \"fast enough up to a million rows\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWritableWorkspace()
			if err == nil {
				err = a.promptIfEmpty(&answer, "What is the answer?", "--answer")
			}
			if err != nil {
				return err
			}
			return a.closeChange(w, getFirstArg(args), changes.Answered, answer)
		}),
	}
	command.Flags().StringVar(&answer, "answer", "", "what the prototype showed, as `text`")
	return command
}

func (a *app) closeChange(w *workspace.Workspace, name, outcome, note string) error {
	result, err := closing.Close(w, a.actor, name, outcome, note)
	if err != nil {
		return err
	}
	a.printJSON(result)
	a.out.Line("%s %s is %s; its text is in %s", terminal.StatusIcon(true), result.Change, outcome, result.Dir)
	for _, name := range result.Returned {
		a.out.Line("  %s is back in the backlog", name)
	}
	for _, name := range result.Added {
		a.out.Line("  %s is now in the backlog", name)
	}
	for _, name := range result.Updated {
		a.out.Line("  %s stays in the backlog, with this change's text", name)
	}
	if result.Leftovers != "" {
		a.out.Line("  text that does not fit the backlog is in %s", result.Leftovers)
	}
	if result.Branch != "" {
		a.out.Line("  its code is on the branch %s", result.Branch)
	}
	return nil
}
