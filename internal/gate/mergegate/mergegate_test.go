package mergegate

import (
	"errors"
	"testing"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
)

func TestDecideMerge(t *testing.T) {
	cause := finding.New("code", "message")
	for name, c := range map[string]struct {
		state    lifecycle.State
		expected Decision
	}{
		"automatic":                   {lifecycle.State{Automatic: true}, Allowed},
		"needs approval":              {lifecycle.State{}, Waiting},
		"waits for another decision":  {lifecycle.State{Refusal: cause.Wait()}, Waiting},
		"refused":                     {lifecycle.State{Refusal: cause.Refuse()}, Refused},
		"refusal overrides automatic": {lifecycle.State{Refusal: cause.Refuse(), Automatic: true}, Refused},
		"wait overrides automatic":    {lifecycle.State{Refusal: cause.Wait(), Automatic: true}, Waiting},
		"unreadable input":            {lifecycle.State{Refusal: errors.New("I/O error"), Automatic: true}, Refused},
	} {
		if actual := decideMerge(c.state); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", name, actual, c.expected)
		}
	}
}

func TestWaitErrorGivesTheReason(t *testing.T) {
	concerns := finding.List{finding.New("waived", "first\nconcern"), finding.New("review", "second concern")}
	for _, c := range []struct {
		autonomy       string
		level          risk.Level
		reason, detail string
	}{
		{"A1", risk.Low, "autonomy is A1 and the risk is low", ""},
		{"A2", risk.Medium, "autonomy is A2 and the risk is medium", ""},
		{"A3", risk.High, "autonomy is A3 and the risk is high", ""},
		{"A2", risk.Low, "it has 2 open concerns", "first concern\nsecond concern"},
	} {
		err := (&Assessment{Change: "refund", Autonomy: c.autonomy, Level: c.level, Concerns: concerns}).NewWaitError()
		actual := finding.Of(err)[0]
		if finding.OutcomeOf(err) != finding.Waiting || actual.Message != "the merge of refund waits for a person: "+c.reason || actual.Detail != c.detail {
			t.Errorf("%s risk at %s: got %#v, expected the reason %q and the detail %q", c.level, c.autonomy, actual, c.reason, c.detail)
		}
	}
}

func TestIsAgentCommit(t *testing.T) {
	for message, expected := range map[string]bool{
		"Add refunds":                                                   false,
		"Add refunds\n\nAssisted-by: tool":                              true,
		"Add refunds\n\ngenerated-by: tool":                             true,
		"Add refunds\n\nCo-Authored-By: Claude <noreply@anthropic.com>": true,
		"Add refunds\n\nCo-authored-by: Copilot <bot@example.com>":      true,
		"Add refunds\n\nCo-authored-by: Developer <dev@example.com>":    false,
		"Add refunds\n\nThe codex client needs them.":                   false,
		"Assisted-by: tool":                                             false,
	} {
		if actual := isAgentCommit(git.Commit{Message: message}); actual != expected {
			t.Errorf("%q: got %v, expected %v", message, actual, expected)
		}
	}
}

func TestIsUpdateOf(t *testing.T) {
	bookkeeping := "Update refund\n\n" + changes.TrailerBookkeeping + ": refund\n"
	for name, c := range map[string]struct {
		commit   git.Commit
		expected bool
	}{
		"merge by clp":          {git.Commit{Parents: []string{"head", "base"}, Message: bookkeeping}, true},
		"merge by a person":     {git.Commit{Parents: []string{"head", "base"}, Message: "Merge main"}, false},
		"head is second parent": {git.Commit{Parents: []string{"base", "head"}, Message: bookkeeping}, false},
		"not a merge":           {git.Commit{Parents: []string{"head"}, Message: bookkeeping}, false},
		"root commit":           {git.Commit{Message: bookkeeping}, false},
	} {
		if actual := isUpdateOf(c.commit, "head"); actual != c.expected {
			t.Errorf("%s: got %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestProgramOutputIsStrippedFromCopies(t *testing.T) {
	concerns := finding.List{{Code: "review", Detail: "output"}, {Code: "waived", Detail: "reason"}}
	checks := []lifecycle.CheckResult{{ReportError: "output"}}
	proofs := []lifecycle.Proof{{}, {Steps: &lifecycle.StepsResult{Steps: []lifecycle.StepResult{{Mismatch: "output"}}}}}
	strippedConcerns, strippedChecks, strippedProofs := stripConcernOutput(concerns), stripCheckOutput(checks), stripStepOutput(proofs)
	for _, c := range []struct{ name, actual, expected string }{
		{"concern", strippedConcerns[0].Detail, ""},
		{"waiver's reason", strippedConcerns[1].Detail, "reason"},
		{"check", strippedChecks[0].ReportError, ""},
		{"step", strippedProofs[1].Steps.Steps[0].Mismatch, ""},
		{"original concern", concerns[0].Detail, "output"},
		{"original check", checks[0].ReportError, "output"},
		{"original step", proofs[1].Steps.Steps[0].Mismatch, "output"},
	} {
		if c.actual != c.expected {
			t.Errorf("%s: got %q, expected %q", c.name, c.actual, c.expected)
		}
	}
}
