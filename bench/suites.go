//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

type specTree struct {
	name, spec, requirement string
	populate                func(string)
}

func listSpecTrees() []specTree {
	generatedTrees := []specTree{
		{"generated Korean", "b7", "주문 7.7", generateTree(200, 0)},
		{"generated Korean, 10x", "b7", "주문 7.7", generateTree(2000, 0)},
	}
	if findArchive("vanehub-ai") == "" {
		fmt.Printf("\nThe real trees are not in %s, so only generated ones are timed.\n", *treesDir)
		return generatedTrees
	}
	return append([]specTree{
		{"vanehub-ai canon", "agent-tool-execution", "Native agent tool catalog", extractTree("vanehub-ai", 1, 0)},
		{"vanehub-ai canon, 10x", "agent-tool-execution", "Native agent tool catalog", extractTree("vanehub-ai", 10, 0)},
		{"vanehub-ai with 15 changes", "agent-tool-execution", "Native agent tool catalog", extractTree("vanehub-ai", 1, 1)},
		{"codex-lb with 99 changes", "api-keys", "API Key creation", extractTree("codex-lb", 1, 1)},
	}, generatedTrees...)
}

func benchmarkReads() {
	var lookupRows [][]string
	printTableHeader("`clp check --json` beside `validate --all --json`:", "Tree", "clp", "Memory", "spectr takes", "OpenSpec takes")
	for _, t := range listSpecTrees() {
		dir := createProject(t.populate)
		must(os.CopyFS(filepath.Join(dir, "spectr"), os.DirFS(filepath.Join(dir, "openspec"))))
		medians := measureInterleaved(*runCount, newJob(dir, clpPath, "check", "--json").allowRefusal(), newJob(dir, *spectrPath, "validate", "--all", "--json").allowRefusal(),
			newJob(dir, *openspecPath, "validate", "--all", "--json").allowRefusal())
		printRow(t.name, medians[0].String(), fmt.Sprint(medians[0].peakMiB, " MiB"), medians[1].formatRatio(medians[0]), medians[2].formatRatio(medians[0]))
		medians = measureInterleaved(*runCount, newJob(dir, clpPath, "list", "--specs"), newJob(dir, clpPath, "show", t.spec), newJob(dir, clpPath, "where", t.requirement),
			newJob(dir, *spectrPath, "list", "--specs"), newJob(dir, *openspecPath, "list", "--specs"))
		cells := []string{t.name}
		for _, clpMedian := range medians[:3] {
			cells = append(cells, fmt.Sprintf("%s; %s, %s", clpMedian, medians[3].formatRatio(clpMedian), medians[4].formatRatio(clpMedian)))
		}
		lookupRows = append(lookupRows, cells)
	}
	printTableHeader("Look-ups, each with how long `list --specs` takes in spectr and in OpenSpec:", "Tree", "`list --specs`", "`show`", "`where`")
	for _, cells := range lookupRows {
		printRow(cells...)
	}
}

func benchmarkHooks() {
	dir, worktrees := createLargeProject(1)
	worktree := worktrees[0]
	refreshGitIndexes(dir, worktree)
	medians := measureInterleaved(10**runCount, newJob(dir, emptyProgramPath),
		newHookJob(worktree, "guard", `"hook_event_name":"PreToolUse","tool_name":"Edit","tool_input":{"file_path":"src/c0"}`),
		newHookJob(worktree, "guard", `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"go test ./... | tail >out.txt"}`))
	printTableHeader("Hooks and gates, in a repository of 10,000 files with 136 specs and 99 changes:", "Command", "Time", "Beside", "Ratio")
	printRow("`guard`, an edit", medians[1].String(), "an empty Go program, "+medians[0].String(), medians[1].formatRatio(medians[0]))
	printRow("`guard`, a shell line", medians[2].String(), "an empty Go program, "+medians[0].String(), medians[2].formatRatio(medians[0]))
	medians = measureInterleaved(*runCount, newJob(worktree, "git", "status"), newStopJob(worktree), newJob(dir, clpPath, "status"), newJob(worktree, clpPath, "check"), newJob(worktree, clpPath, "verify"))
	baseline := sample{duration: medians[0].duration + medians[3].duration}
	printRow("`stop-gate`, unchanged", medians[1].String(), "`git status`, "+medians[0].String(), medians[1].formatRatio(medians[0]))
	printRow("`status`", medians[2].String(), "`git status`, "+medians[0].String(), medians[2].formatRatio(medians[0]))
	printRow("`verify`, with a check that does nothing", medians[4].String(), "`clp check` plus `git status`, "+baseline.String(), medians[4].formatRatio(baseline))
}

// benchmarkLifecycle times each command from backlog to archive, with 136 and with 1,360 specs.
func benchmarkLifecycle() {
	var names []string
	var samples [2]map[string][]sample
	for sizeIndex, specCount := range []int{136, 1360} {
		dir := createProject(generateTree(specCount, 0))
		samples[sizeIndex], names = map[string][]sample{}, nil
		for changeIndex := range 5 {
			name := fmt.Sprint("c", changeIndex)
			worktree, steps := implementChange(dir, name)
			steps = append(steps, measureCommands(worktree, [][]string{{"task", "list"}, {"task", "start"}, {"task", "done"}, {"verify"}, {"trace"}, {"weakening", "main", "HEAD"}})...)
			steps = append(steps, measureCommands(dir, [][]string{{"land", name, "--approve"}, {"list"}, {"status"}, {"parts"}, {"retro"}, {"board", "--out", "../board.html"}})...)
			for _, step := range steps {
				samples[sizeIndex][step.name] = append(samples[sizeIndex][step.name], step.sample)
				if changeIndex == 0 {
					names = append(names, step.name)
				}
			}
		}
	}
	printTableHeader("One change's lifecycle, by the size of canon:", "Command", "136 specs", "1,360 specs", "Growth")
	for _, name := range names {
		small, large := findMedian(samples[0][name]), findMedian(samples[1][name])
		printRow("`"+name+"`", small.String(), large.String(), large.formatRatio(small))
	}
}

func benchmarkScaling() {
	printTableHeader("Growth with history and with open changes:", "Command", "Grows from", "1x", "10x", "Growth")
	dir, landedCount := createProject(generateTree(20, 0)), 0
	var mediansBySize [2][]sample
	for sizeIndex, landingCount := range []int{20, 200} {
		var landSamples []sample
		for ; landedCount < landingCount; landedCount++ {
			name := fmt.Sprint("c", landedCount)
			implementChange(dir, name)
			landSamples = append(landSamples, newJob(dir, clpPath, "land", name, "--approve").run())
		}
		mediansBySize[sizeIndex] = append(measureInterleaved(3, newJob(dir, clpPath, "audit"), newJob(dir, clpPath, "autonomy"), newJob(dir, clpPath, "board", "--out", "../board.html")), findMedian(landSamples[len(landSamples)-5:]))
	}
	for i, name := range []string{"audit", "autonomy", "board", "land"} {
		printRow("`"+name+"`", "20 landings", mediansBySize[0][i].String(), mediansBySize[1][i].String(), mediansBySize[1][i].formatRatio(mediansBySize[0][i]))
	}
	small, large := createProject(generateTree(57, 99)), createProject(generateTree(570, 990))
	for _, args := range [][]string{{clpPath, "board", "--out", "../board.html"}, {clpPath, "status"}, {clpPath, "check"}} {
		medians := measureInterleaved(5, newJob(small, args...), newJob(large, args...))
		printRow("`"+args[1]+"`", "57 specs, 99 changes", medians[0].String(), medians[1].String(), medians[1].formatRatio(medians[0]))
	}
}
