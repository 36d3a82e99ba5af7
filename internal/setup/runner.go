package setup

import (
	"path"
	"slices"
	"strings"
)

// A testRunner is a JavaScript test runner that can write a report which clp reads.
type testRunner struct {
	// commands are the program names, each with its subcommand if it needs one.
	commands []string
	// flags request the report. Without the placeholder <file> the report goes to standard output.
	flags string
	// conflictingFlags keep the runner from exiting, and conflictingOptions, which take a value, redirect its report.
	conflictingFlags, conflictingOptions []string
	// flagsPrecedeFiles is set for node, which passes whatever follows a file name to that file.
	flagsPrecedeFiles bool
}

var (
	vitestRunner = testRunner{
		commands: []string{"vitest", "vp test"}, flags: " --reporter=default --reporter=json --outputFile.json=<file>",
		conflictingFlags: []string{"--watch", "-w", "watch", "dev", "--ui"}, conflictingOptions: []string{"--outputFile", "--outputFile.json"},
	}
	jestRunner = testRunner{
		commands: []string{"jest", "react-scripts test", "craco test", "react-app-rewired test"}, flags: " --ci --json --outputFile=<file>",
		conflictingFlags: []string{"--watch", "--watchAll"}, conflictingOptions: []string{"--outputFile"},
	}
	mochaRunner = testRunner{
		commands: []string{"mocha", "_mocha", "ts-mocha"}, flags: " --reporter xunit --reporter-option output=<file>",
		conflictingFlags: []string{"--watch", "-w"}, conflictingOptions: []string{"--reporter-option", "--reporter-options", "-O"},
	}
	bunRunner = testRunner{
		commands: []string{"bun test"}, flags: " --reporter=junit --reporter-outfile=<file>",
		conflictingFlags: []string{"--watch"}, conflictingOptions: []string{"--reporter", "--reporter-outfile"},
	}
	nodeRunner = testRunner{
		commands: []string{"node --test", "tsx --test"}, flags: " --test-reporter=tap --test-reporter-destination=<file>", flagsPrecedeFiles: true,
		conflictingFlags: []string{"--watch"}, conflictingOptions: []string{"--test-reporter", "--test-reporter-destination"},
	}
	testRunners = []testRunner{
		vitestRunner, jestRunner, mochaRunner, bunRunner, nodeRunner,
		{commands: []string{"ava"}, flags: " --tap", conflictingFlags: []string{"--watch", "-w"}},
		{commands: []string{"tape"}},
	}
)

// wrapperPrograms are programs that run the rest of their command line.
var wrapperPrograms = []string{
	"cross-env", "env", "dotenv", "dotenvx", "env-cmd", "c8", "nyc", "istanbul", "xvfb-run", "time",
	"npx", "bunx", "npm", "pnpm", "yarn", "bun", "node", "tsx",
}

// parseProgramName reduces a path such as node_modules/jest/bin/jest.js, or jest@30, to jest.
func parseProgramName(argument string) string {
	name, _, _ := strings.Cut(path.Base(argument), "@")
	if strings.Contains(argument, "node_modules/") {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	if strings.Contains(argument, "/") {
		return argument // a file of the project, whatever its name
	}
	return name
}

// findRunner returns the runner that tokens start with.
func findRunner(tokens []token) (testRunner, bool) {
	for _, runner := range testRunners {
		for _, command := range runner.commands {
			program, subcommand, _ := strings.Cut(command, " ")
			if parseProgramName(tokens[0].value) == program &&
				(subcommand == "" || slices.ContainsFunc(tokens[1:], func(t token) bool { return t.value == subcommand })) {
				return runner, true
			}
		}
	}
	return testRunner{}, false
}

func (r testRunner) writesFile() bool { return strings.Contains(r.flags, "<file>") }

// removeConflicts returns the edits that delete the arguments which conflict with the report.
func (r testRunner) removeConflicts(arguments []token) (edits []edit) {
	for i, argument := range arguments {
		name, value, hasValue := strings.Cut(argument.value, "=")
		isMisplacedSubcommand := i > 0 && !strings.HasPrefix(name, "-")
		switch {
		case slices.Contains(r.conflictingOptions, name) && !hasValue && i+1 < len(arguments):
			edits = append(edits, edit{start: argument.start - 1, end: arguments[i+1].end})
		case slices.Contains(r.conflictingOptions, name), slices.Contains(r.conflictingFlags, name) && value != "false" && !isMisplacedSubcommand:
			edits = append(edits, edit{start: argument.start - 1, end: argument.end})
		}
	}
	return edits
}
