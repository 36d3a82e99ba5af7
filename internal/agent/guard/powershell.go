package guard

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A powerShellParser evaluates a PowerShell script while parsing it. Like shell, it visits every branch and executes nothing. It
// parses commands; any other expression evaluates to unknown, after the commands nested in it.
type powerShellParser struct {
	*shell
	input string
	// syntaxError names the first unterminated construct.
	syntaxError string
}

// An argument is one token of a command. It has several values if it is a comma-separated array.
type argument struct {
	values []string
	// isBare is set if it starts with no quote, variable or bracket, as a command or parameter name does.
	isBare bool
}

func (s *shell) evaluatePowerShell(script string) {
	if !s.checkSize(script) {
		return
	}
	parser := &powerShellParser{shell: s, input: script}
	parser.parseBlock("")
	if parser.syntaxError != "" && s.mentionsProject(script) {
		s.refuseUnreadable(parser.syntaxError)
	}
}

func (p *powerShellParser) consume(prefix string) (found bool) {
	p.input, found = strings.CutPrefix(p.input, prefix)
	return found
}

func (p *powerShellParser) consumeWhile(accept func(rune) bool) string {
	rest := strings.TrimLeftFunc(p.input, accept)
	consumed := p.input[:len(p.input)-len(rest)]
	p.input = rest
	return consumed
}

func (p *powerShellParser) consumeThrough(terminator string) string {
	consumed, rest, found := strings.Cut(p.input, terminator)
	if !found {
		p.reportMissing(terminator)
	}
	p.input = rest
	return consumed
}

func (p *powerShellParser) consumeRune() string {
	_, size := utf8.DecodeRuneInString(p.input)
	consumed := p.input[:size]
	p.input = p.input[size:]
	return consumed
}

func (p *powerShellParser) startsWithAny(characters string) bool {
	return p.input != "" && strings.IndexByte(characters, p.input[0]) >= 0
}

func (p *powerShellParser) reportMissing(terminator string) {
	p.syntaxError = cmp.Or(p.syntaxError, "the closing "+strings.TrimSpace(terminator)+" is missing")
}

// skipSpace skips blanks, comments and line continuations.
func (p *powerShellParser) skipSpace() {
	for {
		p.consumeWhile(func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
		switch {
		case p.consume("<#"):
			p.consumeThrough("#>")
		case p.consume("#"):
			p.consumeWhile(func(r rune) bool { return r != '\n' })
		case !p.consume("`\n") && !p.consume("`\r\n"):
			return
		}
	}
}

// parseBlock evaluates statements through terminator, or to the end if that is empty, and returns the output of the last.
func (p *powerShellParser) parseBlock(terminator string) (output []string) {
	p.depth++
	if p.depth > maxDepth {
		p.refuseUnreadable(fmt.Sprintf("it is nested more than %d levels deep", maxDepth))
	}
	defer func() { p.depth-- }()
	var pipelineInput []string
	for p.chargeSteps(1) {
		p.skipSpace()
		switch {
		case terminator != "" && p.consume(terminator):
			return output
		case p.input == "":
			if terminator != "" {
				p.reportMissing(terminator)
			}
			return output
		case p.consume("||"), p.consume("&&"), p.consume("\n"):
		case p.consume("|"):
			pipelineInput = output
		case p.startsWithAny(";)}"):
			p.consumeRune()
		default:
			output, pipelineInput = p.parseStatement(pipelineInput), nil
		}
	}
	return nil
}

func (p *powerShellParser) parseStatement(pipelineInput []string) []string {
	variableName := p.parseAssignmentTarget()
	isInvocation := p.consume("&") || p.consume(". ")
	var arguments []argument
	for p.skipSpace(); p.input != "" && !p.startsWithAny(";\n|&)}") && p.chargeSteps(1); p.skipSpace() {
		if !p.parseRedirection() {
			arguments = append(arguments, p.parseArgument())
		}
	}
	output := []string{unknown}
	if len(arguments) > 0 && (isInvocation || arguments[0].isBare) {
		output = p.invokeCommand(arguments[0].values[0], arguments[1:], pipelineInput)
	} else if len(arguments) == 1 {
		output = arguments[0].values
	}
	if variableName != "" {
		p.assignVariable(variableName, output)
	}
	return output
}

// parseAssignmentTarget consumes "$name =", or the "$name in" of a foreach, and returns the name.
func (p *powerShellParser) parseAssignmentTarget() string {
	start := p.input
	if p.consume("$") {
		name := p.parseVariableName()
		p.skipSpace()
		if p.consume("=") || p.consume("+=") || p.consume("in ") {
			p.skipSpace()
			return name
		}
	}
	p.input = start
	return ""
}

func (p *powerShellParser) parseRedirection() (found bool) {
	start := p.input
	if p.startsWithAny("*123456") {
		p.consumeRune()
	}
	if !p.consume(">>") && !p.consume(">") {
		p.input = start
		return false
	}
	if !p.consume("&1") && !p.consume("&2") {
		p.skipSpace()
		p.checkWrites(p.expandPaths(p.parseArgument().values))
	}
	return true
}

func (p *powerShellParser) parseArgument() argument {
	result := argument{isBare: !p.startsWithAny(`'"$@({[`)}
	for {
		result.values = append(result.values, p.parseToken()...)
		p.skipSpace()
		if !p.consume(",") || !p.chargeSteps(1) {
			return result
		}
		p.consumeWhile(unicode.IsSpace)
	}
}

// parseToken returns at least one value: several if the token is only an array expression.
func (p *powerShellParser) parseToken() []string {
	var token strings.Builder
	var values []string
	partCount := 0
	for ; p.input != "" && !p.startsWithAny(" \t\r\n;|&,>)}") && p.refusal == nil; partCount++ {
		values = p.parseTokenPart(token.String())
		token.WriteString(p.joinValues(values))
	}
	if partCount == 1 && len(values) > 1 {
		return values
	}
	return []string{token.String()}
}

// joinValues converts an array to a string, and charges its length to the line's step limit.
func (p *powerShellParser) joinValues(values []string) string {
	joined := strings.Join(values, " ")
	p.chargeSteps(len(joined) / 100)
	return joined
}

func (p *powerShellParser) parseTokenPart(prefix string) []string {
	switch {
	case p.consume("@'"):
		return []string{p.consumeThrough("\n'@")}
	case p.consume(`@"`):
		return []string{p.parseExpandableString("\n\"@")}
	case p.consume("'"):
		// A doubled quote parses as two adjacent strings, which drops only the quote itself.
		return []string{p.consumeThrough("'")}
	case p.consume(`"`):
		return []string{p.parseExpandableString(`"`)}
	case p.consume("("), p.consume("@("):
		values := p.parseBlock(")")
		p.invokeStaticMethod(prefix, values)
		return values
	case p.consume("{"):
		p.parseBlock("}")
		return []string{unknown}
	}
	return p.parseExpansion()
}

func (p *powerShellParser) parseExpandableString(terminator string) string {
	var content strings.Builder
	for p.refusal == nil && !p.consume(terminator) {
		if p.input == "" {
			p.reportMissing(terminator)
			break
		}
		content.WriteString(p.joinValues(p.parseExpansion()))
	}
	return content.String()
}

// parseExpansion parses a subexpression, a variable, an escaped character or a literal character.
func (p *powerShellParser) parseExpansion() []string {
	switch {
	case p.consume("$("):
		return p.parseBlock(")")
	case p.consume("$"):
		return p.lookupVariable(p.parseVariableName())
	}
	p.consume("`")
	return []string{p.consumeRune()}
}

func (p *powerShellParser) parseVariableName() string {
	if p.consume("{") {
		return p.consumeThrough("}")
	}
	return p.consumeWhile(func(r rune) bool { return r == '_' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// arraySeparator joins the elements of an array in shell.variables.
const arraySeparator = "\x00"

// Variable names are case-insensitive. The $ keeps them apart from those of an enclosing sh.
func (p *powerShellParser) assignVariable(name string, values []string) {
	p.variables["$"+foldName(name)] = strings.Join(values, arraySeparator)
}

func (p *powerShellParser) lookupVariable(name string) []string {
	folded := foldName(name)
	value, isSet := p.variables["$"+folded]
	switch {
	case folded == "null":
		value = ""
	case isSet:
	case folded == "pwd":
		value = p.dir
	case folded == "home":
		value, _ = os.UserHomeDir()
	case strings.HasPrefix(folded, "env:"):
		value = p.getVariable(name[len("env:"):])
	default:
		value = unknown
	}
	return strings.Split(value, arraySeparator)
}
