package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

var (
	knownRunner      = text.Pattern(runner)
	testKeyword      = text.Pattern(runner + `|(^|[\s/"_:.-])(tests?|integration|[tn]ox|nosetests|karma|bats)($|[\s/"_:.-])`)
	nonTestCommand   = text.Pattern(`(?i)install|lint|clippy|bench|fuzz|coveralls|codecov|\bfind |curl |deploy|publish|flakes|--no-run|--watch|@\w{20}`)
	nonCommandLine   = text.Pattern(`^(echo|cd|cp|mv|rm|mkdir|export|set|printf|cat|chmod|chown|source|git|docker(-compose)? (build|pull|push)|test|\.PHONY|if|elif|for|while|ls|conda|psql|mysql|createdb)\s|^[\[.] |^[\w.$(){}/ -]+(:$|: )|^[\w.-]+\s*([:?+]=|=\s*\S*$)|^\w+ *(\(\))? *\{|^["']?[\w@/-]+["']?[, \\]*$`)
	valueLine        = text.Pattern(`^["'-]|^[\w./*-]+["']?[, \\]*$|[=~^><]=? *"?\d`)
	commandStart     = text.Pattern(`^(- )?((run|script|command|cmd|commands)\s*[:=]\s*|"[\w:.-]+":\s*"|[@(]+|(then|else|do) )?`)
	commandSeparator = text.Pattern(`\s*(&&|;)\s*`)
	testSelector     = text.Pattern(`^(--(lib|bins?|test)|[\w./-]*(test_\w+\.py|_test\.py|\.(test|spec)\.\w+))$`)
	errexitOption    = text.Pattern(`^set -\w*e|-o errexit`)
	runtimeVersion   = text.Pattern(`^[a-z]{0,6}\d[\d.]*$`)
	broadeningFlag   = text.Pattern(`^(--(all|workspace|all-features|all-targets|(include-)?ignored|recursive|check-leaks|doctest-\w+)|-race|\./\.\.\.|-P\S*[tT]ests?)$`)
)

const bareRunners = "pytest jest vitest mocha ava tap"

// findTestCommands returns each command that runs tests as a separate line.
func findTestCommands(lines []line) (commands []line) {
	for _, l := range lines {
		if syntax.DetectConfigKind(l.file)&syntax.Script == 0 || !testKeyword().MatchString(l.code) || syntax.HasName(l.file, "package.json") && !strings.Contains(l.context, `"scripts"`) ||
			syntax.DetectConfigKind(l.file)&syntax.PytestConfig != 0 && !strings.Contains(l.context+l.code, "commands") {
			continue
		}
		for _, part := range commandSeparator().Split(l.code, syntax.MaxNesting) {
			// A bare runner name is a command in a recipe or after a key. Elsewhere it may be a package name.
			isCommand := syntax.HasName(l.file, "*[mM]akefile *.mk [jJ]ustfile *.sh") || strings.Contains(part, ": ")
			l.code = trimUnmatchedEnd(commandStart().ReplaceAllString(part, ""))
			if l.runsTests() || isCommand && syntax.InList(l.code, bareRunners) {
				commands = append(commands, l)
			}
		}
	}
	return commands
}

// trimUnmatchedEnd removes the delimiter that closes the JSON string or subshell around command.
func trimUnmatchedEnd(command string) string {
	command = strings.TrimSuffix(command, ",")
	if strings.Count(command, `"`)%2 == 1 {
		command = strings.TrimSuffix(command, `"`)
	}
	if strings.Count(command, ")") > strings.Count(command, "(") {
		command = strings.TrimSuffix(command, ")")
	}
	return command
}

func (l line) runsTests() bool {
	return !nonTestCommand().MatchString(l.code) && !nonCommandLine().MatchString(l.code) &&
		(knownRunner().MatchString(l.code) || testKeyword().MatchString(l.code) && !valueLine().MatchString(l.code))
}

// A commandDiff lists the test commands that exist only at the base, and those that exist only at the head.
type commandDiff struct {
	removed, added []line
	hasMore        bool
	onlyAdded      bool // all existing commands are unchanged
}

func diffCommands(lines lineDiff) commandDiff {
	removed, added := diffMultisets(findTestCommands(lines.removed), findTestCommands(lines.added), line.text)
	c := commandDiff{added: added, hasMore: len(added) > len(removed), onlyAdded: len(added) > 0 && len(removed) == 0}
	seen := map[string]bool{}
	if len(removed) > 0 {
		for _, l := range findTestCommands(lines.head) {
			seen[l.code] = true
		}
	}
	for _, l := range removed {
		if !seen[l.code] && !lines.deleted[l.file] {
			c.removed, seen[l.code] = append(c.removed, l), true
		}
	}
	return c
}

// checkCommands reports a test command that was removed without a replacement, or that selects fewer tests.
func (c *change) checkCommands(lines lineDiff, commands commandDiff) (found []Weakening) {
	removed := commands.removed[:min(len(commands.removed), syntax.MaxNesting)]
	if commands.hasMore {
		removed = filter(removed, c.isCommentedOut)
	}
	if len(removed) == 0 {
		return nil
	}
	remaining := collectWords(findTestCommands(lines.head)...)
	replaced := slices.ContainsFunc(lines.added, func(l line) bool { return testKeyword().MatchString(l.code) })
	otherWork := slices.ContainsFunc(lines.added, func(l line) bool { return nonTestCommand().MatchString(l.code) })
	onlyFewer := len(commands.added) < len(removed) && (!replaced && !otherWork && len(lines.added) <= 2 || len(lines.added) == 1 && len(commands.added) == 0)
	for _, l := range removed {
		switch narrowed := slices.IndexFunc(commands.added, l.isNarrowedTo); {
		case c.isTargetRemoved(l, remaining):
		case narrowed >= 0:
			found = append(found, commands.added[narrowed].toWeakening(runnerSetting, excludedMessage))
		case c.isCommentedOut(l), onlyFewer, len(remaining) == 0 && !replaced && knownRunner().MatchString(l.code):
			found = append(found, l.toWeakening(runnerSetting, "the tests are no longer run"))
		}
	}
	return found
}

// checkErrexit reports a test script that no longer exits on failure, so that only its last command sets the exit status.
func checkErrexit(lines lineDiff) []Weakening {
	stops := func(l line) bool { return errexitOption().MatchString(l.code) }
	if i := slices.IndexFunc(lines.removed, stops); i >= 0 {
		l := lines.removed[i]
		rest := filter(lines.head, func(other line) bool { return other.file == l.file })
		if len(lines.added) == 0 && !slices.ContainsFunc(rest, stops) && len(findTestCommands(rest[:max(0, len(rest)-1)])) > 0 {
			return []Weakening{l.toWeakening(runnerSetting, "failing tests no longer fail the run, without")}
		}
	}
	return nil
}

// isTargetRemoved reports whether l differs from the remaining commands by a runtime version, or by a name that the change removes.
func (c *change) isTargetRemoved(l line, remaining map[string]bool) bool {
	local := filter(anyWord().FindAllString(l.code, -1), func(w string) bool { return !remaining[w] })
	return len(local) == 1 && runtimeVersion().MatchString(local[0]) ||
		slices.ContainsFunc(local, func(w string) bool { return c.movedFiles[syntax.Stem(w)] || c.production().removedNames[w] })
}

// isNarrowedTo reports whether head is l without an argument that selects more tests, or with a first test selector.
func (l line) isNarrowedTo(head line) bool {
	removed, added := diffMultisets(strings.Fields(l.code), strings.Fields(head.code), identity)
	if len(removed) == 0 && len(added) == 1 && syntax.InList(strings.TrimSuffix(l.code, " run"), "jest vitest") {
		return !syntax.HasAnyPrefix(added[0], "-", "$") && !syntax.InList(added[0], "run . src test tests") // a filter
	}
	if len(removed) == 0 {
		return slices.ContainsFunc(added, testSelector().MatchString) && !slices.ContainsFunc(strings.Fields(l.code)[1:], func(w string) bool { return strings.Contains(w, "/") || testSelector().MatchString(w) })
	}
	return len(added) <= 1 && slices.ContainsFunc(removed, broadeningFlag().MatchString) && len(removed) <= 3 &&
		!slices.ContainsFunc(added, func(w string) bool { return broadeningFlag().MatchString(w) || strings.Contains(w, "$") })
}
