//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"clp/internal/files"
)

func writeFile(dir, name, content string) { must(files.Edits{name: []byte(content)}.Write(dir)) }

func commitAll(dir string) {
	newJob(dir, "git", "add", "--all").run()
	newJob(dir, "git", "commit", "--quiet", "--message", "Work").run()
}

// The check only lists the tests, so that the timings measure clp's overhead.
const projectSettings = `root: openspec
checks:
  - name: test
    run: n=0; for t in tests/*; do n=$((n+1)); echo "ok $n - ${t#tests/}"; done; echo "1..$n"
    report: stdout
review:
  command: >-
    cat >/dev/null; echo '{"verdict":"pass","findings":[]}'
`

// createProject returns a new repository, whose files populate writes before clp init runs.
func createProject(populate func(dir string)) string {
	parent, err := os.MkdirTemp(workDir, "project-")
	must(err)
	dir := filepath.Join(parent, "app")
	writeFile(dir, "clp.yaml", projectSettings)
	writeFile(dir, "tests/first", "")
	populate(dir)
	newJob(dir, "git", "init", "--quiet", "--initial-branch=main").run()
	newJob(dir, clpPath, "init").run()
	commitAll(dir)
	return dir
}

func findArchive(name string) string {
	archive, _ := filepath.Abs(filepath.Join(*treesDir, name+".tar.gz"))
	if _, err := os.Stat(archive); err != nil {
		return ""
	}
	return archive
}

// extractTree returns a function that extracts the archive name, with specCopies copies of each spec and changeCopies of each
// change.
func extractTree(name string, specCopies, changeCopies int) func(string) {
	return func(dir string) {
		newJob(dir, "tar", "-xzf", findArchive(name), "--no-same-owner", "openspec").run()
		for directory, copyCount := range map[string]int{"specs": specCopies, "changes": changeCopies} {
			parent := filepath.Join(dir, "openspec", directory)
			entries, _ := os.ReadDir(parent)
			for _, entry := range entries {
				original := filepath.Join(parent, entry.Name())
				for n := 1; n < copyCount && entry.IsDir() && entry.Name() != "archive"; n++ {
					must(os.CopyFS(fmt.Sprintf("%s-%d", original, n), os.DirFS(original)))
				}
				if copyCount == 0 {
					must(os.RemoveAll(original))
				}
			}
		}
	}
}

func formatRequirement(name string) string {
	var block strings.Builder
	fmt.Fprintf(&block, "### Requirement: 주문 %s\n시스템은 판매자가 요청한 주문 %s 건을 처리해야 한다(SHALL).\n", name, name)
	for s := range 3 {
		fmt.Fprintf(&block, "\n#### Scenario: 경우 %s-%d\n- **WHEN** 판매자가 출하 준비 전의 주문을 취소한다\n- **THEN** 주문이 취소되고 재고 할당이 풀린다\n", name, s)
	}
	return block.String()
}

// generateTree returns a function that writes specCount Korean specs, each with a code fence, and changeCount drafts.
func generateTree(specCount, changeCount int) func(string) {
	return func(dir string) {
		for i := range specCount {
			blocks := []string{"# 주문\n\n## Purpose\n판매자의 주문을 접수하고 변경하고 취소하는 일을 다룬다. 재고 할당과 출하 준비까지가 이 경계에 속한다.\n\n```text\n예\n```\n\n## Requirements\n"}
			for r := range 20 {
				blocks = append(blocks, formatRequirement(fmt.Sprintf("%d.%d", i, r)))
			}
			writeFile(dir, fmt.Sprintf("openspec/specs/b%d/spec.md", i), strings.Join(blocks, "\n"))
		}
		for i := range changeCount {
			writeFile(dir, fmt.Sprintf("openspec/changes/draft-%d/proposal.md", i), "## Why\n필요하다.\n")
			writeFile(dir, fmt.Sprintf("openspec/changes/draft-%d/specs/b%d/spec.md", i, i%specCount), "## ADDED Requirements\n"+formatRequirement(fmt.Sprint("draft ", i)))
		}
	}
}

// createLargeProject creates a repository of 10,000 files, 136 specs and 99 open changes, of which worktreeCount are implemented
// in worktrees.
func createLargeProject(worktreeCount int) (dir string, worktrees []string) {
	dir = createProject(func(dir string) {
		generateTree(136, 99-worktreeCount)(dir)
		writeFile(dir, ".gitignore", "node_modules\n")
		for i := range 10_000 {
			writeFile(dir, fmt.Sprintf("src/p%d/f%d.txt", i/50, i), fmt.Sprintln(i))
		}
	})
	for i := range worktreeCount {
		worktree, _ := implementChange(dir, fmt.Sprint("c", i))
		worktrees = append(worktrees, worktree)
	}
	return dir, worktrees
}

// refreshGitIndexes rewrites the index of each checkout after a second. Until then git rehashes the files
// whose modification time equals that of the index.
func refreshGitIndexes(checkouts ...string) {
	time.Sleep(time.Second)
	for _, dir := range checkouts {
		newJob(dir, "git", "status").run()
	}
}

// implementChange takes the change name from backlog to committed code, and returns its worktree and a sample for each command.
func implementChange(dir, name string) (worktree string, steps []namedSample) {
	steps = measureCommands(dir, [][]string{
		{"backlog", "add", name, "--boundary", "orders", "--body", "The shop does " + name},
		{"align", name, "--draft", "--from", name, "--why", "Needed.", "--scenario", name + " works", "--when", "asked", "--then", "done"},
		{"glossary", "propose", "term " + name, "--change", name, "--meaning", "m", "--code-name", "code " + name},
		{"glossary", "approve", "term " + name}, {"diff", name}, {"approve", name, "--yes"}, {"start", name},
	})
	worktree = filepath.Join(dir+".worktrees", name)
	writeFile(worktree, "tests/"+name+" works", "")
	writeFile(worktree, "src/"+name, "code\n")
	commitAll(worktree)
	return worktree, steps
}

type namedSample struct {
	name string
	sample
}

func measureCommands(dir string, commands [][]string) []namedSample {
	steps := make([]namedSample, len(commands))
	for i, args := range commands {
		name := args[0]
		if name == "backlog" || name == "glossary" || name == "task" {
			name += " " + args[1]
		}
		steps[i] = namedSample{name, newJob(dir, append([]string{clpPath}, args...)...).run()}
	}
	return steps
}
