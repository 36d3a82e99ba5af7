package setup

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clp/internal/config"
	"clp/internal/text"
)

// A token is one word of a script: its value without quotes, and its byte range.
type token struct {
	value      string
	start, end int
}

// An edit replaces a byte range of a script.
type edit struct {
	start, end  int
	replacement string
}

// A reportInjection makes a script write its report: flags for its last command, options for node, or else a rewritten copy of the
// script. The first two leave package.json as the only definition of the command.
type reportInjection struct {
	flags, nodeOptions, rewritten string
}

// An instrumenter adds reports to the test runners that one check reaches.
type instrumenter struct {
	*nodeProject
	fileReportCount, stdoutReportCount int
	// changesDirectory is set if a report may be written outside the check's directory.
	changesDirectory bool
	// runsMembers is set if the workspace members' runners were reached, and runsCompiler if tsc was.
	runsMembers, runsCompiler bool
	callStack                 []string
	// copyTests has one shell test for each script that the check has a copy of. It succeeds while that script is unchanged.
	copyTests []string
}

// reportFile has an extension that no formatter or linter in the same script reads.
const reportFile = "clp-report.out"

// formatReport returns the check's report setting.
func (in *instrumenter) formatReport() string {
	pattern := reportFile
	switch {
	case in.fileReportCount == 0 && in.stdoutReportCount == 0:
		return ""
	case in.fileReportCount == 0:
		return config.Stdout
	case in.fileReportCount > 1:
		pattern = "clp-report*.out"
	}
	if in.changesDirectory {
		return "**/" + pattern
	}
	return pattern
}

// allocateReport returns a runner's flags, with a file that no other runner of the check writes.
func (in *instrumenter) allocateReport(runner testRunner) string {
	if !runner.writesFile() {
		in.stdoutReportCount++
		return runner.flags
	}
	in.fileReportCount++
	name := reportFile
	if in.fileReportCount > 1 {
		name = fmt.Sprintf("clp-report-%d.out", in.fileReportCount)
	}
	return strings.ReplaceAll(runner.flags, "<file>", name)
}

// instrumentScript returns the injection for a package's script and its hooks. ok is false if they reach no runner.
func (in *instrumenter) instrumentScript(pkg *nodePackage, name string, arguments []token, callerSource string) (result reportInjection, ok bool) {
	key := pkg.dir + ":" + name
	if pkg.Scripts[name] == "" || slices.Contains(in.callStack, key) {
		return result, false
	}
	in.callStack = append(in.callStack, key)
	defer func() { in.callStack = in.callStack[:len(in.callStack)-1] }()

	parts := []string{strings.TrimSpace(pkg.Scripts[name])}
	for _, argument := range arguments {
		parts = append(parts, callerSource[argument.start:argument.end])
	}
	original := strings.Join(parts, " ")
	body := in.expandRunAll(pkg, original)
	before, after := in.formatHook(pkg, "pre"+name, "%s && "), in.formatHook(pkg, "post"+name, " && %s")
	if before+after != "" && needsGrouping(body) {
		before, after = before+"(", ")"+after
	}
	s := scriptWalker{instrumenter: in, source: before + body + after, dir: pkg.dir}
	s.walkStatements(parseScript(s.source), false)
	if len(s.targets) == 0 {
		return result, false
	}
	if target := s.targets[0]; len(s.targets) == 1 && len(s.edits) == 0 && body == original {
		isLastCommand := target.edit.end == len(before+body)
		if target.flags != "" && isLastCommand || target.flags == "" && target.rewritten == "" && !strings.Contains(s.source, "NODE_OPTIONS") {
			return target.reportInjection, true
		}
	}
	for _, target := range s.targets {
		s.edits = append(s.edits, target.edit)
	}
	literal, _ := jsontext.AppendQuote(nil, pkg.Scripts[name]) // it was decoded from JSON
	in.copyTests = append(in.copyTests, "grep -qF "+text.ShellQuote(string(literal))+" "+text.ShellQuote(path.Join(pkg.dir, "package.json")))
	return reportInjection{rewritten: applyEdits(s.source, s.edits)}, true
}

func (in *instrumenter) formatHook(pkg *nodePackage, name, format string) string {
	if pkg.Scripts[name] == "" || in.manager.isBerry {
		return ""
	}
	return fmt.Sprintf(format, in.formatRun(name))
}

// instrumentMembers returns the injection for a script of all workspace members, if they can share one.
func (in *instrumenter) instrumentMembers(call scriptCall, callerSource string) (shared reportInjection, ok bool) {
	var last instrumenter
	for _, member := range in.members {
		if member.Scripts[call.script] == "" {
			continue
		}
		last = *in // each member writes the same file name in its own directory
		result, found := last.instrumentScript(member, call.script, call.arguments, callerSource)
		// A manager prefixes and interleaves the members' output, so only a file can be read.
		if !found || result.rewritten != "" || last.stdoutReportCount > in.stdoutReportCount || ok && result != shared {
			return reportInjection{}, false
		}
		shared, ok = result, true
	}
	if ok {
		in.fileReportCount, in.changesDirectory, in.runsMembers = last.fileReportCount, true, true
	}
	return shared, ok
}

// formatCommand applies flags and nodeOptions to the command that calls its script.
func (a reportInjection) formatCommand(command string) string {
	if a.nodeOptions != "" {
		command = `NODE_OPTIONS="$NODE_OPTIONS` + a.nodeOptions + `" ` + command
	}
	return command + a.flags
}

// A target is a command that reaches a runner. It is instrumented either by passing reportInjection on to the script's
// caller, or by applying edit to the script.
type target struct {
	reportInjection
	edit edit
}

// A scriptWalker finds the targets in one script.
type scriptWalker struct {
	*instrumenter
	source, dir         string
	hasChangedDirectory bool
	targets             []target
	// edits are needed besides the targets' own, and rule out passing an injection on.
	edits []edit
}

// parseScript returns no statement for a script that is not valid in sh.
func parseScript(source string) []*syntax.Stmt {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return nil
	}
	return file.Stmts
}

// needsGrouping reports whether source has several statements, or an operator other than &&.
func needsGrouping(source string) bool {
	statements := parseScript(source)
	if len(statements) != 1 || statements[0].Semicolon.IsValid() {
		return true
	}
	for node := range syntax.Preorder(statements[0]) {
		if command, ok := node.(*syntax.BinaryCmd); ok && command.Op != syntax.AndStmt {
			return true
		}
	}
	return false
}

// unquoteWord joins parts without their quotes. An expansion remains as it is in source.
func unquoteWord(source string, parts []syntax.WordPart) (value string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			value += part.Value
		case *syntax.DblQuoted:
			value += unquoteWord(source, part.Parts)
		default:
			value += source[part.Pos().Offset():part.End().Offset()]
		}
	}
	return value
}

// listCalls returns the simple commands of source that name a program, at any depth.
func listCalls(source string) (calls []*syntax.CallExpr) {
	for node := range syntax.Preorder(&syntax.File{Stmts: parseScript(source)}) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			calls = append(calls, call)
		}
	}
	return calls
}

func splitTokens(source string, call *syntax.CallExpr) (tokens []token) {
	for _, word := range call.Args {
		tokens = append(tokens, token{unquoteWord(source, word.Parts), int(word.Pos().Offset()), int(word.End().Offset())})
	}
	return tokens
}

// walkStatements visits the commands in order. isRedirected is set if their standard output is not the script's.
func (s *scriptWalker) walkStatements(statements []*syntax.Stmt, isRedirected bool) {
	for _, statement := range statements {
		isRedirected := isRedirected || len(statement.Redirs) > 0
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			s.walkStatements([]*syntax.Stmt{command.X}, isRedirected || command.Op == syntax.Pipe)
			s.walkStatements([]*syntax.Stmt{command.Y}, isRedirected)
		case *syntax.Block:
			s.walkStatements(command.Stmts, isRedirected)
		case *syntax.Subshell:
			dir := s.dir
			s.walkStatements(command.Stmts, isRedirected)
			s.dir = dir
		case *syntax.CallExpr:
			s.visitCommand(splitTokens(s.source, command), isRedirected)
		}
	}
}

func (s *scriptWalker) visitCommand(tokens []token, isRedirected bool) {
	if len(tokens) == 2 && tokens[0].value == "cd" {
		s.dir, s.hasChangedDirectory, s.changesDirectory = path.Join(s.dir, tokens[1].value), true, true
		return
	}
	for i := range tokens {
		if s.visitScriptCall(tokens[i:]) {
			return
		}
		runner, found := findRunner(tokens[i:])
		if found && (runner.writesFile() || !isRedirected) {
			s.visitRunner(runner, tokens[:i], tokens[i:])
			return
		}
		s.runsCompiler = s.runsCompiler || slices.Contains([]string{"tsc", "tsgo", "vue-tsc"}, tokens[i].value)
		if !slices.Contains(wrapperPrograms, parseProgramName(tokens[0].value)) {
			return
		}
	}
}

// visitScriptCall reports whether tokens call a script.
func (s *scriptWalker) visitScriptCall(tokens []token) bool {
	call, isCall := s.manager.parseScriptCall(tokens)
	if !isCall {
		return false
	}
	pkg := s.readPackage(path.Join(s.dir, call.dir))
	if !call.isRecursive && (pkg == nil || pkg.Scripts[call.script] == "") {
		return false
	}
	var result reportInjection
	var found bool
	if call.isRecursive {
		result, found = s.instrumentMembers(call, s.source)
	} else {
		result, found = s.instrumentScript(pkg, call.script, call.arguments, s.source)
	}
	if !found {
		return true
	}
	start, end := tokens[0].start, tokens[len(tokens)-1].end
	result.flags = call.forwardFlags(result.flags)
	replacement := result.formatCommand(s.source[start:end])
	// The replacement is a simple command unless it is the whole script, since a wrapper may precede it.
	switch {
	case result.nodeOptions != "":
		replacement = "env " + replacement
	case result.rewritten == "":
	case call.dir != "" || s.hasChangedDirectory:
		replacement = "sh -c " + text.ShellQuote(formatInDirectory(call.dir, s.manager.formatShell(result.rewritten)))
	case end-start == len(s.source):
		replacement = result.rewritten
	default:
		replacement = "sh -c " + text.ShellQuote(result.rewritten)
	}
	s.changesDirectory = s.changesDirectory || call.dir != ""
	s.targets = append(s.targets, target{result, edit{start, end, replacement}})
	return true
}

func (s *scriptWalker) visitRunner(runner testRunner, wrapper, tokens []token) {
	flags, end := s.allocateReport(runner), tokens[len(tokens)-1].end
	s.edits = append(s.edits, runner.removeConflicts(tokens[1:])...)
	// dotenv-cli consumes every flag before "--".
	if len(wrapper) > 0 && wrapper[0].value == "dotenv" && findSeparator(wrapper) < 0 {
		s.edits = append(s.edits, edit{tokens[0].start, tokens[0].start, "-- "})
	}
	if slices.Equal(runner.commands, vitestRunner.commands) && s.setsVitestRoot(s.dir, tokens) {
		s.changesDirectory = true
	}
	result, offset := reportInjection{flags: flags}, end
	switch separator := findSeparator(tokens); {
	case runner.flagsPrecedeFiles:
		result, offset = reportInjection{nodeOptions: flags}, tokens[0].end
	case separator > 0: // what follows "--" is a file name
		offset = tokens[separator-1].end
	}
	s.targets = append(s.targets, target{result, edit{offset, offset, flags}})
}

func findSeparator(tokens []token) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.value == "--" })
}

// applyEdits applies edits whose ranges do not overlap.
func applyEdits(source string, edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(b.start-a.start, b.end-a.end) })
	for _, e := range edits {
		source = source[:e.start] + e.replacement + source[e.end:]
	}
	return source
}

// expandRunAll replaces each call of npm-run-all by a chain of the scripts that it names, so that each can be instrumented.
func (in *instrumenter) expandRunAll(pkg *nodePackage, source string) string {
	var edits []edit
	for _, call := range listCalls(source) {
		tokens := splitTokens(source, call)
		if !slices.Contains([]string{"npm-run-all", "run-s", "run-p"}, tokens[0].value) {
			continue
		}
		if chain := in.formatChain(pkg, source[call.Pos().Offset():tokens[0].start], tokens[1:]); chain != "" {
			edits = append(edits, edit{int(call.Pos().Offset()), int(call.End().Offset()), chain})
		}
	}
	return applyEdits(source, edits)
}

// formatChain returns "" if an argument is no script pattern, or is --race, with which one of the scripts never ends.
func (in *instrumenter) formatChain(pkg *nodePackage, assignments string, arguments []token) string {
	var commands []string
	for _, argument := range arguments {
		names := pkg.matchScripts(argument.value)
		if len(names) == 0 && (!strings.HasPrefix(argument.value, "-") || argument.value == "--race" || argument.value == "-r") {
			return ""
		}
		for _, name := range names {
			commands = append(commands, assignments+in.formatRun(name))
		}
	}
	return strings.Join(commands, " && ")
}
