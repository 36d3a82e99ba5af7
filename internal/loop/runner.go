package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/gate/mergegate"
	"clp/internal/gate/stopgate"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/internal/workspace/start"
)

// A runner is one change's loop. All that it needs to resume is in the worktree and the change's records.
type runner struct {
	Outcome
	options Options
	// dir is the directory in which to open the repository, and after names the changes that must land first.
	dir   string
	after []string

	w         *workspace.Workspace
	agentTime time.Duration
	lastPass  *lifecycle.VerifyResult
}

func (r *runner) logProgress(format string, args ...any) {
	r.options.Progress(r.Change, fmt.Sprintf(format, args...))
}

func (r *runner) records() lifecycle.Records { return lifecycle.OpenRecords(r.w, r.Change) }

func (r *runner) run(ctx context.Context) (err error) {
	defer finding.Recover(&err)
	repo, err := project.Open(ctx, r.dir)
	if err != nil {
		return err
	}
	repo.Notify = func(notice string) { r.logProgress("%s", notice) }
	r.w, err = workspace.New(repo)
	defer r.w.Close()
	if err != nil {
		return err
	}
	location, err := r.w.Locate(r.Change)
	if err != nil {
		return err
	}
	done, err := mergegate.AssessIfFinished(r.w, location)
	if done != nil || err != nil {
		return r.recordLanding(done, err)
	}
	release, err := r.claimLoop(ctx)
	if err != nil {
		return err
	}
	defer release()
	err = r.runStages(ctx)
	if err != nil && ctx.Err() == nil && finding.OutcomeOf(err) != finding.Waiting {
		r.recordFailure(err)
	}
	return err
}

// recordFailure stores cause, so that clp status lists the failed loop.
func (r *runner) recordFailure(cause error) {
	head, err := r.w.ResolveBranch(r.w.GetBranchName(r.Change))
	if head != "" {
		err = r.records().LoopFailure().Save(lifecycle.NewInterruption(cause, head))
	}
	if err != nil {
		r.logProgress("clp status will not show this failure: %v", err)
	}
}

func (r *runner) runStages(ctx context.Context) error {
	if err := r.prepareWorktree(ctx); err != nil {
		return err
	}
	defer r.watchWorktree(ctx)()
	if err := r.resume(ctx); err != nil {
		return err
	}
	err := r.completeTasks(ctx)
	if err != nil || r.options.NoLand {
		r.Status = Passing
		return err
	}
	return r.land(ctx)
}

func (r *runner) claimLoop(ctx context.Context) (release func(), err error) {
	if last, _ := r.records().ReadLoopState(); last == lifecycle.LoopDead {
		r.logProgress("resuming a loop that was killed")
		if err := sleep(ctx, proc.KillDelay); err != nil { // its agent ends within that time
			return nil, err
		}
	}
	return r.records().ClaimLoop()
}

// prepareWorktree gives the change a worktree, and refuses one that contains a person's uncommitted edits.
func (r *runner) prepareWorktree(ctx context.Context) error {
	for _, name := range r.after {
		if base := r.w.TreeAt(r.w.BaseTip); base.FindChange(name) != nil || !base.HasLanded(name) {
			return finding.New("after", "%s comes after %s, which has not landed", r.Change, name).
				WithFix("land %s, then run clp run %s", name, r.Change).Wait()
		}
	}
	location, err := r.w.Locate(r.Change)
	if err != nil {
		return err
	}
	if c := location.Tree.FindChange(r.Change); c != nil && c.Kind() == changes.Explore {
		return finding.New("explore", "%s is a prototype, which has no tasks and never lands", r.Change).
			WithFix("run clp start %s and work there, then clp close %s", r.Change, r.Change).Refuse()
	}
	worktree, err := start.CreateWorktree(ctx, r.w, r.Change)
	if err != nil {
		return err
	}
	r.logProgress("working in %s", worktree.Dir)
	if location.Worktree.Dir == "" {
		return nil
	}
	s, err := lifecycle.LoadStarted(r.w, r.Change)
	if err != nil {
		return err
	}
	if s.Change.Stage() == changes.Edited { // before the handoff that reports the edit is closed
		return s.CheckContract().Refuse()
	}
	if err := r.rejectUserEdits(s); err != nil {
		return err
	}
	return r.reviewCommitsAfterKill(s)
}

// resume finishes a merge in progress, or merges the base if the change has predecessors.
func (r *runner) resume(ctx context.Context) (err error) {
	if err := stopgate.ResetAttempts(r.records()); err != nil {
		return err
	}
	if r.hasDispatchMarker() {
		return cmp.Or(r.writeDispatchMarker(""), r.resolveMerge(ctx, ""))
	}
	if len(r.after) > 0 {
		_, err = r.mergeBaseBranch(ctx)
	}
	return err
}

// completeTasks returns when every task passes and the whole change has passed verify.
func (r *runner) completeTasks(ctx context.Context) error {
	for {
		s, err := r.loadSnapshot()
		if err != nil {
			return err
		}
		progress, _ := r.records().ReadProgress(s.Tasks())
		next := slices.IndexFunc(progress.Tasks, func(f lifecycle.Feature) bool { return f.State != lifecycle.Passing })
		if next < 0 {
			break
		}
		if err := r.runTask(ctx, s, progress, next); err != nil {
			return err
		}
	}
	result, err := stopgate.Verify(ctx, r.w, r.Change, "")
	if err != nil {
		return err
	}
	failure, err := r.commitIfPassed(ctx, result, "", false)
	if err == nil && (!result.Passed || len(failure) > 0) {
		_, err = r.fixFailure(ctx, failure)
	}
	if err == nil {
		r.logProgress("VERIFY: PASS")
	}
	return err
}

// loadSnapshot reloads the change and the settings, since a person may have amended them.
func (r *runner) loadSnapshot() (*lifecycle.Snapshot, error) {
	if err := r.w.Refresh(); err != nil {
		return nil, err
	}
	s, err := lifecycle.LoadStarted(r.w, r.Change)
	if err != nil {
		return nil, err
	}
	return s, cmp.Or(s.CheckContract().Refuse(), s.Merge().Findings.Refuse())
}

func (r *runner) runTask(ctx context.Context, s *lifecycle.Snapshot, progress *lifecycle.Progress, index int) error {
	task := progress.Tasks[index]
	label := fmt.Sprintf("task %d of %d", index+1, len(progress.Tasks))
	r.logProgress("%s: %s", label, task.Title)
	if err := r.activateTask(s, task.ID); err != nil {
		return err
	}
	result, err := r.verifyIfAttempted(ctx, task)
	if err != nil {
		return err
	}
	failure, err := r.commitIfPassed(ctx, result, task.ID, false)
	if err == nil && (!result.Passed || len(failure) > 0) {
		err = r.runAttempts(ctx, s, task.ID, failure)
	}
	if err == nil {
		r.logProgress("%s is passing", label)
	}
	return err
}

// verifyIfAttempted verifies task before an agent is started, if an earlier loop worked on it or its test is known to pass. It skips
// a refactoring, which even a partial diff would prove.
func (r *runner) verifyIfAttempted(ctx context.Context, task lifecycle.Feature) (*lifecycle.VerifyResult, error) {
	attempted := task.State != lifecycle.NotStarted
	if last := r.lastPass; last != nil && last.Proof(task.ID) != nil {
		attempted = attempted || last.Proof(task.ID).Status == lifecycle.Proven
	}
	if !attempted || task.Refactoring {
		return &lifecycle.VerifyResult{}, nil
	}
	return stopgate.Verify(ctx, r.w, r.Change, task.ID)
}

// activateTask makes id the only active task, regardless of what an agent has started or blocked.
func (r *runner) activateTask(s *lifecycle.Snapshot, id string) error {
	return r.records().UpdateProgress(s.Tasks(), func(p *lifecycle.Progress) error {
		for i, feature := range p.Tasks {
			if feature.ID == id {
				p.Tasks[i] = lifecycle.Feature{Task: feature.Task, State: lifecycle.Active}
			} else if feature.State == lifecycle.Active {
				p.Tasks[i].State = lifecycle.NotStarted
			}
		}
		return nil
	})
}

// fixFailure has an agent fix a failure of the whole change, and reports whether any file changed.
func (r *runner) fixFailure(ctx context.Context, failure finding.List) (changed bool, err error) {
	s, err := r.loadSnapshot()
	if err != nil {
		return false, err
	}
	if err := r.runAttempts(ctx, s, "", failure); err != nil {
		return false, err
	}
	return r.lastPass.Tree != s.Working.Tree, nil
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
	return ctx.Err()
}
