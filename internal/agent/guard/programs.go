package guard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A invocation contains a program's arguments and a function that returns its standard input.
type invocation struct {
	args      []string
	readStdin func() string
}

// A handler reports a program's effects to the evaluator.
type handler func(s *shell, c invocation)

func (s *shell) dispatchCommand(argv []string, input func() string) {
	if len(argv) == 0 || s.refusal != nil {
		return
	}
	if handle := findHandler(argv[0]); handle != nil {
		handle(s, invocation{argv[1:], input})
	}
}

// findHandler returns nil unless program is known to write files or to run another program.
func findHandler(program string) handler {
	switch name := strings.TrimSuffix(foldName(filepath.Base(program)), ".exe"); name {
	case "clp":
		return (*shell).handleClp
	case "cd", "pushd":
		return (*shell).handleCd
	case "sh", "bash", "zsh", "dash", "ksh":
		return (*shell).handleShell
	case "pwsh", "powershell":
		return (*shell).handlePowerShell
	case "eval":
		return func(s *shell, c invocation) { s.evaluateScript(strings.Join(c.args, " ")) }
	case "env":
		return (*shell).handleEnv
	case "command":
		return func(s *shell, c invocation) {
			if line := parseLeadingOptions(c.args, ""); !line.hasOption("-v", "-V") {
				s.dispatchCommand(line.operands, c.readStdin)
			}
		}
	case "builtin", "exec", "nohup", "setsid", "time", "unbuffer", "busybox":
		return newWrapperHandler("-a -f -o", 0)
	case "nice", "stdbuf":
		return newWrapperHandler("-n -i -o -e", 0)
	case "sudo", "doas":
		return newWrapperHandler("-u -g --user --group", 0)
	case "xargs":
		return newWrapperHandler("-I -n -P -L -d -a -s -E", 0)
	case "timeout":
		return newWrapperHandler("-s -k --signal --kill-after", 1)
	case "script":
		return (*shell).handleScript
	case "git":
		return (*shell).handleGit
	case "find":
		return (*shell).handleFind
	default:
		return findWriteHandler(name)
	}
}

// newWrapperHandler handles a program that runs the command after its options and operandCount operands.
func newWrapperHandler(valueOptions string, operandCount int) handler {
	return func(s *shell, c invocation) {
		s.dispatchCommand(parseLeadingOptions(c.args, valueOptions).skipOperands(operandCount), c.readStdin)
	}
}

func (s *shell) handleCd(c invocation) {
	switch operands := parseOptions(c.args, "").operands; {
	case len(operands) == 0:
		s.dir = s.getVariable("HOME")
	case operands[0] == "-":
		s.dir, s.variables["OLDPWD"] = s.resolvePath(s.variables["OLDPWD"]), s.dir
	default:
		s.dir, s.variables["OLDPWD"] = filepath.Clean(s.resolvePath(operands[0])), s.dir
	}
}

// newSubshellIn returns a subshell in the directory given by one of optionNames, or in s.dir if line has none.
func (s *shell) newSubshellIn(line commandLine, optionNames ...string) *shell {
	subshell := s.newSubshell()
	if dir, found := line.lookupOption(optionNames...); found {
		subshell.dir = s.resolvePath(dir)
	}
	return subshell
}

func (s *shell) handleShell(c invocation) {
	switch line := parseLeadingOptions(c.args, "-o -O --rcfile"); {
	case line.hasOption("-c") && len(line.operands) > 0:
		subshell := s.newSubshell()
		for i, value := range line.skipOperands(1) {
			subshell.variables[strconv.Itoa(i)] = value
		}
		subshell.evaluateScript(line.operands[0])
	case len(line.operands) == 0 || line.hasOption("-s"):
		s.newSubshell().evaluateScript(c.readStdin())
	}
}

// handleScript handles script(1), which runs a command in a pseudo-terminal.
func (s *shell) handleScript(c invocation) {
	if command, found := parseOptions(c.args, "-c --command").lookupOption("-c", "--command"); found {
		s.newSubshell().evaluateScript(command)
	} else {
		newWrapperHandler("", 1)(s, c)
	}
}

func (s *shell) handleEnv(c invocation) {
	line := parseLeadingOptions(c.args, "-u --unset -C --chdir -S --split-string")
	subshell := s.newSubshellIn(line, "-C", "--chdir")
	command, _ := line.lookupOption("-S", "--split-string")
	argv := append(s.splitFields(command), line.operands...)
	for len(argv) > 0 && (argv[0] == "-" || strings.Contains(argv[0], "=")) {
		name, value, _ := strings.Cut(argv[0], "=")
		subshell.variables[name], argv = value, argv[1:]
	}
	subshell.dispatchCommand(argv, c.readStdin)
}

// handleGit allows checkout and restore, with which an agent reverts an edit that verify refused.
func (s *shell) handleGit(c invocation) {
	line := parseLeadingOptions(c.args, "-C -c --git-dir --work-tree")
	if len(line.operands) == 0 {
		return
	}
	subshell, subcommand := s.newSubshellIn(line, "-C"), invocation{line.skipOperands(1), c.readStdin}
	if parseOptions(subcommand.args, "").hasOption("-n", "--dry-run") {
		return
	}
	switch line.operands[0] {
	case "rm", "mv":
		findWriteHandler(line.operands[0])(subshell, subcommand)
	case "apply":
		subshell.handleGitApply(subcommand)
	}
}

// handleFind checks only the starting points of find, and does not evaluate its predicates.
func (s *shell) handleFind(c invocation) {
	startingPoints := parseLeadingOptions(c.args, "").operands
	if end := slices.IndexFunc(startingPoints, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 }); end >= 0 {
		startingPoints = startingPoints[:end]
	}
	for i, arg := range c.args {
		command := []string{"rm", "{}"}
		if arg == "-exec" || arg == "-ok" {
			command = c.args[i+1:]
			if end := slices.IndexFunc(command, func(arg string) bool { return arg == ";" || arg == "+" }); end >= 0 {
				command = command[:end]
			}
		} else if arg != "-delete" {
			continue
		}
		for _, startingPoint := range startingPoints {
			argv := make([]string, len(command))
			for j, arg := range command {
				argv[j] = strings.ReplaceAll(arg, "{}", filepath.Join(startingPoint, unknown))
			}
			s.newSubshell().dispatchCommand(argv, c.readStdin)
		}
	}
}
