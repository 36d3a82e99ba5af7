package land

import (
	"cmp"
	"context"

	"clp/internal/agent/actor"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/testquality/replay"
	"clp/internal/workspace"
	"clp/review"
)

// A Review is a verified change's package, with the verdict that it has so far.
type Review struct {
	Package *review.Package
	// Verdict is nil if the package has none.
	Verdict *review.Verdict
}

// PrepareReview builds the review package of a change that has passed verify.
func PrepareReview(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, progress func(string)) (Review, error) {
	state := evaluateState(w, s)
	if state.Pass == nil || state.Unreadable.Failed() {
		return Review{}, state.Refusal
	}
	warnings, err := replay.Run(ctx, w, s, state.Pass, progress)
	if err != nil {
		return Review{}, err
	}
	terms, termsErr := w.TreeAt(s.BaseTip).ListEffectiveTerms(s.Change)
	diff, diffErr := s.Committed.Diff()
	pkg := review.Build(review.Input{Change: s.Change, Tasks: s.Tasks(), Glossary: terms, Diff: diff, Warnings: warnings})
	return Review{pkg, state.Verdict}, cmp.Or(termsErr, diffErr)
}

func obtainVerdict(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, host Host) (*review.Verdict, error) {
	current, err := PrepareReview(ctx, w, s, host.ShowProgress)
	if verdict := current.Verdict; err != nil || verdict.Passed() || verdict != nil && verdict.Person {
		return verdict, err
	}
	if reviewer, configured := review.ResolveReviewer(s.Settings); configured {
		host.ShowProgress("running the reviewer")
		return runReviewer(ctx, w, reviewer, current.Package)
	}
	if err := lifecycle.OpenRecords(w, s.Name).RecordOffer(current.Package.Digest); err != nil {
		return nil, err
	}
	answer, err := host.PromptVerdict(current.Package)
	if err != nil {
		return nil, err
	}
	if answer == nil {
		return nil, finding.New("verdict-waits", "no reviewer is configured, so %s waits for a person's verdict", s.Name).
			WithFix("read it with clp review %s, then run clp review %s --verdict pass (or fail)", s.Name, s.Name).Wait()
	}
	return RecordVerdict(w, host.GetActor(), current.Package, *answer)
}

func runReviewer(ctx context.Context, w *workspace.Workspace, reviewer config.AgentProgram, pkg *review.Package) (*review.Verdict, error) {
	command, release, err := w.ResolveCommand(reviewer.Command)
	defer release()
	if err != nil {
		return nil, err
	}
	verdict, err := review.RunReviewer(ctx, w.Settings, command, pkg)
	if err != nil {
		return nil, err
	}
	return verdict, lifecycle.OpenRecords(w, pkg.Change).AddVerdict(verdict)
}

// RecordVerdict records a person's verdict, unless the package is no longer the one that they were given.
func RecordVerdict(w *workspace.Workspace, decider actor.Actor, pkg *review.Package, answer review.Answer) (*review.Verdict, error) {
	records := lifecycle.OpenRecords(w, pkg.Change)
	offer, err := records.Offer().Load()
	if err != nil {
		return nil, err
	}
	if offer != nil && offer.Digest != pkg.Digest {
		return nil, finding.New("package-changed", "%s has changed since its package was shown", pkg.Change).WithFix("read it again: clp review %s", pkg.Change).Refuse()
	}
	attribution, err := workspace.AttributeDecision(w.Repo, decider)
	if err != nil {
		return nil, err
	}
	verdict := &review.Verdict{Answer: answer, Digest: pkg.Digest, Attribution: attribution, Person: true}
	return verdict, records.AddVerdict(verdict)
}
