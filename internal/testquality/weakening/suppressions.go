package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
)

// A suppression is code that prevents a test from running or from failing.
type suppression struct {
	rule        string
	owner       *unit
	index, line int
	code        string
	when        condition // the condition under which it applies

	via         *unit  // the helper that contains it, if the owner only calls that helper
	wrappedCode string // if set, it counts only if the base version of the test contains this code
	speculative bool   // may be no skip, so it counts only if nothing else changed
	ambiguous   bool   // also occurs in refactorings, so it counts only if no token was removed
}

func (s *source) collectSuppression(i int, rule string) {
	u, parent := s.owners[i], s.Parent(i)
	code := span(i, s.CallEnd(i))
	_, next := s.QualifiedName(i)
	option := s.Text(next) == "=" || next == i+1 && s.Text(i-1) != "?" && (s.Text(next) == ":" || s.Text(i) == "skip" && s.Text(next) != "(")
	if option {
		code.To = s.Statement(i).To
		if comma := s.Find(code, ","); comma > 0 {
			code.To = comma
		}
	}
	switch {
	case i == u.From && s.Text(code.To) != "(":
		code.To = next // the arguments are the test itself
	case option && s.Language == syntax.JavaScript && rule != exitForced && (s.Text(parent) != "{" || u.parent == nil || s.Text(s.Parent(parent)) != "(" || s.Parent(parent) > u.From+5 || i >= u.body.From && !u.body.IsZero()):
		return // an ordinary object, not the options of a test
	case s.Language == syntax.Python && option && syntax.HasAnyPrefix(s.Text(i), "test_", "skip") && (u.role != group || s.Text(parent) != "{"):
		return
	case option && s.Language.In(syntax.JVM) && !s.IsOneOf(parent-1, "Test config"):
		return
	case rule == exitForced && strings.Contains(u.name, "HelperProcess"), // Go's idiom for a child process
		rule == exitForced && !option && !syntax.InList(s.Render(span(next, code.To)), "(0) ()") && s.Text(i) != "pytest":
		return
	case rule == errorSwallowed && !s.swallowsError(i, code):
		return
	case rule == buildConstraint && (s.Render(code) == "cfg(test)" || i >= u.body.From && !u.body.IsZero() && s.Text(parent-1) != "!"):
		return // the cfg of a statement is handled as its guard
	case u.role == group && s.Language.In(syntax.Python|syntax.JavaScript) && s.collectAlias(i):
		return
	}
	s.addSuppression(rule, i, code)
}

// collectAlias records the suppression at token i as an alias if it is only assigned, as in `slow = pytest.mark.skip(…)`, and reports whether it is.
func (s *source) collectAlias(i int) bool {
	statement := s.Statement(i)
	equals := s.Find(span(statement.From, i), "=")
	if equals == 0 || s.Text(equals-1) == "pytestmark" || s.Count(statement, "importorskip") > 0 || s.Text(s.Parent(i)) != "{" {
		return false
	}
	alias := &unit{Span: statement, src: s, role: helper, name: s.Text(equals - 1), parent: s.owners[i]}
	alias.suppressions = []suppression{{rule: s.classifyName(i), owner: alias, line: s.Tokens[i].Line, code: s.Render(span(equals+1, statement.To)), when: s.readDeclaredCondition(s.classifyName(i), i, span(i, s.CallEnd(i))).and(s.readBranchCondition(i))}}
	s.aliases = append(s.aliases, alias)
	return true
}

// addSuppression records a suppression, and returns it for the caller to modify.
func (s *source) addSuppression(rule string, i int, code syntax.Span) *suppression {
	u := s.owners[i]
	m := suppression{rule: rule, owner: u, index: i, ambiguous: rule == failureExpected && s.Language.In(syntax.JVM|syntax.Rust), line: s.Tokens[i].Line, code: s.Render(code)}
	m.when = u.guard(i).and(s.readDeclaredCondition(rule, i, code))
	if s.Language == syntax.JavaScript && i < u.body.From && u.parent != nil {
		m.when = m.when.and(s.readBranchCondition(i)) // (windows ? it.skip : it)(…)
	}
	if call := s.Parent(i); s.Language == syntax.Python && (s.Text(call-1) == "param" || s.Text(call-2) == "marks") {
		m.when = m.when.and(newFlag(s.Render(s.Arguments(call)[0]))) // one row
	}
	if m.when.isAlways() && i >= u.body.From && syntax.InList(s.Keyword(s.Parent(i)), "for while try with") {
		m.when = newFlag("in a block")
	}
	if attribute := s.Parent(i); s.Text(attribute-1) == "cfg_attr" {
		m.code = s.Render(span(attribute-1, s.Next(attribute)))
	}
	if header, ok := s.findIfHeader(i); ok {
		m.code = s.Render(header) + ": " + m.code
	}
	u.suppressions = append(u.suppressions, m)
	return &u.suppressions[len(u.suppressions)-1]
}
