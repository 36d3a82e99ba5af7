package weakening

import (
	"cmp"
	"iter"
	"slices"

	"clp/internal/testquality/syntax"
)

// checkedCondition returns the condition under which u reaches any assertion.
func (u *unit) checkedCondition() condition {
	if len(u.assertions) == 0 || len(u.children) > 0 {
		return always()
	}
	return anyOf(u.assertions, (*assertion).guard)
}

// excludedCondition returns the condition that the assertion directly before branch rules out, as in
// `expect(r.ok).toBe(true); if (!r.ok) return`, which only narrows a type.
func (u *unit) excludedCondition(branch int) condition {
	s := u.src
	if branch <= 1 || branch-1 == s.Parent(branch) {
		return nil
	}
	before := s.Statement(branch - 1)
	if k, found := slices.BinarySearchFunc(u.assertions, before.From, func(a *assertion, index int) int { return a.index - index }); found {
		return u.assertions[k].condition().not()
	}
	return nil
}

// start returns the assertion's first token, which is the `if` in `if got != want { t.Fatal() }`.
func (a *assertion) start() int {
	if a.negated {
		return min(a.From, a.index)
	}
	return a.index
}

func (a *assertion) guard() condition { return a.owner.guard(a.start()) }

// compareGuards reports assertions that are now conditional, or whose condition narrowed.
func (c *change) compareGuards(base, head *unit) {
	key := newAssertionKey(base, head)
	before, after := groupBy(base.assertions, key), groupBy(head.assertions, key)
	skipped := computeFamilyCondition(base.suppressions, skipAdded)
	for _, a := range head.assertions {
		previous, current := before[key(a)], after[key(a)]
		if len(previous) == 0 || len(previous) > len(current) || len(current) > syntax.MaxNesting || a.matcher == "fail" {
			continue
		}
		if k := slices.Index(current, a); len(previous) == len(current) && len(base.assertions) == len(head.assertions) {
			previous, current = previous[k:k+1], current[k:k+1]
		}
		seen := map[string]bool{}
		for _, previous := range previous {
			for _, header := range previous.enclosingBranches() {
				seen[header] = true
			}
		}
		for branch, header := range a.enclosingBranches() {
			if seen[header] {
				continue
			}
			ran := anyOf(previous, (*assertion).guard)
			if (!a.incidental || environmentKeyword().MatchString(header)) && !a.isCheckedInSiblingBranch(branch) &&
				!ran.isSubsetAcrossSides(anyOf(current, (*assertion).guard).or(skipped).or(head.excludedCondition(branch.From)), ran.or(skipped)) {
				c.report(assertionBypassed, head, a.line(), head.displayName()+" now checks "+quoteCode(a.code)+" under a narrower condition", header)
			}
			break
		}
	}
}

// newAssertionKey returns a function whose result is equal for both versions of an edited assertion: its matcher and, if needed, its subject.
func newAssertionKey(base, head *unit) func(*assertion) string {
	removed, added := diffMultisets(filter(base.assertions, (*assertion).isCheck), filter(head.assertions, (*assertion).isCheck), getCode)
	if len(removed) != len(added) {
		return getCode
	}
	keys := map[string]string{}
	for _, a := range slices.Concat(removed, added) {
		if subjects := a.listSubjects(); len(subjects) > 0 {
			keys[a.code] = "edited " + a.matcher
			if len(removed) > 1 {
				keys[a.code] += " " + subjects[0]
			}
		}
	}
	return func(a *assertion) string { return cmp.Or(keys[a.code], a.code) }
}

// enclosingBranches yields each conditional statement around a with its header, innermost first.
func (a *assertion) enclosingBranches() iter.Seq2[syntax.Span, string] {
	return func(yield func(syntax.Span, string) bool) {
		s, body := a.owner.src, a.owner.body
		for index := a.start(); body.Contains(index); index = s.Parent(index) {
			branch := s.Statement(index)
			decides := branch
			if previous := s.listPrecedingBranches(branch); len(previous) > 0 && s.Text(branch.From+1) == "{" {
				decides = previous[0]
			}
			var header syntax.Span
			if _, start := s.splitIf(decides); start > 0 && index >= start {
				header = span(decides.From, start)
			} else if s.isSafeCall(index) {
				header = span(branch.From, index)
			} else if !s.readCfgCondition(branch.From, index).isAlways() {
				header.From = s.AnnotationsStart(branch.From, body.From)
				header.To = max(branch.From, s.Next(header.From+1))
			}
			if header.From < header.To && !yield(branch, s.Render(header)) {
				return
			}
		}
	}
}

// isCheckedInSiblingBranch reports whether another branch of the same `if` fails or has an equally strong assertion.
func (a *assertion) isCheckedInSiblingBranch(branch syntax.Span) bool {
	s, chain := a.owner.src, branch
	if previous := s.listPrecedingBranches(branch); len(previous) > 0 {
		chain.From = previous[len(previous)-1].From
	}
	for s.IsOneOf(chain.To, "else elif") {
		chain.To = s.Statement(chain.To).To
	}
	if _, body := s.splitIf(branch); chain == branch && body > 0 && s.Text(body) == "{" && s.Find(s.Inside(body), "return continue break") > 0 {
		return true // the following code is the other branch
	}
	return slices.ContainsFunc(a.owner.assertions, func(other *assertion) bool {
		isSibling := chain.Contains(other.index) && (other.index < branch.From || other.index >= branch.To)
		return isSibling && (other.strength == unknown || a.strength == unknown || other.strength >= a.strength)
	})
}

// compareAwaits reports an assertion on a promise that is no longer awaited.
func (c *change) compareAwaits(base, head *unit) {
	isUnawaited := func(a *assertion) bool {
		s := a.owner.src
		if s.Language != syntax.JavaScript {
			return false
		}
		index, promised := a.From, s.Count(a.Span, "rejects resolves") > 0
		for open := s.Parent(index); open > a.owner.body.From; open = s.Parent(open) {
			if s.Text(open-1) == "then" {
				index, promised = open, s.Count(a.owner.body, "done end plan") == 0
			}
		}
		return promised && s.Text(s.Parent(index)) == "{" && s.Find(span(s.Tokens[index].StatementStart, index), "await return yield = =>") == 0
	}
	if _, added := diffMultisets(filter(base.assertions, isUnawaited), filter(head.assertions, isUnawaited), getCode); len(added) > 0 {
		if a := added[0]; slices.ContainsFunc(base.assertions, func(previous *assertion) bool { return previous.code == a.code }) {
			c.report(assertionBypassed, head, a.line(), head.displayName()+" no longer awaits "+quoteCode(a.code), a.code)
		}
	}
}
