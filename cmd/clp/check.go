package main

import (
	"slices"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [change]",
		Short: "Apply the spec tree's rules, without running any project command",
		Long: "Runs the real merge of each open change, the one-place rule and the glossary's rules.\n" +
			"For one change, existing errors in canon and in other changes are ignored.",
		Example: "  clp check\n  clp check add-order-cancel --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			result, err := a.checkTree(getFirstArg(args))
			if err != nil {
				return err
			}
			passed := !result.Findings.Failed()
			if !passed {
				result.Findings.Add(a.warnOfInterruptedWrite()...)
			}
			a.printJSON(struct {
				Passed bool `json:"passed"`
				changes.Report
			}{passed, result})
			a.out.Findings(result.Findings)
			subject := getFirstArg(args)
			if subject == "" {
				subject = text.Count(result.Specs, "spec") + ", " + text.Count(result.Changes, "change")
			}
			a.out.Line("%s %s: %s, %s", terminal.StatusIcon(passed), subject, text.Count(len(result.Findings.Errors()), "error"), text.Count(len(result.Findings.Warnings()), "warning"))
			return exitUnlessPassed(passed)
		}),
	}
}

func (a *app) checkTree(name string) (changes.Report, error) {
	if name == "" {
		tree, err := a.openTree()
		if err != nil {
			return changes.Report{}, err
		}
		report, err := tree.CheckAll()
		if slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Code == changes.CodeEdited }) {
			if w, openErr := a.openWorkspace(); openErr == nil && w.BaseTip != "" {
				report.Findings = w.CorrectCopyFindings(report.Findings)
			}
		}
		if p, findErr := project.Find(a.dir); findErr == nil {
			report.Findings = append(report.Findings, p.Settings.FindUnmatchedGlobs(p.Files)...).Sorted()
		}
		return report, err
	}
	view, err := a.viewChange(name)
	if err != nil {
		return changes.Report{}, err
	}
	return view.Check(), nil
}

// warnOfInterruptedWrite returns a warning if an interrupted write may have caused the other findings.
func (a *app) warnOfInterruptedWrite() finding.List {
	if w, err := a.openWorkspace(); err != nil || !w.HasInterruptedWrite() {
		return nil
	}
	return finding.List{finding.New("interrupted", "a write by clp is unfinished, which may be the cause").WithFix("run clp recover").AsWarning()}
}

// viewChange finds the change called name from any checkout. It runs no git for a draft in the current one.
func (a *app) viewChange(name string) (workspace.ChangeView, error) {
	tree, err := a.openTree()
	if err != nil {
		return workspace.ChangeView{}, err
	}
	if c := tree.FindChange(name); c == nil || c.Approval != nil {
		if w, openErr := a.openWorkspace(); openErr == nil {
			return w.ViewChange(name)
		} else if name == "" {
			return workspace.ChangeView{}, openErr
		}
	}
	c, err := tree.RequireChange(name)
	return workspace.ChangeView{Change: c, Source: tree, Target: tree}, err
}
