package main

import (
	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/ui/decision"
	"clp/internal/workspace/preview"
	"clp/spec"
)

func (a *app) diffCommand() *cobra.Command {
	var outputDir string
	command := &cobra.Command{
		Use:     "diff [change]",
		Short:   "Show what a change does to canon",
		Example: "  clp diff add-order-cancel\n  clp diff add-order-cancel --out ../preview",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			view, err := a.viewChange(getFirstArg(args))
			if err != nil {
				return err
			}
			merge := view.Target.Merge(view.Change)
			if err := merge.Findings.Refuse(); err != nil {
				return err
			}
			if outputDir != "" {
				dir, err := a.resolvePath(outputDir)
				if err != nil {
					return err
				}
				warnings, err := preview.Write(view.Target, view.Change, dir)
				a.log.Findings(warnings)
				if err != nil {
					return err
				}
			}
			a.printJSON(struct {
				Change   string         `json:"change"`
				Specs    []*spec.Merged `json:"specs"`
				Losses   []changes.Loss `json:"losses"`
				Findings finding.List   `json:"findings"`
			}{view.Change.Name, merge.Specs, merge.Losses(), merge.Findings.Sorted()})
			decision.PrintSections(a.out, append(decision.DescribeMerge(view.Change, merge), decision.DescribeLosses(merge.Losses()))...)
			a.out.Findings(merge.Findings)
			return nil
		}),
	}
	command.Flags().StringVar(&outputDir, "out", "", "also write the resulting specs/ under this `directory`")
	return command
}
