package lifecycle

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle/risk"
	"clp/internal/testquality/syntax"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/review"
)

// A Stage is how far a change has come.
type Stage string

// The stages.
const (
	StageDraft    Stage = "draft"
	StageApproved Stage = "approved"
	// StageReverted is a contract that the revert of its landing has brought back.
	StageReverted Stage = "reverted"
	// StageReady is a branch that is archived and ready for its pull request.
	StageReady    Stage = "ready"
	StageBuilding Stage = "building"
	// StageEdited is a contract that changed after its approval.
	StageEdited Stage = "edited"
	StageReview Stage = "review"
	// StageRework is a commit that failed its review, its screen evaluation or its merge.
	StageRework  Stage = "rework"
	StageMerge   Stage = "merge"
	StageHandoff Stage = "handoff"
)

// Stages lists the stages in the order in which views show them.
var Stages = []Stage{StageHandoff, StageMerge, StageRework, StageReview, StageEdited, StageBuilding, StageReady, StageReverted, StageApproved, StageDraft}

// The codes of the refusals that a later step of a landing resolves.
const (
	CodeVerifyFailed    = "verify-failed"
	CodeNoVerdict       = "no-verdict"
	CodeNoEvaluation    = "no-evaluation"
	CodeEvaluationWaits = "evaluation-waits"
)

// A State is what follows from a change's snapshot and records. The gates act on it, and the views show it.
type State struct {
	Stage Stage
	// Refusal is the first requirement of a merge that is not met, or nil.
	Refusal error
	// Concerns each rule out an automatic merge.
	Concerns finding.List
	// Automatic is set if the change may merge without a person.
	Automatic bool
	// Waits are the decisions that wait for a person.
	Waits []Wait

	// Pass is the PASS for the approved contract and the committed code, or nil.
	Pass *VerifyResult
	// Verify is nil until the change has been verified.
	Verify *VerifyStatus
	// LastResult is the verify that Verify describes, or nil if that was for another contract.
	LastResult *VerifyResult
	// PassingCount counts the tasks that pass, out of TaskCount.
	PassingCount, TaskCount int
	// Rating is that of the committed code. Its level is "" while there is none.
	Rating risk.Rating
	// Verdict and Evaluation are nil unless they are for the contract and the committed code.
	Verdict    *review.Verdict
	Evaluation *Evaluation
	// ContractErrors keep a draft or an edited contract from approval.
	ContractErrors finding.List
	// Unreadable has what could not be read. If any of it is an error, Refusal is set.
	Unreadable finding.List
}

// requirements lists in order what a merge needs. The first one that is not met sets the stage and the next action.
var requirements = []func(*evaluator) error{
	(*evaluator).requireApproval,
	(*evaluator).requireLandable,
	(*evaluator).requirePass,
	(*evaluator).requireVerdict,
	(*evaluator).requireEvaluation,
}

// An evaluator accumulates one State.
type evaluator struct {
	State
	snapshot *Snapshot
	records  RecordSet
}

// EvaluateState derives a change's state. It writes nothing, and reads only its arguments.
func EvaluateState(snapshot *Snapshot, records RecordSet) State {
	e := &evaluator{Stage: StageBuilding, Concerns: finding.List{}, Unreadable: records.Unreadable, snapshot: snapshot, records: records}
	e.measure()
	if snapshot.ArchivedIn != "" {
		e.evaluateArchive()
		return e.State
	}
	for _, require := range requirements {
		e.Refusal = require(e)
		if e.Refusal != nil {
			break
		}
	}
	if snapshot.IsStarted() {
		e.Concerns = e.listConcerns()
	}
	e.Refusal = cmp.Or(e.Unreadable.Refuse(), e.Refusal)
	if e.Refusal == nil {
		e.awaitMerge()
	}
	e.awaitLoop()
	return e.State
}

func (e *evaluator) evaluateArchive() {
	archive, err := e.snapshot.ReadBranchArchive()
	e.Unreadable.Add(finding.Of(err)...)
	e.Stage, e.Refusal = StageReady, e.refuse("archived", "is already archived on its branch")
	if archive.Landing != nil {
		e.Concerns.Add(archive.Landing.Concerns...)
	}
	if e.Verify != nil { // landing verified the archive's commit, which also has the base's newer code
		e.Verify.Stale = archive.Modified
	}
}

func (e *evaluator) requireApproval() error {
	s := e.snapshot
	change, tree, checkout := s.Change, s.Spec, s.Worktree
	if terms := change.ProposedTerms.Terms(); len(terms) > 0 {
		e.awaitTerms(terms)
	}
	refusal := workspace.NewNotStartedError(s.Name)
	switch {
	case s.IsStarted():
		refusal = s.CheckContract().Refuse()
		if refusal == nil {
			return nil
		}
		e.Stage = StageEdited
		if edit, _ := s.FindBaseEdit(); edit != nil { // CheckContract has reported the error
			change, tree, checkout = edit.Edited, edit.Tree, edit.Checkout
		}
	case change.Stage() == changes.Approved:
		e.Stage = StageApproved
		if e.isReverted() {
			e.Stage = StageReverted
			since := s.FindLastWrite(checkout, change.File(changes.ApprovalFile))
			e.await(WaitReverted, since, "abandon", "its landing was reverted: abandon it, or clp run it by name", change.Approval.ID())
		}
		return refusal
	default:
		e.Stage = Stage(change.Stage())
	}
	e.ContractErrors = tree.FindApprovalErrors(change)
	if len(e.ContractErrors)+len(e.Waits) == 0 && !e.isEditedInRun() {
		e.awaitContract(change, checkout)
	}
	return refusal
}

func (e *evaluator) requireLandable() error { return RequireLandable(e.snapshot) }

// RequireLandable refuses a change that no verify or review could make fit to merge. Untracked files do not count.
func RequireLandable(s *Snapshot) error {
	switch {
	case s.Change.Kind() == changes.Explore:
		return finding.New("explore", "%s is an exploration, and its code never merges", s.Name).WithFix("run clp close %s --answer TEXT", s.Name).Refuse()
	case len(s.Change.ProposedTerms.Entries) > 0:
		return s.Change.CheckPendingTerms()
	}
	edits, err := s.ListUncommitted()
	if !slices.ContainsFunc(edits, func(edit git.Change) bool { return edit.OldPath != "" }) {
		return err
	}
	var names []string
	for _, edit := range edits {
		names = append(names, edit.Path())
	}
	return NewUncommittedError(s, names)
}

// NewUncommittedError refuses a landing because of the uncommitted files names.
func NewUncommittedError(s *Snapshot, names []string) error {
	return finding.New("uncommitted", "%s has uncommitted work", s.Worktree.Top).WithDetail(strings.Join(names, "\n")).
		WithFix("commit your work, list what tools generate in .gitignore, and run clp land %s", s.Name).Refuse()
}

func (e *evaluator) requirePass() error {
	result := e.findVerification(e.snapshot.Committed)
	switch {
	case e.records.Verification == nil:
		return e.refuse("not-verified", "has not been verified")
	case result == nil && e.findVerification(e.snapshot.Working) != nil:
		return e.refuse("verify-stale", "was last verified with uncommitted files")
	case result == nil:
		return e.refuse("verify-stale", "has changed since it was last verified")
	case !result.Passed:
		return e.refuse(CodeVerifyFailed, "failed its last verify")
	}
	e.Pass = result
	return nil
}

func (e *evaluator) requireVerdict() error {
	s, offer := e.snapshot, e.records.Offer
	if e.Verdict != nil {
		refusal := e.Verdict.Refusal(s.Name)
		if refusal != nil {
			e.awaitRework(e.Verdict.At, "review", "the review failed", refusal)
		}
		return refusal
	}
	if _, delegated := review.ResolveReviewer(s.Settings); !delegated && offer != nil && offer.Digest == e.digestReview() {
		e.Stage = StageReview
		e.await(WaitVerdict, offer.At, "review", "verify passed, and you are the reviewer", offer.Digest)
	}
	return e.refuse(CodeNoVerdict, "has no review of its present contract and diff")
}

func (e *evaluator) requireEvaluation() error {
	s := e.snapshot
	needed, err := s.TouchesScreens()
	switch {
	case !needed:
		return err
	case s.Settings.UI.CheckThreshold() != nil:
		return s.Settings.UI.CheckThreshold()
	case e.Evaluation != nil:
		refusal := e.Evaluation.getRefusal(s.Name, e.records.Directory)
		if refusal != nil {
			e.awaitRework(e.Evaluation.At, "land", "the screen evaluation failed", refusal)
		}
		return refusal
	case s.Settings.UI.HasEvaluator():
		e.Stage = StageReview
		if e.Verdict.Person {
			e.await(WaitMerge, e.Verdict.At, "land", "you passed it in review; its screens are next", s.Head)
		}
		return e.refuse(CodeNoEvaluation, "touches the screens, and no evaluator has seen its present contract and diff")
	}
	e.Stage = StageReview
	e.Evaluation = &Evaluation{Status: EvaluationWaiting, Digest: e.Verdict.Digest, Threshold: s.Settings.UI.Threshold, Scenarios: []ScenarioScore{}, At: e.Verdict.At}
	e.await(WaitScreens, e.Verdict.At, "land --skip-evaluation", "no evaluator: skip it, or see clp evaluator", e.Verdict.Digest)
	return finding.New(CodeEvaluationWaits, "%s touches the screens, and ui.evaluator is not set", s.Name).
		WithFix("set one up with clp evaluator, or run clp land %s --skip-evaluation --why TEXT", s.Name).Wait()
}

func (e *evaluator) refuse(code, reason string) error {
	return finding.New(code, "%s %s", e.snapshot.Name, reason).WithFix("run clp land %s", e.snapshot.Name).Refuse()
}

// listConcerns returns all that rules out an automatic merge of the committed code. A landing must have begun for there to be any.
func (e *evaluator) listConcerns() finding.List {
	s, replay := e.snapshot, e.records.Replay
	concerns := finding.List{}
	if replay == nil && e.Verdict == nil {
		return concerns
	}
	if e.isReverted() {
		concerns.Add(finding.New("reverted", "it has landed before under this approval, and was reverted"))
	}
	key, err := s.DigestReplay()
	e.Unreadable.Add(finding.Of(err)...)
	if replay != nil && replay.Key == key {
		concerns.Add(replay.Findings...)
	} else if e.Refusal == nil {
		concerns.Add(finding.New("not-replayed", "the old tests have not been replayed on the present base").WithFix("run clp land %s", s.Name))
	}
	var waivers []Waiver
	if result := e.findVerification(s.Committed); result != nil {
		waivers = ListNeededWaivers(result).Waivers
		concerns.Add(ListVerifyConcerns(result)...)
	}
	concerns.Add(ListDecisionConcerns(e.Verdict, e.Evaluation, waivers)...)
	diff, _ := s.Committed.Diff() // DigestReplay has returned the error
	for _, file := range diff {
		if file.Binary && file.NewPath != "" && syntax.IsCode(file.NewPath) && !strings.Contains(file.NewPath, "testdata/") {
			concerns.Add(finding.New("unreviewed", "this source file is binary, so no reviewer has read it").At(file.NewPath, 0))
		}
	}
	return concerns.AsWarnings()
}

// ListVerifyConcerns returns the warnings of a verify that rule out an automatic merge.
func ListVerifyConcerns(result *VerifyResult) finding.List {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f finding.Finding) bool { return f.Code != CodeNoBaseRun && f.Code != CodeWaiverUnconfirmed })
}

// ListDecisionConcerns returns what rules out an automatic merge in a verdict and an evaluation, which may be nil, and in waivers.
func ListDecisionConcerns(verdict *review.Verdict, evaluation *Evaluation, waivers []Waiver) (concerns finding.List) {
	if verdict != nil {
		concerns = verdict.ListFindings()
	}
	if verdict != nil && verdict.FailedBefore {
		concerns.Add(finding.New("review-retried", "the same contract and diff failed an earlier review"))
	}
	for _, waiver := range waivers {
		concerns.Add(finding.New("waived", "%s waived: %s", waiver.By, waiver.What).WithDetail(waiver.Why))
	}
	if evaluation != nil && evaluation.Status == EvaluationSkipped {
		concerns.Add(finding.New("evaluation-skipped", "%s skipped the screen evaluation", evaluation.By).WithDetail(evaluation.Why))
	}
	if evaluation != nil && evaluation.FailedBefore {
		concerns.Add(finding.New("evaluation-retried", "the same contract and diff failed an earlier screen evaluation"))
	}
	return concerns.AsWarnings()
}

// awaitMerge sets the state of a change that meets every requirement.
func (e *evaluator) awaitMerge() {
	s := e.snapshot
	e.Rating.Level = cmp.Or(e.Rating.Level, risk.Low)
	e.Automatic = e.Rating.Level.Automatic(s.Settings.Autonomy) && len(e.Concerns) == 0
	if refused := e.records.MergeRefusal; refused.appliesTo(s.Head) {
		e.awaitRework(refused.At, "land", "the merge failed", errors.New(refused.Reason))
		return
	}
	e.Stage = StageMerge
	if e.Automatic && e.records.Loop == LoopRunning {
		return
	}
	diff, _ := s.Committed.Diff() // listConcerns has read it
	summary := string(e.Rating.Level) + " risk, " + text.Count(len(diff), "file")
	if len(e.Concerns) > 0 {
		summary += ", " + text.Count(len(e.Concerns), "concern")
	}
	e.await(WaitMerge, e.Verdict.At, "merge-gate", summary, s.Head)
}

// awaitRework sets the state of a commit that a step of the landing refused. A running loop gives that to its agent.
func (e *evaluator) awaitRework(since time.Time, command, failure string, refusal error) {
	e.Stage = StageRework
	if e.records.Loop != LoopRunning {
		e.await(WaitRework, since, command, failure+": "+finding.Of(refusal)[0].String(), e.snapshot.Head)
	}
}

// awaitLoop adds what a loop has left for the person. A handoff supersedes the waits of a landing.
func (e *evaluator) awaitLoop() {
	handoff, failure := e.records.Handoff, e.records.LoopFailure
	switch {
	case handoff != nil && e.Stage == StageEdited && !e.isEditedInRun():
		e.await(WaitHandoff, handoff.At, "handoff", handoff.Reason, handoff.At.String())
	case handoff != nil:
		summary := handoff.Reason
		if e.isEditedInRun() {
			summary = "the contract was edited during a run; " + summary
		}
		e.Stage = StageHandoff
		e.Waits = slices.DeleteFunc(e.Waits, func(wait Wait) bool { return wait.Kind != WaitTerms })
		e.await(WaitHandoff, handoff.At, "handoff", summary, handoff.At.String())
	case failure.appliesTo(e.snapshot.Head) && (e.Stage == StageBuilding || len(e.Waits) == 0 && e.Stage != StageEdited):
		e.await(WaitStopped, failure.At, "run", failure.Reason, failure.At.String())
	}
}

// isEditedInRun reports whether the contract still has the edit with which its loop handed off.
func (e *evaluator) isEditedInRun() bool {
	return e.records.Handoff != nil && e.Stage == StageEdited && e.records.Handoff.EditedContract == e.snapshot.Change.Digest()
}

func (e *evaluator) isReverted() bool {
	reverted, err := e.snapshot.IsReverted()
	e.Unreadable.Add(finding.Of(err)...)
	return reverted
}
