package txn

import (
	"path/filepath"
	"testing"
	"time"
)

func (f *fixture) planCleanup() *Plan {
	return &Plan{Cleanup: &Cleanup{
		Branch: "clp/topic", Commit: f.resolveCommit("clp/topic"), Worktree: filepath.Join(f.root, "topic"),
		MainCheckout: filepath.Join(f.root, "main"), PreparedAt: time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC), ReportGlobs: []string{"out/*.tap"},
	}}
}

// The library has the nested submodule "inner", and is the submodule "lib" of both checkouts.
const submoduleSetup = `git init -q -b main inner; (cd inner; commit file inner)
	git init -q -b main library; (cd library; commit .gitignore '*.db'; git submodule -q add ../inner inner; commit file library)
	cd main; git submodule -q add ../library lib; git commit -qm lib; git submodule -q update --init --recursive
	cd ../topic; git merge -q main; git submodule -q update --init --recursive; `

func TestCleanupLosesNothing(t *testing.T) {
	const ignoreAll = "echo '*' >main/.git/info/exclude; cd topic; "
	for _, test := range []struct{ name, setup, assertions string }{
		{
			"reproducible files", ignoreAll + `write .env same; write ../main/.env same; ln -s file link; ln -s file ../main/link
			write target/CACHEDIR.TAG '` + cacheDirTag + `'; write target/debug/app binary; write src/__pycache__/a.pyc bytecode
			printf 'TAP version 13\nok 1 - a\n1..1\n' >report; mkdir out; mv report out/a.tap
			write web/node_modules/copied/index.js code; touch -t 202001010000 web/node_modules/copied/index.js; write web/node_modules/.vite/results cache
			write node_modules/installed/index.js code; write node_modules/.package-lock.json {}
			write .venv/pyvenv.cfg home; write .venv/lib/python3/site-packages/a.py code; write .venv/lib/python3/site-packages/a-1.dist-info/RECORD a.py`,
			"test ! -e topic; test ! -e topic.saved",
		},
		{
			"unique files", ignoreAll + `write build/notes.md notes; write .env edit; write ../main/.env same; write out/plan.tap prose
			write cache/CACHEDIR.TAG unsigned; write shared/file only; ln -s "$ROOT/topic/shared" ../main/shared; write ../topic.saved/file earlier
			write data/copy same; write ../main/data/copy same; write data/added new`,
			`test ! -e topic; cd topic.saved-2; grep notes build/notes.md; grep edit .env; ls out/plan.tap cache/CACHEDIR.TAG shared/file data/added; test ! -e data/copy`,
		},
		{
			"edits in dependency directories", ignoreAll + `write node_modules/a/index.js code; write node_modules/.package-lock.json {}
			write .venv/pyvenv.cfg home; write .venv/CACHEDIR.TAG '` + cacheDirTag + `'
			git init -q .venv/src/tool; (cd .venv/src/tool; commit file tool); find node_modules .venv -exec touch -t 202001010000 {} +
			write node_modules/a/patched.js edit; write .venv/notes.md notes`,
			`test ! -e topic; cd topic.saved; ls node_modules/a/patched.js .venv/notes.md; test ! -e node_modules/a/index.js; git -C .venv/src/tool show HEAD:file`,
		},
		{"hidden edit", "cd topic; git update-index --skip-worktree file; write file edit", "grep edit topic/file"},
		{"locked worktree", ignoreAll + "write notes.md notes; git worktree lock .", "ls topic/notes.md"},
		{"nested worktree", ignoreAll + "git worktree add -q nested", "git -C topic/nested status"},
		{"clean submodules", submoduleSetup, `test ! -e topic; test ! -e topic.saved; test -z "$(git -C main/lib branch --list 'saved/*')"`},
		{"edit in a nested submodule", submoduleSetup + "write lib/inner/file edit", "grep edit topic/lib/inner/file"},
		{
			"submodule commits, stashes and ignored files", submoduleSetup + `cd lib; write rows.db rows; (cd inner; commit file nested); git add inner; commit file linked
			for text in older newer; do write file $text; git stash -q; done; cd ..; git commit -qam bump; git -C ../main merge -q clp/topic`,
			`test ! -e topic; ls topic.saved/lib/rows.db; cd main; git submodule update --no-fetch --recursive; grep linked lib/file; grep nested lib/inner/file
			cd lib; for text in older newer; do git grep $text $(git for-each-ref --format='%(refname)' refs/heads/saved); done`,
		},
		{
			"submodule that the change adds", `git init -q -b main library; (cd library; commit file library); cd topic; git clone -q ../library lib
			(cd lib; commit file linked); git submodule -q add ../library lib; git commit -qm lib; git -C ../main merge -q clp/topic`,
			"test ! -e topic; cd main; git submodule update --init; grep linked lib/file",
		},
		{
			"submodules with embedded git directories", submoduleSetup + `rm -rf lib ../main/.git/worktrees/topic/modules; git clone -q ../library lib; git clone -q ../inner lib/inner
			cd lib/inner; git switch -qc idea; commit file idea; git switch -q main`,
			"test ! -e topic; test ! -e topic.saved; git -C main/lib/inner log --branches=saved --format=%s | grep idea",
		},
		{
			"deinitialized submodule", submoduleSetup + "(cd lib; git switch -qc idea; commit file idea; git switch -q --detach HEAD~); git submodule -q deinit -f lib; write lib/notes.md notes",
			"test ! -e topic; ls topic.saved/lib/notes.md; git -C main/lib log --branches=saved --format=%s | grep idea",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.runShell(test.setup)
			if err := f.writer.Apply(func() (*Plan, error) { return f.planCleanup(), nil }); err != nil {
				t.Fatal(err)
			}
			f.runShell(test.assertions)
		})
	}
}

func TestRecoveryFinishesSavingIgnoredFiles(t *testing.T) {
	f := newFixture(t)
	f.runShell("echo '*.db' >main/.git/info/exclude; write topic/first.db 1; write topic/second.db 2")
	j, err := f.writer.prepareJournal(f.planCleanup())
	if err == nil {
		err = j.Retire.saveFile("first.db")
	}
	if err != nil {
		t.Fatal(err)
	}
	f.runShell("write topic/after-kill.db 3")
	if err := f.writer.recoverJournal(); err != nil {
		t.Fatal(err)
	}
	f.runShell("test ! -e topic; cd topic.saved; ls first.db second.db after-kill.db")
}
