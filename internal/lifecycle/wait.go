package lifecycle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"clp/changes"
	"clp/glossary"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A WaitKind is what a person is asked to decide.
type WaitKind string

// The kinds of wait.
const (
	WaitTerms    WaitKind = "terms"
	WaitContract WaitKind = "contract"
	WaitHandoff  WaitKind = "handoff"
	WaitVerdict  WaitKind = "verdict"
	// WaitScreens is a change to the screens that has no evaluator.
	WaitScreens WaitKind = "screens"
	WaitRework  WaitKind = "rework"
	WaitMerge   WaitKind = "merge"
	// WaitStopped is a loop that was killed, or that failed without a handoff.
	WaitStopped  WaitKind = "stopped"
	WaitReverted WaitKind = "reverted"
	// WaitPush and WaitMerged are a pull request's branch before it is pushed, and after it has merged.
	WaitPush   WaitKind = "push"
	WaitMerged WaitKind = "merged"
)

// A Wait is one decision that waits for a person.
type Wait struct {
	Kind   WaitKind `json:"kind"`
	Change string   `json:"change"`
	// Summary says on one line what there is to decide.
	Summary string    `json:"summary"`
	Since   time.Time `json:"since"`
	Command string    `json:"command"`
	// Args are the command's arguments after "clp".
	Args []string `json:"-"`
	// Keys distinguish this wait from an earlier one of the same kind.
	Keys []string `json:"-"`
}

// newWait returns a wait that "clp <command> <change>" resolves.
func newWait(change string, kind WaitKind, since time.Time, command, summary string, keys ...string) Wait {
	const maxSummaryWidth = 200
	return Wait{
		Kind: kind, Change: change, Summary: text.Truncate(text.OneLine(secret.Mask(summary)), maxSummaryWidth), Since: since.UTC().Truncate(time.Second),
		Command: "clp " + command + " " + text.ShellQuote(change), Args: append(strings.Fields(command), change), Keys: keys,
	}
}

func (e *evaluator) await(kind WaitKind, since time.Time, command, summary string, keys ...string) {
	e.Waits = append(e.Waits, newWait(e.snapshot.Name, kind, since, command, summary, keys...))
}

func (e *evaluator) awaitTerms(terms []glossary.Term) {
	s := e.snapshot
	var names []string
	for _, term := range terms {
		names = append(names, term.Term)
	}
	e.await(WaitTerms, s.FindLastWrite(s.Worktree, s.Change.File(changes.ProposedFile)), "glossary review", strings.Join(names, ", "), names...)
}

// awaitContract asks for the approval of change, whose files are in checkout.
func (e *evaluator) awaitContract(change *changes.Change, checkout project.Checkout) {
	var paths []string
	for name := range change.Contract {
		paths = append(paths, change.File(name))
	}
	summary, approvalID := cmp.Or(change.Proposal.Reason(), "kind "+string(change.Kind())), ""
	if change.Approval != nil {
		summary, approvalID = "edited since "+change.Approval.By+" approved it", change.Approval.ID()
	}
	e.await(WaitContract, e.snapshot.FindLastWrite(checkout, paths...), "approve", summary, approvalID)
}

// ListPullRequestWaits returns a wait for each archived branch that is not pushed, or that the base now has.
// These changes are no longer open, so they have no snapshot. An empty change means all.
func ListPullRequestWaits(w *workspace.Workspace, change string) (waits []Wait, err error) {
	if !w.UsesPullRequests() || w.BaseTip == "" {
		return nil, nil
	}
	locations, err := w.ListStartedLocations()
	for _, location := range locations {
		name, dir := location.Name, location.Tree.FindLatestArchive(location.Name)
		if change != "" && name != change || location.Tree.FindChange(name) != nil || dir == "" {
			continue
		}
		landing, landingErr := ArchivedLanding.Read(w.At(location.Head), dir)
		merged, mergedErr := ArchivedLanding.Read(w.At(w.BaseTip), dir)
		pushed, refsErr := w.Git.ListRefs("refs/remotes/*/" + w.GetBranchName(name))
		err = cmp.Or(err, landingErr, mergedErr, refsErr)
		switch {
		case landing == nil:
		case merged != nil && merged.Head == landing.Head && merged.Base == landing.Base:
			waits = append(waits, newWait(name, WaitMerged, landing.At, "land", "its pull request has merged: remove its branch and worktree", location.Head))
		case !slices.Contains(slices.Collect(maps.Values(pushed)), location.Head):
			waits = append(waits, newWait(name, WaitPush, landing.At, "land", "ready, and not pushed: this shows how to open its pull request", location.Head))
		}
	}
	return waits, err
}
