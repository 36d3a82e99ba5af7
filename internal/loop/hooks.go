package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/gate/stopgate"
	"clp/internal/git"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/secret"
	"clp/internal/text"
)

// A rejectionError is a commit that the agent must correct.
type rejectionError struct{ findings finding.List }

func (e *rejectionError) Error() string { return e.findings[0].String() }

func rejectCommit(findings ...finding.Finding) error { return &rejectionError{findings} }

// findHooks returns the commit hooks of the change's worktree, or nil.
func (r *runner) findHooks(s *lifecycle.Snapshot) (*git.CommitHooks, error) {
	hooks, err := r.w.Git.In(s.Worktree.Top).FindCommitHooks()
	if hooks != nil && err == nil {
		hooks.Timeout = config.DefaultTimeout
		hooks.Env, err = r.w.PrepareEnvironment(r.Change)
	}
	return hooks, err
}

// runPreCommit returns a passing result whose files are exactly those that the hook accepted.
// The files that a hook rewrites are verified again, and go through the hook again unless it staged them and exited with 0.
func (r *runner) runPreCommit(ctx context.Context, s *lifecycle.Snapshot, hooks *git.CommitHooks, task string, passed *lifecycle.VerifyResult) (*lifecycle.VerifyResult, error) {
	const maxRewrites = 3
	var rewritten []string
	for run := 1; run <= maxRewrites; run++ {
		before, beforeErr := r.w.WriteWorkingTree(s.Worktree)
		staged, hookErr := hooks.RunPreCommit(passed.Tree)
		after, err := r.w.WriteWorkingTree(s.Worktree)
		if err = cmp.Or(err, beforeErr); err != nil {
			return nil, err
		}
		if before == after && (hookErr != nil || staged == passed.Tree) || hookErr != nil && run == maxRewrites {
			return passed, r.convertHookError(s, hookErr, "correct the files; do not bypass, disable or reconfigure the hook")
		}
		if before == after { // the hook edited only the index, which verify cannot test
			rewritten, err = r.listChangedPaths(passed.Tree, staged)
		} else {
			rewritten, err = r.listChangedPaths(before, after)
		}
		if err != nil {
			return nil, err
		}
		r.logProgress("verifying again, since the pre-commit hook rewrote %s", strings.Join(rewritten, ", "))
		if passed, err = stopgate.Verify(ctx, r.w, r.Change, task); err != nil {
			return nil, err
		}
		if !passed.Passed {
			cause := finding.New("hook-rewrote", "verify fails after the pre-commit hook rewrote files").WithDetail(strings.Join(rewritten, "\n"))
			return nil, rejectCommit(append(finding.List{cause}, passed.Findings.Errors()...)...)
		}
		if passed.Tree == staged {
			return passed, nil
		}
	}
	return nil, rejectCommit(finding.New("hook-rewrote", "after %d runs, what the pre-commit hook stages still differs from the working files", maxRewrites).
		WithDetail(strings.Join(rewritten, "\n")).WithFix("write these files as the hook would stage them, or ignore those that it generates"))
}

// convertHookError turns a failed hook into a rejection, unless it could not run. Other errors are returned unchanged.
func (r *runner) convertHookError(s *lifecycle.Snapshot, err error, fix string) error {
	failure, failed := errors.AsType[*git.HookError](err)
	if !failed {
		return err
	}
	const maxLines = 40
	secret.ScanDirectory(s.Worktree.Top)
	output := text.Tail(secret.Mask(failure.Result.Output()), maxLines)
	if code := failure.Result.ExitCode; code == proc.ExitCannotExecute || code == proc.ExitNotFound {
		return finding.New("no-program", "the %s hook could not run: it %s", failure.Hook, failure.Result.DescribeExit()).WithDetail(output).
			WithFix("install its program, or supply it with worktree.copy or worktree.setup; then run clp run %s", r.Change).Invalid()
	}
	return rejectCommit(finding.New("hook-rejected", "the commit is rejected: %v", failure).WithDetail(output).WithFix("%s", fix))
}

// rejectDotenvFiles rejects the dotenv files with secrets that tree has and none of the parents has.
func (r *runner) rejectDotenvFiles(tree string, parents ...string) error {
	var findings finding.List
	addedCount := map[string]int{}
	for _, parent := range parents {
		edits, err := r.w.Git.Diff(parent, tree, git.PairRenames)
		if err != nil {
			return err
		}
		for _, edit := range edits {
			if !secret.IsPrivateDotenvFile(edit.NewPath) || secret.IsPrivateDotenvFile(edit.OldPath) || edit.New.IsSubmodule() {
				continue
			}
			content, err := r.w.Objects.ReadBlob(edit.New.ID)
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", edit.NewPath, err)
			}
			addedCount[edit.NewPath]++
			if names := secret.ListSecretNames(string(content)); len(names) > 0 && addedCount[edit.NewPath] == len(parents) {
				findings.Add(finding.New("dotenv-file", "clp run does not commit a new dotenv file with values for %s", strings.Join(names, ", ")).At(r.w.ToProjectPath(edit.NewPath), 0).
					WithFix("delete the file, or ignore it and unstage it; placeholders belong in .env.example"))
			}
		}
	}
	if len(findings) > 0 {
		return rejectCommit(findings...)
	}
	return nil
}
