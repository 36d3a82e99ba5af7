//go:build e2e

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// The commands run in random order, so many are refused. After each, every requirement body must occur exactly once.
func TestRandomCommandsNeverDuplicateOrLoseABody(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c, random := newShop(t), rand.New(rand.NewPCG(seed, 0))
			bodies, accepted := map[string]bool{}, map[string]int{}
			for range 70 {
				requirement, change := fmt.Sprint("r", random.IntN(5)), fmt.Sprint("c", random.IntN(2))
				body := "Body of " + requirement + "."
				commands := [][]string{
					{"backlog", "add", requirement, "--boundary", "orders", "--body", body},
					{"align", change, "--draft", "--from", requirement, "--scenario", "works " + requirement, "--when", "a", "--then", "b"},
					{"approve", change, "--yes", "--start"}, {"land", change, "--approve"}, {"abandon", change},
				}
				args := commands[[]int{0, 0, 1, 1, 1, 2, 2, 3, 4}[random.IntN(9)]]
				worktree := c.worktree(change)
				started := worktree.readFile("clp.yaml") != ""
				if args[0] == "land" && started {
					for i := range 5 {
						worktree.writeFile(fmt.Sprintf("tests/works r%d.sh", i), "true")
					}
					worktree.runForExitCode("sh", "-c", "git add tests && git commit -m Work")
				}
				if args[0] == "align" && started {
					continue // the edit would go to the branch, which this test does not read
				}
				_, code := c.runForExitCode(append([]string{"clp"}, args...)...)
				if code == 0 {
					accepted[args[0]]++
					bodies[body] = bodies[body] || args[0] == "backlog"
				}
				c.run("clp", "check")
				c.requireEachBodyOnce(bodies)
			}
			t.Log(accepted)
			if len(accepted) < 4 {
				t.Errorf("accepted commands are %v, expected at least 4 different ones", accepted)
			}
		})
	}
}

func (c checkout) requireEachBodyOnce(bodies map[string]bool) {
	c.t.Helper()
	var all strings.Builder
	_ = fs.WalkDir(os.DirFS(c.dir), "clp", func(name string, _ fs.DirEntry, _ error) error {
		if !strings.HasPrefix(name, "clp/changes/archive/") {
			all.WriteString(c.readFile(name))
		}
		return nil
	})
	for body, added := range bodies {
		if count := strings.Count(all.String(), body); added && count != 1 {
			c.t.Fatalf("%q occurs %d times, expected once", body, count)
		}
	}
}
