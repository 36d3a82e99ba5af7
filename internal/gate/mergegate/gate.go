// Package mergegate is the third gate: it alone decides whether a change merges, and merges it.
package mergegate

import (
	"cmp"
	"context"
	"strings"
	"time"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
	"clp/internal/testquality/replay"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/review"
)

// A Decision is the gate's result.
type Decision string

// The decisions. Allowed occurs only between Assess and Merge.
const (
	Refused Decision = "refused"
	Waiting Decision = "waiting"
	Allowed Decision = "allowed"
	Merged  Decision = "merged"
	// Ready is a branch that is archived and ready for its pull request.
	Ready Decision = "ready"
)

// An Assessment is the gate's decision and its inputs.
type Assessment struct {
	Change   string       `json:"change"`
	Kind     changes.Kind `json:"kind,omitempty"`
	Decision Decision     `json:"decision"`
	risk.Rating
	Autonomy string `json:"autonomy"`
	// Concerns each rule out an automatic merge.
	Concerns finding.List      `json:"concerns"`
	Proofs   []lifecycle.Proof `json:"proofs"`
	Verdict  *review.Verdict   `json:"verdict"`
	Files    int               `json:"files"`
	Added    int               `json:"lines_added"`
	Removed  int               `json:"lines_removed"`
	// Evaluation is nil for a change that touches no screen.
	Evaluation *lifecycle.Evaluation `json:"evaluation,omitempty"`
	// Head is the commit that was assessed, and At the time of its verdict.
	Head string    `json:"head"`
	At   time.Time `json:"at"`
	// These are set once it has merged. Description is the file that describes a pull request.
	Commit      string `json:"commit,omitempty"`
	Archive     string `json:"archive,omitempty"`
	Description string `json:"description,omitempty"`

	// Snapshot is nil for a change that had already landed.
	Snapshot *lifecycle.Snapshot `json:"-"`
	State    lifecycle.State     `json:"-"`
}

// NewRefusal returns the assessment of a change that was refused before it reached the gate.
func NewRefusal(change string) *Assessment {
	return &Assessment{Change: change, Decision: Refused, Concerns: finding.List{}, Proofs: []lifecycle.Proof{}, At: codec.Now()}
}

// Conclude returns the assessment to report for a landing of change that ended with err. a is nil if it did not reach the gate.
func Conclude(change string, a *Assessment, err error) *Assessment {
	a = cmp.Or(a, NewRefusal(change))
	if finding.OutcomeOf(err) == finding.Waiting {
		a.Decision = Waiting
	}
	return a
}

// Load reads a change for landing: it must be checked out on its own branch, with no edit to a tracked file.
func Load(w *workspace.Workspace, name string) (*lifecycle.Snapshot, error) {
	s, err := lifecycle.LoadStarted(w, name)
	switch {
	case err != nil:
		return nil, err
	case s.Worktree.Change() != s.Name:
		return nil, workspace.NewNotStartedError(s.Name)
	}
	if err := lifecycle.RequireLandable(s); err != nil {
		return s, cmp.Or(s.CheckContract().Refuse(), err) // an edited contract needs an approval, not a commit
	}
	return s, nil
}

// Begin starts a landing. It returns either the assessment of a change that needs no more landing, or the change.
// It refuses at once if a stopped git operation would refuse the merge later.
func Begin(w *workspace.Workspace, name string) (*Assessment, *lifecycle.Snapshot, error) {
	location, err := w.Locate(name)
	if err != nil {
		return nil, nil, err
	}
	branches := []string{w.GetBranchName(location.Name)}
	if location.IsStarted() && !w.UsesPullRequests() {
		branches = append(branches, w.Settings.Base)
	}
	if err := w.RequireIdle(branches...); err != nil {
		return nil, nil, err
	}
	if finished, err := AssessIfFinished(w, location); finished != nil || err != nil {
		return finished, nil, err
	}
	s, err := Load(w, location.Name)
	return nil, s, err
}

// Assess decides whether a change may merge now, must wait for a person, or is refused. The assessment is never nil.
func Assess(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, progress func(string)) (*Assessment, error) {
	records := lifecycle.OpenRecords(w, s.Name)
	state := lifecycle.EvaluateState(s, records.ReadAll())
	if state.Refusal != nil {
		return newAssessment(s, state), state.Refusal
	}
	_, _, err := planArchive(w, s)
	err = recordRefusal(w, s, err)
	if err == nil {
		_, err = replay.Run(ctx, w, s, state.Pass, progress)
	}
	if err != nil {
		state.Refusal = err
	} else {
		state = lifecycle.EvaluateState(s, records.ReadAll())
	}
	return newAssessment(s, state), state.Refusal
}

// recordRefusal returns cause. If that is a refusal, it is recorded so that the change's state shows it.
func recordRefusal(w *workspace.Workspace, s *lifecycle.Snapshot, cause error) error {
	record := lifecycle.OpenRecords(w, s.Name).MergeRefusal()
	if finding.OutcomeOf(cause) != finding.Refused {
		return cmp.Or(cause, record.Delete())
	}
	return cmp.Or(record.Save(lifecycle.NewInterruption(cause, s.Head)), cause)
}

func newAssessment(s *lifecycle.Snapshot, state lifecycle.State) *Assessment {
	a := NewRefusal(s.Name)
	a.Snapshot, a.State, a.Kind, a.Head, a.Autonomy = s, state, s.Change.Kind(), s.Head, s.Settings.Autonomy
	a.Rating, a.Concerns, a.Verdict, a.Evaluation = state.Rating, state.Concerns, state.Verdict, state.Evaluation
	diff, _ := s.Committed.Diff() // the state refuses a diff that cannot be read
	a.Files = len(diff)
	a.Added, a.Removed = diff.CountLines()
	if state.Pass != nil {
		a.Proofs = lifecycle.FilterOwnProofs(state.Pass.Proofs)
	}
	a.Decision = decideMerge(state)
	if state.Refusal == nil {
		a.At = state.Verdict.At
	}
	return a
}

// decideMerge returns Allowed, Waiting or Refused.
func decideMerge(state lifecycle.State) Decision {
	switch {
	case state.Refusal == nil && state.Automatic:
		return Allowed
	case state.Refusal == nil, finding.OutcomeOf(state.Refusal) == finding.Waiting:
		return Waiting
	}
	return Refused
}

// NewWaitError returns the error that says why the merge waits for a person. The concerns are its detail, one on each line.
func (a *Assessment) NewWaitError() error {
	reason, concerns := "autonomy is "+a.Autonomy+" and the risk is "+string(a.Level), []string{}
	if a.Level.Automatic(a.Autonomy) {
		reason = "it has " + text.Count(len(a.Concerns), "open concern")
		for _, concern := range a.Concerns {
			concerns = append(concerns, text.OneLine(concern.String()))
		}
	}
	return finding.New("merge-waits", "the merge of %s waits for a person: %s", a.Change, reason).WithDetail(strings.Join(concerns, "\n")).
		WithFix("run clp merge-gate %s --approve", a.Change).Wait()
}
