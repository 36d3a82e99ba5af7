package setup

import (
	"path"
	"slices"
	"strings"

	"clp/internal/text"
)

// A packageManager describes how npm, pnpm, Yarn or Bun runs a package's scripts.
type packageManager struct {
	name      string
	lockFiles []string
	install   string
	// exec runs a package's binary, and shell runs a quoted command line with the PATH of a script.
	exec, shell string
	// recursiveRun runs a script in each workspace member that has it. It is empty if there is no such command.
	recursiveRun string
	// isBerry is set for Yarn 2 and later, which runs no pre- or post-script.
	isBerry bool
}

var (
	npm = packageManager{
		name: "npm", lockFiles: []string{"package-lock.json", "npm-shrinkwrap.json"}, install: "npm ci --prefer-offline --no-audit --no-fund",
		exec: "npx --no-install", shell: "npm exec --script-shell=sh -c", recursiveRun: "npm run --workspaces --if-present",
	}
	pnpm = packageManager{
		name: "pnpm", lockFiles: []string{"pnpm-lock.yaml"}, install: "pnpm install --frozen-lockfile --prefer-offline",
		exec: "pnpm exec", shell: "pnpm exec sh -c", recursiveRun: "pnpm --recursive --no-bail run",
	}
	yarnClassic = packageManager{
		name: "yarn", lockFiles: []string{"yarn.lock"}, install: "yarn install --frozen-lockfile",
		exec: "yarn run", shell: "yarn exec -- sh -c",
	}
	yarnBerry = packageManager{
		name: "yarn", lockFiles: []string{"yarn.lock"}, install: "yarn install --immutable",
		exec: "yarn run", shell: "yarn exec sh -c", isBerry: true,
	}
	bun = packageManager{
		name: "bun", lockFiles: []string{"bun.lock", "bun.lockb"}, install: "bun install --frozen-lockfile",
		exec: "bun run", shell: "bun run sh -c", recursiveRun: "bun run --filter '*'",
	}
)

// detectManager prefers the manifest's packageManager field, such as "pnpm@12.6.0", to the lock file.
func (t *toolchain) detectManager(field string) packageManager {
	name, version, _ := strings.Cut(field, "@")
	managers := []packageManager{pnpm, bun, yarnClassic, npm}
	index := slices.IndexFunc(managers, func(m packageManager) bool { return m.name == name })
	if index < 0 {
		index = slices.IndexFunc(managers, func(m packageManager) bool { return t.hasAnyPath(m.lockFiles...) })
	}
	switch {
	case index < 0 && t.hasAnyPath("pnpm-workspace.yaml"):
		return pnpm
	case index < 0:
		return npm
	case managers[index].name != "yarn":
		return managers[index]
	case name == "yarn" && !strings.HasPrefix(version, "1."), strings.Contains(t.readFile("yarn.lock"), "\n__metadata:"):
		return yarnBerry
	}
	return yarnClassic
}

// formatShell returns the command that runs a command line as if it were a script.
func (m packageManager) formatShell(line string) string {
	if m.name == "npm" {
		line = "unset npm_config_call; " + line // npm exports -c, which makes a nested npx fail
	}
	return m.shell + " " + text.ShellQuote(line)
}

// formatCall applies result to command, which runs a script.
func (m packageManager) formatCall(command string, result reportInjection) string {
	if result.rewritten != "" {
		return m.formatShell(result.rewritten)
	}
	result.flags = scriptCall{manager: m.name, isBerry: m.isBerry}.forwardFlags(result.flags)
	return result.formatCommand(command)
}

// A scriptCall is a command that runs a package script.
type scriptCall struct {
	manager, script string
	// isBerry is set if the manager yarn is Yarn 2 or later.
	isBerry bool
	// dir is the package's directory, relative to the caller's.
	dir string
	// isRecursive is set if the script runs in some or all workspace members.
	isRecursive bool
	// arguments go to the script. hasSeparator is set if "--" precedes them.
	arguments    []token
	hasSeparator bool
}

var (
	directoryOptions = []string{"--prefix", "-C", "--dir", "--cwd"}
	filterOptions    = []string{"--workspace", "--filter", "-F", "workspace", "--include", "--exclude", "--from"}
	recursiveOptions = []string{"--workspaces", "-ws", "--ws", "--recursive", "-r", "workspaces", "foreach"}
)

// parseScriptCall parses a command such as "npm run unit -- --bail". The caller checks that the script exists.
func (m packageManager) parseScriptCall(tokens []token) (call scriptCall, ok bool) {
	call.manager, call.isBerry = path.Base(tokens[0].value), m.isBerry
	isNode := call.manager == "node" && len(tokens) > 1 && tokens[1].value == "--run"
	if !isNode && !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, call.manager) {
		return call, false
	}
	hasRun := isNode
	// Only npm and node read their own options after the script's name.
	for tokens = tokens[1:]; len(tokens) > 0 && (call.script == "" || call.needsSeparator() && tokens[0].value != "--"); tokens = tokens[1:] {
		option, value, hasValue := strings.Cut(tokens[0].value, "=")
		isFilter := slices.Contains(filterOptions, option) || option == "-w" && call.manager == "npm"
		if !hasValue && len(tokens) > 1 && (isFilter || slices.Contains(directoryOptions, option)) {
			tokens, value = tokens[1:], tokens[1].value
		}
		switch {
		case isFilter, slices.Contains(recursiveOptions, option):
			call.isRecursive = true
		case slices.Contains(directoryOptions, option):
			call.dir = value
		case strings.HasPrefix(option, "-"):
		case !hasRun && (option == "run" || option == "run-script"):
			hasRun = true
		case call.script == "":
			call.script = option
		default:
			call.arguments = append(call.arguments, tokens[0])
		}
	}
	call.hasSeparator = len(tokens) > 0 && tokens[0].value == "--" && call.consumesSeparator()
	if call.hasSeparator {
		tokens = tokens[1:]
	}
	call.arguments = append(call.arguments, tokens...)
	isBunTest := call.manager == "bun" && call.script == "test" && !hasRun && !call.isRecursive
	return call, !isBunTest
}

func (c scriptCall) needsSeparator() bool { return c.manager == "npm" || c.manager == "node" }

// consumesSeparator is false if the manager passes "--" on to the script.
func (c scriptCall) consumesSeparator() bool {
	return c.manager != "pnpm" && (c.manager != "yarn" || !c.isBerry)
}

// forwardFlags returns the text to append to the call so that its script receives flags.
func (c scriptCall) forwardFlags(flags string) string {
	if flags != "" && !c.hasSeparator && (c.needsSeparator() || c.consumesSeparator() && strings.HasPrefix(flags, " -- ")) {
		return " --" + flags
	}
	return flags
}
