package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
)

// An Operation is a git command that has stopped and is not yet continued or aborted.
type Operation struct {
	// Command is git's subcommand, and Dir the checkout that it ran in.
	Command, Dir string
}

// FindOperation returns an operation in any checkout that involves branch, or nil.
func (r Repo) FindOperation(commonDir, branch string) (*Operation, error) {
	worktrees, err := r.ListWorktrees()
	for _, worktree := range worktrees {
		gitDir := FindGitDir(worktree.Dir)
		if worktree.Dir == commonDir { // git lists a submodule, or a checkout with --separate-git-dir, by its git directory
			gitDir = commonDir
		}
		if gitDir == "" {
			continue
		}
		command := findOperationByRef(gitDir, branch)
		if command == "" && worktree.Branch == branch {
			command = r.In(worktree.Dir).findOperationOnHead(gitDir)
		}
		if command != "" {
			return &Operation{command, worktree.Dir}, nil
		}
	}
	return nil, err
}

// findOperationByRef covers the commands that detach HEAD and record the branches that they will return to or move.
func findOperationByRef(gitDir, branch string) string {
	for _, state := range []struct{ file, line, command string }{
		{"rebase-merge/head-name", BranchRefPrefix + branch, "rebase"},
		{"rebase-merge/update-refs", BranchRefPrefix + branch, "rebase"},
		{"rebase-apply/head-name", BranchRefPrefix + branch, "rebase"},
		{"BISECT_START", branch, "bisect"},
	} {
		content, _ := os.ReadFile(filepath.Join(gitDir, state.file))
		if slices.Contains(strings.Fields(string(content)), state.line) {
			return state.command
		}
	}
	return ""
}

// findOperationOnHead covers the commands that leave HEAD on its branch.
func (r Repo) findOperationOnHead(gitDir string) string {
	exists := func(name string) bool { return files.Exists(filepath.Join(gitDir, name)) }
	hasRef := func(name string) bool {
		if !exists("reftable") {
			return exists(name)
		}
		commit, _ := r.ResolveCommit(name)
		return commit != ""
	}
	todo, _ := os.ReadFile(filepath.Join(gitDir, "sequencer", "todo"))
	switch {
	case exists("rebase-apply/applying"):
		return "am"
	case exists("rebase-apply") || exists("rebase-merge"):
		return "rebase"
	case exists("MERGE_HEAD"):
		return "merge"
	case hasRef("REVERT_HEAD") || strings.HasPrefix(string(todo), "revert"):
		return "revert"
	case hasRef("CHERRY_PICK_HEAD") || len(todo) > 0:
		return "cherry-pick"
	}
	return ""
}
