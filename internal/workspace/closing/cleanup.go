package closing

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"clp/internal/config"
	"clp/internal/txn"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// PlanCleanup plans the removal of a finished change's branch, worktree and local records.
func PlanCleanup(w *workspace.Workspace, location *workspace.Location) *txn.Cleanup {
	cleanup := &txn.Cleanup{Branch: w.GetBranchName(location.Name), Commit: location.Head, Records: []string{w.ChangeStore(location.Name).Path(), w.TemporaryDir(location.Name), w.IndexCache(location.Name).Path()}}
	if !location.IsStarted() || location.Worktree.Dir == "" {
		return cleanup
	}
	directories, err := w.Git.In(location.Worktree.Top).GetDirectories()
	if err != nil || directories.Git == directories.Common {
		return cleanup
	}
	startRecord := filepath.Join(directories.Git, project.StartRecordFile)
	cleanup.Records = append(cleanup.Records, startRecord)
	cleanup.Worktree = location.Worktree.Top
	for _, check := range w.Settings.Checks {
		if check.Report != "" && check.Report != config.Stdout {
			cleanup.ReportGlobs = append(cleanup.ReportGlobs, w.ToRepositoryPath(filepath.ToSlash(check.Report)))
		}
	}
	if info, err := os.Stat(startRecord); err == nil { // it is written after the worktree is prepared
		cleanup.PreparedAt = info.ModTime()
	}
	checkouts, _ := w.ListCheckouts() // without a main checkout, more files are saved
	if i := slices.IndexFunc(checkouts, func(c project.Checkout) bool { return !c.OnChangeBranch() }); i >= 0 {
		cleanup.MainCheckout = checkouts[i].Top
	}
	cleanup.Before = func() {
		if vars, err := w.BuildIsolationVariables(location.Name); err == nil {
			w.TearDown(context.Background(), location.Worktree, vars)
		}
	}
	return cleanup
}
