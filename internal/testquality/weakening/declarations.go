package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// parseUnit returns the unit that token i declares, or nil. Its annotations start no earlier than lowerBoundIndex.
func (s *source) parseUnit(i int, parent *unit, lowerBoundIndex int) *unit {
	if s.Language.In(syntax.JavaScript | syntax.Go | syntax.Kotlin) {
		if u := s.parseRegistration(i); u != nil {
			return u
		}
	}
	if parent.role != group || !s.Is(i, syntax.Identifier) || s.IsDot(i-1) {
		return nil
	}
	name, isGroup := s.findUnitName(i)
	if name == "" {
		return nil
	}
	statement := s.Statement(i)
	u := &unit{Span: span(s.AnnotationsStart(max(statement.From, lowerBoundIndex), lowerBoundIndex), statement.To), name: name, src: s, parent: parent}
	u.body = s.Body(span(i, statement.To))
	if !isGroup {
		u.role = s.classifyFunction(u, i)
	}
	return u
}

// findUnitName returns the name of the function, class, module or macro-generated test that token i declares, or "".
func (s *source) findUnitName(i int) (name string, isGroup bool) {
	if s.Language == syntax.Rust && s.Text(i+1) == "!" && s.Tokens[i].StatementStart == i {
		return s.findMacroTestName(i), false
	}
	declaration, _ := s.DeclarationAt(i)
	switch kind, isJavaScript := declaration.Kind, s.Language == syntax.JavaScript; {
	case kind == syntax.Module, kind == syntax.Class && !isJavaScript:
		return declaration.Name, true
	case kind == syntax.Function, kind == syntax.Method && !isJavaScript && i > s.Tokens[i].StatementStart,
		kind == syntax.Lambda && isJavaScript && s.IsOneOf(i-1, "const let var"):
		return declaration.Name, false
	}
	return "", false
}

// findMacroTestName returns the name of the test that a macro defines, as in `parses!(empty_input, "")` or `test! { name: empty_input, … }`.
func (s *source) findMacroTestName(i int) string {
	switch {
	case s.Text(i) == "macro_rules":
		return s.Text(i + 2)
	case s.Text(i+3) == "name" && s.Text(i+4) == ":":
		return s.Text(i + 5)
	case strings.Contains(s.Text(i), "test") && s.Is(i+3, syntax.Identifier) && s.Is(i+4, syntax.Identifier) && s.Text(i+5) == "," && s.inTestCode(s.owners[i-1]):
		return s.Text(i+3) + " " + s.Text(i+4)
	case s.Is(i+3, syntax.Identifier) && s.Text(i+4) == "," && s.inTestCode(s.owners[i-1]):
		return s.Text(i + 3)
	}
	return ""
}

func (s *source) inTestCode(u *unit) bool {
	for ; s.Language == syntax.Rust && u != nil; u = u.parent {
		if u.role == test || u.role == group && strings.Contains(u.name, "test") {
			return true
		}
	}
	return s.testFile
}

func (s *source) classifyFunction(u *unit, keyword int) role {
	for i := u.From; i < keyword; i++ {
		if s.StartsName(i) {
			switch rule := s.classifyName(i); rule {
			case declaresTest:
				return test
			case declaresHook:
				return hook
			case declaresFixture:
				if s.Count(span(i, s.CallEnd(i)), "autouse") > 0 {
					return hook
				}
				return helper
			}
		}
	}
	if u.name == "TestMain" && s.Count(span(u.From, u.body.From), "T") > 0 {
		return test
	}
	if hookName().MatchString(u.name) && (s.Language == syntax.Python || len(u.name) > len("setup") || syntax.InList(u.name, "init setUp")) ||
		s.Language == syntax.Python && strings.HasPrefix(u.name, "pytest_") {
		return hook
	}
	if s.isTestByName(u, keyword) {
		return test
	}
	return helper
}

var hookName = text.Pattern(`^(TestMain|init|(?i:(async)?set_?up_?(class|module|method|function|test|suite)?))$`)

func (s *source) isTestByName(u *unit, keyword int) bool {
	switch s.Language {
	case syntax.Go:
		for _, prefix := range []string{"Test", "Fuzz", "Example"} {
			if rest, ok := strings.CutPrefix(u.name, prefix); ok {
				return rest == "" || rest[0] < 'a' || rest[0] > 'z'
			}
		}
	case syntax.Python:
		return strings.HasPrefix(u.name, "test") || u.name == "runTest" && u.parent.inherits()
	case syntax.Java: // JUnit 3
		return strings.HasPrefix(u.name, "test") && s.Text(keyword-2) == "public" && s.Text(keyword+2) == ")" && u.parent.inherits() && !s.annotated
	case syntax.Rust:
		return s.Text(keyword+1) == "!" && s.Text(keyword) != "macro_rules"
	}
	return false
}
