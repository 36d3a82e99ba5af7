package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

var (
	environmentKeyword = text.Pattern(`(?i)windows|win32|darwin|linux|macos|platform|goos|goarch|family|getenv|environ|\.env\b|\bci\b|isci|travis|version|skip|flaky`)
	failureValue       = text.Pattern(`(?i)err|fail|reject|\(e\b|` + checkKeywords)
)

// An exit is a return or continue statement.
type exit struct {
	syntax.Span
	owner       *unit
	value       string      // the first tokens of the returned value
	header      syntax.Span // of the enclosing `if`
	environment bool        // the header tests the platform or the environment
}

// collectExit records an exit that bypasses assertions without failing or skipping first.
func (s *source) collectExit(i int, u *unit) {
	e := exit{Span: span(i, s.Statement(i).To), owner: u}
	e.value = s.Render(span(i+1, min(e.To, i+9)))
	e.header, _ = s.findIfHeader(i)
	e.environment = environmentKeyword().MatchString(s.Render(e.header))
	if u.role == group && s.Language != syntax.JavaScript || u.role == hook && u.name != "TestMain" || !e.returnsNothing() && !e.returnsIgnoredValue() || e.followsOwnCheck() || !e.skipsChecks() {
		return
	}
	if e.isConditional() && u.guard(i).isSubsetOf(u.excludedCondition(e.header.From), atom.implies) {
		return
	}
	row := s.Text(i) == "continue" || u.role == group || s.Text(s.Parent(s.Parent(i))-1) == "forEach"
	s.addSuppression(earlyReturn, i, e.Span).ambiguous = !e.environment &&
		(u.role == helper || !e.returnsNothing() && e.isConditional() || row && !s.comparesWithString(e.header))
}

func (e exit) isConditional() bool { return !e.header.IsZero() }

func (e exit) returnsNothing() bool {
	return e.value == "" || e.value[0] == '@' || syntax.InList(e.value, ", None undefined null Ok(()) Ok(()), done() cb() callback() next() t.end() test.done() t.pass() Promise.resolve()")
}

// returnsIgnoredValue recognises a test's `return "later"` or `if (old) return console.log(…)`, as opposed to an error or a check.
func (e exit) returnsIgnoredValue() bool {
	s, statement := e.owner.src, e.owner.src.Statement(e.From)
	if e.owner.role != test && e.owner.parent != nil || s.mayFailIn(statement) || s.Find(statement, ", err") > 0 ||
		failureValue().MatchString(s.Render(span(e.From+1, min(e.To, s.CallEnd(e.From+1), e.From+4)))) {
		return false
	}
	return e.isConditional() || s.Is(e.From+1, syntax.String) && s.Language == syntax.Python || syntax.InList(e.value, "true false True False") && s.Language.In(syntax.JavaScript|syntax.Python)
}

// followsOwnCheck reports whether the branch asserts or skips before the exit.
func (e exit) followsOwnCheck() bool {
	u, s := e.owner, e.owner.src
	block := s.Parent(e.From)
	if n := len(u.assertions); n > 0 && block > u.body.From && syntax.InList(s.Keyword(block), "if elif else catch except") {
		if last := u.assertions[n-1]; last.index > block && (!e.environment || !last.delegates) {
			return true
		}
	}
	if branch := s.Statement(block); block > 0 && s.isExitOnly(branch) && !e.environment && s.StartsName(branch.To) && s.classifyName(branch.To) == fails {
		return true
	}
	n := len(u.suppressions)
	return n > 0 && u.suppressions[n-1].rule == skipAdded && u.suppressions[n-1].line >= s.Tokens[block].Line ||
		s.Language == syntax.Go && s.Count(e.header, "assert t") > 0 || syntax.InList(s.Keyword(block), "select switch")
}

func (e exit) skipsChecks() bool {
	u, s := e.owner, e.owner.src
	switch {
	case s.Text(e.From) == "continue" && !syntax.InList(s.Keyword(s.Parent(e.From)), "if for"):
		return false
	case s.inClosure(e.From, u): // in a callback, only done() ends the test
		return e.isConditional() && u.role == test && strings.HasPrefix(e.value, "done(")
	case u.role == helper && !e.environment && !s.mayFailIn(span(e.To, min(u.To, e.To+maxDefinitionTokens))):
		return false
	}
	return s.Count(span(e.To, min(u.To, e.To+syntax.MaxNesting)), "} ) ;") != u.To-e.To
}

// inClosure reports whether token i is in a function nested in u.
func (s *source) inClosure(i int, u *unit) bool {
	functions := 0
	for p := s.Parent(i); p >= max(u.body.From, 1); p = s.Parent(p) {
		if s.Text(p) != "{" {
			continue
		}
		switch header := span(max(s.Tokens[p].StatementStart, p-12), p); {
		case s.Language == syntax.Kotlin, s.Language == syntax.Rust && !s.IsOneOf(p-1, "| || move async") && s.Keyword(p) != "fn":
		case s.Language == syntax.JavaScript && s.Text(s.Parent(p)-1) == "forEach":
		case s.Language == syntax.Go && s.Keyword(p) == "func" && s.Count(header, "testing") > 0:
		case s.Text(p-1) != "=>" && syntax.InList(s.Keyword(p), "if elif else for while switch select case try catch except finally with match"):
		case s.Language == syntax.Python && s.Keyword(p) == "async" && s.Text(s.Tokens[p].StatementStart+1) != "def":
		default:
			functions++
		}
	}
	if s.Language == syntax.JavaScript && u.parent != nil && s.Find(u.body, "=> function") > 0 && s.Text(u.body.From-1) != "{" {
		functions-- // the test's own callback
	}
	return functions > 0
}

// comparesWithString reports whether condition compares with a string, which selects one row or platform.
func (s *source) comparesWithString(condition syntax.Span) bool {
	for i := condition.From; i < condition.To; i++ {
		if s.IsOneOf(i, "== ===") && s.Is(i+1, syntax.String) && s.Text(i+1) != `""` {
			return true
		}
	}
	return false
}

// collectTestMain records a TestMain that never runs the tests.
func (u *unit) collectTestMain() {
	s := u.src
	if s.Language != syntax.Go || u.name != "TestMain" || u.role != hook || u.body.IsZero() {
		return
	}
	m := s.Text(s.Find(u.Span, "(") + 1)
	if s.Count(u.body, m) == 0 {
		s.addSuppression(exitForced, u.From, u.Span)
	}
}
