package txn

import (
	"path/filepath"
	"strings"
	"testing"

	"clp/internal/finding"
)

func TestStoppedOperationBlocksItsBranch(t *testing.T) {
	for _, test := range []struct{ name, script, command string }{
		{"merge backend", "git rebase --merge main", "rebase"},
		{"apply backend", "git rebase --apply main", "rebase"},
		{"update-refs", "git switch -c stacked; commit third stacked; git rebase --update-refs main", "rebase"},
		{"am", "git format-patch -1 --stdout main | git am", "am"},
		{"merge", "git merge main", "merge"},
		{"cherry-pick", "git cherry-pick main", "cherry-pick"},
		{"revert", "git revert --no-commit HEAD", "revert"},
		{"sequencer", "git cherry-pick main main~1 || commit file resolved", "cherry-pick"},
		{"bisect", "git bisect start HEAD HEAD~2", "bisect"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.runShell("cd main; commit file main; cd ../topic; commit file topic; commit second topic; " + test.script + " || true")
			tip := f.resolveCommit("clp/topic")
			for _, plan := range []*Plan{
				{RefUpdate: &RefUpdate{Branch: "clp/topic", Old: tip, New: f.resolveCommit("main")}},
				{Cleanup: &Cleanup{Branch: "clp/topic", Commit: tip}},
			} {
				findings := finding.Of(f.writer.Apply(func() (*Plan, error) { return plan, nil }))
				expected := "git " + test.command + " is in progress in " + filepath.Join(f.root, "topic")
				if len(findings) != 1 || findings[0].Code != "git-busy" || !strings.Contains(findings[0].Message, expected) {
					t.Errorf("findings are %v, expected git-busy with %q", findings, expected)
				}
			}
			if f.resolveCommit("clp/topic") != tip {
				t.Error("clp/topic moved")
			}
			if err := f.writer.RequireIdle("main"); err != nil {
				t.Errorf("main is not involved, and is refused: %v", err)
			}
		})
	}
}
