package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// collect assigns each unit its suppressions, assertions and rows in one pass over the file.
func (s *source) collect() {
	iterated := s.findIteratedNames()
	s.findDefinitions()
	for i, t := range s.Tokens {
		u := s.owners[i]
		switch {
		case t.Kind == syntax.Directive && syntax.HasAnyPrefix(t.Text, "//go:build", "// +build", "//+build"):
			if !strings.HasPrefix(s.Text(1), "//go:build") || i == 1 {
				s.root.suppressions = append(s.root.suppressions, suppression{rule: buildConstraint, owner: s.root, line: t.Line, code: t.Text, when: readBuildLine(t.Text).not()})
			}
		case t.Kind == syntax.Directive:
			u.assertions = append(u.assertions, &assertion{Span: span(i, i+1), owner: u, code: t.Text})
		case !s.inTestCode(u):
		case syntax.IsOpeningBracket(t.Text) && i > 0:
			s.collectTable(i, iterated)
		case t.Text == "?" && s.Language == syntax.Rust:
			u.assertions = append(u.assertions, &assertion{Span: span(i, i+1), owner: u, code: "?", incidental: true})
		case s.StartsName(i):
			s.collectName(i, u)
		}
	}
}

// findDefinitions records the file's variables, which conditions may refer to, and its named tolerances.
func (s *source) findDefinitions() {
	s.flags, s.variables = map[string]syntax.Span{}, map[string]bool{}
	for i, t := range s.Tokens {
		if t.Text != "=" && t.Text != ":=" || s.Text(t.Parent) != "{" && s.Keyword(t.Parent) != "const" {
			continue
		}
		value, u := span(i+1, s.Statement(i).To), s.owners[i]
		name := s.Text(i - 1)
		if name == "+" {
			name = s.Text(i - 2)
		} else if colon := s.Find(span(max(t.StatementStart, i-6), i), ":"); colon > 0 {
			name = s.Text(colon - 1)
		}
		if !s.inTestCode(u) {
			continue
		}
		if !s.IsDot(i-2) && s.Text(value.From) != "require" {
			s.variables[name] = true
			if s.Text(i-2) == "," {
				s.variables[s.Text(i-3)] = true
			}
		}
		if value.Len() > maxDefinitionTokens {
			continue
		}
		if _, again := s.flags[name]; again {
			s.flags[name] = syntax.Span{} // assigned more than once
		} else if u.role == group {
			s.flags[name] = value
		}
		if toleranceName().MatchString(name) {
			statement := span(i-1, value.To)
			u.tolerances = append(u.tolerances, &assertion{Span: statement, index: i, owner: u, code: s.Render(statement), matcher: "tolerance"})
		}
	}
}

const maxDefinitionTokens = 100

var toleranceName = text.Pattern(`(?i)toleran|epsilon|^(eps|[ar]?tol|delta)$|margin|slack|leeway|fudge|(allow|accept|max)\w*(delta|diff|error|drift|deviation)`)

func (s *source) collectName(i int, u *unit) {
	if syntax.InList(s.Keyword(i), "import from use package") || s.IsOneOf(s.Parent(i)-1, "import") {
		return
	}
	declared := s.IsOneOf(i-1, "def func fn fun function void")
	switch rule := s.classifyName(i); {
	case rule == runnerHook:
		s.addSuppression(rule, i, s.Statement(i))
	case declared, rule == harmless:
	case s.IsOneOf(i, "return continue"):
		s.collectExit(i, u)
	case s.IsOneOf(i, "catch except") && s.Tokens[i].StatementStart == i:
		s.collectHandler(i)
	case s.Language == syntax.Rust && s.IsOneOf(i, "Err Ok"):
		s.collectEmptyArm(i)
	case rule == "" && s.callsSkipHelper(i):
		s.addSuppression(skipAdded, i, span(i, s.CallEnd(i)))
	case rule == "" && s.isUnknownAnnotation(i):
		s.addSuppression(skipAdded, i, span(i, s.CallEnd(i))).speculative = true
		u.uses = append(u.uses, use{index: i})
	case rule == asserts, rule == fails, rule == mayFail:
		s.collectAssertion(i, rule)
		u.uses = append(u.uses, use{index: i})
	case rule == listsRows:
		s.collectArgumentRows(i)
	case rule == isRow && s.CallEnd(i) > i+1:
		s.addRow(span(i, s.CallEnd(i)))
	case rule == skipAdded:
		s.collectSuppression(i, rule)
		u.uses = append(u.uses, use{index: i})
	case syntax.InList(rule, focusAdded+" "+failureExpected+" "+retryAdded+" "+buildConstraint+" "+exitForced+" "+errorSwallowed):
		s.collectSuppression(i, rule)
	default:
		u.uses = append(u.uses, use{index: i})
	}
}
