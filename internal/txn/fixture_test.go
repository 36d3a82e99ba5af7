package txn

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"clp/internal/git"
)

// A fixture is a directory with the repository "main", and its worktree "topic" on the branch clp/topic.
type fixture struct {
	*testing.T
	root     string
	writer   Writer
	messages []string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(root, "gitconfig"))
	f := &fixture{T: t, root: root}
	f.writer = Writer{Git: git.At(t.Context(), filepath.Join(root, "main")), CommonDir: filepath.Join(root, "main", ".git"),
		Notify: func(message string) { f.messages = append(f.messages, message) }}
	f.runShell(`printf '[user]\nname = Test\nemail = test@example.com\n[protocol "file"]\nallow = always\n' >gitconfig
		git init -q -b main main; cd main; commit file base; git worktree add -q -b clp/topic ../topic`)
	return f
}

// runShell runs script in f.root and requires success. "commit FILE TEXT" commits one file, and "write FILE TEXT" makes its directory.
func (f *fixture) runShell(script string) {
	f.Helper()
	const functions = `write() { mkdir -p "$(dirname "$1")"; echo "$2" >"$1"; }; commit() { write "$1" "$2"; git add "$1"; git commit -qm "$2"; }; `
	command := exec.CommandContext(f.Context(), "sh", "-exc", functions+script)
	command.Dir, command.Env = f.root, append(os.Environ(), "ROOT="+f.root)
	if output, err := command.CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s\nmessages: %q", err, output, f.messages)
	}
}

func (f *fixture) resolveCommit(revision string) string {
	f.Helper()
	commit, err := f.writer.Git.ResolveCommit(revision)
	if err != nil {
		f.Fatal(err)
	}
	return commit
}
