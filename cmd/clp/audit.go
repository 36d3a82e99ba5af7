package main

import (
	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/gate/audit"
	"clp/internal/git"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

func (a *app) auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit [range]",
		Short: "Re-check from git alone that every landing went through the gates",
		Long: "Each edit to canon must be exactly the archive of an approved, verified and reviewed change, and no automatic\n" +
			"merge may exceed its autonomy level. By default it covers the base since clp.yaml was first committed, and HEAD as it would merge.",
		Example: "  clp audit\n  clp audit v1.0..main",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWorkspace()
			var report *audit.Report
			if err == nil {
				report, err = audit.Run(w, getFirstArg(args))
			}
			if err != nil {
				a.printAnnotated(finding.Of(err), func() {})
				return err
			}
			a.printJSON(report)
			a.printAudit(report)
			return exitUnlessPassed(report.Passed)
		}),
	}
	command.AddCommand(a.decisionCommand(&cobra.Command{
		Use:     "except <finding>",
		Short:   "Accept one finding in the base's history, as a person, and record why",
		Example: "  clp audit except a1b2c3d4e5f --why 'a typo, fixed by hand'",
	}, audit.RecordException))
	return command
}

func (a *app) printAudit(report *audit.Report) {
	var findings finding.List
	for _, f := range report.Findings {
		findings.Add(f.Finding)
	}
	a.printAnnotated(findings, func() {
		a.out.Findings(findings)
		for _, f := range report.Excepted {
			a.out.Line("%s %s %s", terminal.Yellow.Of("excepted:"), f.String(), terminal.Dim.Of("("+f.Exception.By+": "+text.OneLine(f.Exception.Why)+")"))
		}
	})
	rewrittenCount, suffix := 0, ""
	if report.Pending {
		suffix = ", as it would merge"
	}
	for _, landing := range report.Landings {
		if landing.Rewritten {
			rewrittenCount++
		}
	}
	a.out.Line("checked %s in %s..%s%s", text.Count(len(report.Landings), "landing"), git.AbbreviateID(report.Since), git.AbbreviateID(report.Until), suffix)
	if rewrittenCount > 0 {
		a.out.Line("%d came by a squash or rebase merge: their content is checked, but the commits that their evidence names are not on the base", rewrittenCount)
	}
	if report.Passed {
		a.out.Line("%s", terminal.Green.Of("AUDIT: PASS"))
	} else {
		a.out.Line("%s", terminal.Red.Of("AUDIT: FAIL"))
	}
}
