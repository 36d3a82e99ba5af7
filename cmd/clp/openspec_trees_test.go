//go:build e2e

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const realTreesDir = "../../../shared/data/trees"

// adoptRealTree returns a repository that has adopted one of the real OpenSpec trees.
func adoptRealTree(t *testing.T, name string) checkout {
	t.Helper()
	archive, _ := filepath.Abs(filepath.Join(realTreesDir, name+".tar.gz"))
	if _, err := os.Stat(archive); err != nil {
		t.Skipf("the real trees are not in %s", realTreesDir)
	}
	c := newCheckout(t)
	c.run("tar", "-xzf", archive, "--no-same-owner")
	c.commitAll()
	c.run("clp", "init")
	if edited := c.run("git", "diff", "--name-only"); edited != "" {
		t.Fatalf("init rewrote %s", edited)
	}
	c.commitAll()
	return c
}

// hashRequirements hashes spec in the same way as the reference digests, without clp's own parser.
func hashRequirements(spec string) string {
	hash := sha256.New()
	inRequirement, inFence := false, false
	for line := range strings.Lines(spec) {
		line = strings.TrimRight(line, " \t\r\n")
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			inFence = !inFence
		}
		if name, isHeading := strings.CutPrefix(line, "### Requirement:"); isHeading && !inFence {
			line, inRequirement = strings.TrimSpace(name), true
		} else if strings.HasPrefix(line, "## ") && !inFence {
			inRequirement = false
		}
		if inRequirement && line != "" {
			fmt.Fprintln(hash, line)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func TestRealTreesMergeAsOpenSpecDoes(t *testing.T) {
	t.Parallel()
	seenChanges, refused := map[string]bool{}, 0
	for _, name := range []string{"vanehub-ai", "codex-lb", "easy-db-lab"} {
		c := adoptRealTree(t, name)
		digests, err := os.ReadFile(filepath.Join(realTreesDir, name+".tsv"))
		if err != nil {
			t.Fatal(err)
		}
		merged := false
		for line := range strings.Lines(string(digests)) {
			fields := strings.Fields(line)
			change, boundary, expected := fields[0], fields[1], fields[2]
			if !seenChanges[change] {
				output, code := c.runForExitCode("clp", "diff", change, "--out", "../preview")
				seenChanges[change], merged = true, code == 0
				if !merged {
					refused++
					t.Logf("%s is refused:\n%s", change, output)
				}
			}
			if merged && hashRequirements(c.readFile("../preview/specs/"+boundary+"/spec.md")) != expected {
				t.Errorf("%s: %s differs from OpenSpec's text", change, boundary)
			}
		}
	}
	t.Logf("%d changes, %d refused", len(seenChanges), refused)
	if len(seenChanges) != 89 || refused > 4 {
		t.Error("expected 89 changes, at most 4 of them refused")
	}
}

func TestRealTreeIsUsableAfterInit(t *testing.T) {
	t.Parallel()
	const change = "add-delegated-utility-skills"
	c := adoptRealTree(t, "vanehub-ai")
	for expected, args := range map[string][]string{
		"136 specs, 15 changes": {"check"}, change: {"list"}, "agent-tool-execution": {"list", "--specs"},
		"### Requirement:": {"show", "agent-tool-execution"}, "proposal.md": {"show", change}, "+ #### Scenario:": {"diff", change},
	} {
		if output := c.run(append([]string{"clp"}, args...)...); !strings.Contains(output, expected) {
			t.Errorf("clp %v does not contain %q", args, expected)
		}
	}
	c.run("clp", "approve", change, "--yes")
	c.run("clp", "check")
	if dirty := c.run("git", "status", "--porcelain"); dirty != "" {
		t.Errorf("approval left %s", dirty)
	}
}

func TestRealTreesWithLegacyCanonPassCheck(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"chibi-to-codex-pet", "agent-exec"} {
		adoptRealTree(t, name).run("clp", "check")
	}
}
