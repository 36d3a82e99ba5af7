package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

type role uint8

const (
	group  role = iota // the file, a class, a module or a describe block
	test               // a test or a subtest
	helper             // any other function of the test code
	hook               // a helper that runs around every test of its group
)

// A unit is a named part of the test code: a group, a test, a helper or a hook.
type unit struct {
	syntax.Span
	src      *source
	role     role
	name     string
	line     int
	body     syntax.Span // empty for a test without one
	parent   *unit
	children []*unit
	hidden   string // the finding code for why the runner does not collect this test, or ""

	suppressions   []suppression
	assertions     []*assertion
	tolerances     []*assertion // definitions such as `epsilon = 0.01`
	rows           []row
	uses           []use
	asserts        bool                          // directly, or through a helper in a changed file
	opaque         bool                          // calls an unresolved function that may assert
	inheritedCache []suppression                 // see inheritedSuppressions
	reachableCache [maxHelperDepth][]suppression // see reachableSuppressions
	replacement    *unit                         // a similar test on the other side that is no counterpart
	counterpart    *unit                         // the same unit on the other side of the change
}

// A use is a name in a unit that may refer to a helper.
type use struct {
	index  int
	helper *unit
}

func (u *unit) enclosingNames() []string {
	var names []string
	for p := u.parent; p != nil && p.parent != nil; p = p.parent {
		names = append(names, p.name)
	}
	slices.Reverse(names)
	return names
}

func (u *unit) fullName() string { return strings.Join(append(u.enclosingNames(), u.name), "\x00") }

func (u *unit) toTest() Test {
	return Test{File: u.src.Path, Name: u.name, Enclosing: u.enclosingNames(), Line: u.line, Asserts: u.canFail()}
}

// walk visits u and its descendants in preorder.
func (u *unit) walk(visit func(*unit)) {
	visit(u)
	for _, child := range u.children {
		child.walk(visit)
	}
}

// findUnits builds the file's tree of units and gives every token its owner.
func (s *source) findUnits() {
	s.root = &unit{Span: span(0, len(s.Tokens)), src: s, line: 1, body: s.Inside(0)}
	s.owners = make([]*unit, len(s.Tokens))
	for i, t := range s.Tokens {
		s.annotated = s.annotated || t.Text == "@" && s.Text(i+1) == "Test"
	}
	s.findRunners()
	current, lowerBoundIndex := s.root, 1
	for i := range s.Tokens {
		for i >= current.To {
			current, lowerBoundIndex = current.parent, current.To
		}
		if u := s.parseUnit(i, current, lowerBoundIndex); u != nil {
			u.src, u.parent, u.line, u.To = s, current, s.Tokens[i].Line, min(u.To, current.To)
			current.children = append(current.children, u)
			for j := u.From; j < i; j++ {
				s.owners[j] = u
			}
			current, lowerBoundIndex = u, i+1
		}
		s.owners[i] = current
	}
	s.root.walk(hideShadowed)
}

// inherits reports whether a class has a base class, which may define helpers in another file.
func (u *unit) inherits() bool {
	header := span(u.From, u.body.From-1)
	class := u.src.Find(header, "class")
	return class > 0 && u.src.Find(span(class, header.To), "( : extends implements") > 0
}

// hideShadowed flags the Python tests that a later definition of the same name replaces.
func hideShadowed(u *unit) {
	if u.src.Language != syntax.Python {
		return
	}
	previous := map[string]*unit{}
	for _, child := range u.children {
		if first := previous[child.name]; first != nil && u.src.Parent(first.From) == u.src.Parent(child.From) {
			first.walk(func(v *unit) { v.hidden = testShadowed })
		}
		previous[child.name] = child
	}
}
