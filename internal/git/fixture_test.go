package git

import (
	"os"
	"path/filepath"
	"testing"

	"clp/internal/proc"
)

// createRepository returns a directory that contains the repository "main" with one commit, after script has run in that repository.
func createRepository(t *testing.T, script string) (root string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+role+"_NAME", "Test")
		t.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	runShell(t, root, "git init -q -b main main; cd main; git commit -q --allow-empty -m first; "+script)
	return root
}

func runShell(t *testing.T, dir, script string) {
	t.Helper()
	result, err := proc.Run(t.Context(), proc.Command{Args: []string{"sh", "-exc", script}, Dir: dir})
	if err != nil || !result.OK() {
		t.Fatalf("%v\n%s", err, result.Output())
	}
}

func openRepository(t *testing.T, dir string) Repo {
	t.Helper()
	repo, _, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}
