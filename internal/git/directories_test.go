package git

import (
	"fmt"
	"path/filepath"
	"testing"
)

// describeRepository returns the results of the methods that may read files instead of running git.
func describeRepository(repo Repo) string {
	return fmt.Sprintln(repo.GetDirectories()) + fmt.Sprintln(repo.GetCurrentBranch()) + fmt.Sprintln(repo.ListWorktrees()) + fmt.Sprintln(repo.ListRefs(BranchRefPrefix+"clp/")) +
		fmt.Sprintln(repo.ListRefs(BranchRefPrefix+"clp/a", BranchRefPrefix+"main/none", "refs/remotes/origin/main")) + fmt.Sprintln(repo.ResolveCommit(BranchRefPrefix+"main"))
}

func TestFilesAgreeWithGit(t *testing.T) {
	const linked = "git worktree add -q -b clp/a ../topic; "
	for _, test := range []struct {
		name, script string
		needsGit     bool
	}{
		{"loose refs", linked + "git branch clp/ab; git branch clp/b/c; git branch clp-other; git update-ref refs/remotes/origin/main HEAD", false},
		{"packed refs", linked + "git branch clp/b; git tag -a -m tag v1; git pack-refs --all; git commit -q --allow-empty -m second", false},
		{"detached and unborn", "git worktree add -q --detach ../topic; git worktree add -q ../b; git -C ../b switch -q --orphan unborn", false},
		{"deleted, locked and moved", linked + "for n in x y z; do git worktree add -q ../$n; done; git worktree lock ../y; rm -r ../x ../y; git worktree move ../z ../a", false},
		{"symbolic branch", linked + "git symbolic-ref refs/heads/clp/alias refs/heads/clp/a; git -C ../topic symbolic-ref HEAD refs/heads/clp/alias", true},
		{"lock file and broken ref", linked + "cp .git/refs/heads/main .git/refs/heads/clp/b.lock; echo text >.git/refs/heads/clp/c", true},
		{"non-ASCII branch", "git worktree add -q -b clp/주문 ../topic", true},
		{"bare", linked + "git config core.bare true", true},
		{"separate git directory", "git init -q --separate-git-dir ../storage; " + linked, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := filepath.Join(createRepository(t, test.script), "topic")
			repo, expected := openRepository(t, dir), describeRepository(At(t.Context(), dir))
			if !test.needsGit {
				t.Setenv("PATH", "")
			}
			if actual := describeRepository(repo); actual != expected {
				t.Errorf("actual:\n%sexpected:\n%s", actual, expected)
			}
		})
	}
}

func TestOpenRepoSeesLaterUpdates(t *testing.T) {
	dir := filepath.Join(createRepository(t, ""), "main")
	repo := openRepository(t, dir)
	describe := func(repo Repo) string { return describeRepository(repo) + fmt.Sprintln(repo.ResolveTree("HEAD")) }
	describe(repo)
	runShell(t, dir, "echo text >file; git add file; git commit -qm second; git switch -qc clp/a; git worktree add -q ../topic main; git init -q nested")
	for _, dir := range []string{dir, filepath.Join(dir, "nested")} {
		if actual, expected := describe(repo.In(dir)), describe(At(t.Context(), dir)); actual != expected {
			t.Errorf("actual:\n%sexpected:\n%s", actual, expected)
		}
	}
}
