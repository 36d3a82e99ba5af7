package verify

import (
	"fmt"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/runner/report"
)

func isPassed(test report.Case) bool { return test.Status == report.Passed }

func (v *verifier) reportUnproven(task changes.Task, proof lifecycle.Proof, p prover) {
	newFailure := func(code, format string, args ...any) finding.Finding {
		return finding.New(code, "%q (%s) %s", task.Title, task.ID, fmt.Sprintf(format, args...)).At(task.File, task.Line)
	}
	skippedIndex := slices.IndexFunc(proof.Tests, func(t lifecycle.ProofTest) bool { return t.Status == string(report.Skipped) })
	switch {
	case proof.Steps != nil && !proof.Steps.Passed:
		step := proof.Steps.Steps[slices.IndexFunc(proof.Steps.Steps, func(s lifecycle.StepResult) bool { return s.Status != lifecycle.StepPassed })]
		v.add(newFailure("steps-failed", "failed at the step: %s", step.Name).WithDetail(step.Mismatch).WithFix("change the code until the step passes"))
	case proof.Canon && (skippedIndex >= 0 || proof.Status == lifecycle.ProofMissing):
		failure := newFailure("proof-lost", "landed proven, and its test no longer runs").WithFix("restore the test, with %s in its name", task.ID)
		base, err := v.runBase()
		unprovenOnBase := err == nil && base.Complete && !slices.ContainsFunc(runner.FindTests(proof.Names, report.NewIndex(base.Cases)), isPassed)
		v.addWaivable(failure, unprovenOnBase, task.ID)
	case skippedIndex >= 0:
		v.add(newFailure("proof-skipped", "is not proven: %s was skipped, or is expected to fail", proof.Tests[skippedIndex].Name).WithFix("make it run and pass"))
	case proof.Status == lifecycle.ProofFailed && !proof.Canon:
		v.add(newFailure("proof-failed", "is not proven: its test fails").WithFix("change the code until it passes"))
	case proof.Status == lifecycle.ProofMissing:
		v.add(newFailure("no-proof", "has no test").WithFix("%s", v.suggestTestName(task, p)))
	}
}

// suggestTestName returns the fix for a task without a test, with an example in the syntax of the project's runner.
func (v *verifier) suggestTestName(task changes.Task, p prover) string {
	var runs []string
	for _, check := range v.Settings.Checks {
		if check.Report != "" {
			runs = append(runs, check.Run)
		}
	}
	commands := strings.Join(runs, " ")
	example := fmt.Sprintf("test_%s_… or %q", task.ID, task.ID+" "+task.Title)
	switch {
	case commands == "":
		return "no check has a report to prove it from: have a person add one to " + config.FileName + ", or give the scenario a verify block"
	case strings.Contains(commands, "go test"), strings.Contains(commands, "gotestsum"):
		example = fmt.Sprintf("func Test_%s(t *testing.T)", task.ID)
	case strings.Contains(commands, "pytest"):
		example = fmt.Sprintf("def test_%s():", task.ID)
	case strings.Contains(commands, "cargo"):
		example = fmt.Sprintf("fn %s()", task.ID)
	case strings.Contains(commands, "mvn"), strings.Contains(commands, "gradle"):
		example = fmt.Sprintf("void %s()", task.ID)
	case slices.ContainsFunc([]string{"node", "npx", "npm", "jest", "vitest"}, func(word string) bool { return strings.Contains(commands, word) }):
		example = fmt.Sprintf("test(%q, …)", task.ID+" "+task.Title)
	}
	advice := fmt.Sprintf("write a test with %s in its name, such as %s", task.ID, example)
	if task.Boundary != "" && len(p.index.FindByTitle(task.Title)) > 0 {
		advice += "; its title is ambiguous, since another scenario has the same one"
	}
	return advice
}
