package weakening

import (
	"cmp"
	"slices"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// inheritedSuppressions returns the suppressions that u applies to its nested tests: its own and those of its hooks.
func (u *unit) inheritedSuppressions() []suppression {
	if u.inheritedCache == nil {
		u.inheritedCache = []suppression{}
		if u.parent != nil {
			u.inheritedCache = append(u.inheritedCache, u.parent.inheritedSuppressions()...)
		}
		u.inheritedCache = append(u.inheritedCache, u.directSuppressions()...)
		for _, child := range u.children {
			if child.role == hook {
				u.inheritedCache = append(u.inheritedCache, child.directSuppressions()...)
			}
		}
		u.inheritedCache = slices.DeleteFunc(u.inheritedCache, func(m suppression) bool {
			return m.rule == earlyReturn && m.owner.role == test || m.rule == errorSwallowed
		})
		u.inheritedCache = u.inheritedCache[:min(len(u.inheritedCache), syntax.MaxNesting)]
	}
	return u.inheritedCache
}

// directSuppressions returns the suppressions of u and of the helpers that it uses, and the condition of its declaration.
func (u *unit) directSuppressions() []suppression {
	suppressions := slices.Clone(u.reachableSuppressions(maxHelperDepth))
	if header, ok := u.src.findIfHeader(u.From); ok && u.parent != nil && u.role != hook {
		suppressions = append(suppressions, suppression{rule: skipAdded, owner: u, line: u.src.Tokens[header.From].Line, code: u.src.Render(header), when: u.parent.guard(u.From).not()})
	}
	return suppressions
}

// maxHelperDepth bounds the call chain through which a suppression reaches a test.
const maxHelperDepth = 3

func (u *unit) reachableSuppressions(depth int) []suppression {
	if depth == 0 {
		return u.suppressions
	}
	if suppressions := u.reachableCache[depth-1]; suppressions != nil {
		return suppressions
	}
	// For a resolved helper, its body takes precedence over its name.
	suppressions := append([]suppression{}, filter(u.suppressions, func(m suppression) bool { h := u.findHelper(m.index); return h == nil || len(h.suppressions) == 0 })...)
	seen := map[*unit]bool{nil: true}
	for _, call := range u.uses {
		if seen[call.helper] || u.role == group && call.index >= u.body.From {
			continue
		}
		seen[call.helper] = true
		others := call.helper.reachableSuppressions(depth - 1)
		for _, m := range others[:min(len(others), syntax.MaxNesting)] {
			if m.rule != errorSwallowed && m.rule != buildConstraint && m.rule != earlyReturn {
				m.owner, m.line, m.via = u, u.src.Tokens[call.index].Line, cmp.Or(m.via, call.helper)
				if m.rule == skipAdded && m.when.isAlways() && !call.helper.body.IsZero() {
					m.when = newFlag(call.helper.name) // the helper may return before it skips
				}
				m.when = m.when.and(u.guard(call.index))
				suppressions = append(suppressions, m)
			}
		}
	}
	u.reachableCache[depth-1] = suppressions
	return suppressions
}

// effectiveSuppressions returns all suppressions that apply to a test.
func (u *unit) effectiveSuppressions() []suppression {
	suppressions := u.directSuppressions()
	if tag := platformSuffix().FindStringSubmatch(u.src.Path); tag != nil {
		suppressions = append(suppressions, suppression{rule: buildConstraint, owner: u.src.root, line: 1, code: tag[0], when: newFlag(tag[1]).not()})
	}
	return append(suppressions, u.parent.inheritedSuppressions()...)
}

// standaloneSuppressions returns the suppressions of a helper, or of a group whose tests are declared elsewhere, such as a base class.
func (u *unit) standaloneSuppressions() []suppression {
	if u.role == hook && u.parent.containsTests() || u.role == group && u.containsTests() {
		return nil // its tests inherit them
	}
	suppressions := slices.Clone(u.suppressions)
	if u.role == group && u.parent != nil {
		suppressions = u.directSuppressions()
	}
	return slices.DeleteFunc(suppressions, func(m suppression) bool {
		return m.rule == buildConstraint && (u.role != group || u.parent == nil || !u.body.IsZero()) || m.rule == exitForced && u.role != group
	})
}

func (u *unit) containsTests() bool {
	return slices.ContainsFunc(u.children, func(child *unit) bool { return child.role == test || child.containsTests() })
}

// isScript reports whether u is a test file that declares no tests and asserts at its top level.
func (u *unit) isScript() bool {
	return u.parent == nil && u.src.Language.In(syntax.JavaScript|syntax.Python) && !u.containsTests() && slices.ContainsFunc(u.assertions, (*assertion).isCheck)
}

var platformSuffix = text.Pattern(`_(linux|windows|darwin|plan9|js|wasm|solaris|aix|\w+bsd|amd64|arm64|arm|386|s390x)_test\.go$`)
