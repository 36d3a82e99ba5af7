package main

import (
	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/ui/decision"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/approve"
)

type approveOptions struct {
	yes, start bool
	drops      []string
}

func (o *approveOptions) registerFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&o.yes, "yes", "y", false, "approve without prompting")
	command.Flags().StringArrayVar(&o.drops, "drop", nil, "confirm that the scenario with this `title` is dropped, renamed or reverted to older text; repeatable")
	command.Flags().BoolVar(&o.start, "start", false, "also create the change's branch and worktree")
}

func (a *app) approveCommand() *cobra.Command {
	var options approveOptions
	command := &cobra.Command{
		Use:   "approve [change]",
		Short: "Approve a contract, or an edit to one",
		Long: "Shows the contract as a diff against canon and, once you confirm, commits its directory, its backlog rows and its terms.\n" +
			"Once the change has started, the commit goes to its branch.",
		Example: "  clp approve add-order-cancel\n  clp approve add-order-cancel --yes --drop \"too late\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			return a.approveContract(w, getFirstArg(args), options)
		}),
	}
	options.registerFlags(command)
	return command
}

type approvalJSON struct {
	Approval *changes.Approval `json:"approval"`
	Branch   string            `json:"branch"`
	Commit   string            `json:"commit,omitempty"`
	Worktree string            `json:"worktree,omitempty"`
	Findings finding.List      `json:"findings"`
}

func (a *app) approveContract(w *workspace.Workspace, name string, options approveOptions) error {
	request, err := approve.NewRequest(w, name)
	if err != nil {
		return err
	}
	name = request.Change.Name
	result := approvalJSON{Approval: request.Amends, Branch: request.Branch, Findings: request.Warnings.Sorted()}
	if request.IsAlreadyApproved {
		a.out.Findings(request.Warnings)
		a.out.Line("%s the contract of %s is already approved", terminal.StatusIcon(true), name)
	} else {
		decision.PrintSections(a.out, decision.DescribeContract(request)...)
		a.out.Line("")
		a.out.Findings(request.Warnings)
		confirmation := approve.Confirmation{Yes: options.yes, Drops: options.drops}
		if a.prompter != nil {
			confirmation.Prompt = a.prompter.Confirm
		}
		if err := request.Confirm(confirmation); err != nil {
			return err
		}
		if result.Approval, result.Commit, err = approve.Commit(w, a.actor, request); err != nil {
			return err
		}
		a.out.Line("%s approved %s, committed on %s as %s", terminal.StatusIcon(true), name, request.Branch, git.AbbreviateID(result.Commit))
		if from := request.GetMoveSourceDir(); from != "" {
			a.out.Line("  the text has moved to that branch, and %s is back as committed", from)
		}
	}
	switch {
	case options.start:
		worktree, startErr := a.startChange(w, name)
		result.Worktree, err = worktree.Top, startErr
	case request.Amends != nil && request.Branch == w.GetBranchName(name):
		a.out.NextCommand("clp verify %s", name)
	default:
		a.out.Findings(finding.Of(w.RequireAdopted()).AsWarnings())
		if w.Settings.Agent.IsSet() {
			a.out.NextCommand("clp run %s, or clp start %s to write it yourself", name, name)
		} else {
			a.out.NextCommand("clp start %s", name)
		}
	}
	if err == nil {
		a.printJSON(result)
	}
	return err
}
