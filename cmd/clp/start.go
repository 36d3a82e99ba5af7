package main

import (
	"github.com/spf13/cobra"

	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/internal/workspace/start"
)

func (a *app) startCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "start <change>",
		Short:   "Create an approved change's branch and worktree",
		Example: "  clp start add-order-cancel",
		Args:    cobra.ExactArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			worktree, err := a.startChange(w, args[0])
			if err == nil {
				a.printJSON(struct {
					Change   string `json:"change"`
					Branch   string `json:"branch"`
					Worktree string `json:"worktree"`
					Dir      string `json:"dir"`
				}{args[0], w.GetBranchName(args[0]), worktree.Top, worktree.Dir})
			}
			return err
		}),
	}
}

func (a *app) startChange(w *workspace.Workspace, name string) (project.Checkout, error) {
	worktree, err := start.CreateWorktree(a.ctx, w, name)
	if err == nil {
		a.out.Line("%s %s is on the branch %s", terminal.StatusIcon(true), name, worktree.Branch)
		a.out.NextCommand("cd %s", text.ShellQuote(worktree.Dir))
		a.out.NextCommand("clp task list, write the code and its tests, then clp verify")
	}
	return worktree, err
}
