//go:build linux

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// newShopWithSetup returns a shop with the approved change "ship", whose worktree.setup runs script.
func newShopWithSetup(t *testing.T, script string) checkout {
	t.Helper()
	c := newShop(t)
	c.writeFile("setup.sh", script)
	c.writeFile("clp.yaml", c.readFile("clp.yaml")+"worktree:\n  setup: sh setup.sh\n")
	c.commitAll()
	c.run(alignShipArgs...)
	return c
}

var alignShipArgs = []string{"clp", "align", "ship", "--requirement", "Ship", "--boundary", "orders", "--body", "The shop SHALL ship.",
	"--why", "Sellers ask.", "--scenario", "ships", "--when", "asked", "--then", "done", "--yes"}

func TestChildReadsTheTerminal(t *testing.T) {
	t.Parallel()
	c := newShopWithSetup(t, `stty -echo </dev/tty && printf 'Password: ' >/dev/tty && read -r line </dev/tty && echo "$line" >"$HOME/input"`)
	output, code := c.runForExitCode("clp", "start", "ship")
	if code == 0 || !strings.Contains(output, "/dev/tty") {
		t.Fatalf("without a terminal: exit code %d, output:\n%s", code, output)
	}

	// The shell shows that the terminal and its modes are restored, and that Ctrl-C reaches clp's process group.
	s := c.startInTerminal("sh", "-c", `trap 'echo interrupted' INT; clp start ship; clp start ship; stty -a; read -r line; echo "shell read $line"`)
	s.expectOutput("Password: ")
	s.sendKeys(keyCtrlC)
	s.expectOutput("interrupted")
	s.expectOutput("waiting for input")
	s.expectOutput("Password: ")
	s.sendKeys("first\r")
	s.expectOutput(" echo ")
	s.sendKeys("second\r")
	s.expectOutput("shell read second")
	s.expectExitCode(0)
	c.assertFileContains("../input", "first")
}

func TestSigningProgramPromptsForAPassphrase(t *testing.T) {
	t.Parallel()
	c := newShop(t)
	signer := filepath.Join(c.dir, "..", "signer")
	script := `#!/bin/sh
cat >/dev/null && test -c "$GPG_TTY" && printf 'Passphrase: ' >/dev/tty && read -r line </dev/tty || exit 1
printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo "signed with $line"
`
	if err := os.WriteFile(signer, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	c.run("git", "config", "commit.gpgSign", "true")
	c.run("git", "config", "gpg.program", signer)
	s := c.startInTerminal(alignShipArgs...)
	s.expectOutput("Passphrase: ")
	s.sendKeys("sesame\r")
	s.expectExitCode(0)
	if commit := c.run("git", "cat-file", "commit", "main"); !strings.Contains(commit, "gpgsig signed with sesame") {
		t.Errorf("the commit has no signature:\n%s", commit)
	}
}

func TestChildrenExitWhenClpIsKilled(t *testing.T) {
	t.Parallel()
	// The FIFO reaches EOF when every process that inherited it has exited.
	c := newShopWithSetup(t, `exec 3>"$HOME/fifo"; trap '' TERM; sleep 60 & echo >&3; wait`)
	path := filepath.Join(c.dir, "..", "fifo")
	c.run("mkfifo", path)
	command := c.newCommand("clp", "start", "ship")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	fifo, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer fifo.Close()
	_, _ = fifo.Read(make([]byte, 1))
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	_ = command.Wait()
	_ = fifo.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.ReadAll(fifo); err != nil {
		t.Errorf("a child outlived clp: %v", err)
	}
}
