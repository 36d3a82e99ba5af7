package weakening

import (
	"fmt"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

func getCode(a *assertion) string { return a.code }

func (a *assertion) line() int { return a.owner.src.Tokens[a.From].Line }

// An assertionDiff contains the removed and added assertions of one test or helper. Each step discards those that it accounts for.
type assertionDiff struct {
	*change
	base, head     *unit
	removed, added []*assertion
	sameSetup      bool // the unit is unchanged apart from its assertions
}

// compareAssertions reports the assertions of a test or helper that were removed or loosened.
func (c *change) compareAssertions(base, head *unit) {
	r := assertionDiff{change: c, base: base, head: head}
	r.removed, r.added = diffMultisets(base.assertions, head.assertions, getCode)
	if len(r.removed) == 0 || strings.HasPrefix(base.name, "Benchmark") {
		return
	}
	for _, child := range head.children {
		if child.counterpart == nil {
			child.walk(func(u *unit) { r.added = append(r.added, u.assertions...) })
		}
	}
	if i := slices.IndexFunc(r.removed, func(a *assertion) bool { return !a.incidental && c.isCommentedOutWithoutCause(base, a.Span) }); i >= 0 && len(r.removed) >= len(r.added) {
		c.report(assertionDropped, head, head.line, head.displayName()+" now has "+quoteCode(r.removed[i].code)+" only in a comment", r.removed[i].code)
		return
	}
	if a := r.findHandlerOnlyAssertion(); a != nil {
		c.report(assertionBypassed, head, a.line(), head.displayName()+" now checks "+quoteCode(a.code)+" only if an error is thrown", a.code)
		return
	}
	r.sameSetup = haveSameSetup(base, head)
	r.removed, r.added = c.comparePredicates(head, r.removed, r.added)
	r.discardMovedAndSetup()
	r.removed, r.added = c.compareTolerances(head, r.removed, r.added)
	r.discardImplied()
	r.removed, r.added = c.compareStrengths(head, r.removed, r.added)
	r.discardDuplicates()
	if r.isReplacedByLooser() {
		c.reportLoosened(assertionLoosened, head, r.removed[0], r.added[0])
	}
	r.reportDropped()
}

func (r *assertionDiff) discardMovedAndSetup() {
	base, head, stillAsserts := r.base, r.head, r.head.canFail()
	discards := base.src.Language == syntax.Go || base.src.Language == syntax.Rust && head.src.Count(head.body, "_ ok") > base.src.Count(base.body, "_ ok")
	r.removed = slices.DeleteFunc(r.removed, func(a *assertion) bool {
		isSetup := a.incidental && (!r.sameSetup || !discards || a.delegates || a.matcher == "fail") && (stillAsserts || head.role != test)
		return a.strength == tautology || r.isAssertionMoved(a) || isSetup || a.matcher == "fail" && stillAsserts && !r.sameSetup
	})
}

func (r *assertionDiff) discardImplied() {
	if len(r.removed) > len(r.added) && len(r.added) <= maxComparisons {
		forced := r.addsNonNullAssertion()
		r.removed = slices.DeleteFunc(r.removed, func(a *assertion) bool {
			return a.strength == exists && (forced || slices.ContainsFunc(r.added, a.isImpliedBy)) || slices.ContainsFunc(r.added, a.isPartOf)
		})
	}
}

// discardDuplicates discards removed assertions that a rewritten test still has a copy of, and added ones that prove nothing.
func (r *assertionDiff) discardDuplicates() {
	if !r.sameSetup && (len(r.added) > 0 || !r.head.hasOnlyRemovals() || r.production().changed) {
		retained := groupBy(r.head.assertions, getCode)
		r.removed = slices.DeleteFunc(r.removed, func(a *assertion) bool { return len(retained[a.code]) > 0 })
	}
	setupRemoved := slices.ContainsFunc(r.removed, func(a *assertion) bool { return a.incidental || r.base.src.Count(a.checkedSpan(), "is_ok is_some") > 0 })
	r.added = slices.DeleteFunc(r.added, func(a *assertion) bool {
		return a.strength == tautology || a.incidental && !a.delegates && r.sameSetup && !setupRemoved
	})
}

// isReplacedByLooser compares the first removed and the first added assertion although they have no common subject.
func (r *assertionDiff) isReplacedByLooser() bool {
	if len(r.removed) == 0 || len(r.added) < len(r.removed) {
		return false
	}
	before, after, alone := r.removed[0], r.added[0], len(r.added) == 1
	if after.readsRootOf(before) {
		return true
	}
	if after.strength == exists {
		return alone && (before.strength >= partial || before.delegates && !before.incidental) && !r.production().changed
	}
	return before.strength >= sized && after.strength == partial && (alone && (r.sameSetup || !r.production().changed) || readSameMember(before, after))
}

// isRelocated reports whether the change adds the tokens of a to another unit. If the setup is unchanged, the inputs must match too.
func (r *assertionDiff) isRelocated(a *assertion) bool {
	destination := r.additions.findDestination(r.base.src, a.checkedSpan(), r.head)
	return destination != nil && (!r.sameSetup || r.hasSameInputs(destination, a))
}

func (r *assertionDiff) reportDropped() {
	base, head := r.base, r.head
	if len(r.removed) <= len(r.added) || slices.ContainsFunc(r.added, (*assertion).coversMany) || len(head.rows) > 0 && len(base.rows) == 0 || head.isDeclaredPerRow(base) {
		return
	}
	reworked, remaining := !r.sameSetup && len(r.added) > 0 && r.production().changed, head.src.extractFeatures(head.body)
	r.removed = slices.DeleteFunc(r.removed, func(a *assertion) bool {
		return r.usesReducedName(base.src, a.checkedSpan()) || r.isRelocated(a) ||
			reworked && !a.readsAny(remaining) || a.matcher == "fail" && head.expectsException()
	})
	if len(r.removed) <= len(r.added) || !r.sameSetup && r.usesRemovedName(base.src, base.body) {
		return
	}
	var codes []string
	for _, a := range r.removed {
		codes = append(codes, a.code)
	}
	r.report(assertionDropped, head, head.line,
		fmt.Sprintf("%s: removed %s, such as %s", head.displayName(), text.Count(len(r.removed)-len(r.added), "assertion"), quoteCode(codes[0])), strings.Join(codes, "\n"))
}

// readSameMember reports whether two assertions read the same member, as client.Pool().Size() and pool.Size() do.
func readSameMember(a, b *assertion) bool {
	member := func(a *assertion) string {
		if len(a.operands) == 0 {
			return ""
		}
		code := a.owner.src.Render(a.operands[0])
		_, last, _ := strings.Cut(code[max(0, strings.LastIndexByte(code, '.')):], ".")
		return last
	}
	return member(a) != "" && member(a) == member(b)
}

// isImpliedBy reports whether other is a stronger assertion on the same subject.
func (a *assertion) isImpliedBy(other *assertion) bool {
	return other.strength != exists && other.strength != tautology && slices.ContainsFunc(a.listSubjects(), func(s string) bool { return slices.Contains(other.listSubjects(), s) })
}

// isPartOf reports whether other compares an entire value, of which a compared one member, with the same constants.
func (a *assertion) isPartOf(other *assertion) bool {
	s, otherSource := a.owner.src, other.owner.src
	i := slices.IndexFunc(a.operands, func(r syntax.Span) bool {
		return s.Is(r.From, syntax.Identifier) && (s.IsOneOf(r.From+1, ". [") || a.strength == sized)
	})
	if i < 0 || other.strength != exact && other.strength != unknown {
		return false
	}
	readsWhole, words := false, otherSource.extractFeatures(other.Span)
	for j := other.From; j < other.To; j++ {
		readsWhole = readsWhole || otherSource.Text(j) == s.Text(s.unwrapMeasure(a.operands[i]).From) && otherSource.Text(j+1) != "[" && !otherSource.IsDot(j+1) && !otherSource.IsDot(j-1)
	}
	constants := filter(s.Tokens[a.checkedSpan().From:a.checkedSpan().To], func(t syntax.Token) bool {
		return t.Kind == syntax.Number && s.Text(t.Parent) != "[" && s.Text(t.Parent-1) != "get" || t.Kind == syntax.String
	})
	if readsWhole && other.strength == exact && a.strength != exact && a.strength != exists {
		return true
	}
	return readsWhole && len(constants) > 0 && !slices.ContainsFunc(constants, func(t syntax.Token) bool { return !words[t.Text] })
}

// readsAny reports whether an operand of a starts with one of names.
func (a *assertion) readsAny(names map[string]bool) bool {
	return slices.ContainsFunc(a.operands, func(r syntax.Span) bool {
		return a.owner.src.Is(r.From, syntax.Identifier) && names[a.owner.src.Text(r.From)]
	})
}

// coversMany reports whether a can replace several assertions: a helper call, a snapshot, a comparison of a structure.
func (a *assertion) coversMany() bool {
	s := a.owner.src
	if h := a.owner.findHelper(a.index); a.delegates {
		return h == nil && !a.incidental || h != nil && (h.asserts || h.opaque)
	}
	tuple := !a.predicate.IsZero() && len(a.operands) == 2 && s.IsOneOf(a.predicate.From, "( [") && len(s.Arguments(a.predicate.From)) > 1
	chained := throwMatcher().MatchString(a.matcher) && strings.Count(a.matcher, ".") > 1 && s.Language.In(syntax.JVM)
	allCalls := s.Count(a.checkedSpan(), "calls mock_calls call_args_list map") > 0 && a.strength == exact || strings.HasPrefix(a.matcher, "verify.") && s.Count(a.Span, "only") > 0
	return chained || allCalls || a.strength >= partial && (tuple || s.Language == syntax.Python && s.Count(a.checkedSpan(), "for") > 0 || s.Count(a.checkedSpan(), ",") > 2 || s.Count(a.checkedSpan(), "{ DeepEqual Diff") > 0 || strings.Contains(a.matcher, "snapshot") || strings.Contains(a.matcher, "exactly"))
}

// haveSameSetup reports whether base and head have the same tokens outside their assertions.
func haveSameSetup(base, head *unit) bool {
	words := func(u *unit, skipAssertions bool) []string {
		skip := map[int]int{}
		for _, a := range u.assertions {
			if skipAssertions {
				skip[a.From] = max(a.To, u.src.CallEnd(a.index))
			}
		}
		var list []string
		for i := u.body.From; i < u.body.To; i = max(i+1, skip[i]) {
			if t := u.src.Tokens[i]; t.Kind != syntax.Punctuation && skip[i] == 0 && !syntax.InList(t.Text, "Require let _ pass err t Log Logf") {
				list = append(list, t.Text)
			}
		}
		return list
	}
	removed, _ := diffMultisets(words(base, true), words(head, false), identity)
	_, added := diffMultisets(words(base, false), words(head, true), identity)
	return len(removed) == 0 && len(added) == 0
}

// readsRootOf reports whether a only checks the existence of a value, of which previous compared a member.
func (a *assertion) readsRootOf(previous *assertion) bool {
	return len(a.operands) == 1 && len(previous.operands) == 2 && (a.strength == truthy || a.strength == exists) && !a.negated &&
		strings.HasPrefix(previous.owner.src.Render(previous.operands[0]), a.owner.src.Render(a.operands[0])+".")
}

// findHandlerOnlyAssertion returns an added assertion in an error handler, if the test required the error and now passes without it.
func (r *assertionDiff) findHandlerOnlyAssertion() *assertion {
	s := r.head.src
	handled := func(a *assertion) bool {
		for open := s.Parent(a.index); open > r.head.From && a.owner == r.head; open = s.Parent(open) {
			if s.Text(open-1) == "catch" || s.Text(open) == "{" && syntax.InList(s.Keyword(open), "catch except") {
				return true
			}
		}
		return false
	}
	expectedError := slices.ContainsFunc(r.removed, func(a *assertion) bool {
		return throwMatcher().MatchString(a.matcher) && !strings.Contains(a.matcher, "not")
	})
	if !expectedError || len(r.added) == 0 || len(filter(r.added, handled)) < len(r.added) || s.Count(r.head.body, "assertions hasAssertions plan done") > 0 {
		return nil
	}
	return r.added[0]
}

// addsNonNullAssertion reports whether the test has more occurrences of Kotlin's !! operator.
func (r *assertionDiff) addsNonNullAssertion() bool {
	count := func(u *unit) int { return strings.Count(u.src.Render(u.body), "!!") }
	return r.head.src.Language == syntax.Kotlin && count(r.head) > count(r.base)
}

// isDeclaredPerRow reports whether u is now declared in a loop over a new table of its group.
func (u *unit) isDeclaredPerRow(base *unit) bool {
	block := u.src.Parent(u.From)
	return u.parent != nil && len(u.parent.rows) > len(base.parent.rows) && (u.src.Keyword(block) == "for" || u.src.Text(u.src.Parent(block)-1) == "forEach")
}
