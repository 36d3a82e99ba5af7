package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// checkRemovedTest reports a test without a counterpart, unless its checks moved or the code that it covers was removed.
func (c *change) checkRemovedTest(base *unit) {
	destination := c.findMergeTarget(base)
	if destination != nil && (c.isAbandoned(base) || destination.assertsOutsideTests()) {
		destination = nil
	}
	if base.role == test && destination != nil && destination.role == test {
		c.recordRename(base, base.name, destination, destination.name)
	}
	if p := base.parent; destination != nil || base.isEmptyParent() || p != nil && p.role == test && p.counterpart == nil || base.isDisabled() || base.hidden != "" || base.body.From >= base.body.To {
		return
	}
	if p := c.production(); c.usesRemovedName(base.src, base.Span) || p.obsolete[base.src] ||
		(base.src.referencesAny(base.Span, p.reducedNames) || base.src.referencesAny(base.Span, p.shrunkNames)) && !c.isSpanCommentedOut(base, base.Span) {
		return
	}
	if r := base.replacement; r != nil && r.asserts && !r.isDisabled() && (c.production().changed || len(r.assertions) >= len(base.assertions)) {
		return
	}
	c.report(testDeleted, base, base.line, base.displayName()+" was deleted", base.src.Render(base.Span))
}

// checkRemovedModule reports a removed Rust `mod tests;` whose file remains, uncompiled.
func (c *change) checkRemovedModule(base *unit) {
	if base.src.Language != syntax.Rust || base.role != group || base.parent == nil || !base.body.IsZero() || !strings.Contains(base.name, "test") {
		return
	}
	if !c.movedFiles[base.name] && base.src.root.counterpart != nil {
		c.report(testHidden, base, base.line, "the module "+base.name+" is no longer compiled", base.src.Render(base.Span))
	}
}

// findMergeTarget returns the unit that now contains the checks of base, or nil.
func (c *change) findMergeTarget(base *unit) *unit {
	if copied := c.additions.testsByBody[base.src.Render(base.body)]; copied != nil && len(base.rows) == 0 {
		return copied
	}
	var destination *unit
	moved := true
	base.walk(func(u *unit) {
		for _, a := range u.assertions {
			if !a.incidental {
				destination, moved = c.additions.destinations[a.code], moved && c.additions.consume(a.code)
			}
		}
	})
	if moved && destination != nil {
		return destination
	}
	return c.additions.findDestination(base.src, base.body, nil)
}

// assertsOutsideTests reports whether a group has more direct assertions, which indicates a test declared in an unrecognised form.
func (u *unit) assertsOutsideTests() bool {
	return u.role == group && u.src.Language == syntax.JavaScript && u.counterpart != nil && u.counterpart.containsTests() && len(u.assertions) > len(u.counterpart.assertions)
}

// isEmptyParent reports whether u has no direct assertions and all of its subtests have counterparts.
func (u *unit) isEmptyParent() bool {
	return u.role == test && len(u.children) > 0 && len(u.assertions) == 0 && !slices.ContainsFunc(u.children, func(child *unit) bool { return child.counterpart == nil })
}
