package weakening

import (
	"slices"
	"strings"
	"sync"

	"clp/internal/testquality/syntax"
)

func (m suppression) message() string {
	if m.rule == skipAdded && (m.owner.role == helper || m.owner.role == hook) {
		return m.owner.displayName() + " skips tests that used to run"
	}
	return m.owner.displayName() + " " + describeRule(m.rule)
}

func describeRule(rule string) string {
	switch rule {
	case skipAdded:
		return "is skipped where it used to run"
	case focusAdded:
		return "is focused, so other tests do not run"
	case failureExpected:
		return "now passes by failing"
	case retryAdded:
		return "is retried when it fails"
	case buildConstraint:
		return "is excluded from builds that included it"
	case earlyReturn:
		return "can return before its assertions"
	case errorSwallowed:
		return "catches a failure and continues"
	case exitForced:
		return "can exit with status 0 regardless of the test results"
	}
	return "changes which tests run or what they report"
}

func (u *unit) displayName() string {
	if u.parent == nil {
		return "the file"
	}
	return u.name
}

// isGlobal reports whether m affects tests other than its owner.
func (m suppression) isGlobal() bool {
	u := m.owner
	switch m.rule {
	case exitForced:
		if u.role == hook { // an environment variable may make TestMain act as a child process
			return m.when.isAlways() || (u.counterpart != nil || environmentKeyword().MatchString(m.code)) && !strings.Contains(m.code, "Getenv")
		}
		return m.when.isAlways() && u.parent == nil && syntax.IsCollected(u.src.Path)
	case skipAdded:
		return u.role == hook && syntax.HasName(u.src.Path, "conftest.py") && !strings.HasPrefix(u.name, "pytest_collection")
	case retryAdded:
		return syntax.IsRunnerConfig(u.src.Path)
	}
	return m.rule == focusAdded || m.rule == runnerHook
}

// compareGlobalSuppressions reports added global suppressions, including those in new code.
func (c *change) compareGlobalSuppressions() {
	before := map[string]int{}
	for _, u := range c.base.units {
		for _, m := range u.suppressions {
			before[m.code]++
		}
	}
	for _, u := range c.head.units {
		for _, m := range u.suppressions {
			if !m.isGlobal() {
				continue
			}
			before[m.code]--
			if before[m.code] < 0 {
				c.report(m.rule, u, m.line, m.message(), m.code)
			}
		}
	}
}

// family returns the same value for rules that can replace each other without weakening a test.
func (m suppression) family() string {
	if syntax.InList(m.rule, buildConstraint+" "+earlyReturn) || m.rule == failureExpected && !m.ambiguous && !strings.Contains(m.code, "strict = False") {
		return skipAdded
	}
	return m.rule
}

// computeFamilyCondition returns the condition under which any suppression of family applies.
func computeFamilyCondition(suppressions []suppression, family string) condition {
	return anyOf(suppressions, func(m suppression) condition {
		if m.family() != family || m.speculative {
			return nil
		}
		return m.when
	})
}

// maxComparisons bounds the pairwise comparisons in one test. Above it, a changed suppression counts as wider.
const maxComparisons = 50

// compareSuppressions reports the suppressions that apply where none of their family did.
func (c *change) compareSuppressions(base *unit, before, after []suppression) {
	head := base.counterpart
	removed, added := diffMultisets(before, after, func(m suppression) string { return m.code + m.when.String() })
	if len(added) == 0 {
		return
	}
	isExempt := c.newExemptionCheck(base)
	if len(added) > maxComparisons {
		if i := slices.IndexFunc(added, func(m suppression) bool { return !isExempt(m) }); i >= 0 {
			c.report(added[i].rule, added[i].owner, added[i].line, added[i].message(), added[i].code)
		}
		return
	}
	inherited := filter(before, func(m suppression) bool { return m.owner != base })
	inactive, checking := computeFamilyCondition(slices.Concat(removed, inherited), skipAdded).or(base.checkedCondition().not()), head.checkedCondition()
	for _, m := range added {
		covered := inactive
		if m.family() != skipAdded {
			covered = computeFamilyCondition(removed, m.family()) // a removed handler offsets at most one added handler
			if i := slices.IndexFunc(removed, func(o suppression) bool { return o.family() == m.family() }); i >= 0 {
				removed = slices.Delete(removed, i, i+1)
			}
		}
		if !m.when.isSubsetAcrossSides(covered, computeFamilyCondition(after, m.family()).or(checking)) && !isExempt(m) {
			c.report(m.rule, m.owner, m.line, m.message(), m.code)
		}
	}
}

// newExemptionCheck returns a predicate for the added suppressions that disable nothing that base checked.
func (c *change) newExemptionCheck(base *unit) func(suppression) bool {
	head := base.counterpart
	oldCode, hasOnlyAdditions := sync.OnceValue(func() string { return base.src.Render(base.Span) }), sync.OnceValue(head.hasOnlyAdditions)
	newRows := sync.OnceValue(func() []row {
		removed, added := diffMultisets(base.rows, head.rows, func(r row) string { return r.name })
		removed = removed[:min(len(removed), maxComparisons)]
		return filter(added, func(r row) bool {
			return !slices.ContainsFunc(removed, func(previous row) bool {
				return strings.Contains(r.code, "param("+strings.TrimSuffix(strings.TrimPrefix(previous.code, "("), ")")+",")
			})
		})
	})
	return func(m suppression) bool {
		switch owner := m.owner; {
		case m.rule == focusAdded, m.rule == runnerHook, m.rule == exitForced && owner.role == hook: // see compareGlobalSuppressions
		case m.wrappedCode != "" && !strings.Contains(oldCode(), m.wrappedCode):
		case m.ambiguous && !hasOnlyAdditions() && (m.rule != earlyReturn || c.production().changed):
		case m.speculative && (c.production().changed || owner.counterpart == nil || owner.src.Render(owner.body) != owner.counterpart.src.Render(owner.counterpart.body) || !owner.hasOnlyAdditions() || m.isOnlyRequalified()):
		case owner == head && m.via == nil && inRows(newRows(), m.index):
		case owner.role == hook && owner.counterpart == nil && owner.receiver() != "" && owner.receiver() != head.receiver(): // the hook of another suite
		case m.rule == buildConstraint && c.production().sharesConstraint(m), c.addsPlatform(m.when):
		case m.via != nil && m.via.counterpart != nil && !slices.ContainsFunc(m.via.counterpart.suppressions, func(o suppression) bool { return o.code == m.code }): // reported at the helper
		default:
			return false
		}
		return true
	}
}

// isOnlyRequalified reports whether the owner of annotation m already had it with another qualifier, as in @slow and @tools.slow.
func (m suppression) isOnlyRequalified() bool {
	_, end := m.owner.src.QualifiedName(m.index)
	count := func(u *unit) int { return u.src.Count(span(u.From, u.body.From), m.owner.src.Text(end-1)) }
	return count(m.owner) <= count(m.owner.counterpart)
}

// hasOnlyAdditions reports whether u contains all tokens of its counterpart.
func (u *unit) hasOnlyAdditions() bool {
	removed, _ := diffMultisets(u.counterpart.listTokens(), u.listTokens(), identity)
	return len(removed) == 0
}

// hasOnlyRemovals reports whether the counterpart of u contains all tokens of u.
func (u *unit) hasOnlyRemovals() bool { return u.counterpart.hasOnlyAdditions() }
