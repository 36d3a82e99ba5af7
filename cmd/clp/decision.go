package main

import (
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/agent/actor"
	"clp/internal/git"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// decisionCommand completes a command that takes one argument and a reason, and records a decision on the base.
func (a *app) decisionCommand(command *cobra.Command,
	decide func(w *workspace.Workspace, decider actor.Actor, subject, reason string) (write.DecisionResult, error),
) *cobra.Command {
	reason := command.Flags().String("why", "", "the reason, which is recorded")
	command.Args = cobra.ExactArgs(1)
	command.RunE = a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
		decided, err := decide(w, a.actor, args[0], *reason)
		if err != nil {
			return err
		}
		a.printJSON(decided)
		written := strings.Join(decided.Files, " and ")
		if decided.Commit != "" {
			a.out.Line("%s committed %s on %s as %s", terminal.StatusIcon(true), written, w.Settings.Base, git.AbbreviateID(decided.Commit))
		} else {
			a.out.Line("%s wrote %s", terminal.StatusIcon(true), written)
			a.out.NextCommand("commit that on a branch and open a pull request; it counts once it is on %s", w.Settings.Base)
		}
		return nil
	})
	return command
}
