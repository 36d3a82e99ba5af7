package weakening

import (
	"regexp"
	"sync"

	"clp/internal/testquality/syntax"
)

type effect uint8

const (
	enables  effect = iota // the match itself weakens
	excludes               // each value after the match excludes tests
	includes               // each value after the match includes tests
	appended               // the match weakens an existing command
)

// A settingRule matches a line, prefixed by its context.
type settingRule struct {
	kinds   syntax.ConfigKind
	effect  effect
	message string
	re      *regexp.Regexp
}

const runner = `(?:go test|gotestsum|ginkgo -|pytest\b|py\.test|-m unittest|manage\.py test|\bjest|vitest|mocha|\bava\b|\btap\b|node --test|(?:npm|yarn|pnpm|bun)(?: run)? test|cargo(?: \S+)? (?:test|nextest)|mvnw?\b.*\b(?:test|verify)|gradlew?\b.*(?:\btest|[a-z]Test\b|[ :]check\b|[ :]build\b)|make test)`

const excludedMessage = "tests are excluded from the run"

var settingRules = sync.OnceValue(func() []settingRule {
	const (
		value = `[ =]+("[^"]*"|'[^']*'|\S+)`

		ignored = "failing tests no longer fail the run"
		retried = "failing tests are retried"
	)
	rule := func(kinds syntax.ConfigKind, e effect, message, expr string) settingRule {
		return settingRule{kinds, e, message, regexp.MustCompile(expr)}
	}
	return []settingRule{
		rule(syntax.Script, enables, ignored, runner+`.*(\|\| *(?:true|:|exit 0|echo)|; *(?:true|exit 0))`),
		rule(syntax.Script, enables, ignored, `» (-) ?(?:go test|pytest|cargo test|npm test).*\x01make$`),
		rule(syntax.Script, enables, ignored, `(?i)test.*» (continue-on-error: (?:true|\$.*)|allow_failure: true|ignore_outcome *= *true)`),
		rule(syntax.Script, enables, ignored, `(--passWithNoTests|--dangerouslyIgnoreUnhandledErrors|-Dmaven\.test\.failure\.ignore\S*|--collect-only|--updateSnapshot|--snapshot-update)`),
		rule(syntax.Script, enables, retried, `(?:addopts|`+runner+`).*(--(?:reruns|retries|retry|rerun-fails|force-flaky))\b`),
		rule(syntax.Script, excludes, excludedMessage, `(?:addopts|`+runner+`|GOFLAGS).*?[ "'=](?:--ignore(?:-glob)?|--deselect|--?skip(?:Package|-package|-file)?|--exclude(?:-tag)?|--testPathIgnorePatterns|--test-skip-pattern|-k|--?run|--grep|--match|--testNamePattern|--test-name-pattern)`+value),
		rule(syntax.Script, excludes, excludedMessage, `(?:addopts|pytest).*? -m +(["']not [^"']*)`),
		rule(syntax.Script, excludes, excludedMessage, `(?:\bjest|vitest).*? -t`+value),
		rule(syntax.Script, excludes, excludedMessage, `go test .*?grep -v\w*`+value),
		rule(syntax.Script, excludes, excludedMessage, `-Dtest=\S*?(!\S+)`),
		rule(syntax.Script, enables, excludedMessage, `go test.* (-short)\b|\b((?:SKIP|DISABLE|NO)_TESTS?[=:] ?["']?(?:1|true|yes))`),
		rule(syntax.Script, includes, excludedMessage, `» (?:test|check) *:([\w\s-]*) \x01make$`),
		rule(syntax.Script, includes, excludedMessage, `» \w*(?:PKG|PACKAGE|TEST)\w* *[:?]?= *(\./.*)`),
		rule(syntax.Script, appended, excludedMessage, `(?:mvnw?|gradlew?)\b.*( -Dskip\w*(?:Tests|ITs)(?:=true)?| -Dmaven\.test\.skip=true| -x test)(?: |$)`),
		rule(syntax.NodeConfig, enables, "the tests are no longer run", `"test": *("(?:true|exit 0|:|echo [^&|;]*)?")`),
		rule(syntax.PytestConfig, excludes, excludedMessage, `\bnorecursedirs *=(.*)`),
		rule(syntax.PytestConfig, includes, excludedMessage, `\b(?:testpaths|python_files|python_classes|python_functions) *=(.*)`),
		rule(syntax.PytestConfig, enables, ignored, `(?i)(xfail_strict *= *false|filterwarnings *=[\s\["»]*(?:ignore|default)["\],]*$)`),
		rule(syntax.NodeConfig, excludes, excludedMessage, `\b(?:testPathIgnorePatterns|testIgnore|testNamePattern|excludeSpecPattern)"?:(.*)`),
		rule(syntax.NodeConfig, excludes, excludedMessage, `(?:\btest"?: *\{[^›»]*[›»]? |"mocha": \{ [›»] |^(?:module.exports = )?\{? ?[›»] )"?(?:exclude|ignore)"?:(.*)`),
		rule(syntax.NodeConfig, includes, excludedMessage, `(?:\b(?:testMatch|testRegex|roots|spec)|\btest"?: *\{[^›»]*[›»]? include)"?:(.*)`),
		rule(syntax.NodeConfig, excludes, excludedMessage, `^\{? ?» "?f?grep"?:(.*)`),
		rule(syntax.NodeConfig, enables, ignored, `\b((?:passWithNoTests|dangerouslyIgnoreUnhandledErrors|ignoreSnapshots)"?: *true)`),
		rule(syntax.NodeConfig|syntax.CargoConfig, enables, retried, `\b(retr(?:y|ies))"? *[:=] *[^0 "]`),
		rule(syntax.CargoConfig, enables, excludedMessage, `(?:\[lib\]|\[\[test\]\]|\[package\]).*» ((?:test|doctest|autotests|harness) *= *false)`),
		rule(syntax.CargoConfig, excludes, excludedMessage, `default-filter *=(.*)`),
		rule(syntax.JVMConfig, enables, ignored, `(?i)(testFailureIgnore>true|test\.failure\.ignore[>=]true)|test.*\b(ignoreFailures *=? *true)`),
		rule(syntax.JVMConfig, enables, excludedMessage, `(skipTests>true|maven\.test\.skip[>=]true|-DskipTests)|(?i:test)\w*\b.*\b(enabled *=? *false|onlyIf)`),
		rule(syntax.Script, appended, ignored, `pytest\b.*( -W ?(?:default|ignore))(?: |"|$)`),
		rule(syntax.JVMConfig, enables, retried, `(rerunFailingTestsCount>[1-9]|maxRetries)`),
		rule(syntax.JVMConfig, excludes, excludedMessage, `» <(?:exclude>([^<]*(?:Test|IT\b)[^<]*)|excludedGroups>([^<]+))<`),
		rule(syntax.JVMConfig, excludes, excludedMessage, `(?i:test).*\bexclude(?:TestsMatching|Tags|Categories)?[ (]+(["'].*)`),
	}
})
