//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// initProject creates a repository from the txtar files, runs the script install and clp init, and sets autonomy A2 with a reviewer that passes everything.
func initProject(t *testing.T, files, install string, env ...string) shell {
	t.Helper()
	s := newShell(t, env...).inDir("shop")
	s.applyEdits(files)
	s.run(install + "\ngit init -q -b main\nclp init")
	s.applyEdits(`-- clp.yaml --
autonomy: A1
=>
autonomy: A2
review:
  command: >-
    cat >/dev/null; echo '{"verdict":"pass","findings":[]}'
`)
	s.run("git add -A; git commit -qm Start")
	return s
}

// applyEdits applies the txtar archive. A file with a line "=>" has the text above it replaced by the text
// below, a name "a => b" moves a file, a name "+ a" appends to one, and any other file is written.
func (s shell) applyEdits(archive string) {
	s.t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if from, to, moved := strings.Cut(file.Name, " => "); moved {
			s.run("mkdir -p " + filepath.Dir(to) + "; mv " + from + " " + to)
			continue
		}
		name, appended := strings.CutPrefix(file.Name, "+ ")
		existing, _ := os.ReadFile(filepath.Join(s.dir, name))
		content := file.Data
		if old, next, replaced := bytes.Cut(content, []byte("\n=>\n")); replaced {
			if !bytes.Contains(existing, old) {
				s.t.Fatalf("%s does not contain %q", file.Name, old)
			}
			content = bytes.Replace(existing, old, bytes.TrimSuffix(next, []byte("\n")), 1)
		} else if appended {
			content = append(existing, content...)
		}
		s.writeFiles(map[string]string{name: string(content)})
	}
}

// The flags that open a change with one scenario, a bug fix, and a refactoring.
const (
	alignFeature = "--requirement Discount --boundary orders --body 'The shop SHALL give discounts.' --why 'Sellers ask.' " +
		"--scenario '반값 할인' --when 'a price is halved' --then 'half is due'"
	alignBug         = "--kind S --bug --cause rounding --direction 'round down' --impact none"
	alignRefactoring = "--kind S --cause clutter --direction tidy --impact none"
)

// startChange approves and starts a change, and returns its worktree and its task's id.
func (s shell) startChange(change, flags string) (worktree shell, id string) {
	s.t.Helper()
	s.run("clp align " + change + " --yes --start " + flags)
	var list struct{ Tasks []struct{ ID string } }
	if err := json.Unmarshal([]byte(s.run("clp task list --json "+change)), &list); err != nil {
		s.t.Fatal(err)
	}
	return s.worktree(change), list.Tasks[0].ID
}

// worktree returns the shell in a change's worktree.
func (s shell) worktree(change string) shell {
	return s.inDir(filepath.Join("..", filepath.Base(s.dir)+".worktrees", change))
}

// commitEdits applies edits, in which $ID stands for a task's id, and commits them.
func (s shell) commitEdits(edits, id string) {
	s.t.Helper()
	s.applyEdits(strings.ReplaceAll(edits, "$ID", id))
	s.run("git add -A; git commit -qm Work")
}
