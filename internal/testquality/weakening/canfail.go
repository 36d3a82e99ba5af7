package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// canFail reports whether u may contain an effective assertion. It returns true if uncertain.
func (u *unit) canFail() bool {
	for p := u; p != nil; p = p.parent {
		if slices.ContainsFunc(p.suppressions, func(m suppression) bool {
			throws := u.src.Language.In(syntax.Rust|syntax.JVM) && (strings.Contains(m.code, "expected") || !slices.ContainsFunc(u.assertions, (*assertion).isCheck))
			return m.rule == failureExpected && m.when.isAlways() && !throws
		}) {
			return false
		}
	}
	can := false
	u.walk(func(v *unit) {
		can = can || v.asserts || slices.ContainsFunc(v.uses, v.mayAssert) || v.expectsException()
	})
	return can && !u.body.IsZero()
}

// expectsException reports a test that passes by throwing.
func (u *unit) expectsException() bool {
	return u.src.Language.In(syntax.Rust|syntax.JVM) && u.body.From < u.body.To && slices.ContainsFunc(u.suppressions, func(m suppression) bool { return m.rule == failureExpected })
}

// mayAssert reports whether a call of a function that the file does not define may contain an assertion.
func (u *unit) mayAssert(call use) bool {
	s := u.src
	name, next := s.QualifiedName(call.index)
	if call.helper != nil || call.index < u.body.From || s.classifyName(call.index) != "" {
		return call.helper != nil && call.helper.opaque
	}
	root, _, _ := strings.Cut(name, ".")
	if s.Language == syntax.JavaScript && u.body == (span(call.index, next)) {
		return true // it("works", sharedCase)
	}
	if !s.IsOneOf(next, "( !") && (s.Language != syntax.Kotlin || s.Text(next) != "{") || syntax.InList(name, "if for while switch catch func function async super") {
		return false
	}
	inherited := u.parent != nil && u.parent.inherits() && (s.Language.In(syntax.JVM) && root == name || root == "self" && strings.Count(name, ".") == 1)
	fixture := s.Language == syntax.Python && root != "self" && root == name && s.Count(span(u.From, u.body.From), root) > 0
	closure := root == name && s.variables[name] && u.parent != nil && u.parent.role == test
	parameters := s.Find(span(u.body.From, min(u.body.To, u.body.From+2)), "(")
	handedIn := s.Language == syntax.JavaScript && parameters > 0 && s.Count(s.Inside(parameters), root) > 0 && root == name
	return inherited || fixture || closure || handedIn && !syntax.InList(name, "done end") || s.testImports[root] || helperName().MatchString(name) && (name != "t.Run" || s.Find(s.Inside(next), "func") == 0) ||
		s.Language == syntax.JavaScript && s.Count(span(next, s.Next(next)), "t done") > 0
}

var helperName = text.Pattern(`(?i)assert|expect|check|verif|ensure|valid|must|should|test|compare|snapshot|golden|^promise$|scenario|approv|(^|\.)_?run`)

// findTestImports records the names imported from other test code, which may assert.
func (s *source) findTestImports() {
	s.testImports = map[string]bool{}
	for i := range s.TopLevel(s.Inside(0)) {
		statement := s.Statement(i)
		if i != statement.From || !s.IsOneOf(i, "import from use mod const") || s.Text(i) == "const" && s.Count(statement, "require") == 0 {
			continue
		}
		if code := s.Render(statement); testModule().MatchString(runnerModule().ReplaceAllString(code, "")) {
			for j := i + 1; j < statement.To; j++ {
				s.testImports[s.Text(j)] = s.Is(j, syntax.Identifier)
			}
		}
	}
}

var (
	testModule   = text.Pattern(`(?i)test|helper|support|common|util|fixture|harness|shared`)
	runnerModule = text.Pattern(`.*(pytest|unittest|vitest|node:test|junit|"testing"|kotlin\.test).*`)
)

// FindExpectedFailures returns the tests in content that a report can show as passed although they prove nothing:
// those declared as expected to fail on every platform, and those without a body.
// Rust's should_panic and JUnit's expected= are assertions, so they do not count.
func FindExpectedFailures(path string, content []byte) []Test {
	if syntax.DetectLanguage(path)&(syntax.JavaScript|syntax.Python) == 0 {
		return nil
	}
	var side side
	side.add(path, content, matcher{})
	side.linkHelpers()
	expectsFailure := func(m suppression) bool {
		return m.rule == failureExpected && (m.when.isAlways() || m.code == "test.fail()")
	}
	var tests []Test
	for _, u := range side.units {
		if u.role == test && (u.body.IsZero() || slices.ContainsFunc(u.effectiveSuppressions(), expectsFailure)) {
			tests = append(tests, u.toTest())
		}
	}
	return tests
}
