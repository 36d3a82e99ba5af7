package weakening

import (
	"cmp"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// assertion is one check in a test. `assert a and b` is two.
type assertion struct {
	syntax.Span
	index      int // the token of the assertion's name
	owner      *unit
	code       string
	matcher    string // the chain of names, in lower case: expect.not.tobe
	operands   []syntax.Span
	predicate  syntax.Span // the boolean expression, if the assertion has one
	negated    bool        // predicate is the failure condition
	strength   strength
	incidental bool // only checks that setup succeeded
	delegates  bool // calls a helper, which may contain any number of checks
}

func (a *assertion) isCheck() bool { return !a.incidental }

// checkedSpan returns the predicate, or else the entire assertion.
func (a *assertion) checkedSpan() syntax.Span { return cmp.Or(a.predicate, a.Span) }

func (s *source) collectAssertion(i int, rule string) {
	u := s.owners[i]
	a := assertion{Span: span(i, s.CallEnd(i)), index: i, owner: u}
	name, next := s.QualifiedName(i)
	switch {
	case rule == mayFail:
		a.incidental = !strings.Contains(name, "By")
		if syntax.InList(name, "done reject console.error") && (s.Text(next+1) == ")" || name == "console.error") {
			return
		}
	case rule == fails:
		s.readFailureGuard(&a)
	case name == "assert" && s.Language.In(syntax.Python|syntax.Java):
		a.To = s.Statement(i).To
		if parts := s.Split(span(i+1, a.To), ", : ;"); len(parts) > 0 {
			a.predicate = parts[0]
		}
	default:
		s.readCall(&a)
		if s.Language == syntax.JavaScript && a.matcher == "expect" && s.Tokens[i].StatementStart == i && s.Render(s.Statement(i)) == s.Render(a.Span) && len(a.operands) == 1 {
			return // no matcher
		}
	}
	if a.predicate.IsZero() {
		u.assertions = append(u.assertions, s.completeAssertion(a))
		return
	}
	a.predicate = s.stripParentheses(a.predicate)
	if !a.negated && a.predicate.To == a.predicate.From+1 && s.IsOneOf(a.predicate.From, "false False") {
		a.matcher = "fail"
	}
	both, either := "&& and", "|| or"
	if a.negated {
		both, either = either, both
	}
	predicates := []syntax.Span{a.predicate}
	if s.Find(a.predicate, either) == 0 {
		predicates = s.Split(a.predicate, both)
	}
	for _, predicate := range predicates {
		a.predicate = s.stripParentheses(predicate)
		u.assertions = append(u.assertions, s.completeAssertion(a))
	}
}

// readFailureGuard reads `if got != want { t.Fatal(…) }` as the assertion that the condition is false.
func (s *source) readFailureGuard(a *assertion) {
	block := s.Parent(a.index)
	header, ok := s.findIfHeader(a.index)
	if start := s.Tokens[a.index].StatementStart; start-1 > block && s.isExitOnly(s.Statement(start-1)) {
		a.predicate, _ = s.splitIf(s.Statement(start - 1))
		return
	}
	if !ok || header.To != block && header.To != a.index || s.Find(header, "if elif") == 0 {
		a.incidental = s.IsOneOf(a.index, "throw raise panic log unreachable") || s.Language == syntax.Go
		a.matcher = "fail"
		return
	}
	parts := s.Split(span(s.Find(header, "if elif")+1, header.To), ";")
	if len(parts) > 0 {
		a.Span, a.predicate, a.negated = header, parts[len(parts)-1], true
		a.incidental = s.IsOneOf(a.index, "throw raise")
	}
}

// isExitOnly recognises `if got == want { continue }`. A failure after it asserts the condition.
func (s *source) isExitOnly(statement syntax.Span) bool {
	_, body := s.splitIf(statement)
	return s.Text(statement.From) == "if" && s.Text(body) == "{" && syntax.InList(s.Render(s.Inside(body)), "continue return")
}

// readCall reads an assertion that is a call, or a chain of them.
func (s *source) readCall(a *assertion) {
	name, _ := s.QualifiedName(a.index)
	switch statement := s.Statement(a.index); {
	case strings.Contains(name, "should"):
		a.Span = span(max(statement.From, a.index-100), min(statement.To, a.index+100))
		a.operands = []syntax.Span{span(a.From, a.index), span(s.CallEnd(a.index), a.To)}
	case !s.IsDot(a.index - 1):
		a.To = s.ChainEnd(a.index)
	}
	var names []string
	for i := range s.TopLevel(span(a.index, a.To)) {
		if s.Is(i, syntax.Identifier) {
			names = append(names, strings.ToLower(s.Text(i)))
		}
		a.operands = append(a.operands, s.Arguments(i)...)
	}
	a.matcher = strings.Join(names, ".")
	s.readNestedMatcher(a)
	a.operands = slices.DeleteFunc(a.operands, func(r syntax.Span) bool { return r.From >= r.To || s.Language == syntax.Go && s.Render(r) == "t" })
	if truth := truthMatcher().FindStringSubmatch(a.matcher); truth != nil && len(a.operands) > 0 {
		a.predicate, a.negated = a.operands[0], strings.Contains(truth[0], "false")
		if len(a.operands) > 1 && s.Language == syntax.Java && s.Is(a.predicate.From, syntax.String) {
			a.predicate = a.operands[1] // JUnit 4 puts the message first
		}
	}
	if s.Language == syntax.Kotlin && s.Text(a.To) == "{" && truthMatcher().MatchString(a.matcher) {
		a.predicate, a.negated = s.Inside(a.To), strings.Contains(a.matcher, "false") // assertTrue("why") { … }
	}
	a.incidental = errorCheck().MatchString(a.matcher) || strings.HasSuffix(a.matcher, "nil") && len(a.operands) == 1 && s.Render(a.operands[0]) == "err" && !strings.Contains(a.matcher, "not")
}

// readNestedMatcher reads the styles that pass the matcher as an argument: To(Equal(1)), assertThat(x, is(1)).
func (s *source) readNestedMatcher(a *assertion) {
	for len(a.operands) > 1 && takesMatcher().MatchString(a.matcher) {
		last := a.operands[len(a.operands)-1]
		if !s.StartsName(last.From) || s.CallEnd(last.From) != last.To || s.Text(last.To-1) != ")" || (strings.HasSuffix(a.matcher, ".is") || strings.HasSuffix(a.matcher, ".hassize")) && !innerMatcher().MatchString(s.Text(last.From)) {
			return
		}
		_, open := s.QualifiedName(last.From)
		a.matcher += "." + strings.ToLower(s.Text(open-1))
		a.operands = append(a.operands[:len(a.operands)-1], s.Arguments(open)...)
	}
}

var (
	takesMatcher = text.Pattern(`^(\w+\.)?(expect|eventually|consistently)\.(\w+\.)*(notto|(to|should)(not)?)$|assertthat(\.is|\.not|\.hassize)*$`)
	innerMatcher = text.Pattern(`^(not|null|equalTo|greater|less|closeTo|instanceOf|anyOf)`)
	truthMatcher = text.Pattern(`(^|\.)(assert|assert_?true|assert_?false|ok|true|false)$`)
	errorCheck   = text.Pattern(`no_?err|nilerr|iferror|not(to)?\.haveoccurred|succeed$|assert_ok$|doesnotthrow`)
)

func (s *source) stripParentheses(r syntax.Span) syntax.Span {
	for s.Text(r.From) == "(" && s.Next(r.From) == r.To && r.Len() > 2 {
		r = s.Inside(r.From)
	}
	return r
}

const comparisons = "== === != !== < <= > >= in is not ! || or && and"

func (s *source) completeAssertion(a assertion) *assertion {
	if a.predicate.IsZero() {
		a.code = s.Render(a.Span)
	} else {
		a.operands = s.Split(a.predicate, comparisons)
		a.code = "assert " + s.Render(a.predicate)
		if a.negated {
			a.code = "fail if " + s.Render(a.predicate)
			a.incidental = a.incidental || errorNotNil().MatchString(a.code)
		}
	}
	a.strength = s.computeStrength(&a)
	a.delegates = a.strength == unknown && a.predicate.IsZero() && !a.incidental && !knownMatcher().MatchString(a.matcher)
	return &a
}

var (
	errorNotNil  = text.Pattern(`^fail if (\w*(?i:err)\w*|e) != nil$`)
	knownMatcher = text.Pattern(`^$|\.to|\.is|\.has|null|nil|none|zero|empty|equal|_eq|fail|^(t|assert|require|verify)\.|^verify$|called`)
)
