package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
)

// countCallStatements counts the simple statements of u that contain a call.
func (u *unit) countCallStatements() (count int) {
	for i, s := u.body.From, u.src; i < u.body.To; i++ {
		if t := s.Tokens[i]; s.owners[i] == u && t.StatementStart == i && s.Text(t.Parent) == "{" && s.Statement(i).Len() <= maxDefinitionTokens && s.Text(s.Statement(i).To-1) != "}" && s.Count(s.Statement(i), "(") > 0 {
			count++
		}
	}
	return count
}

// checkOverrides reports a new test in a subclass that disables the inherited test.
func (c *change) checkOverrides() {
	for _, u := range c.head.listUnpaired(test) {
		if u.parent.counterpart != nil && u.parent.inherits() && u.disablesInheritedTest() {
			c.report(testShadowed, u, u.line, u.name+" replaces an inherited test with one that checks nothing", u.src.Render(u.Span))
		}
	}
}

func (u *unit) disablesInheritedTest() bool {
	s, class := u.src, span(u.parent.From, u.parent.body.From)
	hasSkip := len(computeFamilyCondition(u.suppressions, skipAdded)) > 0
	overrides := s.Count(u.Span, "Override override") > 0 || s.Count(u.body, "super") > 0 && s.Count(u.body, u.name) > 0
	if u.body.From < u.body.To && s.Render(u.body) != "pass" {
		return overrides && hasSkip && len(u.assertions) <= 1 && u.countCallStatements() <= 2
	}
	inheritsTests := s.Language == syntax.Python && (s.Count(class, ",") > 0 || !strings.HasSuffix(s.Text(class.To-3), "TestCase"))
	return hasSkip || overrides || inheritsTests
}
