package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/review"
)

const (
	testProposal = "## Why\n\nCustomers order by mistake.\n"
	testDelta    = "## Purpose\n\nOrders, from the moment that a customer places them until they are shipped.\n\n" +
		"## ADDED Requirements\n\n### Requirement: Cancel an order\nThe shop SHALL let a customer cancel.\n\n" +
		"#### Scenario: cancel before shipping\n- **WHEN** a customer cancels\n- **THEN** the order is cancelled\n"
)

// A fixture is the input of EvaluateState for an approved, verified and reviewed change of low risk, at autonomy A2.
type fixture struct {
	*Snapshot
	RecordSet
}

func newCode(tree string, paths ...string) Code {
	return Code{Tree: tree, Paths: func() ([]string, error) { return paths, nil }, Diff: func() (diff codediff.Diff, err error) {
		for _, path := range paths {
			diff = append(diff, codediff.File{NewPath: path})
		}
		return diff, nil
	}}
}

func newFixture(t *testing.T, paths ...string) *fixture {
	t.Helper()
	settings, err := config.Parse([]byte("autonomy: A2\nrisk:\n  high: [auth/]\nui:\n  paths: [web/]\n"))
	if err != nil {
		t.Fatal(err)
	}
	source := files.Edits{"clp/changes/cancel/proposal.md": []byte(testProposal), "clp/changes/cancel/specs/orders/spec.md": []byte(testDelta)}
	tree, err := changes.NewTree(source.Overlay(files.NewDir(t.TempDir())), settings, nil)
	if err != nil {
		t.Fatal(err)
	}
	change, code := tree.LoadChange("cancel"), newCode("tree", paths...)
	change.Approval = &changes.Approval{Digest: change.Digest()}
	s := &Snapshot{
		Name: "cancel", Settings: settings, Head: "head", Spec: tree, Change: change, Working: code, Committed: code,
		CheckContract:   func() finding.List { return nil },
		FindBaseEdit:    func() (*workspace.BaseEdit, error) { return nil, nil },
		ListUncommitted: func() ([]git.Change, error) { return nil, nil },
		IsReverted:      func() (bool, error) { return false, nil },
		FindLastWrite:   func(project.Checkout, ...string) time.Time { return time.Time{} },
	}
	reviewDigest, _ := s.DigestReview() // the diff of newCode has no error
	replayKey, _ := s.DigestReplay()
	return &fixture{s, RecordSet{
		Loop:         LoopNone,
		Verification: &VerifyResult{Passed: true, Tree: code.Tree, Contract: change.Digest()},
		Replay:       &Replay{Key: replayKey},
		Verdicts:     []review.Verdict{{Verdict: review.Pass, Digest: reviewDigest}},
	}}
}

func (f *fixture) editContract() {
	f.Change.Approval.Digest = "older"
	f.CheckContract = func() finding.List { return finding.List{finding.New(changes.CodeEdited, "edited")} }
}

func (f *fixture) addEvaluation(status EvaluationStatus, score int) {
	f.Evaluations = []Evaluation{{Status: status, Digest: f.Verdicts[0].Digest, Scenarios: []ScenarioScore{{Score: score}}}}
}

// An outcome is the comparable part of a State. refusal is the last code of Refusal; waits and concerns are joined with spaces.
type outcome struct {
	stage                    Stage
	refusal, waits, concerns string
	automatic                bool
}

func summarizeState(state State) outcome {
	var waits, concerns []string
	for _, wait := range state.Waits {
		waits = append(waits, string(wait.Kind))
	}
	for _, concern := range state.Concerns {
		concerns = append(concerns, concern.Code)
	}
	result := outcome{stage: state.Stage, waits: strings.Join(waits, " "), concerns: strings.Join(concerns, " "), automatic: state.Automatic}
	for _, refusal := range finding.Of(state.Refusal) {
		result.refusal = refusal.Code
	}
	return result
}

func TestEvaluateState(t *testing.T) {
	mergesAutomatically := outcome{stage: StageMerge, waits: "merge", automatic: true}
	waitsForMerge := func(concerns string) outcome { return outcome{stage: StageMerge, waits: "merge", concerns: concerns} }
	for name, c := range map[string]struct {
		path     string
		modify   func(*fixture)
		expected outcome
	}{
		"every requirement is met": {expected: mergesAutomatically},
		"draft": {modify: func(f *fixture) { f.Head, f.Change.Approval = "", nil },
			expected: outcome{stage: StageDraft, refusal: "not-started", waits: "contract"}},
		"approved": {modify: func(f *fixture) { f.Head = "" }, expected: outcome{stage: StageApproved, refusal: "not-started"}},
		"reverted": {modify: func(f *fixture) { f.Head, f.IsReverted = "", func() (bool, error) { return true, nil } },
			expected: outcome{stage: StageReverted, refusal: "not-started", waits: "reverted"}},
		"contract edited": {modify: (*fixture).editContract, expected: outcome{stage: StageEdited, refusal: changes.CodeEdited, waits: "contract"}},
		"contract edited by the loop's agent": {modify: func(f *fixture) { f.editContract(); f.Handoff = &Handoff{EditedContract: f.Change.Digest()} },
			expected: outcome{stage: StageHandoff, refusal: changes.CodeEdited, waits: "handoff"}},

		"never verified":        {modify: func(f *fixture) { f.Verification = nil }, expected: outcome{stage: StageBuilding, refusal: "not-verified"}},
		"verified another tree": {modify: func(f *fixture) { f.Verification.Tree = "older" }, expected: outcome{stage: StageBuilding, refusal: "verify-stale"}},
		"verified another contract": {modify: func(f *fixture) { f.Verification.Contract = "older" },
			expected: outcome{stage: StageBuilding, refusal: "verify-stale"}},
		"verify failed": {modify: func(f *fixture) { f.Verification.Passed = false }, expected: outcome{stage: StageBuilding, refusal: CodeVerifyFailed}},
		"uncommitted edit": {modify: func(f *fixture) {
			f.ListUncommitted = func() ([]git.Change, error) { return []git.Change{{OldPath: "a.go", NewPath: "a.go"}}, nil }
		}, expected: outcome{stage: StageBuilding, refusal: "uncommitted"}},
		"an untracked file changes neither verdict nor risk": {modify: func(f *fixture) {
			f.Working = newCode("working", "cancel.go", "auth/notes.txt")
			f.ListUncommitted = func() ([]git.Change, error) { return []git.Change{{NewPath: "auth/notes.txt"}}, nil }
		}, expected: mergesAutomatically},

		"a verify of untracked files leaves the PASS": {modify: func(f *fixture) {
			f.Working, f.CommittedVerification = newCode("working", "cancel.go", "notes.txt"), f.Verification
			f.Verification = &VerifyResult{Tree: "working", Contract: f.Change.Digest()}
		}, expected: mergesAutomatically},

		"verdict on another diff": {modify: func(f *fixture) { f.Verdicts[0].Digest = "older" }, expected: outcome{stage: StageBuilding, refusal: CodeNoVerdict}},
		"package offered to a person": {modify: func(f *fixture) { f.Offer, f.Verdicts = &Offer{Digest: f.Verdicts[0].Digest}, nil },
			expected: outcome{stage: StageReview, refusal: CodeNoVerdict, waits: "verdict"}},
		"review failed": {modify: func(f *fixture) { f.Verdicts[0].Verdict = review.Fail },
			expected: outcome{stage: StageRework, refusal: review.CodeFailed, waits: "rework"}},
		"review failed while the loop runs": {modify: func(f *fixture) { f.Verdicts[0].Verdict, f.Loop = review.Fail, LoopRunning },
			expected: outcome{stage: StageRework, refusal: review.CodeFailed}},
		"the newest verdict counts": {modify: func(f *fixture) {
			f.Verdicts = slices.Repeat(f.Verdicts, 2)
			f.Verdicts[0].Verdict, f.Verdicts[1].FailedBefore = review.Fail, true
		}, expected: waitsForMerge("review-retried")},

		"screens without an evaluator": {path: "web/a.html", expected: outcome{stage: StageReview, refusal: CodeEvaluationWaits, waits: "screens"}},
		"screens not yet evaluated": {path: "web/a.html", modify: func(f *fixture) { f.Settings.UI.Evaluator = "evaluate" },
			expected: outcome{stage: StageReview, refusal: CodeNoEvaluation}},
		"screens passed": {path: "web/a.html", modify: func(f *fixture) { f.addEvaluation(EvaluationPassed, 100) }, expected: mergesAutomatically},
		"screens below the current threshold": {path: "web/a.html", modify: func(f *fixture) { f.addEvaluation(EvaluationPassed, 1) },
			expected: outcome{stage: StageRework, refusal: "evaluation-failed", waits: "rework"}},
		"screens skipped": {path: "web/a.html", modify: func(f *fixture) { f.addEvaluation(EvaluationSkipped, 0) }, expected: waitsForMerge("evaluation-skipped")},

		"autonomy A1": {modify: func(f *fixture) { f.Settings.Autonomy = "A1" }, expected: waitsForMerge("")},
		"high risk":   {path: "auth/login.go", expected: waitsForMerge("")},
		"reviewer's finding": {modify: func(f *fixture) { f.Verdicts[0].Findings = []review.Remark{{Message: "slow"}} },
			expected: waitsForMerge("review")},
		"replay's finding": {modify: func(f *fixture) { f.Replay.Findings.Add(finding.New("replayed", "an old test fails")) },
			expected: waitsForMerge("replayed")},
		"replay on an older base": {modify: func(f *fixture) { f.MergeBase = "newer" }, expected: waitsForMerge("not-replayed")},
		"unconfirmed waiver": {modify: func(f *fixture) { f.Verification.Findings.Add(finding.New(CodeWaiverUnconfirmed, "unconfirmed")) },
			expected: waitsForMerge(CodeWaiverUnconfirmed)},
		"built again after a revert": {modify: func(f *fixture) { f.IsReverted = func() (bool, error) { return true, nil } }, expected: waitsForMerge("reverted")},
		"the loop is about to merge": {modify: func(f *fixture) { f.Loop = LoopRunning }, expected: outcome{stage: StageMerge, automatic: true}},
		"the merge failed": {modify: func(f *fixture) { f.MergeRefusal = &Interruption{Reason: "conflict", Head: f.Head} },
			expected: outcome{stage: StageRework, waits: "rework", automatic: true}},
		"an older commit's merge failed": {modify: func(f *fixture) { f.MergeRefusal = &Interruption{Head: "older"} }, expected: mergesAutomatically},

		"a handoff supersedes other waits": {modify: func(f *fixture) { f.Verdicts[0].Verdict, f.Handoff = review.Fail, &Handoff{} },
			expected: outcome{stage: StageHandoff, refusal: review.CodeFailed, waits: "handoff"}},
		"the loop stopped": {modify: func(f *fixture) { f.Verification, f.LoopFailure = nil, &Interruption{} },
			expected: outcome{stage: StageBuilding, refusal: "not-verified", waits: "stopped"}},
		"unreadable record": {modify: func(f *fixture) { f.Unreadable.Add(finding.New("corrupt", "verdicts.json")) },
			expected: outcome{stage: StageBuilding, refusal: "corrupt"}},
		"unreadable history": {modify: func(f *fixture) {
			f.IsReverted = func() (bool, error) { return false, finding.New("git", "git log failed").Invalid() }
		}, expected: outcome{stage: StageBuilding, refusal: "git"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, cmp.Or(c.path, "cancel.go"))
			if c.modify != nil {
				c.modify(f)
			}
			if actual := summarizeState(EvaluateState(f.Snapshot, f.RecordSet)); actual != c.expected {
				t.Errorf("expected %+v, got %+v", c.expected, actual)
			}
		})
	}
}
