package weakening

import (
	"fmt"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// compareTolerances matches assertions that differ only in their numbers, reports wider tolerances, and returns the rest.
func (c *change) compareTolerances(head *unit, removed, added []*assertion) (_, _ []*assertion) {
	shape := func(a *assertion) string { masked, _ := a.maskNumbers(); return masked }
	return matchAssertions(removed, added, func(a *assertion) []string { return []string{shape(a)} }, func(before, after *assertion) {
		_, baseIndexes := before.maskNumbers()
		_, headIndexes := after.maskNumbers()
		wider := false
		for k, i := range headIndexes[:min(len(baseIndexes), len(headIndexes), syntax.MaxNesting)] {
			switch growth := head.src.parseNumber(i) - before.owner.src.parseNumber(baseIndexes[k]); {
			case growth*float64(after.looseningSign(i)) > 0:
				wider = true
			case growth != 0 && after.looseningSign(i) != 0:
				return // the range moved
			}
		}
		if wider {
			c.reportLoosened(toleranceLoosened, head, before, after)
		}
	})
}

// compareStrengths matches assertions on the same subject, reports those that accept more values, and returns the rest.
func (c *change) compareStrengths(head *unit, removed, added []*assertion) (_, _ []*assertion) {
	strongest, counts := map[string]strength{}, map[string]int{}
	for _, a := range added {
		for _, subject := range a.listSubjects() {
			strongest[subject] = max(strongest[subject], a.strength)
			if a.strength == unknown {
				strongest[subject] = exact
			}
			counts[subject]++
		}
	}
	var compared []string // if more assertions were added than removed, they may check a value member by member
	if len(added) > len(removed) {
		compared = listExactOperands(added)
	}
	return matchAssertions(removed, added, (*assertion).listSubjects, func(before, after *assertion) {
		covered := slices.ContainsFunc(before.listSubjects(), func(s string) bool {
			return strongest[s] >= before.strength || containsPrefix(compared, s+".") || containsPrefix(compared, s+"[")
		})
		switch {
		case isGenericError(after.expectedError()) && before.expectedError() != "" && !isGenericError(before.expectedError()):
			c.reportLoosened(assertionLoosened, head, before, after)
		case before.strength == truthy && !before.predicate.IsZero() && len(before.operands) == 1 && after.strength == exists: // `x` became `x is not None`
		case after.strength == truthy && after.predicate.IsZero() && after.matcher == before.matcher: // only an expected value changed
		case throwMatcher().MatchString(after.matcher) && len(added) > len(removed): // later assertions inspect the error
		case after.strength == sized && slices.ContainsFunc(before.operands, func(r syntax.Span) bool { return before.owner.src.unwrapMeasure(r) != r }):
		case before.strength == exact && after.checksOnlyTruthOf(before) && len(added) <= len(removed),
			after.strength != unknown && after.strength < before.strength && (!covered || after.strength == tautology):
			c.reportLoosened(assertionLoosened, head, before, after)
		case after.strength == partial && before.strength == partial && (after.countTolerances() > before.countTolerances() || before.countTolerances() > 0 && after.maxTolerance() > before.maxTolerance()),
			strings.HasSuffix(after.matcher, "tobecloseto") && after.precision() < before.precision():
			c.reportLoosened(toleranceLoosened, head, before, after)
		}
	})
}

// expectedError returns the type in raises(KeyError, …) or assertFailsWith<KeyError>, or "".
func (a *assertion) expectedError() string {
	s := a.owner.src
	if _, open := s.QualifiedName(a.index); throwMatcher().MatchString(a.matcher) && s.IsOneOf(open, "( <") && s.Is(open+1, syntax.Identifier) {
		return s.Text(open + 1)
	}
	return ""
}

func isGenericError(name string) bool {
	return syntax.InList(name, "Exception BaseException RuntimeException Throwable")
}

// matchAssertions pairs assertions that share a key, calls compare on each pair, and returns the rest.
func matchAssertions(removed, added []*assertion, keys func(*assertion) []string, compare func(before, after *assertion)) (_, _ []*assertion) {
	candidates, taken := map[string][]*assertion{}, map[*assertion]bool{}
	for _, a := range added {
		for _, key := range keys(a) {
			candidates[key] = append(candidates[key], a)
		}
	}
	removed = slices.DeleteFunc(removed, func(before *assertion) bool {
		for _, key := range keys(before) {
			for len(candidates[key]) > 0 {
				after := candidates[key][0]
				candidates[key] = candidates[key][1:]
				if !taken[after] {
					taken[after] = true
					compare(before, after)
					return true
				}
			}
		}
		return false
	})
	return removed, slices.DeleteFunc(added, func(a *assertion) bool { return taken[a] && !a.coversMany() })
}

// listSubjects returns the expressions that a checks: its operands, then the values that they are read from.
func (a *assertion) listSubjects() []string {
	s := a.owner.src
	if throwMatcher().MatchString(a.matcher) && s.Language != syntax.JavaScript {
		return []string{"throws"}
	}
	var subjects []string
	if name, _ := s.QualifiedName(a.index); strings.Contains(name, ".assert_") && s.Language == syntax.Python {
		subjects = append(subjects, name[:strings.LastIndexByte(name, '.')]+".called")
	}
	for _, r := range a.operands {
		if !s.Is(r.From, syntax.Identifier) && s.Text(r.From) != "(" || s.IsOneOf(r.From, "true false True False nil null None undefined") {
			continue
		}
		subjects = append(subjects, s.Render(s.unwrapMeasure(r)))
		if method := s.Find(r, partialWords+" is_some is_ok is_err is_empty isEmpty isNotEmpty isinstance Is"); method > 0 && !a.predicate.IsZero() {
			if method > r.From+1 && !s.IsOneOf(r.From, "strings bytes errors") {
				subjects = append(subjects, s.Render(span(r.From, method-1)))
			} else if arguments := s.Arguments(method + 1); len(arguments) > 0 {
				subjects = append(subjects, s.Render(arguments[0]))
			}
		}
		if _, open := s.QualifiedName(r.From); s.Text(open) == "(" && (approximateMatcher().MatchString(s.Text(open-1)) || s.Language == syntax.Go && s.IsOneOf(open-1, "DeepEqual Equal")) {
			for _, argument := range s.Arguments(open) {
				subjects = append(subjects, s.Render(argument))
			}
		}
		if _, open := s.QualifiedName(r.From); s.Text(open) == "(" && s.IsOneOf(open-1, "abs Abs fabs") {
			for _, side := range s.Split(s.Inside(open), "-") {
				subjects = append(subjects, s.Render(s.unwrapMeasure(side)))
			}
		}
		if a.strength == exists && strings.Trim(s.Render(r), "_") == s.Text(r.From) {
			subjects = append(subjects, s.Text(r.From)+".")
		} else if a.strength >= partial && s.Text(r.From+1) == "." && r.Len() == 3 {
			subjects = append(subjects, s.Text(r.From)+".")
		}
	}
	return subjects
}

func (c *change) reportLoosened(rule string, head *unit, before, after *assertion) {
	c.report(rule, head, after.line(), fmt.Sprintf("%s accepts more: %s became %s", head.displayName(), quoteCode(before.code), quoteCode(after.code)), before.code+"\n"+after.code)
}

// precision returns the precision of toBeCloseTo.
func (a *assertion) precision() float64 {
	if len(a.operands) < 3 {
		return 2
	}
	return a.owner.src.parseNumber(a.operands[2].From)
}

// listExactOperands lists, sorted, what the assertions compare exactly.
func listExactOperands(assertions []*assertion) (operands []string) {
	for _, a := range assertions {
		for _, r := range a.operands {
			if a.strength == exact {
				operands = append(operands, a.owner.src.Render(r))
			}
		}
	}
	slices.Sort(operands)
	return operands
}

func containsPrefix(sorted []string, prefix string) bool {
	i, _ := slices.BinarySearch(sorted, prefix)
	return i < len(sorted) && strings.HasPrefix(sorted[i], prefix)
}

// checksOnlyTruthOf reports whether a only checks the truthiness of what previous compared with a constant.
func (a *assertion) checksOnlyTruthOf(previous *assertion) bool {
	s, base := a.owner.src, previous.owner.src
	return s.Language.In(syntax.JavaScript|syntax.Python) && !a.negated && len(a.operands) == 1 && a.operands[0] == a.predicate && len(previous.operands) == 2 &&
		base.Render(previous.operands[0]) == s.Render(a.predicate) && base.isConstant(previous.operands[1])
}
