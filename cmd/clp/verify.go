package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/gate/verify"
	"clp/internal/lifecycle"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify [change]",
		Short: "Verify a change's working files: pass or fail",
		Long: "Applies the tree's rules, confirms the approved contract, runs the checks, proves each scenario, and looks for\n" +
			"weakened tests. The rules come from the base branch. The last line is VERIFY: PASS or VERIFY: FAIL.",
		Example: "  clp verify\n  clp verify add-order-cancel --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			result, err := a.verifyChange(getFirstArg(args))
			if err != nil { // fail closed on unreadable input
				result = &lifecycle.VerifyResult{Change: getFirstArg(args), Findings: finding.Of(err), Checks: []lifecycle.CheckResult{}, Proofs: []lifecycle.Proof{}, Waivable: []lifecycle.Waivable{}}
			}
			a.printJSON(result)
			a.printVerifyResult(result)
			if err != nil {
				return exitWith(finding.OutcomeOf(err))
			}
			return exitUnlessPassed(result.Passed)
		}),
	}
}

func (a *app) verifyChange(name string) (*lifecycle.VerifyResult, error) {
	w, err := a.openWorkspace()
	if err != nil {
		return nil, err
	}
	a.log.Findings(w.CheckUncommittedSettings())
	s, err := lifecycle.LoadStarted(w, name)
	if err != nil {
		return nil, err
	}
	return verify.Run(a.ctx, w, s, verify.Options{Progress: a.printProgress})
}

func (a *app) printVerifyResult(result *lifecycle.VerifyResult) {
	a.printAnnotated(result.Findings, func() { a.printVerifyDetails(result) })
	if result.Passed {
		a.out.Line("%s", terminal.Green.Of("VERIFY: PASS"))
	} else {
		a.out.Line("%s", terminal.Red.Of("VERIFY: FAIL"))
	}
}

func (a *app) printVerifyDetails(result *lifecycle.VerifyResult) {
	for _, check := range result.Checks {
		detail := formatDuration(check.Duration)
		if check.FailedCount > 0 {
			detail = fmt.Sprintf("%d failed, %s", check.FailedCount, detail)
		}
		if check.Tests > 0 {
			detail = text.Count(check.Tests, "test") + " passed, " + detail
		}
		a.out.Line("%s %s %s", terminal.StatusIcon(check.Passed), check.Name, terminal.Dim.Of("("+detail+")"))
	}
	canonProvenCount := 0
	for _, proof := range result.Proofs {
		if proof.Canon && proof.Status == lifecycle.Proven {
			canonProvenCount++
		} else {
			a.printProof(proof)
		}
	}
	if canonProvenCount > 0 {
		a.out.Line("%s %s of canon still proven", terminal.StatusIcon(true), text.Count(canonProvenCount, "scenario"))
	}
	for _, waiver := range result.ListWaivers() {
		a.out.Line("%s %s %s", terminal.Yellow.Of("waived:"), waiver.What, terminal.Dim.Of("("+waiver.By+": "+waiver.Why+")"))
	}
	a.out.Findings(result.Findings)
	if proven, total := result.CountProven(); total > 0 {
		a.out.Line("%d of %s proven", proven, text.Count(total, "task"))
	}
}

func getProofIcon(status lifecycle.ProofStatus) terminal.Styled {
	if status == lifecycle.ProofNotRun {
		return terminal.Dim.Of("·")
	}
	return terminal.StatusIcon(status == lifecycle.Proven)
}

// printProof prints a scenario, with the tree of its own steps if it has any.
func (a *app) printProof(proof lifecycle.Proof) {
	if proof.Steps == nil {
		a.out.Line("%s %s %s", getProofIcon(proof.Status), proof.Title, terminal.Dim.Of("("+proof.Summary()+")"))
		return
	}
	a.out.Line("%s %s %s", getProofIcon(proof.Status), proof.Title, terminal.Dim.Of("("+proof.Summary()+", "+formatDuration(proof.Steps.Duration)+")"))
	for i, step := range proof.Steps.Steps {
		connector, icon, detail := "├─", terminal.StatusIcon(step.Status == lifecycle.StepPassed), formatDuration(step.Duration)
		if i == len(proof.Steps.Steps)-1 {
			connector = "└─"
		}
		if step.Status == lifecycle.StepNotRun {
			icon, detail = terminal.Dim.Of("·"), "not run"
		}
		a.out.Line("  %s %s %s %s", terminal.Dim.Of(connector), icon, text.OneLine(step.Name), terminal.Dim.Of("("+detail+")"))
	}
}

func formatDuration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%dms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}

func (a *app) traceCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "trace [change]",
		Short:   "Run the tests, and show each scenario beside its test and result",
		Long:    "Covers canon and, in a change's worktree or given its name, that change. It gives no verdict.",
		Example: "  clp trace\n  clp trace add-order-cancel --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWorkspace()
			var s *lifecycle.Snapshot
			if err == nil && (len(args) > 0 || w.CurrentCheckout.Change() != "") {
				s, err = lifecycle.LoadStarted(w, getFirstArg(args))
			}
			if err != nil {
				return err
			}
			a.printProgress("running the checks")
			proofs, err := verify.Trace(a.ctx, w, s)
			if err == nil {
				a.printTrace(proofs)
			}
			return err
		}),
	}
}

func (a *app) printTrace(proofs []lifecycle.Proof) {
	a.printJSON(struct {
		Scenarios []lifecycle.Proof `json:"scenarios"`
	}{proofs})
	rows := make([]terminal.Row, len(proofs))
	for i, proof := range proofs {
		location := "change"
		if proof.Canon {
			location = "canon"
		}
		rows[i] = append(terminal.Row{getProofIcon(proof.Status)}, terminal.NewRow(proof.ID, location, proof.Boundary+"/"+proof.Requirement, proof.Title, string(proof.Status), proof.Summary())...)
	}
	a.out.Table("", rows)
	unproven := slices.DeleteFunc(slices.Clone(proofs), func(p lifecycle.Proof) bool { return p.Status == lifecycle.Proven })
	a.out.Line("%d of %s proven", len(proofs)-len(unproven), text.Count(len(proofs), "scenario"))
}
