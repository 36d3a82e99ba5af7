package weakening

import (
	"regexp"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// comparePredicates matches logically equivalent assertions, reports those that are strictly weaker, and returns the rest.
func (c *change) comparePredicates(head *unit, removed, added []*assertion) (_, _ []*assertion) {
	if len(removed)*len(added) > maxTerms {
		return removed, added // too many pairs to compare
	}
	predicates := map[*assertion]condition{}
	for _, a := range slices.Concat(removed, added) {
		predicates[a] = a.condition()
	}
	implies := func(a, b *assertion) bool { return predicates[a].isSubsetOf(predicates[b], atom.implies) }
	same := func(before, after *assertion) bool {
		return implies(before, after) && implies(after, before) || after.countWildcards() > before.countWildcards() && after.extends(before) // a wildcard for a new field
	}
	looser := func(before, after *assertion) bool {
		oldShape, _ := before.maskNumbers()
		newShape, _ := after.maskNumbers()
		return oldShape != newShape && after.strength != tautology && (len(predicates[before]) > 0 && implies(before, after) && !slices.ContainsFunc(added, func(other *assertion) bool {
			return other != after && implies(before, other) // two bounds may replace one equality
		}) || after.addsAlternative(before) || after.addsWildcard(before) || after.addsNormalization(before) || after.shortensChain(before) || after.comparesPart(before))
	}
	for round, matches := range []func(before, after *assertion) bool{same, looser} {
		removed = slices.DeleteFunc(removed, func(before *assertion) bool {
			i := slices.IndexFunc(added, func(after *assertion) bool { return matches(before, after) })
			if i >= 0 && round == 1 {
				c.reportLoosened(assertionLoosened, head, before, added[i])
			}
			if i >= 0 {
				added = slices.Delete(added, i, i+1)
			}
			return i >= 0
		})
	}
	return removed, added
}

var (
	equalMatcher = text.Pattern(`(^|\.)(assert_?)?(to)?(strict|deep)*(equals?|eq|be|isequalto)$`)
	orEqual      = text.Pattern(`equal|least|most|te$`)
)

// condition returns the condition under which a passes. For an unrecognised assertion it is an opaque flag.
func (a *assertion) condition() condition {
	s := a.owner.src
	var outcomes relation
	switch {
	case !a.predicate.IsZero() && a.negated:
		return s.readExpression(a.predicate, nil).not()
	case !a.predicate.IsZero():
		return s.readExpression(a.predicate, nil)
	case len(a.operands) == 1 && strings.HasSuffix(a.matcher, "expect.tobetruthy"):
		return s.readExpression(a.operands[0], nil)
	case len(a.operands) < 2 || len(a.operands) > 2 && !s.Is(a.operands[2].From, syntax.String) || strings.Contains(a.matcher, "not"):
	case equalMatcher().MatchString(a.matcher):
		outcomes = equal
	case upperBound().MatchString(a.matcher) && !strings.Contains(a.matcher, "almost"):
		outcomes = less
	case lowerBound().MatchString(a.matcher):
		outcomes = greater
	}
	if outcomes == 0 {
		return newFlag(a.code)
	}
	if orEqual().MatchString(a.matcher) {
		outcomes |= equal
	}
	return s.readBinary(a.operands[0], outcomes, a.operands[1])
}

var alternativesMatcher = text.Pattern(`(?i)^(assertIn|isIn|(is|toBe)?(any|one)Of|raises|assertRaises|isinstance)$`)

// addsAlternative reports whether a equals previous plus one more alternative, as in raises((A, B)), or plus a tolerance.
func (a *assertion) addsAlternative(previous *assertion) bool {
	return a.negated == previous.negated && a.extends(previous) && (a.countAlternatives() > previous.countAlternatives() || a.countTolerances() > previous.countTolerances() && a.strength != partial)
}

var wildcard = text.Pattern(`^(ANY|any(thing|[A-Z]\w*)?|Anything\w*|at(Least|Most)\w*)$`)

// countWildcards counts the matchers that accept any value, such as any(), ANY and the _ in matches!(x, Err(_)).
func (a *assertion) countWildcards() (n int) {
	s, r := a.owner.src, a.checkedSpan()
	for i := r.From; i < min(r.To, r.From+maxConditionTokens); i++ {
		isCall := s.Text(i+1) == "(" && (s.Language.In(syntax.JVM) && !s.IsDot(i-1) || s.Text(i-2) == "expect")
		if wildcard().MatchString(s.Text(i)) && (isCall || s.Text(i)[0] == 'A' && s.Language.In(syntax.Python|syntax.Go)) && s.Text(i) != "anyOf" || s.Text(i) == "_" && s.Text(r.From) == "matches" {
			n++
		}
	}
	return n
}

// addsWildcard reports whether a has the subject of previous, and a wildcard instead of one of its values.
func (a *assertion) addsWildcard(previous *assertion) bool {
	return a.countWildcards() > previous.countWildcards() && len(previous.operands) > 0 && previous.strength != exists &&
		(a.matcher == previous.matcher || a.owner.src.Text(a.checkedSpan().From) == "matches") && strings.Contains(a.code, previous.owner.src.Render(previous.operands[0]))
}

func (a *assertion) countAlternatives() (n int) {
	s, r := a.owner.src, a.checkedSpan()
	if a.negated || r.Len() > maxDefinitionTokens || s.Count(r, "not") > 0 {
		return 0
	}
	for i := r.From; i < r.To; i++ {
		list := s.Parent(i)
		call := s.Text(s.Parent(list) - 1)
		if list >= r.From && s.Text(i) == "," && !syntax.IsClosingBracket(s.Text(i+1)) && (s.IsOneOf(list-1, "anyOf oneOf isOneOf isAnyOf") ||
			s.IsOneOf(list-1, "( ,") && s.Text(list) != "{" && alternativesMatcher().MatchString(call) && (call == "assertIn" || call == "isinstance") == (s.Text(list-1) == ",")) {
			n++
		}
	}
	return n
}

// extends reports whether a has the matcher of previous and contains all of its tokens.
func (a *assertion) extends(previous *assertion) bool {
	return a.matcher == previous.matcher && a.containsTokensOf(previous)
}

func (a *assertion) containsTokensOf(previous *assertion) bool {
	rest := previous.checkedSpan()
	for i := a.checkedSpan().From; i < a.checkedSpan().To && rest.From < rest.To; i++ {
		if a.owner.src.Text(i) == previous.owner.src.Text(rest.From) {
			rest.From++
		}
	}
	return rest.From == rest.To
}

var normalizingCall = text.Pattern(`^(?:(?i:to_?)?(?i:lower|upper)(?i:_?case)?|casefold|round|Round|floor|[tT]runc(ate)?|toFixed|sort(ed|[A-Z_]\w*)?|\w+Ignor(?:e|ing)(?:Case|Whitespace)|EqualFold)$`)

// addsNormalization reports whether a passes the subject of previous through a normalizing call, such as lower() or round().
func (a *assertion) addsNormalization(previous *assertion) bool {
	calls := func(a *assertion) (n int) {
		for i, s := a.From, a.owner.src; i < min(a.To, a.From+maxConditionTokens); i++ {
			if s.Text(i+1) == "(" && normalizingCall().MatchString(s.Text(i)) {
				n++
			}
		}
		return n
	}
	subjects := previous.listSubjects()
	return !a.delegates && calls(a) > 0 && calls(previous) == 0 && len(subjects) > 0 && strings.Contains(a.owner.src.Render(a.Span), subjects[0])
}

var ignoreOption = text.Pattern(`^(Ignore(Fields|Types|MapEntries|SliceElements)|ignoring(Fields\w*|\w+NullFields)|excluding(Every)?)$`)

// listIgnoredFields returns the fields that the comparisons in u are configured to ignore.
func (u *unit) listIgnoredFields() (names []syntax.Token) {
	for _, call := range u.uses {
		if _, open := u.src.QualifiedName(call.index); u.src.Text(open) == "(" && ignoreOption().MatchString(u.src.Text(open-1)) {
			fields := filter(u.src.Tokens[open:u.src.Next(open)], func(t syntax.Token) bool { return t.Kind == syntax.String })
			if len(fields) == 0 {
				fields = u.src.Tokens[open-1 : open]
			}
			names = append(names, fields...)
		}
	}
	return names
}

// compareIgnoredFields reports a newly ignored field, unless the change adds that field to production code.
func (c *change) compareIgnoredFields(base, head *unit) {
	_, added := diffMultisets(base.listIgnoredFields(), head.listIgnoredFields(), func(t syntax.Token) string { return t.Text })
	for _, t := range added {
		if len(head.assertions) <= len(base.assertions) && !c.production().introduces(strings.Trim(t.Text, `"`)) {
			c.report(assertionLoosened, head, t.Line, head.displayName()+" now ignores "+quoteCode(t.Text)+" in a comparison", t.Text)
		}
	}
}

var (
	sliceSuffix  = text.Pattern(`(\[:-?\d+\]|\.slice\(0, -?\d+\)|\.take\(\d+\))$`)
	memberSuffix = text.Pattern(`(\.\w+|\[\[?[^\[]+\])$`)
	checkingCall = text.Pattern(`^(is|has|contains|all|any|none|does|starts|ends|satisfies|matches|with(message|cause))`)
)

// comparesPart reports whether a compares a slice or a member of a value that previous compared entirely.
// A member counts only if its expected value is part of the old one. Otherwise the type of the result changed.
func (a *assertion) comparesPart(previous *assertion) bool {
	if len(a.operands) < 2 || a.strength != exact || previous.strength != exact && previous.strength != unknown || len(a.owner.assertions) > len(previous.owner.assertions) {
		return false
	}
	s, baseCode := a.owner.src, previous.owner.src.Render(previous.Span)
	operands := [2]string{s.Render(a.operands[0]), s.Render(a.operands[1])}
	wasComparedEntirely := func(operand string, suffix *regexp.Regexp) bool {
		value := suffix.ReplaceAllString(operand, "")
		return value != operand && value != "" && slices.ContainsFunc([]string{" ==", " !=", ",", ")", "{"}, func(end string) bool { return strings.Contains(baseCode+")", value+end) })
	}
	for i, operand := range operands {
		other := operands[1-i]
		sameMember := wasComparedEntirely(other, memberSuffix()) && memberSuffix().FindString(operand) == memberSuffix().FindString(other)
		oneOfSeveral := strings.Contains(baseCode, ":"+other+",") || strings.Contains(baseCode, ":"+other+"}") && strings.Count(baseCode, ":") > 1
		if wasComparedEntirely(operand, sliceSuffix()) || wasComparedEntirely(operand, memberSuffix()) && (sameMember || oneOfSeveral) {
			return true
		}
	}
	return false
}

// shortensChain reports whether a is the fluent chain previous without one of its checks, such as hasMessage("…").
func (a *assertion) shortensChain(previous *assertion) bool {
	removed, added := diffMultisets(strings.Split(previous.matcher, "."), strings.Split(a.matcher, "."), identity)
	return len(added) == 0 && slices.ContainsFunc(removed, func(call string) bool {
		return checkingCall().MatchString(call) && !syntax.InList(call, "is isnotnull")
	}) &&
		len(a.owner.assertions) <= len(previous.owner.assertions) && previous.containsTokensOf(a) && a.owner.src.Language.In(syntax.JVM)
}
