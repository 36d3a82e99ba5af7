package weakening

import (
	"regexp"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

var (
	skipLine = text.Pattern(`^(.*(&&|\|\||then|\)|\{) +)?(@(Ignore|Disabled|Requires|PendingFeature)|(?i:skip\w*|xit|xdescribe|pending|ignore|exclude_\w+|requires?(_\w+)?|assume\w*|GTEST_SKIP)($|[ (]+[^=]))`)
	testLine = text.Pattern(`^(@[tT]est|def ["']|def test|void test|(it|test|describe|TEST(_F)?)[ (]|\w*test\w*\(\) *\{)`)
)

// scanOtherTests reports skips added to existing tests in an unsupported language.
func (c *change) scanOtherTests() (found []Weakening) {
	lines := diffLines(c.files, syntax.IsOtherLanguageTest)
	matching := func(list []line, pattern *regexp.Regexp) []line {
		return filter(list, func(l line) bool { return pattern.MatchString(l.code) })
	}
	added := filter(lines.added, func(l line) bool { return !lines.created[l.file] })
	if len(matching(added, testLine())) > len(matching(lines.removed, testLine())) {
		return nil
	}
	skips, previous := matching(added, skipLine()), matching(lines.removed, skipLine())
	if len(collectWords(skips...)) > len(collectWords(previous...)) || len(skips) > len(previous) {
		found = append(found, skips[0].toWeakening(skipAdded, "a test is skipped where it used to run"))
	}
	return found
}
