package weakening

import (
	"slices"
	"strconv"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// maskNumbers returns the assertion's code with its numbers masked, and their token indexes.
func (a *assertion) maskNumbers() (shape string, indexes []int) {
	s, r := a.owner.src, a.checkedSpan()
	var masked strings.Builder
	for i := r.From; i < r.To; i++ {
		if s.Is(s.resolveConstant(i), syntax.Number) {
			indexes = append(indexes, i)
			masked.WriteByte('#')
		} else if s.Text(i) != "," {
			masked.WriteString(s.Text(i))
		}
	}
	return masked.String(), indexes
}

// resolveConstant returns the index of the number that the constant at token i is defined as, or else i.
func (s *source) resolveConstant(i int) int {
	if value := s.flags[s.Text(i)]; s.Is(value.From, syntax.Number) && s.Text(i+1) != "=" && (value.To == value.From+1 || s.Text(value.From+1) == ";") {
		return value.From
	}
	return i
}

func (s *source) parseNumber(i int) float64 {
	v, _ := strconv.ParseFloat(strings.TrimRight(strings.ReplaceAll(s.Text(s.resolveConstant(i)), "_", ""), "fFdDlL"), 64)
	if s.Text(i-1) == "-" {
		return -v
	}
	return v
}

const toleranceWords = "abs rel delta atol rtol epsilon eps tol tolerance abs_tol rel_tol max_relative within offset threshold margin maxDiffPixels maxDiffPixelRatio"

var (
	upperBound            = text.Pattern(`less|below|most|\.lte?$`)
	lowerBound            = text.Pattern(`greater|above|least|\.gte?$`)
	approximateMatcher    = text.Pattern(`(?i)almost|approx|within|near|(is|all)_?close|close_?(to|enough)`)
	thirdOperandTolerance = text.Pattern(`indelta|inepsilon|closeto|approximately|assert(array)?equals$`)
)

// countTolerances counts the tolerances that an assertion sets, as in abs=0.1 or approx(x, 0.1).
func (a *assertion) countTolerances() int {
	s, n := a.owner.src, 0
	if a.hasDelta() || a.matcher == "assertthat.closeto" {
		n++
	}
	for i := a.checkedSpan().From; i < a.checkedSpan().To; i++ {
		if s.IsOneOf(i, toleranceWords+" places") && s.IsOneOf(i+1, "= : (") || s.Text(i) == "approx" && len(s.Arguments(i+1)) > 1 && s.Count(s.Inside(i+1), "=") == 0 {
			n++
		}
	}
	return n
}

// maxTolerance returns the largest number that loosens the assertion as it grows.
func (a *assertion) maxTolerance() (maxTolerance float64) {
	_, indexes := a.maskNumbers()
	for _, i := range indexes[:min(len(indexes), syntax.MaxNesting)] {
		if a.looseningSign(i) > 0 {
			maxTolerance = max(maxTolerance, a.owner.src.parseNumber(i))
		}
	}
	return maxTolerance
}

// hasDelta recognises JUnit's assertEquals(want, got, 0.01).
func (a *assertion) hasDelta() bool {
	s := a.owner.src
	return s.Language.In(syntax.JVM) && len(a.operands) == 3 && thirdOperandTolerance().MatchString(a.matcher) && strings.HasSuffix(a.matcher, "equals") &&
		!s.Is(a.operands[0].From, syntax.String) && s.Is(s.resolveConstant(a.operands[2].From), syntax.Number) && a.operands[2].To == a.operands[2].From+1
}

// isToleranceArgument reports whether i is in the last of three or more arguments, as in within(got, want, 5), or is the second of approx.
func (a *assertion) isToleranceArgument(i int) bool {
	s := a.owner.src
	open := s.Parent(i)
	if s.Text(open) != "(" || !approximateMatcher().MatchString(s.Text(open-1)) || s.Statement(i).To != s.Tokens[open].MatchingBracket || s.Text(i-1) == "=" {
		return false
	}
	return len(s.Arguments(open)) > 2 || s.Text(open-1) == "approx" && s.Tokens[i].StatementStart > open+1
}

// looseningSign returns 1 if a larger number at token i loosens the assertion, -1 if a smaller one does, and otherwise 0.
func (a *assertion) looseningSign(i int) int {
	s := a.owner.src
	operand := slices.IndexFunc(a.operands, func(r syntax.Span) bool { return r.Contains(i) })
	switch {
	case operand == 2 && s.Language == syntax.Python && s.Text(i-1) == "," && syntax.HasAnyPrefix(a.matcher, "self.assertalmostequal"): // decimal places
		return -1
	case a.matcher == "tolerance", a.isToleranceArgument(i):
		return 1
	case s.IsOneOf(i-1, "= : (") && s.IsOneOf(i-2, toleranceWords) && (s.Text(i-1) != "(" || s.Text(i-2) != "abs"):
		return 1
	case s.Text(i-1) == "=" && s.IsOneOf(i-2, "places decimal significant"), operand == 2 && strings.HasSuffix(a.matcher, "tobecloseto"):
		return -1
	case operand == 2 && thirdOperandTolerance().MatchString(a.matcher) && !s.Is(a.operands[0].From, syntax.String):
		return 1
	case strings.HasSuffix(a.matcher, "between") && len(a.operands) == 3 && operand >= 0:
		return a.betweenSign(operand)
	case s.Text(i-1) == "[":
		return 0
	case operand > 1 && s.IsOneOf(a.operands[operand-1].From, `"<" "<="`), operand > 2 && s.Text(a.operands[operand-2].From) == `"~"`:
		return 1
	case operand > 1 && s.IsOneOf(a.operands[operand-1].From, `">" ">="`):
		return -1
	case operand == 1 && upperBound().MatchString(a.matcher):
		return 1
	case operand == 1 && lowerBound().MatchString(a.matcher):
		return -1
	case a.predicate.IsZero() || operand < 0:
		return 0
	}
	looseningSign, r := 0, a.operands[operand]
	flips := a.negated != (s.Text(i-1) == "/")
	for open := s.Parent(i); open >= r.From && len(a.operands) == 1; open = s.Parent(open) { // not any(x < 5 for x in xs)
		if sides := s.Split(s.Inside(open), "< <= > >= for"); len(sides) > 1 && i < sides[len(sides)-1].To {
			r, flips = sides[slices.IndexFunc(sides, func(side syntax.Span) bool { return i < side.To })], flips != (s.Count(span(a.predicate.From, open), "not !") == 1)
			break
		}
	}
	switch {
	case s.IsOneOf(r.From-1, "< <="), s.IsOneOf(r.To, "> >="):
		looseningSign = 1
	case s.IsOneOf(r.From-1, "> >="), s.IsOneOf(r.To, "< <="):
		looseningSign = -1
	}
	if flips {
		return -looseningSign
	}
	return looseningSign
}

// betweenSign returns the looseningSign of a bound in assertBetween(low, high, x) or assertThat(x).isBetween(low, high).
func (a *assertion) betweenSign(operand int) int {
	if !a.owner.src.isConstant(a.operands[0]) {
		operand--
	}
	return map[int]int{0: -1, 1: 1}[operand]
}
