package stopgate

import (
	"os"
	"path/filepath"

	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/text"
	"clp/internal/workspace"
)

// MergeTask is dispatched instead of a task id while a merge of the base is in progress. An unfinished merge
// cannot be verified, so the agent may stop once no conflict markers remain, and the merge commit is verified later.
const MergeTask = "merge"

var conflictMarker = text.Pattern(`(?m)^(?:<{7}|>{7}) `)

func verifyMergeResolution(w *workspace.Workspace, change string) (*lifecycle.VerifyResult, error) {
	s, err := lifecycle.LoadStarted(w, change)
	if err != nil {
		return nil, err
	}
	mergeHead, err := w.Git.In(s.Worktree.Top).ResolveCommit("MERGE_HEAD")
	result := &lifecycle.VerifyResult{Change: change, Tree: s.Working.Tree}
	if mergeHead != "" {
		result.Findings, err = findUnresolvedConflicts(w, s, mergeHead)
	}
	result.Passed = !result.Findings.Failed()
	return result, err
}

func findUnresolvedConflicts(w *workspace.Workspace, s *lifecycle.Snapshot, mergeHead string) (findings finding.List, err error) {
	_, conflicted, err := w.Git.MergeCommits(s.Head, mergeHead)
	for _, name := range conflicted {
		content, _ := os.ReadFile(filepath.Join(s.Worktree.Top, name)) // deleting a file also resolves its conflict
		if conflictMarker().Match(content) {
			findings.Add(finding.New("code-conflict", "conflict markers are left").At(w.ToProjectPath(name), 0).WithFix("preserve the intent of both sides, and remove the markers"))
		}
	}
	return findings, err
}
