package loop

import (
	"context"

	"clp/internal/finding"
	"clp/internal/gate/stopgate"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/workspace/update"
)

// isStaleBaseError reports whether err refuses a landing because the base has advanced.
func isStaleBaseError(err error) bool { return finding.HasCode(err, "code-conflict", "merged-failed") }

// mergeBaseBranch merges the base into the branch, has an agent resolve any conflict, and reports whether the branch moved.
func (r *runner) mergeBaseBranch(ctx context.Context) (moved bool, err error) {
	moved, err = update.MergeBaseIntoBranch(r.w, r.Change)
	if !finding.HasCode(err, "code-conflict") {
		return moved, err
	}
	return true, r.resolveMerge(ctx, finding.Of(err)[0].Detail)
}

// resolveMerge has an agent finish the merge in progress in the worktree, if there is one. conflicted lists the conflicting paths.
func (r *runner) resolveMerge(ctx context.Context, conflicted string) error {
	s, err := r.loadSnapshot()
	if err != nil {
		return err
	}
	mergeHead, err := r.w.Git.In(s.Worktree.Top).ResolveCommit("MERGE_HEAD")
	if mergeHead == "" {
		return err
	}
	r.logProgress("resolving a conflict with %s", r.w.Settings.Base)
	err = r.runAttempts(ctx, s, stopgate.MergeTask, finding.List{
		finding.New("code-conflict", "a merge of %s into this branch is open, with conflicts", r.w.Settings.Base).WithDetail(conflicted).
			WithFix("edit the files so that both sides' behaviour stays; clp commits the merge and then verifies it"),
	})
	if err != nil {
		return err
	}
	if merged, err := r.w.Git.HasAncestor(git.BranchRefPrefix+r.w.GetBranchName(r.Change), mergeHead); merged || err != nil {
		return err
	}
	return r.openHandoff(lifecycle.Handoff{Cause: lifecycle.CauseAgentFailed, Reason: "the agent gave up the merge with " + r.w.Settings.Base})
}
