package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// collectHandler records a catch block that swallows a failure of its try block.
func (s *source) collectHandler(i int) {
	statement := s.Statement(i)
	block := s.Find(span(i, statement.To), "{")
	if block == 0 || s.Text(i-1) != "}" || s.mayFailIn(s.Inside(block)) || s.Find(s.Inside(block), "=") > 0 {
		return
	}
	tried, caught, empty := s.Tokens[i-1].MatchingBracket, span(i+1, block), s.Count(s.Inside(block), "(") == 0
	if empty && syntax.InList(s.Keyword(i-1), "catch except") {
		s.collectFurtherHandler(i, caught)
		return
	}
	expected := false // try { f(); fail() } catch (IOException expected) {}
	for j := range s.TopLevel(s.Inside(tried)) {
		expected = expected || s.StartsName(j) && s.classifyName(j) == fails || s.Text(j) == "assert" && s.Text(j+1) == "False"
	}
	asserts, inactive := s.mayFailIn(s.Inside(tried)), empty || logging().MatchString(s.Render(s.Inside(block)))
	if expected || !inactive && !asserts || tried+1 == i-1 || s.owners[i].role != test && !asserts {
		return
	}
	broad := s.Language == syntax.JavaScript || caught.From == caught.To || s.Count(caught, "Exception BaseException AssertionError Throwable Error") > 0
	m := s.addSuppression(errorSwallowed, i, span(s.Tokens[tried].StatementStart, statement.To))
	m.when = s.readCaughtCondition(caught)
	if !asserts || !broad {
		m.wrappedCode = s.Render(s.Statement(i - 2))
	}
}

// collectFurtherHandler records an empty handler that follows another, and so swallows one more error type.
func (s *source) collectFurtherHandler(i int, caught syntax.Span) {
	tried := s.Statement(i - 1)
	for n := 0; n < syntax.MaxNesting && s.IsOneOf(tried.From, "catch except") && s.Text(tried.From-1) == "}"; n++ {
		tried = s.Statement(tried.From - 1)
	}
	m := s.addSuppression(errorSwallowed, i, s.Statement(i))
	m.when, m.wrappedCode, m.ambiguous = s.readCaughtCondition(caught), s.Render(tried), true
}

// collectEmptyArm records an arm of a Rust match that accepts a result unchecked, such as `Err(AGAIN) => {}`.
func (s *source) collectEmptyArm(i int) {
	arrow := s.CallEnd(i)
	if s.Text(arrow) == "=>" && s.IsOneOf(arrow+1, "{ (") && syntax.IsClosingBracket(s.Text(arrow+2)) && s.mayFailIn(s.Inside(s.Parent(i))) {
		s.addSuppression(errorSwallowed, i, span(i, arrow+3)).ambiguous = true
	}
}

var logging = text.Pattern(`(?i)log|print|warn|ignor`)

// swallowsError reports whether a call such as recover(), .catch(…), suppress(…) or runCatching { … } discards a failure.
func (s *source) swallowsError(i int, call syntax.Span) bool {
	statement := s.Statement(i)
	switch s.Language {
	case syntax.Go:
		return !s.mayFailIn(s.Inside(s.Parent(i))) && (i == statement.From || s.IsOneOf(statement.From, "_ if"))
	case syntax.JavaScript:
		return s.Count(call, "=> function") > 0 && !s.mayFailIn(call) && (s.Count(call, "= e err error") == 0 || s.Count(call, "console") > 0 && s.Count(call, "done exit reject") == 0) && s.mayFailIn(span(max(statement.From, i-200), i))
	case syntax.Python:
		if s.Text(i-1) == "@" {
			return strings.Contains(s.Render(call), `"ignore`)
		}
		return s.mayFailIn(span(call.To, statement.To))
	}
	return s.mayFailIn(span(i, statement.To)) && (i == statement.From || s.Text(statement.From+1) == "_") && s.Text(statement.To-1) != ")"
}

func (s *source) mayFailIn(r syntax.Span) bool {
	for i := r.From; i < r.To; i++ {
		if s.StartsName(i) {
			if rule := s.classifyName(i); rule == asserts || rule == fails || rule == mayFail {
				return true
			}
		}
	}
	return false
}
