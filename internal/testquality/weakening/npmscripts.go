package weakening

import (
	"slices"
	"strconv"
	"strings"

	"clp/internal/testquality/syntax"
)

// scanTestScripts reports a test script that `npm test` no longer reaches.
func (c *change) scanTestScripts(commands commandDiff) (found []Weakening) {
	for _, f := range c.files {
		if f.OldPath == "" || !syntax.HasName(f.NewPath, "package.json") || syntax.IsVendored(f.NewPath) {
			continue
		}
		before, after := listReachableCommands(f.OldPath, f.Old), listReachableCommands(f.NewPath, f.New)
		removed, added := diffMultisets(before, after, line.text)
		elsewhere := slices.ContainsFunc(commands.added, func(l line) bool { return l.file != f.NewPath })
		if len(removed) == 1 && len(added) == 1 && removed[0].isNarrowedTo(added[0]) {
			found = append(found, added[0].toWeakening(runnerSetting, excludedMessage))
		} else if len(added) == 0 && len(removed) > 0 && len(after) > 0 && !elsewhere && !c.isTargetRemoved(removed[0], collectWords(after...)) {
			found = append(found, removed[0].toWeakening(runnerSetting, "npm test no longer runs"))
		}
	}
	return found
}

// listReachableCommands returns the test commands in the script "test" and in the scripts that it runs.
func listReachableCommands(file string, content []byte) (commands []line) {
	source := syntax.Decode(file, content)
	scripts := syntax.ParseManifest(source).Scripts
	for queue := []string{"pretest", "test", "posttest"}; len(queue) > 0; queue = queue[1:] {
		script, unread := scripts[queue[0]]
		if !unread {
			continue
		}
		above, _, _ := strings.Cut(source, strconv.Quote(queue[0])+":")
		delete(scripts, queue[0])
		for _, part := range commandSeparator().Split(script, syntax.MaxNesting) {
			queue = append(queue, syntax.FindScriptReferences(part)...)
			l := line{file: file, number: 1 + strings.Count(above, "\n"), code: part}
			if !syntax.HasAnyPrefix(strings.TrimSpace(part), "npm", "yarn", "pnpm", "bun ", "run-") && (l.runsTests() || syntax.InList(part, bareRunners)) {
				commands = append(commands, l)
			}
		}
	}
	return commands
}
