package loop

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/secret"
)

func (r *runner) saveDispatchRecord(s *lifecycle.Snapshot) error {
	head, headErr := r.w.ResolveBranch(r.w.GetBranchName(r.Change))
	mergeHead, err := r.w.Git.In(s.Worktree.Top).ResolveCommit("MERGE_HEAD")
	if err = cmp.Or(err, headErr); err != nil {
		return err
	}
	return r.records().Dispatch().Save(lifecycle.Dispatch{Head: head, MergeHead: mergeHead})
}

// reviewCommitsAfterKill reviews the commits of the agent of a killed loop.
func (r *runner) reviewCommitsAfterKill(s *lifecycle.Snapshot) error {
	marker, statErr := os.Stat(r.records().GetPath(lifecycle.DispatchMarker))
	if statErr != nil {
		return r.records().Dispatch().Delete()
	}
	return r.reviewAgentCommits(s, marker.ModTime().Add(proc.KillDelay))
}

// reviewAgentCommits credits the agent with the commits that it made itself, and undoes those that need it.
// A commit dated after agentEnd, unless that is zero, is a person's.
func (r *runner) reviewAgentCommits(s *lifecycle.Snapshot, agentEnd time.Time) error {
	record, err := r.records().Dispatch().Load()
	if record == nil {
		return err
	}
	repo := r.w.Git.In(s.Worktree.Top).Uninterrupted()
	commits, err := repo.ListBranchCommits(r.w.GetBranchName(r.Change), record.Head, r.w.BaseTip)
	var ids []string
	for _, commit := range commits {
		if agentEnd.IsZero() || !commit.Time.After(agentEnd) {
			ids = append(ids, commit.ID)
		}
	}
	if len(ids) > 0 {
		err = r.records().AgentCommits().Update(func(credited *lifecycle.AgentCommits) error {
			credited.IDs = append(credited.IDs, ids...)
			return nil
		})
	}
	if err == nil && len(ids) > 0 && len(ids) == len(commits) {
		err = r.undoUncheckedCommits(repo, commits, record.MergeHead)
	}
	if err != nil {
		return err
	}
	return r.records().Dispatch().Delete()
}

// undoUncheckedCommits takes commits, newest first, off the branch if they may have bypassed a hook,
// have a dotenv file, or conclude the merge of mergeHead. Their files stay, for clp's own commit.
func (r *runner) undoUncheckedCommits(repo git.Repo, commits []git.Commit, mergeHead string) error {
	hooks, hooksErr := repo.FindCommitHooks()
	directories, err := repo.GetDirectories()
	if err = cmp.Or(err, hooksErr); err != nil {
		return err
	}
	tip := commits[0].ID
	target, unchecked := tip, hooks != nil
	for _, commit := range commits {
		if len(commit.Parents) == 2 && commit.Parents[1] == mergeHead {
			if err := files.WriteAtomically(filepath.Join(directories.Git, "MERGE_HEAD"), []byte(mergeHead+"\n")); err != nil {
				return err
			}
			target, unchecked = commit.Parents[0], true
			break
		}
		// A person may approve an amendment or update the branch while the agent works.
		if len(commit.Parents) != 1 || len(commit.Trailers(changes.TrailerApproval)) > 0 {
			break
		}
		target, unchecked = commit.Parents[0], unchecked || slices.ContainsFunc(commit.Files, secret.IsPrivateDotenvFile)
	}
	if !unchecked || target == tip {
		return nil
	}
	r.logProgress("undoing the agent's own commits; their files stay, and clp checks and commits them")
	return repo.MoveBranch(r.w.GetBranchName(r.Change), tip, target, "clp run: undo the agent's commits")
}
