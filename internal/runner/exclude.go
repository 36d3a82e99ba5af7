package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clp/internal/config"
	"clp/internal/runner/report"
	"clp/internal/text"
)

// SkipVariable lists, one name per line, the tests that a project's own test script should skip.
const SkipVariable = "CLP_SKIP_TESTS"

// argumentRunners are the test runners that exclude tests only by command-line argument. command also
// matches the runner's report flag, which identifies it behind a package manager's script.
var argumentRunners = []struct {
	command   func() *regexp.Regexp
	arguments func(command string, tests []report.Case) []string
}{
	{text.Pattern(`\b(vitest|jest)\b|--outputFile`), func(_ string, tests []report.Case) []string {
		return []string{"--testNamePattern=^(?!" + buildTitlePattern(tests) + ")"}
	}},
	{text.Pattern(`\bmocha\b|--reporter-option`), func(_ string, tests []report.Case) []string {
		return []string{"--grep=^(?!" + buildTitlePattern(tests) + ")"}
	}},
	{text.Pattern(`\bcargo test\b`), func(command string, tests []report.Case) (arguments []string) {
		if !strings.Contains(command, " -- ") {
			arguments = []string{"--"}
		}
		for _, test := range tests {
			arguments = append(arguments, "--skip", strings.Join(test.Path, "::"))
		}
		return append(arguments, "--exact")
	}},
	{text.Pattern(`\bmvnw?\b`), func(_ string, tests []report.Case) []string {
		selectors := joinTests(tests, ",", func(test report.Case) string { return "!" + test.Suite + "#" + test.Path[0] })
		return []string{"-Dtest=" + selectors, "-Dsurefire.failIfNoSpecifiedTests=false"}
	}},
}

// excludeTests returns check with a command that skips tests. Go, pytest and node read options from
// the environment, which also reaches them through make or a script. An unknown runner still runs the tests.
func excludeTests(check config.Check, tests []report.Case) config.Check {
	lines := []string{"export " + SkipVariable + "=" + text.ShellQuote(joinTests(tests, "\n", report.Case.Name))}
	appendOption := func(variable, current, option string) {
		lines = append(lines, "export "+variable+`="`+current+` "`+text.ShellQuote(option))
	}
	if slices.ContainsFunc(tests, func(test report.Case) bool { return test.Separator == "/" }) {
		appendOption("GOFLAGS", "$(go env GOFLAGS)", "-skip="+joinTests(tests, "|", buildGoPattern))
	} else {
		appendOption("PYTEST_ADDOPTS", "$PYTEST_ADDOPTS", joinTests(tests, " ", buildPytestOptions))
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(buildTitlePattern(tests))
		appendOption("NODE_OPTIONS", "$NODE_OPTIONS", `"--test-skip-pattern=^`+escaped+`"`)
	}
	check.Run = strings.Join(append(lines, appendArguments(check.Run, tests)), "\n")
	return check
}

// appendArguments adds the arguments that exclude tests to each call of one of argumentRunners in script.
func appendArguments(script string, tests []report.Case) string {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	var result strings.Builder
	var copied uint
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		end := call.End().Offset()
		command := script[call.Pos().Offset():end]
		for _, runner := range argumentRunners {
			if runner.command().MatchString(command) {
				result.WriteString(script[copied:end])
				for _, argument := range runner.arguments(command, tests) {
					result.WriteString(" " + text.ShellQuote(argument))
				}
				copied = end
				break
			}
		}
		return false
	})
	return result.String() + script[copied:]
}

func joinTests(tests []report.Case, separator string, format func(report.Case) string) string {
	parts := make([]string, len(tests))
	for i, test := range tests {
		parts[i] = format(test)
	}
	return strings.Join(parts, separator)
}

// buildGoPattern anchors each level of a test's name, because go test splits a pattern at slashes.
func buildGoPattern(test report.Case) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(test.Path, "/")), "/", "$/^") + "$"
}

// buildPytestOptions deselects each node id that the dotted class name may stand for: the report does not show where the module ends.
func buildPytestOptions(test report.Case) string {
	var options []string
	parts := strings.Split(test.Suite, ".")
	for i := range parts {
		nodeID := slices.Concat([]string{strings.Join(parts[:i+1], "/") + ".py"}, parts[i+1:], test.Path)
		options = append(options, text.ShellQuote("--deselect="+strings.Join(nodeID, "::")))
	}
	return strings.Join(options, " ")
}

// buildTitlePattern returns a JavaScript pattern for the full titles of tests. Mocha reports the enclosing groups as the suite.
func buildTitlePattern(tests []report.Case) string {
	return `\s*(?:` + joinTests(tests, "|", func(test report.Case) string {
		title := regexp.QuoteMeta(strings.Join(test.Path, "\x00"))
		return "(?:" + regexp.QuoteMeta(cmp.Or(test.Suite, test.File)) + " )?" + strings.ReplaceAll(title, "\x00", "(?: | > )")
	}) + ")$"
}
