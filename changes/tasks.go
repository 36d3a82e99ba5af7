package changes

import (
	"cmp"
	"strings"

	"clp/internal/text"
	"clp/spec"
)

// A Task is one condition that a finished change must satisfy.
type Task struct {
	ID          string `json:"id"`
	Boundary    string `json:"boundary,omitempty"`
	Requirement string `json:"requirement,omitempty"`
	Title       string `json:"title"`
	Behavior    string `json:"behavior"`
	// Verification describes what proves the task.
	Verification string `json:"verification"`
	File         string `json:"file"`
	Line         int    `json:"line,omitempty"`

	Blocks []spec.VerifyBlock `json:"-"`
	// Refactoring is set where a non-empty diff and passing checks are the proof.
	Refactoring bool `json:"-"`
}

// NewScenarioTask returns the task of proving a scenario.
func NewScenarioTask(boundary, requirement string, scenario spec.Scenario) Task {
	_, behavior, _ := strings.Cut(scenario.Text(), "\n")
	task := Task{
		ID: spec.ID(boundary, requirement, scenario.Title), Boundary: boundary, Requirement: requirement, Title: scenario.Title,
		Behavior: strings.TrimSpace(behavior), File: scenario.File(), Line: scenario.Line, Blocks: scenario.VerifyBlocks(),
	}
	task.Verification = "a passing test whose name contains " + task.ID
	if len(task.Blocks) > 0 {
		task.Verification = "the steps of its verify block"
	}
	return task
}

// Tasks derives a change's tasks from its contract: one for each scenario that it adds or alters.
func (m *Merge) Tasks(c *Change) []Task {
	tasks := []Task{}
	if c.Kind() == Small && len(c.Deltas) == 0 {
		task := Task{ID: spec.ID("", "", c.Name), Title: c.Name, File: c.File(ProposalFile), Refactoring: !c.Proposal.Bug,
			Behavior: cmp.Or(c.Proposal.Text(FieldDirection), c.Proposal.Text(FieldWhy), c.Name)}
		task.Verification = "a reproduction test whose name contains " + task.ID
		if task.Refactoring {
			task.Verification = "a non-empty diff and passing checks"
		}
		return append(tasks, task)
	}
	for _, merged := range m.Specs {
		for _, effect := range merged.Effects {
			for _, scenario := range effect.Scenarios {
				if scenario.Kind.NeedsProof() {
					tasks = append(tasks, NewScenarioTask(merged.Boundary, effect.NameInDelta, scenario.Scenario))
				}
			}
		}
	}
	return tasks
}

// Fingerprint is a digest of the task's Behavior.
func (t Task) Fingerprint() string { return text.Digest(t.Behavior)[:16] }
