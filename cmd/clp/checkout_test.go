package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clp/internal/files"
)

// A checkout is a directory in which a Go test runs clp and git.
type checkout struct {
	t   *testing.T
	dir string
	env []string
}

func newCheckout(t *testing.T) checkout {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := checkout{t, filepath.Join(home, "shop"), append(newTestEnvironment(home), "PATH="+os.Getenv("PATH"), "TMPDIR="+home, "TERM=xterm", "NO_COLOR=1")}
	if err := os.Mkdir(c.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	c.run("git", "init", "--quiet", "--initial-branch=main")
	return c
}

// newShop returns a repository with the shop fixture committed.
func newShop(t *testing.T) checkout {
	t.Helper()
	c := newCheckout(t)
	if err := unpackFixture("shop", c.dir); err != nil {
		t.Fatal(err)
	}
	c.commitAll()
	return c
}

func (c checkout) worktree(change string) checkout {
	c.dir = filepath.Join(c.dir+".worktrees", change)
	return c
}

func (c checkout) newCommand(args ...string) *exec.Cmd {
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env = c.dir, c.env
	return command
}

// runForExitCode returns a program's combined output and its exit code, which is -1 if it did not start.
func (c checkout) runForExitCode(args ...string) (string, int) {
	output, err := c.newCommand(args...).CombinedOutput()
	if failure, exited := errors.AsType[*exec.ExitError](err); exited {
		return string(output), failure.ExitCode()
	} else if err != nil {
		return err.Error(), -1
	}
	return string(output), 0
}

// run returns the trimmed output of a program that must exit with 0.
func (c checkout) run(args ...string) string {
	c.t.Helper()
	output, code := c.runForExitCode(args...)
	if code != 0 {
		c.t.Fatalf("%v exited with %d:\n%s", args, code, output)
	}
	return strings.TrimSpace(output)
}

func (c checkout) commitAll() {
	c.t.Helper()
	c.run("git", "add", "--all")
	c.run("git", "commit", "--quiet", "--message", "Work")
}

func (c checkout) writeFile(name, content string) {
	c.t.Helper()
	if err := (files.Edits{name: []byte(content)}).Write(c.dir); err != nil {
		c.t.Fatal(err)
	}
}

func (c checkout) readFile(name string) string {
	content, _ := os.ReadFile(filepath.Join(c.dir, name))
	return string(content)
}

func (c checkout) assertFileContains(name string, expected ...string) {
	c.t.Helper()
	for _, text := range expected {
		if content := c.readFile(name); !strings.Contains(content, text) {
			c.t.Errorf("%s does not contain %q:\n%s", name, text, content)
		}
	}
}
