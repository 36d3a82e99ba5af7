package main

import (
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/gate/land"
	"clp/internal/gate/mergegate"
	"clp/internal/lifecycle"
	"clp/internal/ui/terminal"
	"clp/review"
)

func (a *app) reviewCommand() *cobra.Command {
	var verdict string
	var remarks []string
	command := &cobra.Command{
		Use:     "review [change]",
		Short:   "Read a verified change's review package, and record your verdict",
		Long:    "A verdict applies to the package that you read. If the contract or the diff changes, it is void.",
		Example: "  clp review add-order-cancel | less\n  clp review add-order-cancel --verdict fail --finding \"orders/cancel.go:12: stock is released twice\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			if verdict == "" && len(remarks) == 0 {
				return a.reviewChange(getFirstArg(args), nil)
			}
			if verdict != review.Pass && verdict != review.Fail {
				return newUsageError("give --verdict pass or --verdict fail", "%q is not a verdict", verdict)
			}
			answer := &review.Answer{Verdict: verdict}
			for _, remark := range remarks {
				answer.Findings = append(answer.Findings, review.ParseRemark(remark))
			}
			return a.reviewChange(getFirstArg(args), answer)
		}),
	}
	command.Flags().StringVar(&verdict, "verdict", "", "record this `verdict`: pass or fail")
	command.Flags().StringArrayVar(&remarks, "finding", nil, "a finding, as `file:line: text` or plain text; repeatable")
	return command
}

func (a *app) reviewChange(name string, answer *review.Answer) error {
	w, err := a.openWritableWorkspace()
	if err != nil {
		return err
	}
	s, err := mergegate.Load(w, name)
	if err != nil {
		return err
	}
	current, err := land.PrepareReview(a.ctx, w, s, a.printProgress)
	if err != nil {
		return err
	}
	pkg := current.Package
	if answer == nil {
		if err := lifecycle.OpenRecords(w, s.Name).RecordOffer(pkg.Digest); err != nil {
			return err
		}
		a.printJSON(pkg)
		a.printPackage(pkg)
		if current.Verdict != nil {
			a.out.Heading("The verdict of %s: %s", current.Verdict.By, current.Verdict.Verdict)
			a.out.Findings(current.Verdict.ListFindings())
		}
		if !a.canPromptPerson() || a.out.Columns == 0 { // stdout is a pipe or file
			return nil
		}
		answer, err = a.promptVerdict()
		if answer == nil {
			return err
		}
	}
	verdict, err := land.RecordVerdict(w, a.actor, pkg, *answer)
	if err != nil {
		return err
	}
	a.printJSON(verdict)
	a.out.Line("%s recorded your verdict on %s: %s", terminal.StatusIcon(true), s.Name, verdict.Verdict)
	a.out.Findings(pkg.Warnings)
	if verdict.Passed() {
		a.out.NextCommand("clp merge-gate %s", s.Name)
	} else {
		a.out.NextCommand("fix the code in %s, commit, and run clp land %s", s.Worktree.Dir, s.Name)
	}
	return nil
}

func (a *app) printPackage(pkg *review.Package) {
	description, diff, hasDiff := strings.Cut(pkg.Text, review.DiffHeading)
	a.out.Text("", description)
	if hasDiff {
		for line := range strings.Lines(review.DiffHeading + diff) {
			a.out.DiffLine("", strings.TrimSuffix(line, "\n"))
		}
	}
	a.out.Findings(pkg.Warnings)
}

// promptVerdict returns nil if the user postpones the decision.
func (a *app) promptVerdict() (*review.Answer, error) {
	const later, fail = 0, 2
	choice, err := a.prompter.Select("Does the diff meet the contract?", "Decide later", "Pass", "Fail")
	if err != nil || choice == later {
		return nil, err
	}
	answer := &review.Answer{Verdict: review.Pass}
	for choice == fail {
		remark, err := a.prompter.Input("What is wrong?", "file:line: text; Enter to finish", "")
		answer.Verdict = review.Fail
		if err != nil {
			return nil, err
		} else if remark == "" {
			break
		}
		answer.Findings = append(answer.Findings, review.ParseRemark(remark))
	}
	return answer, nil
}
