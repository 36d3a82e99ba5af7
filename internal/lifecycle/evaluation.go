package lifecycle

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/text"
)

// An EvaluationStatus is where an evaluation stands.
type EvaluationStatus string

// The statuses. EvaluationWaiting means that no evaluator is configured.
const (
	EvaluationWaiting EvaluationStatus = "waiting"
	EvaluationPassed  EvaluationStatus = "passed"
	EvaluationFailed  EvaluationStatus = "failed"
	EvaluationSkipped EvaluationStatus = "skipped"
)

// An Evaluation is an evaluation, bound to the contract and diff that it was made for.
type Evaluation struct {
	Status EvaluationStatus `json:"status"`
	// Digest is the review package's.
	Digest    string          `json:"digest"`
	Threshold int             `json:"threshold"`
	Scenarios []ScenarioScore `json:"scenarios"`
	// By is the evaluator's command, or the person who skipped it.
	changes.Attribution
	// Why is the reason for a skip.
	Why string `json:"why,omitempty"`
	// FailedBefore is set if the same contract and diff have already failed.
	FailedBefore bool `json:"failed_before,omitempty"`
}

// A ScenarioScore is what the evaluator found for one scenario.
type ScenarioScore struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Score is out of 100.
	Score int    `json:"score"`
	Note  string `json:"note"`
	// Screenshots are PNG files, by path from the directory that contains the record.
	Screenshots []string `json:"screenshots"`
}

// ListFailed returns the scenarios that scored under the threshold.
func (r *Evaluation) ListFailed() []ScenarioScore {
	return slices.DeleteFunc(slices.Clone(r.Scenarios), func(s ScenarioScore) bool { return s.Score >= r.Threshold })
}

// evaluationHistory is a change's evaluations, oldest first.
type evaluationHistory struct {
	Records []Evaluation `json:"evaluations"`
}

// ListEvaluations returns all of the change's evaluations, oldest first.
func (r Records) ListEvaluations() ([]Evaluation, error) {
	history, err := r.evaluations().Load()
	return cmp.Or(history, &evaluationHistory{}).Records, err
}

// AddEvaluation records an evaluation, and sets its FailedBefore.
func (r Records) AddEvaluation(evaluation *Evaluation) error {
	evaluation.Scenarios = append([]ScenarioScore{}, evaluation.Scenarios...)
	return r.evaluations().Update(func(history *evaluationHistory) error {
		evaluation.FailedBefore = slices.ContainsFunc(history.Records, func(e Evaluation) bool { return e.Digest == evaluation.Digest && e.Status == EvaluationFailed })
		history.Records = append(history.Records, *evaluation)
		return nil
	})
}

// GetEvaluationsPath returns the file that has the change's evaluations.
func (r Records) GetEvaluationsPath() string { return r.evaluations().Path() }

// CodeEvaluationFailed is the code of the refusal after a failed evaluation.
const CodeEvaluationFailed = "evaluation-failed"

// applyThreshold returns a copy in which a pass must also meet threshold, which may have risen since.
func (r *Evaluation) applyThreshold(threshold int) *Evaluation {
	result := *r
	if result.Status == EvaluationPassed {
		result.Threshold = threshold
	}
	if len(result.ListFailed()) > 0 {
		result.Status = EvaluationFailed
	}
	return &result
}

// getRefusal returns the error for a failed evaluation, or nil. The screenshots are in directory.
func (r *Evaluation) getRefusal(change, directory string) error {
	if r.Status != EvaluationFailed {
		return nil
	}
	var findings finding.List
	for _, scenario := range r.ListFailed() {
		detail := []string{scenario.Note}
		for _, name := range scenario.Screenshots {
			detail = append(detail, filepath.Join(directory, name))
		}
		findings.Add(finding.New("screen", "%s %s scored %d", scenario.ID, scenario.Title, scenario.Score).WithDetail(strings.TrimSpace(strings.Join(detail, "\n"))))
	}
	return append(findings, finding.New(CodeEvaluationFailed, "the screen evaluation failed: every scenario needs %d", r.Threshold).
		WithFix("fix the screen, commit it, and run clp land %s", change)).Refuse()
}

// Summary says in one line how the evaluation went.
func (r *Evaluation) Summary() string {
	switch r.Status {
	case EvaluationWaiting:
		return "waits for an evaluator"
	case EvaluationSkipped:
		return fmt.Sprintf("skipped by %s: %s", r.By, text.OneLine(r.Why))
	}
	lowest := config.MaxScore
	for _, scenario := range r.Scenarios {
		lowest = min(lowest, scenario.Score)
	}
	return fmt.Sprintf("%s, %s, lowest score %d (threshold %d)", r.Status, text.Count(len(r.Scenarios), "scenario"), lowest, r.Threshold)
}
