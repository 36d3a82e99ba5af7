package main

import (
	"github.com/spf13/cobra"

	"clp/internal/setup/doctor"
	"clp/internal/ui/terminal"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check that git, the settings, the checks and the agents' hooks are set up",
		Long:    "It queries the installed agent clients for their hooks, and calls no model. It runs none of the project's checks.",
		Example: "  clp doctor",
		Args:    cobra.NoArgs,
		RunE: withArgs(func([]string) error {
			report := doctor.Diagnose(a.ctx, a.dir)
			a.printJSON(report)
			for _, component := range report.Components {
				a.out.Line("%s %s", terminal.StatusIcon(component.OK), component.Name)
				a.out.Findings(component.Findings)
			}
			return exitUnlessPassed(report.OK)
		}),
	}
}
