// Package loop implements clp run: it starts a new agent for each task, and accepts only the gates' results.
package loop

import (
	"cmp"
	"context"
	"slices"

	"clp/changes"
	"clp/internal/agent"
	"clp/internal/finding"
	"clp/internal/gate/mergegate"
	"clp/internal/lifecycle"
	"clp/internal/loop/taskprompt"
	"clp/internal/workspace"
)

// Options are the person's choices for one run.
type Options struct {
	// Jobs is how many changes are worked on at once.
	Jobs   int
	NoLand bool
	Retros RetroRecorder
	// Progress receives each step. It is called from several goroutines.
	Progress func(change, step string)
}

// RetroRecorder receives the failures of a landing.
type RetroRecorder interface {
	RecordEvaluation(w *workspace.Workspace, change string, evaluation *lifecycle.Evaluation)
	RetainFailures(w *workspace.Workspace, change string)
}

// A Status is how far a change got.
type Status string

// Ready is a branch that awaits its pull request, and Passing a change that was not to be landed.
const (
	Landed    Status = "landed"
	Ready     Status = "ready"
	Passing   Status = "passing"
	Waiting   Status = "waiting"
	HandedOff Status = "handoff"
	Failed    Status = "failed"
)

// An Outcome is the result of one change's loop.
type Outcome struct {
	Change string `json:"change"`
	Status Status `json:"status"`
	// Agents counts the processes started. CostUSD and Tokens are zero where the client does not report them.
	Agents   int                   `json:"agents"`
	CostUSD  float64               `json:"cost_usd"`
	Tokens   int                   `json:"tokens"`
	Handoff  *lifecycle.Handoff    `json:"handoff,omitempty"`
	Landing  *mergegate.Assessment `json:"landing,omitempty"`
	Findings finding.List          `json:"findings"`
	Exit     finding.Outcome       `json:"-"`
}

func (o *Outcome) recordExit(err error) {
	o.Findings, o.Exit = finding.Of(err).Sorted(), finding.OutcomeOf(err)
	switch {
	case o.Handoff != nil:
		o.Status = HandedOff
	case o.Exit == finding.Waiting:
		o.Status = Waiting
	case err != nil:
		o.Status = Failed
	}
}

// ListApproved returns the changes that clp run --all selects, and those that it skips because their landing was reverted.
func ListApproved(w *workspace.Workspace) (names, reverted []string, err error) {
	reverts, err := w.ListRevertedApprovals()
	if err != nil {
		return nil, nil, err
	}
	locations, err := w.ListLocations()
	for _, location := range locations {
		switch c := location.Tree.FindChange(location.Name); {
		case c == nil || c.Stage() != changes.Approved || c.Kind() == changes.Explore:
		case reverts[c.Approval.ID()]:
			reverted = append(reverted, location.Name)
		default:
			names = append(names, location.Name)
		}
	}
	return names, reverted, err
}

// Run runs the loop of each change in names, after those of its predecessors.
// The error is for a run that could not begin, or was interrupted.
func Run(ctx context.Context, w *workspace.Workspace, names []string, options Options) ([]*Outcome, error) {
	if err := preflight(ctx, w, options); err != nil {
		return nil, err
	}
	pending, err := createRunners(w, names, options)
	if err != nil {
		return nil, err
	}
	outcomes, running, finished := []*Outcome{}, []*runner{}, make(chan *runner)
	for len(pending)+len(running) > 0 {
		if next := findRunnable(pending, running); next >= 0 && len(running) < options.Jobs && ctx.Err() == nil {
			r := pending[next]
			pending, running = slices.Delete(pending, next, next+1), append(running, r)
			go func() {
				r.recordExit(r.run(ctx))
				finished <- r
			}()
			continue
		}
		if len(running) == 0 {
			break
		}
		r := <-finished
		running, outcomes = slices.DeleteFunc(running, func(other *runner) bool { return other == r }), append(outcomes, &r.Outcome)
	}
	return outcomes, ctx.Err()
}

// findRunnable returns the index of a pending change with no unfinished predecessor, or -1. In a dependency cycle it returns 0,
// and that loop reports the error.
func findRunnable(pending, running []*runner) int {
	unfinished := slices.Concat(pending, running)
	runnable := slices.IndexFunc(pending, func(r *runner) bool {
		return !slices.ContainsFunc(unfinished, func(other *runner) bool { return slices.Contains(r.after, other.Change) })
	})
	if len(running) == 0 {
		return max(runnable, 0)
	}
	return runnable
}

// preflight refuses, before any worktree is made or any token spent, a run that could not finish.
func preflight(ctx context.Context, w *workspace.Workspace, options Options) error {
	if err := w.RequireAdopted(); err != nil {
		return err
	}
	_, identityErr := workspace.NewAttribution(w.Repo)
	_, promptErr := taskprompt.Read(w.At(w.BaseTip), w.Root)
	return cmp.Or(agent.Preflight(ctx, w.Settings.Agent.AgentProgram, w.CurrentCheckout.Dir), FindMissingPrograms(ctx, w.Repo, !options.NoLand).Invalid(), identityErr, promptErr)
}

func createRunners(w *workspace.Workspace, names []string, options Options) ([]*runner, error) {
	// A landing removes its worktree, so every loop starts from the base's checkout.
	base, err := w.FindCheckout(w.Settings.Base)
	if err != nil {
		return nil, err
	}
	var runners []*runner
	for _, name := range names {
		location, err := w.Locate(name)
		if err != nil {
			return nil, err
		}
		r := &runner{Change: location.Name, options: options, dir: w.CurrentCheckout.Dir}
		if w.CurrentCheckout.OnChangeBranch() {
			r.dir = cmp.Or(base.Dir, r.dir)
		}
		if c, err := location.LoadChange(); err == nil {
			r.after = c.Proposal.After
		} else if !location.IsStarted() && !w.TreeAt(w.BaseTip).HasLanded(location.Name) {
			return nil, err
		}
		if !slices.ContainsFunc(runners, func(other *runner) bool { return other.Change == r.Change }) {
			runners = append(runners, r)
		}
	}
	return runners, nil
}
