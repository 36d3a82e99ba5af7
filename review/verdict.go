package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
)

// The two verdicts.
const (
	Pass = "pass"
	Fail = "fail"
)

// An Answer is a reviewer's output.
type Answer struct {
	Verdict  string   `json:"verdict"`
	Findings []Remark `json:"findings"`
	// Scenarios is required of a reviewer that runs through an agent client.
	Scenarios []ScenarioAnswer `json:"scenarios,omitempty"`
}

// A Remark is one of a reviewer's findings.
type Remark struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A ScenarioAnswer says whether the diff meets one scenario.
type ScenarioAnswer struct {
	ID     string `json:"id"`
	Met    bool   `json:"met"`
	Reason string `json:"reason"`
}

// A Verdict is an answer, bound to the package that it was given for.
type Verdict struct {
	Answer
	Digest string `json:"digest"`
	changes.Attribution
	// Person is set if a person gave it.
	Person bool `json:"person"`
	// FailedBefore is set if the same package has already failed a review. Retrying
	// until the review passes must not lead to an automatic merge.
	FailedBefore bool `json:"failed_before,omitempty"`
}

// Passed reports whether the verdict is a pass.
func (v *Verdict) Passed() bool { return v != nil && v.Verdict == Pass }

// ListFindings converts the verdict's findings and unmet scenarios to a finding.List.
func (v *Verdict) ListFindings() finding.List {
	var remarks finding.List
	for _, remark := range v.Findings {
		remarks.Add(finding.New("review", "%s", remark.Message).At(remark.File, remark.Line))
	}
	for _, scenario := range v.Scenarios {
		if !scenario.Met {
			remarks.Add(finding.New("review", "scenario %s is not met: %s", scenario.ID, scenario.Reason))
		}
	}
	return remarks
}

// CodeFailed is the code of the refusal after a failing review.
const CodeFailed = "review-failed"

// Refusal returns the error for a failing verdict, and nil for a pass.
func (v *Verdict) Refusal(change string) error {
	if v.Passed() {
		return nil
	}
	return append(v.ListFindings(), finding.New(CodeFailed, "the review by %s failed", v.By).WithFix("fix the code, commit it, and run clp land %s", change)).Refuse()
}

// parseAnswer parses raw as exactly one Answer. If needsScenarios is set, it must cover each of tasks.
func parseAnswer(raw []byte, tasks []changes.Task, needsScenarios bool) (Answer, error) {
	var answer Answer
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&answer); err != nil {
		return answer, err
	}
	switch {
	case len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0:
		return answer, errors.New("text follows the JSON")
	case answer.Verdict != Pass && answer.Verdict != Fail:
		return answer, fmt.Errorf(`"verdict" is %q, expected "pass" or "fail"`, answer.Verdict)
	case slices.ContainsFunc(answer.Findings, func(r Remark) bool { return strings.TrimSpace(r.Message) == "" }):
		return answer, errors.New("a finding has no message")
	case answer.Verdict == Pass && slices.ContainsFunc(answer.Scenarios, func(s ScenarioAnswer) bool { return !s.Met }):
		return answer, errors.New("the verdict is pass although a scenario is not met")
	}
	for _, task := range tasks {
		if needsScenarios && !slices.ContainsFunc(answer.Scenarios, func(s ScenarioAnswer) bool { return s.ID == task.ID }) {
			return answer, fmt.Errorf(`"scenarios" has no entry for %s`, task.ID)
		}
	}
	return answer, nil
}
