package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/finding"
)

// cmdletArguments are a cmdlet's arguments, split into named and positional ones.
type cmdletArguments struct {
	// named maps a lower-case parameter name, possibly abbreviated, to its values.
	named      map[string][]string
	positional [][]string
	isDryRun   bool
}

// switchParameters are those of the modelled cmdlets that take no value, and rm's -rf, since rm is no alias outside Windows.
var switchParameters = strings.Fields("force recurse append nonewline noclobber passthru whatif confirm verbose debug wait nonewwindow " +
	"asbytestream container resolve usebasicparsing notypeinformation rf fr")

func isSwitchParameter(abbreviation string) bool {
	matches := func(name string) bool { return strings.HasPrefix(name, abbreviation) }
	return slices.ContainsFunc(switchParameters, matches) && !matches("path") && !matches("destination")
}

func parseCmdletArguments(arguments []argument) *cmdletArguments {
	parsed := &cmdletArguments{named: map[string][]string{}}
	for i := 0; i < len(arguments); i++ {
		current := arguments[i]
		parameter, isNamed := strings.CutPrefix(current.values[0], "-")
		if !isNamed || !current.isBare || parameter == "" {
			parsed.positional = append(parsed.positional, current.values)
			continue
		}
		name, value, _ := strings.Cut(parameter, ":")
		name = foldName(name)
		switch {
		case isSwitchParameter(name):
			parsed.isDryRun = parsed.isDryRun || name == "whatif" && value == ""
		case value == "" && i+1 < len(arguments):
			i++
			parsed.named[name] = arguments[i].values
		default:
			parsed.named[name] = append([]string{value}, current.values[1:]...)
		}
	}
	return parsed
}

// getNamed returns the values of the first parameter in names that is given, in full or abbreviated.
func (c *cmdletArguments) getNamed(names ...string) []string {
	for _, name := range names {
		for length := len(name); length > 0; length-- {
			if values, found := c.named[name[:length]]; found {
				return values
			}
		}
	}
	return nil
}

// bind returns the values of a named parameter, or else consumes the next positional argument.
func (c *cmdletArguments) bind(names ...string) []string {
	values := c.getNamed(names...)
	if values == nil && len(c.positional) > 0 {
		values, c.positional = c.positional[0], c.positional[1:]
	}
	return values
}

// invokeCommand evaluates a cmdlet or a program, and returns its output where that is a known path.
func (s *shell) invokeCommand(command string, arguments []argument, pipelineInput []string) []string {
	parameters := parseCmdletArguments(arguments)
	bindPaths := func() []string {
		paths := parameters.bind("path", "literalpath", "filepath")
		if paths != nil {
			return s.expandPaths(paths)
		}
		return s.expandPaths(pipelineInput)
	}
	switch name := foldName(command); name {
	case "get-item", "gi", "resolve-path", "rvpa":
		return bindPaths()
	case "get-childitem", "gci", "ls", "dir":
		return joinPaths(bindPaths(), unknown)
	case "get-location", "gl", "pwd":
		return []string{s.dir}
	case "join-path":
		paths := bindPaths()
		for child := parameters.bind("childpath"); child != nil; child = parameters.bind() {
			paths, parameters.named = joinPaths(paths, child[0]), nil
		}
		return paths
	case "set-location", "sl", "cd", "chdir", "push-location", "pushd":
		s.handleCd(invocation{args: bindPaths()})
	case "pop-location", "popd":
		s.handleCd(invocation{args: []string{"-"}})
	case "invoke-expression", "iex":
		s.evaluatePowerShell(strings.Join(append(parameters.bind("command"), pipelineInput...), "\n"))
	case "start-process", "saps", "start":
		s.dispatchCommand(append(bindPaths(), strings.Fields(strings.Join(parameters.bind("argumentlist", "args"), " "))...), readNoInput)
	default:
		if writer := findCmdletWriter(name); writer == nil {
			s.invokeProgram(command, arguments, pipelineInput)
		} else if !parameters.isDryRun {
			writer(s, bindPaths(), parameters)
		}
	}
	return []string{unknown}
}

// findCmdletWriter returns the handler of a cmdlet or alias that changes files, or nil.
func findCmdletWriter(name string) func(s *shell, paths []string, parameters *cmdletArguments) {
	switch name {
	case "set-content", "sc", "add-content", "ac", "clear-content", "clc", "out-file", "tee-object", "tee", "export-csv":
		return func(s *shell, paths []string, _ *cmdletArguments) { s.checkWrites(paths) }
	case "invoke-webrequest", "iwr", "invoke-restmethod", "irm":
		return func(s *shell, _ []string, parameters *cmdletArguments) {
			s.checkWrites(s.expandPaths(parameters.getNamed("outfile")))
		}
	case "new-item", "ni":
		return func(s *shell, paths []string, parameters *cmdletArguments) {
			if child := parameters.getNamed("name"); child != nil {
				paths = joinPaths(paths, child[0])
			}
			s.checkWrites(paths)
		}
	case "remove-item", "ri", "rm", "rmdir", "rd", "del", "erase":
		return func(s *shell, paths []string, parameters *cmdletArguments) {
			s.checkRemovals(append(paths, s.expandPaths(slices.Concat(parameters.positional...))...))
		}
	case "copy-item", "cpi", "cp", "copy":
		return newTransferHandler("cp")
	case "move-item", "mi", "mv", "move":
		return newTransferHandler("mv")
	case "rename-item", "rni", "ren":
		return func(s *shell, paths []string, parameters *cmdletArguments) {
			newName := parameters.bind("newname")
			if len(paths) > 0 && newName != nil {
				s.handleTransfer("mv", invocation{args: []string{"-T", "--", paths[0], filepath.Join(filepath.Dir(paths[0]), newName[0])}})
			}
		}
	}
	return nil
}

func newTransferHandler(program string) func(*shell, []string, *cmdletArguments) {
	return func(s *shell, sources []string, parameters *cmdletArguments) {
		destination := s.expandPaths(parameters.bind("destination"))
		if len(destination) == 0 {
			destination = []string{"."}
		}
		s.handleTransfer(program, invocation{args: slices.Concat([]string{"--"}, sources, destination)})
	}
}

func (s *shell) invokeProgram(program string, arguments []argument, pipelineInput []string) {
	argv := []string{toSlash(program)}
	takesScript := slices.Contains([]string{"sh", "bash", "pwsh", "powershell", "apply_patch"}, strings.TrimSuffix(foldName(filepath.Base(argv[0])), ".exe"))
	for _, argument := range arguments {
		for _, value := range argument.values {
			if !takesScript {
				value = toSlash(value)
			}
			argv = append(argv, value)
		}
	}
	if name := foldName(program); (name == "cmd" || name == "cmd.exe") && len(argv) > 2 {
		// cmd's del, copy, move, ren and > are valid PowerShell.
		s.newSubshell().evaluatePowerShell(strings.ReplaceAll(" "+strings.Join(argv[2:], " "), " clp ", " clp.exe "))
		return
	}
	s.dispatchCommand(argv, func() string { return strings.Join(pipelineInput, "\n") })
	// In a hash table, clp = 1 defines a key.
	if foldName(program) == "clp" && (len(argv) == 1 || argv[1] != "=") {
		s.refuse(finding.New("guard-alias", "in PowerShell, clp is an alias of Clear-ItemProperty").WithFix("write clp.exe, or outside Windows env clp"))
	}
}

// invokeStaticMethod evaluates a call such as [IO.File]::WriteAllText(path, content).
func (s *shell) invokeStaticMethod(callee string, arguments []string) {
	if len(arguments) == 0 || !strings.HasPrefix(callee, "[") {
		return
	}
	_, method, _ := strings.Cut(foldName(callee), "io.file]::")
	if slices.ContainsFunc([]string{"write", "append", "create", "delete"}, func(verb string) bool { return strings.HasPrefix(method, verb) }) {
		s.checkWrites(s.expandPaths(arguments[:1]))
	}
}

// handlePowerShell handles pwsh and powershell, whose script is everything after -Command.
func (s *shell) handlePowerShell(c invocation) {
	const option = "-command" // any prefix of it is accepted
	index := slices.IndexFunc(c.args, func(arg string) bool { return len(arg) > 1 && strings.HasPrefix(option, foldName(arg)) })
	if script := strings.Join(c.args[index+1:], " "); script == "" || script == "-" {
		s.newSubshell().evaluatePowerShell(c.readStdin())
	} else {
		s.newSubshell().evaluatePowerShell(script)
	}
}

// expandPaths normalizes separators, and expands ~ and wildcards.
func (s *shell) expandPaths(patterns []string) []string {
	var paths []string
	for _, pattern := range patterns {
		pattern = toSlash(pattern)
		if strings.HasPrefix(pattern, "~/") {
			pattern = resolveToolPath(s.dir, pattern)
		}
		var matches []string
		if strings.ContainsAny(pattern, "*?") {
			matches, _ = filepath.Glob(s.resolvePath(pattern))
		}
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		paths = append(paths, matches...)
	}
	return paths
}

// joinPaths appends child to each of parents, or to the current directory if there is none.
func joinPaths(parents []string, child string) []string {
	if len(parents) == 0 {
		parents = []string{"."}
	}
	paths := make([]string, len(parents))
	for i, parent := range parents {
		paths[i] = parent + "/" + toSlash(child)
	}
	return paths
}

// toSlash differs from filepath.ToSlash in that PowerShell accepts backslashes on every operating system.
func toSlash(path string) string { return strings.ReplaceAll(path, `\`, "/") }

func readNoInput() string { return "" }
