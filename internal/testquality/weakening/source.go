package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
)

// source is one version of one file, with the test structure found in it.
type source struct {
	*syntax.File
	owners            []*unit // the innermost unit around each token
	root              *unit
	testFile          bool            // the entire file is test code
	annotated         bool            // it declares tests with @Test
	testingParameters map[string]bool // the names of the *testing.T parameters
	variables         map[string]bool // the names that its test code assigns to
	runners           map[string]string
	flags             map[string]syntax.Span // the values of the variables outside functions
	branches          map[int]condition      // cache for readBranchCondition
	testImports       map[string]bool
	aliases           []*unit // variables that are assigned a suppression
	match             matcher
}

func span(from, to int) syntax.Span { return syntax.Span{From: from, To: to} }

// parseSource returns false if the brackets of the file nest too deeply.
func parseSource(path string, content []byte, match matcher) (*source, bool) {
	file, ok := syntax.Parse(path, syntax.Decode(path, content))
	s := &source{File: file, testFile: file.Language != syntax.Rust || syntax.IsTest(path), branches: map[int]condition{}, match: match}
	s.findTestingParameters()
	return s, ok
}

func (s *source) findTestingParameters() {
	s.testingParameters = map[string]bool{"t": true}
	for i, t := range s.Tokens {
		if s.Language == syntax.Go && t.Text == "testing" && s.IsOneOf(i+2, "T TB") {
			if s.Text(i-1) == "*" {
				i--
			}
			s.testingParameters[s.Text(i-1)] = s.Is(i-1, syntax.Identifier)
		}
	}
}

// renderTitle returns the value of a string expression, or else its rendered code.
func (s *source) renderTitle(r syntax.Span) string {
	var title strings.Builder
	for i := r.From; i < r.To; i += 2 {
		if !s.Is(i, syntax.String) || i+1 < r.To && s.Text(i+1) != "+" {
			return s.Render(r)
		}
		title.WriteString(s.Text(i)[1 : len(s.Text(i))-1])
	}
	return title.String()
}

// renderSignature returns the name at token i in the form that pattern describes.
func (s *source) renderSignature(i int) string {
	name, end := s.QualifiedName(i)
	switch parent := s.Parent(i); {
	case s.Text(i-1) == "@", s.Language == syntax.Rust && s.IsAttribute(parent), s.Language == syntax.Rust && s.Text(parent-1) == "cfg_attr" && s.Text(i-1) == ",":
		return "@" + name
	case s.IsDot(i - 1):
		name = "." + name
	case s.testingParameters[s.Text(i)]:
		name = "t" + strings.TrimPrefix(name, s.Text(i))
	}
	switch next := s.Text(end); {
	case next == "(", next == "{" && s.Language == syntax.Kotlin, next == "<" && s.Language.In(syntax.Kotlin|syntax.JavaScript):
		return name + "("
	case next == "!" && s.Language == syntax.Rust:
		return name + "!"
	case next == ":" || next == "=":
		return name + next + strings.Clone(s.Text(end + 1)[:min(5, len(s.Text(end+1)))])
	}
	return name
}
