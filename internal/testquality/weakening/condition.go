package weakening

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"clp/internal/text"
)

// A condition is a boolean formula in disjunctive normal form: it is true if all atoms of any term are.
// The empty condition is false.
type condition []term

type term []atom

// An atom compares a subject with a value. A flag or a call is a subject that equals "".
type atom struct {
	subject, value string
	outcomes       relation
}

// A relation is a set of the outcomes of a comparison.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	anyOutcome = less | equal | greater
)

// maxTerms bounds the size of a condition, which `and` and `not` can grow exponentially.
const maxTerms = 400

func always() condition { return condition{{}} }

func newFlag(subject string) condition { return atom{subject, "", equal}.toCondition() }

func (f atom) toCondition() condition { return condition{{f}} }

func (f atom) negate() atom { return atom{f.subject, f.value, anyOutcome &^ f.outcomes} }

func (c condition) isAlways() bool {
	return slices.ContainsFunc(c, func(t term) bool { return len(t) == 0 })
}

func (c condition) or(other condition) condition { return slices.Concat(c, other) }

func (c condition) and(other condition) condition {
	if len(c)*len(other) > maxTerms {
		return c.collapse().and(other.collapse())
	}
	var both condition
	for _, a := range c {
		for _, b := range other {
			if !a.excludes(b) {
				both = append(both, slices.Concat(a, b))
			}
		}
	}
	return both
}

func (c condition) not() condition {
	rest, ok := always().subtract(c, atom.implies)
	if !ok {
		return c.collapse().not()
	}
	return rest
}

// collapse replaces an oversized condition with one opaque flag.
func (c condition) collapse() condition { return newFlag(text.Digest(c.String())) }

func (c condition) String() string {
	var out strings.Builder
	for _, t := range c {
		for _, f := range t {
			out.WriteString(f.subject + strconv.Itoa(int(f.outcomes)) + f.value + "&")
		}
		out.WriteByte('|')
	}
	return out.String()
}

// subtract returns c and not other, or false if that exceeds maxTerms.
func (c condition) subtract(other condition, implies func(f, g atom) bool) (condition, bool) {
	if len(other) > maxTerms {
		return nil, false
	}
	for _, o := range other {
		var rest condition
		for _, t := range c {
			if t.excludes(o) {
				rest = append(rest, t)
				continue
			}
			for _, g := range o {
				if !slices.ContainsFunc(t, func(f atom) bool { return implies(f, g) }) {
					rest = append(rest, append(slices.Clone(t), g.negate()))
				}
			}
		}
		c = rest
		if len(c) > maxTerms {
			return nil, false
		}
	}
	return c, true
}

// isSubsetOf reports whether c implies other.
func (c condition) isSubsetOf(other condition, implies func(f, g atom) bool) bool {
	rest, ok := c.subtract(other, implies)
	return ok && len(rest) == 0 || !ok && c.String() == other.String()
}

func (t term) excludes(other term) bool {
	return slices.ContainsFunc(t, func(f atom) bool {
		return slices.ContainsFunc(other, func(g atom) bool { return f.implies(g.negate()) })
	})
}

func (f atom) implies(g atom) bool {
	if f.subject != g.subject {
		return false
	}
	order, isOrdered := compareValues(f.value, g.value)
	switch {
	case isOrdered && order == 0:
		return f.outcomes&^g.outcomes == 0
	case isOrdered && order < 0:
		return g.outcomes&less != 0 && f.outcomes&greater == 0
	case isOrdered:
		return g.outcomes&greater != 0 && f.outcomes&less == 0
	}
	return f.outcomes == equal && g.outcomes == less|greater && f.value != "" && g.value != ""
}

var digits = text.Pattern(`\d+`)

// compareValues orders two numbers, or two versions such as (3, 10), "3.9" and JAVA_17.
func compareValues(a, b string) (order int, isOrdered bool) {
	if a == b {
		return 0, true
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX == nil && errY == nil {
		return cmp.Compare(x, y), true
	}
	letters := func(s string) string { return strings.Trim(digits().ReplaceAllString(s, ""), `"()., _`) }
	if letters(a) != letters(b) || !digits().MatchString(a) || !digits().MatchString(b) {
		return 0, false
	}
	byValue := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	return slices.CompareFunc(digits().FindAllString(a, -1), digits().FindAllString(b, -1), byValue), true
}
