package main

import (
	"slices"

	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/gate/verify"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/testquality/weakening"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

func (a *app) weakeningCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "weakening <base> <head>",
		Short:   "Find weakened tests between two commits of any git repository",
		Long:    "Reads only the diff, from the commits' merge-base. It needs no clp.yaml and no checkout, and exits 1 on a finding.",
		Example: "  clp weakening main HEAD",
		Args:    cobra.ExactArgs(2),
		RunE: withArgs(func(args []string) error {
			sources, fileCount, err := weakening.ReadRange(git.At(a.ctx, a.dir), args[0], args[1])
			if err != nil {
				return err
			}
			findings := finding.List{}
			for _, w := range weakening.Scan(sources).Weakenings {
				findings.Add(verify.NewWeakeningFinding(w))
			}
			a.printJSON(struct {
				Findings finding.List `json:"findings"`
			}{findings})
			a.out.Findings(findings)
			a.out.Line("%s %s in %s", terminal.StatusIcon(len(findings) == 0), text.Count(len(findings), "weakening"), text.Count(fileCount, "changed file"))
			return exitUnlessPassed(len(findings) == 0)
		}),
	}
}

func (a *app) waiveCommand() *cobra.Command {
	var reason string
	var all bool
	command := &cobra.Command{
		Use:   "waive <change> [id]...",
		Short: "Accept a finding of the last verify, such as a weakened test",
		Long: "The waiver names you and your reason, and applies only to that exact content. It rules out an automatic merge.\n" +
			"The waiver of a test that already fails on the base applies to all changes.",
		Example: "  clp waive add-order-cancel w3f9a1c07be --why \"the importer was removed\"",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withArgs(func(args []string) error { return a.waiveFindings(args[0], args[1:], all, reason) }),
	}
	command.Flags().StringVar(&reason, "why", "", "the reason, as `text`")
	command.Flags().BoolVar(&all, "all", false, "waive every finding of the last verify that can be waived")
	return command
}

func (a *app) waiveFindings(name string, ids []string, all bool, reason string) error {
	w, err := a.openWritableWorkspace()
	if err != nil {
		return err
	}
	location, err := w.Locate(name)
	if err != nil {
		return err
	}
	name = location.Name
	open, err := lifecycle.OpenRecords(w, name).ListOpenWaivable()
	if err == nil {
		open, err = a.selectWaivable(open, ids, all)
	}
	if err == nil {
		err = a.promptIfEmpty(&reason, "Why is that acceptable?", "--why")
	}
	waivers := make([]lifecycle.Waiver, len(open))
	for i := 0; i < len(open) && err == nil; i++ {
		waivers[i], err = verify.Waive(w, a.actor, name, open[i], reason)
		if err == nil {
			a.out.Line("%s waived: %s", terminal.StatusIcon(true), waivers[i].What)
		}
	}
	if err == nil {
		a.printJSON(lifecycle.Waivers{Waivers: waivers})
		a.out.NextCommand("clp verify %s", name)
	}
	return err
}

func (a *app) selectWaivable(open []lifecycle.Waivable, ids []string, all bool) (selected []lifecycle.Waivable, err error) {
	for _, id := range ids {
		if !slices.ContainsFunc(open, func(item lifecycle.Waivable) bool { return item.ID == id }) {
			return nil, newUsageError("run clp verify, which prints each id", "the last verify has no open finding %s", id)
		}
	}
	for _, item := range open {
		isSelected := all || slices.Contains(ids, item.ID)
		if !all && len(ids) == 0 {
			if a.prompter == nil {
				return nil, newNoTerminalError("the ids that verify prints, or --all")
			}
			a.out.Findings(finding.List{item.Finding})
			if isSelected, err = a.prompter.Confirm("Waive this?"); err != nil {
				return nil, err
			}
		}
		if isSelected {
			selected = append(selected, item)
		}
	}
	if len(selected) == 0 {
		return nil, finding.New("nothing-waived", "there is nothing to waive").WithFix("run clp verify, which prints what can be waived").Refuse()
	}
	return selected, nil
}
