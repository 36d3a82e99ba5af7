package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
)

// Evidence is the record of the verify that let a change land.
type Evidence struct {
	// Commit is the branch's commit, and Base the commit that it was merged with.
	Commit string        `json:"commit"`
	Base   string        `json:"base"`
	Checks []CheckResult `json:"checks"`
	// Proofs contains the change's own scenarios, and those of canon that it gave a new id.
	Proofs []Proof `json:"proofs"`
}

// Names are what a scenario's tests may be called: its ids and titles, past ones included.
type Names struct {
	IDs    []string `json:"ids"`
	Titles []string `json:"titles,omitempty"`
}

// Join returns the union of two sets of names.
func (n Names) Join(other Names) Names {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return Names{union(n.IDs, other.IDs), union(n.Titles, other.Titles)}
}

// A ProofStatus says whether a scenario holds.
type ProofStatus string

// The statuses. ProofMissing means that nothing proves the scenario, and ProofNotRun that nothing was tried.
const (
	Proven       ProofStatus = "proven"
	ProofFailed  ProofStatus = "failed"
	ProofMissing ProofStatus = "missing"
	ProofNotRun  ProofStatus = "not_run"
)

// A Proof is what showed, or failed to show, that one scenario holds.
type Proof struct {
	ID          string `json:"id"`
	CanonID     string `json:"canon_id,omitempty"`
	Boundary    string `json:"boundary,omitempty"`
	Requirement string `json:"requirement,omitempty"`
	Title       string `json:"title"`
	// Canon is set for a scenario that is not one of the change's tasks.
	Canon  bool         `json:"canon,omitempty"`
	Status ProofStatus  `json:"status"`
	Names  Names        `json:"names"`
	Tests  []ProofTest  `json:"tests,omitempty"`
	Steps  *StepsResult `json:"steps,omitempty"`
}

// A ProofTest is one test that carries a scenario's name.
type ProofTest struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// Summary says in a few words what the proof is.
func (p Proof) Summary() string {
	var parts []string
	if len(p.Tests) > 0 {
		parts = append(parts, p.Tests[0].Name)
	}
	if len(p.Tests) > 1 {
		parts[0] += fmt.Sprintf(" and %d more", len(p.Tests)-1)
	}
	if p.Steps != nil {
		parts = append(parts, text.Count(len(p.Steps.Steps), "step"))
	}
	if parts == nil {
		return map[ProofStatus]string{Proven: "a diff and passing checks", ProofMissing: "no test", ProofNotRun: "not run"}[p.Status]
	}
	return strings.Join(parts, ", ")
}

// TaskEvidence is what the result shows of one task.
func (r *VerifyResult) TaskEvidence(id string) *TaskEvidence {
	return &TaskEvidence{Commit: r.Commit, Tree: r.Tree, At: r.At, Result: "checks passed; " + r.Proof(id).Summary()}
}

// A CheckResult is the outcome of one configured check.
type CheckResult struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// ExitStatus is set unless the command exited with 0, and ReportError if its report could not be read.
	ExitStatus  string `json:"ending,omitempty"`
	ReportError string `json:"problem,omitempty"`
	// Tests counts the tests that passed, and FailedCount those that failed.
	Tests       int           `json:"tests"`
	FailedCount int           `json:"failed,omitempty"`
	Duration    time.Duration `json:"duration_ns"`
}

// A VerifyResult is the outcome of one verify.
type VerifyResult struct {
	Change   string        `json:"change"`
	Passed   bool          `json:"passed"`
	Findings finding.List  `json:"findings"`
	Checks   []CheckResult `json:"checks"`
	Proofs   []Proof       `json:"proofs"`
	// Waivable contains the findings that a person may waive, and those already waived.
	Waivable []Waivable `json:"waivable"`
	// Tree is the git tree that was verified, Commit the branch's commit, and Contract the contract's digest.
	Tree     string    `json:"tree"`
	Commit   string    `json:"commit"`
	Contract string    `json:"contract"`
	At       time.Time `json:"at"`
	// Key identifies all that the result depends on in git and in clp's records, and EnvironmentDigest the rest.
	Key               string `json:"key"`
	EnvironmentDigest string `json:"surroundings,omitempty"`
}

// Proof returns the proof of one of the change's tasks, or nil.
func (r *VerifyResult) Proof(id string) *Proof {
	if i := slices.IndexFunc(r.Proofs, func(p Proof) bool { return p.ID == id && !p.Canon }); i >= 0 {
		return &r.Proofs[i]
	}
	return nil
}

// CountProven counts the change's own tasks that are proven, and all of them.
func (r *VerifyResult) CountProven() (proven, all int) {
	for _, proof := range r.Proofs {
		if !proof.Canon {
			all++
			if proof.Status == Proven {
				proven++
			}
		}
	}
	return proven, all
}

// CodeNoBaseRun is the code of the warning that the base's tests could not be compared with.
const CodeNoBaseRun = "base-not-run"

// StepStatus is how a step ended.
type StepStatus string

// The steps after a failed one are not run.
const (
	StepPassed StepStatus = "passed"
	StepFailed StepStatus = "failed"
	StepNotRun StepStatus = "not_run"
)

// A StepsResult is one run of a block.
type StepsResult struct {
	Passed   bool          `json:"passed"`
	Steps    []StepResult  `json:"steps"`
	Duration time.Duration `json:"duration_ns"`
}

// A StepResult is one run of a step.
type StepResult struct {
	Name     string        `json:"name"`
	Status   StepStatus    `json:"status"`
	Duration time.Duration `json:"duration_ns"`
	// Mismatch sets expected against actual, and is safe to print.
	Mismatch string `json:"mismatch,omitempty"`
	// CouldNotRun marks a failure that says nothing about the project's code: a
	// missing tool, nothing listening, an interrupted run.
	CouldNotRun bool `json:"could_not_run,omitempty"`
}

// Covers reports whether the result is for exactly the git tree and the contract of change.
func (r *VerifyResult) Covers(tree string, change *changes.Change) bool {
	return r.Tree == tree && r.Contract == change.Digest()
}

// FilterOwnProofs returns the proofs of the change's own tasks.
func FilterOwnProofs(proofs []Proof) []Proof {
	return slices.DeleteFunc(append([]Proof{}, proofs...), func(p Proof) bool { return p.Canon })
}

// A Ledger has, by id, each scenario that landed proven.
type Ledger map[string]Names

// ReadLedger reads the evidence in a tree's archive.
func ReadLedger(tree *changes.Tree) (Ledger, error) {
	ledger := Ledger{}
	for _, dir := range tree.ArchiveDirs() {
		evidence, err := ArchivedEvidence.Read(tree.Source, dir)
		if err != nil {
			return nil, err
		}
		for _, proof := range cmp.Or(evidence, &Evidence{}).Proofs {
			if proof.Status == Proven && proof.CanonID != "" {
				ledger[proof.CanonID] = ledger[proof.CanonID].Join(proof.Names)
			}
		}
	}
	return ledger, nil
}
