package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/gate/land"
	"clp/internal/gate/mergegate"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/retro"
	"clp/internal/text"
	"clp/internal/ui/decision"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/review"
)

func (a *app) landCommand() *cobra.Command {
	return a.landingCommand(land.Land, &cobra.Command{
		Use:   "land [change]",
		Short: "Verify a change, have it reviewed, and hand it to merge-gate",
		Long: "The reviewer gets the contract, the terms and the diff, and no record of the implementation.\n" +
			"With no reviewer configured, you read that package and give the verdict.\n" +
			"A change that touches ui.paths also has its screens evaluated.",
		Example: "  clp land add-order-cancel\n  clp land fix-rounding --approve",
	})
}

func (a *app) mergeGateCommand() *cobra.Command {
	return a.landingCommand(land.RunMergeGate, &cobra.Command{
		Use:     "merge-gate [change]",
		Aliases: []string{"archive"},
		Short:   "Merge a verified, reviewed change and archive it into canon, if the gate allows",
		Long: "Needs a current PASS and a passing verdict. One merge commit brings code, canon, the backlog's row and the\n" +
			"archived directory to the base, after verify has passed on that merged result.",
		Example: "  clp merge-gate add-order-cancel --approve",
	})
}

type landFunc func(context.Context, *workspace.Workspace, string, land.Host) (*mergegate.Assessment, error)

func (a *app) landingCommand(run landFunc, command *cobra.Command) *cobra.Command {
	host := &landHost{app: a}
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().BoolVar(&host.approve, "approve", false, "approve the merge without prompting; it waives no gate")
	command.Flags().BoolVar(&host.skip, "skip-evaluation", false, "land without the screen evaluation, this once; only a person may")
	command.Flags().StringVar(&host.reason, "why", "", "the `reason` for --skip-evaluation, which is recorded with your name")
	command.RunE = withArgs(func(args []string) error { return host.run(run, getFirstArg(args)) })
	return command
}

// A landHost implements land.Host for the terminal.
type landHost struct {
	*app
	approve, skip bool
	reason        string
	verifyResult  *lifecycle.VerifyResult
	w             *workspace.Workspace
}

// skipEvaluation records the skip if --skip-evaluation is set.
func (h *landHost) skipEvaluation(w *workspace.Workspace, name string) error {
	if !h.skip && h.reason == "" {
		return nil
	}
	if !h.skip {
		return newUsageError("give both, or neither", "--why requires --skip-evaluation")
	}
	if err := h.promptIfEmpty(&h.reason, "Why may it land unevaluated?", "--why"); err != nil {
		return err
	}
	return land.SkipEvaluation(w, h.actor, name, h.reason)
}

func (h *landHost) run(run landFunc, name string) error {
	w, err := h.openWritableWorkspace()
	if err != nil {
		return err
	}
	if err := h.skipEvaluation(w, name); err != nil {
		return err
	}
	h.w = w
	assessment, err := run(h.ctx, w, name, h)
	assessment = mergegate.Conclude(name, assessment, err)
	h.printJSON(struct {
		*mergegate.Assessment
		Verify   *lifecycle.VerifyResult `json:"verify,omitempty"`
		Findings finding.List            `json:"findings"`
	}{assessment, h.verifyResult, finding.Of(err).Sorted()})
	if err == nil {
		h.printLanded(w, assessment)
	}
	return err
}

func (a *app) printLanded(w *workspace.Workspace, assessment *mergegate.Assessment) {
	branch := w.GetBranchName(assessment.Change)
	switch {
	case assessment.Decision == mergegate.Ready:
		a.out.Line("%s %s is archived on %s, and ready for a pull request", terminal.StatusIcon(true), assessment.Change, branch)
		a.out.NextCommand("git push -u origin %s && gh pr create --head %s --title %s --body-file %s", branch, branch, assessment.Change, text.ShellQuote(assessment.Description))
	case assessment.Commit == "":
		a.out.Line("%s %s has already landed: %s", terminal.StatusIcon(true), assessment.Change, assessment.Archive)
	default:
		a.out.Line("%s merged %s into %s as %s; it is archived in %s", terminal.StatusIcon(true), assessment.Change, w.Settings.Base, git.AbbreviateID(assessment.Commit), assessment.Archive)
	}
}

func (h *landHost) GetActor() actor.Actor { return h.actor }

func (h *landHost) ShowProgress(step string) { h.printProgress(step) }

func (h *landHost) ShowVerification(result *lifecycle.VerifyResult) {
	h.verifyResult = result
	h.printVerifyResult(result)
}

func (h *landHost) PromptVerdict(pkg *review.Package) (*review.Answer, error) {
	if !h.canPromptPerson() {
		h.out.Findings(pkg.Warnings)
		return nil, nil
	}
	h.printPackage(pkg)
	return h.promptVerdict()
}

func (h *landHost) ShowVerdict(verdict *review.Verdict) {
	h.out.Line("%s review: %s %s", terminal.StatusIcon(verdict.Passed()), verdict.Verdict, terminal.Dim.Of("("+verdict.By+")"))
}

func (h *landHost) RetainFailures(change string) { retro.Recorder{}.RetainFailures(h.w, change) }

func (h *landHost) ShowEvaluation(change string, record *lifecycle.Evaluation) {
	defer retro.Recorder{}.RecordEvaluation(h.w, change, record)
	if record.Status == lifecycle.EvaluationPassed || record.Status == lifecycle.EvaluationFailed {
		h.out.Line("%s screens: %s", terminal.StatusIcon(record.Status == lifecycle.EvaluationPassed), record.Summary())
	}
}

func (h *landHost) PromptMerge(assessment *mergegate.Assessment) (approver actor.Actor, err error) {
	h.printAssessment(assessment)
	approved := h.approve
	if !approved && assessment.Decision == mergegate.Waiting && h.canPromptPerson() {
		approved, err = h.prompter.Confirm(fmt.Sprintf("Merge %s into %s?", assessment.Change, assessment.Snapshot.Settings.Base))
	}
	if approved {
		approver = h.actor
	}
	return approver, err
}

// printAssessment prints the key points of a merge.
func (a *app) printAssessment(assessment *mergegate.Assessment) {
	a.out.Heading("%s (kind %s)", assessment.Change, assessment.Kind)
	decision.PrintFacts(a.out, decision.DescribeLanding(assessment.Snapshot, assessment.State))
	a.out.Findings(assessment.Concerns)
}
