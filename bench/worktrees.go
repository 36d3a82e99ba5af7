//go:build unix

package main

import "fmt"

// benchmarkWorktrees times status with ten verified worktrees, and stop-gate in one with a large ignored directory.
func benchmarkWorktrees() {
	dir, worktrees := createLargeProject(10)
	for _, worktree := range worktrees {
		newJob(worktree, clpPath, "verify").run()
	}
	for i := range 50_000 {
		writeFile(worktrees[0], fmt.Sprintf("node_modules/m%d/l%d/f%d.js", i/50, i%5, i), "x")
	}
	printTableHeader("The same repository with ten worktrees:", "Command", "Time", "`git status`", "Ratio")
	compareWithGitStatus := func(name string, command job) {
		refreshGitIndexes(dir)
		medians := measureInterleaved(*runCount, newJob(dir, "git", "status"), command)
		printRow(name, medians[1].String(), medians[0].String(), medians[1].formatRatio(medians[0]))
	}
	compareWithGitStatus("`stop-gate`, unchanged, with 50,000 ignored files", newStopJob(worktrees[0]))
	compareWithGitStatus("`status`, ten verified worktrees", newJob(dir, clpPath, "status"))
	for _, worktree := range worktrees {
		writeFile(worktree, "src/uncommitted", "x")
	}
	compareWithGitStatus("`status`, each of them with uncommitted work", newJob(dir, clpPath, "status"))
}
