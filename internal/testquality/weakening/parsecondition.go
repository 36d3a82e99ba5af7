package weakening

import (
	"go/build/constraint"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// maxConditionTokens bounds the length of an expression that is parsed as a condition.
const maxConditionTokens = 1000

// readCondition reads a boolean expression, or a Rust cfg.
func (s *source) readCondition(r syntax.Span) condition { return s.readExpression(r, s.flags) }

func (s *source) readExpression(r syntax.Span, flags map[string]syntax.Span) condition {
	r = s.stripParentheses(r)
	if r.From >= r.To || r.Len() > maxConditionTokens {
		return newFlag(s.Render(r))
	}
	read := func(part syntax.Span) condition { return s.readExpression(part, flags) }
	if parts := s.Split(r, "|| or"); len(parts) > 1 {
		return anyOf(parts, read)
	}
	if parts := s.Split(r, "&& and"); len(parts) > 1 {
		return allOf(parts, read)
	}
	first, rest := s.Text(r.From), span(r.From+1, r.To)
	if value := flags[first]; value.From < value.To && rest.From == rest.To {
		// Another file may set the variable, so a false one is satisfiable, but narrower than a true one.
		switch when := s.readExpression(value, nil); {
		case when.isAlways():
			return atom{first, "1", less | equal}.toCondition()
		case len(when) == 0:
			return atom{first, "0", less | equal}.toCondition()
		default:
			return when
		}
	}
	switch isCall := s.Language == syntax.Rust && s.CallEnd(r.From) == r.To && s.Text(r.To-1) == ")"; {
	case rest.From == rest.To && syntax.InList(first, "true True"):
		return always()
	case rest.From == rest.To && syntax.InList(first, "false False FALSE"):
		return nil
	case first == "not", first == "!" && s.Find(rest, "== === != !==") == 0:
		return read(rest).not()
	case isCall && syntax.InList(first, "cfg all"):
		return allOf(s.Arguments(s.Tokens[r.To-1].MatchingBracket), read)
	case isCall && first == "any":
		return anyOf(s.Arguments(r.From+1), read)
	case isCall && first == "matches" && len(s.Arguments(r.From+2)) == 2:
		return s.readMembership(s.Arguments(r.From + 2)[0], s.Split(s.Arguments(r.From + 2)[1], "|"))
	case s.Language == syntax.Rust && first == "let" && s.Find(r, "=") > 0:
		return s.readMembership(span(s.Find(r, "=")+1, r.To), s.Split(span(rest.From, s.Find(r, "=")), "|"))
	}
	return s.readComparison(r)
}

func anyOf[T any](parts []T, read func(T) condition) (c condition) {
	for _, part := range parts {
		c = append(c, read(part)...)
	}
	return c
}

func allOf[T any](parts []T, read func(T) condition) condition {
	c := always()
	for _, part := range parts {
		c = c.and(read(part))
	}
	return c
}

func parseRelation(operator string) relation {
	switch operator {
	case "==", "===", "is", "=":
		return equal
	case "!=", "!==":
		return less | greater
	case "<":
		return less
	case "<=":
		return less | equal
	case ">":
		return greater
	case ">=":
		return greater | equal
	}
	return 0
}

func (s *source) readComparison(r syntax.Span) condition {
	var operators []int
	for i := range s.TopLevel(r) {
		if i > r.From && (parseRelation(s.Text(i)) != 0 || s.Text(i) == "in") {
			operators = append(operators, i)
		}
	}
	if list := r.From; s.Text(list) == "[" && s.IsOneOf(s.Next(list)+1, "includes contains indexOf") && s.Text(s.Next(list)+2) == "(" {
		member := s.readMembership(s.Inside(s.Next(list)+2), s.Arguments(list))
		if len(operators) == 1 && s.IsOneOf(operators[0], "== === <") {
			return member.not()
		}
		return member
	}
	if len(operators) == 0 || len(operators) > 1 && s.Language != syntax.Python {
		return newFlag(s.Render(r))
	}
	bounds := slices.Concat([]int{r.From - 1}, operators, []int{r.To})
	return allOf(operators, func(index int) condition {
		k := slices.Index(bounds, index)
		return s.readRelation(span(bounds[k-1]+1, index), index, span(index+1, bounds[k+1]))
	})
}

func (s *source) readRelation(left syntax.Span, operator int, right syntax.Span) condition {
	switch {
	case s.Text(left.To-1) == "not":
		return s.readRelation(span(left.From, left.To-1), operator, right).not()
	case s.Text(right.From) == "not":
		return s.readRelation(left, operator, span(right.From+1, right.To)).not()
	case s.Language == syntax.Rust && s.Render(left) == "feature": // features are not mutually exclusive
		return newFlag(s.Render(right))
	case s.Text(operator) != "in":
		return s.readBinary(left, parseRelation(s.Text(operator)), right)
	case syntax.IsOpeningBracket(s.Text(right.From)) && s.Next(right.From) == right.To:
		return s.readMembership(left, s.Arguments(right.From))
	}
	return newFlag(s.Render(left) + " in " + s.Render(right))
}

func (s *source) readMembership(subject syntax.Span, values []syntax.Span) condition {
	return anyOf(values, func(value syntax.Span) condition { return s.readBinary(subject, equal, value) })
}

// readBinary puts the constant, or else the lexically greater operand, on the right, so that a < b and b > a are the same atom.
func (s *source) readBinary(left syntax.Span, outcomes relation, right syntax.Span) condition {
	for _, sides := range [][2]syntax.Span{{left, right}, {right, left}} {
		if truth := strings.ToLower(s.Text(sides[1].From)); outcomes == equal && sides[1].Tail().From == sides[1].To && syntax.InList(truth, "true false") {
			if truth == "false" {
				return s.readExpression(sides[0], nil).not()
			}
			return s.readExpression(sides[0], nil)
		}
	}
	f := atom{s.Render(left), s.Render(right), outcomes}
	if a, b := s.isConstant(left), s.isConstant(right); a && !b || a == b && f.subject > f.value {
		f = atom{f.value, f.subject, outcomes&equal | outcomes&less*greater | outcomes&greater/greater}
	}
	if f.value == "0" && s.unwrapMeasure(left) != left && (f.outcomes == greater || f.outcomes == less|equal) {
		f.outcomes ^= less // a length is never negative
	}
	return f.toCondition()
}

// isConstant recognises literals, lists of them, and names in capitals such as OS.MAC.
func (s *source) isConstant(r syntax.Span) bool {
	for i := r.From; i < r.To; i++ {
		if s.Is(i, syntax.Identifier) && !s.IsDot(i+1) && !s.IsOneOf(i, emptyWords+" true false True False") && !capitals().MatchString(s.Text(i)) {
			return false
		}
	}
	return true
}

// readBuildLine parses a //go:build line. An invalid line is false, since the go command rejects it.
func readBuildLine(line string) condition {
	var read func(constraint.Expr) condition
	read = func(expr constraint.Expr) condition {
		switch e := expr.(type) {
		case *constraint.AndExpr:
			return read(e.X).and(read(e.Y))
		case *constraint.OrExpr:
			return read(e.X).or(read(e.Y))
		case *constraint.NotExpr:
			return read(e.X).not()
		case *constraint.TagExpr:
			if version := goVersion().FindStringSubmatch(e.Tag); version != nil {
				return atom{"go", version[1], greater | equal}.toCondition()
			}
			if !syntax.InList(e.Tag, "ignore never false") {
				return newFlag(e.Tag)
			}
		}
		return nil
	}
	expr, _ := constraint.Parse(line)
	return read(expr)
}

var (
	capitals  = text.Pattern(`^[A-Z][A-Z\d_]*$`)
	goVersion = text.Pattern(`^go1\.(\d+)$`)
)
