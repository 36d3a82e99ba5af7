//go:build e2e && linux

package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var killCount = flag.Int("kills", 4, "how many times each crash test kills clp")

// A crashTest kills the command args at random times, and restores the repository before each trial.
type crashTest struct {
	checkout
	args []string
	// checkRecovery checks the repository after the next command has recovered it.
	checkRecovery func(mainMoved bool)
}

func (c crashTest) runTrials() {
	t, home := c.t, filepath.Dir(c.dir)
	backupDir := t.TempDir()
	c.run("cp", "-a", home+"/.", backupDir)
	before := c.run("git", "rev-parse", "main")
	window, _ := c.runAndKill("", time.Minute, false)
	after := c.run("git", "ls-tree", "-r", "--name-only", "main")
	random, outcomes := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for trial := 0; trial < *killCount; {
		restore := exec.Command("sh", "-c", `rm -rf "$1"/* && cp -a "$2"/. "$1"`, "sh", home, backupDir)
		if output, err := restore.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		// Even trials time the delay from the staging of files, and odd trials from the journal, which precedes the ref update.
		triggerFile, delay := []string{"", "journal.json"}[trial%2], time.Duration(math.Pow(random.Float64(), 2)*float64(window))
		if _, killed := c.runAndKill(triggerFile, delay, trial%4 > 1); !killed {
			window = window * 9 / 10
			continue
		}
		trial++
		output := c.run("clp", "backlog", "note", "after the crash")
		moved := c.run("git", "rev-parse", "main") != before
		if moved && c.run("git", "ls-tree", "-r", "--name-only", "main") != after {
			t.Fatalf("trial %d: main has neither the old nor the new file list", trial)
		}
		if locks := c.run("find", ".git", "-name", "*.lock", "-not", "-path", ".git/clp/*"); locks != "" {
			t.Fatalf("trial %d left lock files: %s", trial, locks)
		}
		c.run("clp", "check")
		c.checkRecovery(moved)
		outcomes[fmt.Sprintf("moved=%v recovered=%v", moved, strings.Contains(output, "interrupted write"))]++
	}
	t.Logf("%d kills within %s of writing: %v", *killCount, window.Round(time.Millisecond), outcomes)
}

// runAndKill starts the command, waits until triggerFile exists in the journal directory, and kills the command
// after delay, along with its session if withChildren is set. elapsed is measured from the trigger.
func (c crashTest) runAndKill(triggerFile string, delay time.Duration, withChildren bool) (elapsed time.Duration, killed bool) {
	command := c.newCommand(c.args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		c.t.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	for len(done) == 0 {
		if _, err := os.Stat(filepath.Join(c.dir, ".git", "clp", "journal", triggerFile)); err == nil {
			break
		}
		time.Sleep(100 * time.Microsecond)
	}
	startTime := time.Now()
	select {
	case err := <-done:
		if err != nil {
			c.t.Fatalf("%v: %v", c.args, err)
		}
	case <-time.After(delay):
		_ = command.Process.Kill()
		if withChildren {
			killSession(command.Process.Pid)
		}
		killed = <-done != nil
	}
	return time.Since(startTime), killed
}

func killSession(session int) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, name := range stats {
		stat, _ := os.ReadFile(name)
		_, rest, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(rest); len(fields) > 3 && fields[3] == strconv.Itoa(session) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// newShopWithWideChange returns a shop with 200 specs, and a reviewed change that modifies each.
func newShopWithWideChange(t *testing.T) checkout {
	t.Helper()
	c := newShop(t)
	for i := range 200 {
		block := fmt.Sprintf("### Requirement: R\nOLD %d.\n\n#### Scenario: s\n- **WHEN** a\n- **THEN** b\n", i)
		c.writeFile(fmt.Sprintf("clp/specs/b%d/spec.md", i), "## Purpose\nx\n\n## Requirements\n\n"+block)
		c.writeFile(fmt.Sprintf("clp/changes/wide/specs/b%d/spec.md", i), "## MODIFIED Requirements\n"+strings.Replace(block, "OLD", "NEW", 1))
	}
	c.writeFile("clp/changes/wide/design.md", "Reword them all.\n")
	c.commitAll()
	c.run("clp", "approve", "wide", "--yes", "--start")
	c.worktree("wide").writeFile("src/wide", "code")
	c.worktree("wide").commitAll()
	output, code := c.runForExitCode("clp", "land", "wide")
	if code != 3 {
		t.Fatal(output)
	}
	c.writeFile("src/place", "placed, and not committed")
	return c
}

func (c checkout) requireWideChangeAtomic(landed bool) {
	c.t.Helper()
	reworded := 0
	for i := range 200 {
		reworded += strings.Count(c.readFile(fmt.Sprintf("clp/specs/b%d/spec.md", i)), "NEW")
	}
	status := c.run("git", "status", "--porcelain", "--", ":!clp/backlog.md")
	if status != "M src/place" || landed != (reworded == 200) || !landed && reworded > 0 {
		c.t.Fatalf("partial landing: landed is %v, %d specs are reworded, and the status is:\n%s", landed, reworded, status)
	}
	c.assertFileContains("src/place", "not committed")
}

func TestKilledLanding(t *testing.T) {
	t.Parallel()
	c := newShopWithWideChange(t)
	args := []string{"clp", "merge-gate", "wide", "--approve"}
	crashTest{c, args, func(moved bool) {
		c.requireWideChangeAtomic(moved)
		c.run(args...)
		c.requireWideChangeAtomic(true)
	}}.runTrials()
}

func TestKilledContractCommands(t *testing.T) {
	t.Parallel()
	steps := [][]string{
		{"clp", "align", "r", "--draft", "--from", "Refund", "--scenario", "s", "--when", "a", "--then", "b"},
		{"clp", "approve", "r", "--yes"},
		{"clp", "abandon", "r"},
	}
	for i, args := range steps {
		t.Run(args[1], func(t *testing.T) {
			c := newShop(t)
			for _, earlier := range steps[:i] {
				c.run(earlier...)
			}
			crashTest{c, args, func(bool) {
				if copies := c.run("grep", "-rl", "SHALL refund", "clp"); strings.Contains(copies, "\n") {
					t.Fatalf("the body occurs in more than one file:\n%s", copies)
				}
			}}.runTrials()
		})
	}
}

// ulimit -f simulates a full disk: each write fails beyond that size.
func TestLandingThatCannotWrite(t *testing.T) {
	t.Parallel()
	c := newShopWithWideChange(t)
	before, failures := c.run("git", "rev-parse", "main"), 0
	for blocks, landed := 0, false; !landed; blocks = 4*blocks + 1 {
		_, code := c.runForExitCode("sh", "-c", fmt.Sprintf("trap '' XFSZ; ulimit -f %d; clp merge-gate wide --approve", blocks))
		if code != 0 {
			failures++
		}
		c.run("clp", "recover")
		landed = c.run("git", "rev-parse", "main") != before
		c.requireWideChangeAtomic(landed)
	}
	if failures == 0 {
		t.Error("no write failed")
	}
}

func TestSixteenLandingsAtOnce(t *testing.T) {
	t.Parallel()
	c := newShop(t)
	var names []string
	for i := range 16 {
		name := fmt.Sprintf("c%02d", i)
		names = append(names, name)
		c.run("clp", "align", name, "--draft", "--requirement", "R"+name, "--boundary", "orders", "--body", "Body "+name, "--scenario", "new "+name, "--when", "a", "--then", "b")
		c.run("clp", "align", name, "--modify", "Cancel", "--scenario", "also "+name, "--when", "a", "--then", name, "--yes", "--start")
		worktree := c.worktree(name)
		worktree.writeFile("tests/new "+name+".sh", "true")
		worktree.writeFile("tests/also "+name+".sh", "true")
		worktree.run("clp", "backlog", "note", "note "+name)
		worktree.commitAll()
	}
	var landings sync.WaitGroup
	for _, name := range names {
		landings.Go(func() {
			output, code := c.runForExitCode("clp", "land", name, "--approve")
			if code != 0 {
				t.Errorf("%s exited with %d:\n%s", name, code, output)
			}
		})
	}
	landings.Wait()
	for _, name := range names {
		c.assertFileContains("clp/specs/orders/spec.md", "Body "+name, "Scenario: also "+name)
		c.assertFileContains("clp/backlog.md", "| R"+name+" | orders | done |", "note "+name)
	}
	if status := c.run("git", "status", "--porcelain"); status != "" {
		t.Error(status)
	}
}
