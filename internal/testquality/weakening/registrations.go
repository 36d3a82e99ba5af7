package weakening

import (
	"cmp"
	"strings"

	"clp/internal/testquality/syntax"
)

// findRunners records aliases of it and describe, as in `const maybe = online ? it : it.skip`.
func (s *source) findRunners() {
	s.runners = map[string]string{}
	for i, t := range s.Tokens {
		if s.Language != syntax.JavaScript || t.Text != ":" || !s.IsOneOf(t.StatementStart, "const let var") || s.Text(t.StatementStart+2) != "=" {
			continue
		}
		name, end := s.QualifiedName(i + 1)
		if _, ok := s.match.classifyRegistration(syntax.JavaScript, name); ok && s.Text(end) != "(" {
			s.runners[s.Text(t.StatementStart+1)] = name
		}
	}
}

// parseRegistration returns the unit that a call such as it("works", …) or t.Run("works", …) declares.
func (s *source) parseRegistration(i int) *unit {
	if u := s.parseNamedFunction(i); u != nil {
		return u
	}
	callee, end := i, 0
	switch {
	case s.Language == syntax.JavaScript && s.Text(i) == "(" && s.Text(s.Next(i)) == "(" && s.Text(s.Next(i)+1) != ")" && !s.Is(i-1, syntax.Identifier):
		callee, end = s.Find(s.Inside(i), "?")+1, s.Next(i) // (windows ? it.skip : it)("works", …)
	case s.StartsName(i) && s.Text(i-1) != "function":
		_, end = s.QualifiedName(i)
		if s.Language == syntax.JavaScript {
			end = s.SkipTypeArguments(end)
		}
	}
	if end == 0 || callee == 1 && i != 1 || s.Text(end) != "(" && !s.Is(end, syntax.String) {
		return nil
	}
	name, _ := s.QualifiedName(callee)
	if s.IsDot(callee - 1) {
		name = "." + name
	}
	role, ok := s.match.classifyRegistration(s.Language, cmp.Or(s.runners[name], name))
	if !ok {
		role, ok = test, s.isCustomRegistration(i, end)
	}
	if !ok {
		return nil
	}
	if next := s.Next(end); s.Text(next) == "(" && !s.Tokens[next].StartsLine {
		end = next // it.each(rows)("works", …)
	}
	u := &unit{Span: span(i, s.Next(end)), role: role, name: name}
	arguments := s.Arguments(end)
	for _, argument := range arguments {
		if s.Find(argument, "=> function func") > 0 || u.body.IsZero() && argument != arguments[0] && s.Text(argument.From) != "{" {
			u.body = argument
		}
	}
	if s.Language == syntax.Kotlin && s.Text(u.To+1) == "config" {
		u.To = s.CallEnd(u.To + 1)
	}
	if s.Language == syntax.Kotlin && s.Text(u.To) == "{" {
		u.body, u.To = s.Inside(u.To), s.Next(u.To)
	}
	if s.Language == syntax.Kotlin && (s.annotated || s.Text(u.To-1) != "}") || u.body.IsZero() && i > 0 && s.owners[s.Parent(i)].role == test {
		return nil // a helper that happens to be called test
	}
	if role == hook {
		return u
	}
	if len(arguments) == 0 {
		return nil
	}
	titled := s.Is(arguments[0].From, syntax.String)
	plain := syntax.InList(name, "it test") || syntax.HasAnyPrefix(name, "it.", "test.", "x")
	if u.body.IsZero() && (!titled || !plain) || !titled && (s.Language != syntax.JavaScript || s.Find(u.body, "=> function") == 0) {
		return nil
	}
	u.name = s.renderTitle(arguments[0])
	return u
}

// parseNamedFunction returns a test that is declared without a call: `"adds tax": function` in an object,
// `exports.addsTax = function` or `tests.addsTax = function`, and Kotest's `"adds tax" { … }`.
func (s *source) parseNamedFunction(i int) *unit {
	t := s.Tokens[i]
	name, body := span(i, i+1), 0
	switch {
	case t.StatementStart != i && s.Text(i-1) != ",":
	case s.Language == syntax.Kotlin && t.Kind == syntax.String && s.Text(i+1) == "{" && s.Text(t.Parent) == "{":
		return &unit{Span: span(i, s.Next(i+1)), role: test, name: s.renderTitle(name), body: s.Inside(i + 1)}
	case s.Language != syntax.JavaScript:
	case t.Kind == syntax.String && s.Text(i+1) == ":" && (s.Text(t.Parent-2) == "exports" || strings.Contains(t.Text, " ")):
		body = i + 2
	case syntax.InList(t.Text, "exports tests") && s.Text(i+1) == "[" && s.Is(i+2, syntax.String) && s.Text(i+4) == "=":
		name, body = span(i+2, i+3), i+5
	case s.Text(i+1) == "." && s.Text(i+3) == "=" && (t.Text == "tests" || t.Text == "exports" && strings.HasPrefix(s.Text(i+2), "test")):
		name, body = span(i+2, i+3), i+4
	}
	if body == 0 || s.Text(body) != "function" {
		return nil
	}
	end := max(body+1, s.Next(s.Find(span(body, s.Tokens[t.Parent].MatchingBracket), "{")))
	return &unit{Span: span(i, end), role: test, name: s.renderTitle(name), body: span(body, end)}
}

// isCustomRegistration recognises a project-specific test declaration, such as asyncTest("adds tax", () => { … }).
func (s *source) isCustomRegistration(i, open int) bool {
	if s.Language != syntax.JavaScript || open != i+1 || s.Tokens[i].StatementStart != i || s.owners[s.Parent(i)].role != group {
		return false
	}
	arguments := s.Arguments(open)
	return len(arguments) == 2 && s.Is(open+1, syntax.String) && strings.Contains(s.Text(open+1), " ") && s.Find(arguments[1], "=> function") > 0 &&
		s.Count(span(arguments[1].From, min(arguments[1].To, open+maxConditionTokens)), "it test") == 0
}

// collectDeclarationModifier records a skip or focus in a declaration: Kotest's "!name" and "f:name", Ginkgo's Pending and Focus.
func (u *unit) collectDeclarationModifier() {
	s, rule := u.src, ""
	switch arguments := span(u.From+2, max(u.From+2, u.body.From)); {
	case u.parent == nil || u.role != test && u.role != group:
	case s.Language == syntax.Kotlin && strings.HasPrefix(u.name, "!"), s.Language == syntax.Go && s.Find(arguments, "Pending") > 0:
		rule = skipAdded
	case s.Language == syntax.Kotlin && strings.HasPrefix(u.name, "f:"), s.Language == syntax.Go && s.Find(arguments, "Focus") > 0:
		rule = focusAdded
	}
	if rule != "" {
		u.suppressions = append(u.suppressions, suppression{rule: rule, owner: u, index: u.From, line: u.line, code: u.name, when: always()})
	}
}
