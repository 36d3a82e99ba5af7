package loop

import (
	"cmp"
	"context"
	"errors"
	"os"

	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/txn"
)

// commitIfPassed puts exactly the files that passed on the change's branch, and records the task with the id
// taskID, or with none every task, as passing. It returns the failure of result, or the commit's rejection.
// allowEmpty gives a commit to an agent that committed its own work: the track record reads its trailer.
func (r *runner) commitIfPassed(ctx context.Context, result *lifecycle.VerifyResult, taskID string, allowEmpty bool) (failure finding.List, err error) {
	if !result.Passed {
		return result.Findings.Errors(), nil
	}
	s, err := r.loadSnapshot()
	if err != nil {
		return nil, err
	}
	if r.hasDispatchMarker() {
		result, err = r.commitFiles(ctx, s, result, taskID, allowEmpty)
	}
	if rejection, rejected := errors.AsType[*rejectionError](err); rejected {
		return rejection.findings, nil
	}
	if err != nil {
		return nil, err
	}
	r.lastPass = result
	return nil, r.recordPassing(s, result, taskID)
}

func (r *runner) recordPassing(s *lifecycle.Snapshot, passed *lifecycle.VerifyResult, taskID string) error {
	if err := r.records().UpdateProgress(s.Tasks(), func(p *lifecycle.Progress) error {
		for i, feature := range p.Tasks {
			selected := taskID == "" && feature.State != lifecycle.Passing || taskID == feature.ID
			if selected && passed.Proof(feature.ID) != nil {
				p.Tasks[i] = lifecycle.Feature{Task: feature.Task, State: lifecycle.Passing, Evidence: passed.TaskEvidence(feature.ID)}
				p.Tasks[i].Evidence.Commit = s.Head
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return os.RemoveAll(r.records().GetPath(lifecycle.DispatchMarker))
}

// commitFiles commits the files that passed, if the hooks accept them, and sets s.Head. It returns the result for the committed files.
// It needs no journal: no ref moves before the last hook has answered, and after a kill it can be done again.
func (r *runner) commitFiles(ctx context.Context, s *lifecycle.Snapshot, passed *lifecycle.VerifyResult, taskID string, allowEmpty bool) (*lifecycle.VerifyResult, error) {
	repo := r.w.Git.In(s.Worktree.Top)
	committed, treeErr := repo.ResolveTree(s.Head)
	mergeHead, err := repo.ResolveCommit("MERGE_HEAD")
	if err = cmp.Or(err, treeErr); err != nil {
		return nil, err
	}
	if committed == passed.Tree && !allowEmpty {
		return passed, r.moveBranch(s, s.Head)
	}
	parents := []string{s.Head}
	if mergeHead != "" {
		parents = append(parents, mergeHead)
	}
	if err := r.rejectDotenvFiles(passed.Tree, parents...); err != nil {
		return nil, err
	}
	hooks, err := r.findHooks(s)
	if hooks != nil && err == nil {
		passed, err = r.runPreCommit(ctx, s, hooks, taskID, passed)
	}
	if err != nil {
		return nil, err
	}
	message, err := r.chooseMessage(s, hooks, passed.Tree, r.listMessages(s, taskID, mergeHead != ""))
	if err != nil {
		return nil, err
	}
	commit, err := repo.CreateCommit(passed.Tree, message, parents...)
	if err == nil {
		err = r.moveBranch(s, commit)
	}
	if err != nil || hooks == nil {
		return passed, err
	}
	if err := hooks.RunPostCommit(); err != nil { // as in git, it cannot undo the commit
		r.logProgress("%v", err)
	}
	return passed, os.RemoveAll(r.getMessageFile())
}

// moveBranch moves the change's branch and the worktree's index from s.Head to commit.
func (r *runner) moveBranch(s *lifecycle.Snapshot, commit string) error {
	repo := r.w.Git.In(s.Worktree.Top).Uninterrupted()
	return r.w.Write(func() (*txn.Plan, error) {
		if err := repo.MoveBranch(r.w.GetBranchName(r.Change), s.Head, commit, "clp run"); err != nil {
			return nil, err
		}
		s.Head = commit
		return nil, repo.ResetIndex()
	})
}
