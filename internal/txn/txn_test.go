package txn

import (
	"path/filepath"
	"testing"

	"clp/internal/files"
	"clp/internal/finding"
)

// planSwap moves main and its checkout to the tip of clp/topic.
func (f *fixture) planSwap() *Plan {
	return &Plan{RefUpdate: &RefUpdate{Branch: "main", Old: f.resolveCommit("main"), New: f.resolveCommit("clp/topic"), Checkout: filepath.Join(f.root, "main")}}
}

func TestSwapPreservesUncommittedWork(t *testing.T) {
	for _, test := range []struct{ name, setup, code, assertions string }{
		{"unrelated work", "write other staged; git add other", "", `grep topic file; grep added dir/new; test "$(git status --porcelain)" = 'A  other'`},
		{"same edit", "write file topic", "", `test -z "$(git status --porcelain)"`},
		{"unstaged edit", "write file edit", "in-the-way", "grep edit file; test ! -e dir"},
		{"staged edit", "write file edit; git add file; write file base", "in-the-way", "git show :file | grep edit"},
		{"untracked file", "write dir/new local", "in-the-way", "grep local dir/new; grep base file"},
		{"file in place of a directory", "write dir local", "in-the-way", "grep local dir; grep base file"},
		{"locked ref", "touch .git/refs/heads/main.lock", "ref-refused", "grep base file; test ! -e dir"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.runShell("cd topic; commit file topic; commit dir/new added; cd ../main; " + test.setup)
			plan, code := f.planSwap(), ""
			expectedTip := plan.RefUpdate.New
			if err := f.writer.Apply(func() (*Plan, error) { return plan, nil }); err != nil {
				code, expectedTip = finding.Of(err)[0].Code, plan.RefUpdate.Old
			}
			if tip := f.resolveCommit("main"); code != test.code || tip != expectedTip || f.writer.HasJournal() {
				t.Errorf("code %q, tip %s, pending %t; expected code %q, tip %s and no journal", code, tip, f.writer.HasJournal(), test.code, expectedTip)
			}
			f.runShell("cd main; " + test.assertions)
		})
	}
}

func TestRecoveryFollowsTheRef(t *testing.T) {
	const moveRef = "git update-ref refs/heads/main clp/topic; "
	for _, test := range []struct{ name, afterKill, assertions string }{
		{"ref not moved", "", "grep base file; test ! -e ../record"},
		{"ref moved", moveRef, `grep topic file; grep written ../record; test -z "$(git status --porcelain)"`},
		{"file edited meanwhile", moveRef + "write file edit", "grep edit file; grep topic file.clp-new"},
		{"branch switched meanwhile", "git switch -qc other; " + moveRef, "grep base file; grep written ../record"},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.runShell("cd topic; commit file topic")
			if _, err := f.writer.prepareJournal(f.planSwap().Write(f.root, files.Edits{"record": []byte("written")})); err != nil {
				t.Fatal(err)
			}
			f.runShell("cd main; " + test.afterKill)
			if err := f.writer.recoverJournal(); err != nil || f.writer.HasJournal() {
				t.Fatalf("error %v, pending %t", err, f.writer.HasJournal())
			}
			f.runShell("cd main; " + test.assertions)
		})
	}
}
