package lifecycle

import (
	"cmp"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/storage"
	"clp/internal/workspace"
	"clp/review"
)

// Records reads and writes a change's local records, which are in git's common directory until the change lands.
type Records struct {
	// store is the change's own, and project the one that all changes of the project share.
	store, project storage.Store
}

// OpenRecords returns a change's records. It reads nothing yet.
func OpenRecords(w *workspace.Workspace, change string) Records {
	return Records{w.ChangeStore(change), w.State}
}

// Verification is the last verify of the whole change, or if partial is set, of some of its tasks.
func (r Records) Verification(partial bool) storage.File[VerifyResult] {
	if partial {
		return r.store.File[VerifyResult]("verify-task.json")
	}
	return r.store.File[VerifyResult]("verify.json")
}

// committedVerification is the last verify of the committed code, once a verify of other working files has replaced it.
func (r Records) committedVerification() storage.File[VerifyResult] {
	return r.store.File[VerifyResult]("verify-committed.json")
}

// SaveVerification records result for the change s. A verify of uncommitted files does not void that of the committed code.
func (r Records) SaveVerification(s *Snapshot, result *VerifyResult, partial bool) error {
	record, retained := r.Verification(partial), r.committedVerification()
	var err error
	switch {
	case partial:
	case result.Tree == s.Committed.Tree:
		err = retained.Delete()
	default:
		if last, _ := record.Load(); last != nil && last.Tree == s.Committed.Tree { // an unreadable record is replaced
			err = retained.Save(*last)
		}
	}
	return cmp.Or(err, record.Save(*result))
}

// Approval is this clone's copy of the standing approval, which approve and start write.
func (r Records) Approval() storage.File[changes.Approval] {
	return r.store.File[changes.Approval](changes.ApprovalFile)
}

// Dispatch is where the branch was when the running agent started.
func (r Records) Dispatch() storage.File[Dispatch] { return r.store.File[Dispatch]("dispatch.json") }

// Replay is the last replay of the old tests and of the new proofs.
func (r Records) Replay() storage.File[Replay] { return r.store.File[Replay]("replay.json") }

// Offer is the review package that a person was last given.
func (r Records) Offer() storage.File[Offer] { return r.store.File[Offer]("package.json") }

// Attempts are the failed attempts since the work last made progress.
func (r Records) Attempts() storage.File[Attempts] { return r.store.File[Attempts]("attempts.json") }

// AgentCommits are the commits that were made while an agent of clp run was running.
func (r Records) AgentCommits() storage.File[AgentCommits] {
	return r.store.File[AgentCommits]("agent-commits.json")
}

// MergeRefusal is why the last attempt to merge failed, although every requirement was met.
func (r Records) MergeRefusal() storage.File[Interruption] {
	return r.store.File[Interruption]("merge-refusal.json")
}

// LoopFailure is why the last loop ended without a handoff.
func (r Records) LoopFailure() storage.File[Interruption] {
	return r.store.File[Interruption]("stopped.json")
}

// Interview is the interview's position, whose type only the interview knows.
func (r Records) Interview[T any]() storage.File[T] { return r.store.File[T]("interview.json") }

func (r Records) verdicts() storage.File[verdictHistory] {
	return r.store.File[verdictHistory]("verdicts.json")
}

func (r Records) evaluations() storage.File[evaluationHistory] {
	return r.store.File[evaluationHistory]("evaluations.json")
}

func (r Records) handoffs() storage.File[handoffHistory] {
	return r.store.File[handoffHistory]("handoffs.json")
}

func (r Records) loop() storage.File[loopProcess] { return r.store.File[loopProcess]("run.json") }

func (r Records) progress() storage.File[Progress] { return r.store.File[Progress](changes.TasksFile) }

// waivers returns the change's own waivers, or those that apply to every change.
func (r Records) waivers(everywhere bool) storage.File[Waivers] {
	if everywhere {
		return r.project.File[Waivers](changes.WaiversFile)
	}
	return r.store.File[Waivers](changes.WaiversFile)
}

// An Attachment is a file beside the records that is not JSON. A screenshot's name is one too.
type Attachment string

// The attachments.
const (
	// AgentLog has the last agent's prompt and output.
	AgentLog Attachment = "agent.log"
	// PullRequestText is the description of the change's pull request.
	PullRequestText Attachment = "pull-request.md"
	// DispatchMarker exists while the worktree may have an agent's uncommitted files.
	DispatchMarker Attachment = "dispatched"
	// VerifyMarker has one byte for each verify by stop-gate that began and never ended.
	VerifyMarker Attachment = "judging"
)

// Directory returns the directory of the records and attachments.
func (r Records) Directory() string { return r.store.Path() }

// GetPath returns the path of an attachment.
func (r Records) GetPath(name Attachment) string { return r.store.Path(string(name)) }

// LockRuns waits until nothing else uses the change's ports.
func (r Records) LockRuns() (unlock func(), err error) { return r.store.Lock("runs") }

// A RecordSet is the content of the records that decide a change's state. Any record may be absent.
type RecordSet struct {
	// Directory has the records and their attachments.
	Directory string
	// Verification is the last verify, and CommittedVerification an earlier one of the committed code.
	Verification, CommittedVerification *VerifyResult
	Replay                              *Replay
	Offer                               *Offer
	// Verdicts and Evaluations have the oldest first.
	Verdicts    []review.Verdict
	Evaluations []Evaluation
	Progress    *Progress
	// Handoff is the open one.
	Handoff *Handoff
	Loop    LoopState
	// LoopFailure also stands for a loop that was killed.
	LoopFailure, MergeRefusal *Interruption
	// Unreadable has an error for each unreadable record that a gate depends on, and a warning for any other.
	Unreadable finding.List
}

// ReadAll reads the records that EvaluateState needs.
func (r Records) ReadAll() (set RecordSet) {
	set.Directory = r.Directory()
	var required [3]error
	set.Verification, required[0] = r.Verification(false).Load()
	set.Verdicts, required[1] = r.ListVerdicts()
	set.Evaluations, required[2] = r.ListEvaluations()
	var optional [8]error
	set.Replay, optional[0] = r.Replay().Load()
	set.Offer, optional[1] = r.Offer().Load()
	set.Progress, optional[2] = r.progress().Load()
	set.Handoff, optional[3] = r.FindOpenHandoff()
	set.Loop, optional[4] = r.ReadLoopState()
	set.LoopFailure, optional[5] = r.findLoopFailure()
	set.MergeRefusal, optional[6] = r.MergeRefusal().Load()
	set.CommittedVerification, optional[7] = r.committedVerification().Load()
	for _, err := range required {
		set.Unreadable.Add(finding.Of(err)...)
	}
	for _, err := range optional {
		set.Unreadable.Add(finding.Of(err).AsWarnings()...)
	}
	return set
}

// An ArchivedRecord is one of the records that a landing commits in the archived directory.
type ArchivedRecord[T any] string

// The archived records.
const (
	ArchivedLanding    ArchivedRecord[Landing]        = changes.LandingFile
	ArchivedEvidence   ArchivedRecord[Evidence]       = changes.EvidenceFile
	ArchivedTasks      ArchivedRecord[Progress]       = changes.TasksFile
	ArchivedVerdict    ArchivedRecord[review.Verdict] = changes.VerdictFile
	ArchivedWaivers    ArchivedRecord[Waivers]        = changes.WaiversFile
	ArchivedEvaluation ArchivedRecord[Evaluation]     = changes.EvaluationFile
)

// PathIn returns the record's path in an archived directory.
func (a ArchivedRecord[T]) PathIn(dir string) string { return dir + "/" + string(a) }

// Read returns the record in an archived directory, or nil if it has none.
func (a ArchivedRecord[T]) Read(source files.Source, dir string) (*T, error) {
	return codec.Read[T](source, a.PathIn(dir))
}

// Write adds the record to edits, with secrets masked. A nil record deletes the file.
func (a ArchivedRecord[T]) Write(edits files.Edits, dir string, record *T) {
	edits[a.PathIn(dir)] = nil
	if record != nil {
		edits[a.PathIn(dir)] = storage.EncodeMasked(record)
	}
}
