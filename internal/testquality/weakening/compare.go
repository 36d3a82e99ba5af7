package weakening

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// compare checks each unit of the base against its counterpart.
func (c *change) compare() {
	for _, file := range c.head.unparsedFiles {
		c.result.Weakenings = append(c.result.Weakenings, Weakening{Rule: unreadable, File: file, Line: 1,
			Message: fmt.Sprintf("brackets nest more than %d deep, so the tests cannot be read", syntax.MaxNesting), Evidence: c.getContent(file)})
	}
	c.additions = c.findAdditions()
	c.compareGlobalSuppressions()
	c.checkOverrides()
	for _, base := range c.base.units {
		head := base.counterpart
		switch {
		case head == nil && (base.role == test || base.isScript()):
			c.checkRemovedTest(base)
		case head == nil:
			c.checkRemovedModule(base)
		case base.role == test && base.isDisabled():
			c.recordRename(base, base.name, head, head.name)
		case base.role == test && c.checkHidden(base, head):
		default:
			c.compareUnits(base, head)
		}
	}
}

func (c *change) compareUnits(base, head *unit) {
	if base.role == test {
		c.recordRename(base, base.name, head, head.name)
		c.compareSuppressions(base, base.effectiveSuppressions(), head.effectiveSuppressions())
	} else {
		c.compareSuppressions(base, base.standaloneSuppressions(), head.standaloneSuppressions())
	}
	if base.src.Render(base.Span) == head.src.Render(head.Span) {
		return
	}
	reported := len(c.result.Weakenings)
	c.compareTolerances(head, slices.Clone(base.tolerances), slices.Clone(head.tolerances))
	c.compareGuards(base, head)
	c.compareAwaits(base, head)
	c.compareLoops(base, head)
	c.compareIgnoredFields(base, head)
	c.compareAssertions(base, head)
	c.compareRows(base, head)
	if len(c.result.Weakenings) == reported {
		c.compareTokens(base, head)
	}
}

func (c *change) getContent(file string) string {
	return syntax.Decode(file, c.files[slices.IndexFunc(c.files, func(f File) bool { return f.NewPath == file })].New)
}

func (c *change) recordRename(base *unit, oldName string, head *unit, newName string) {
	r := Rename{base.src.Path, oldName, head.src.Path, newName, base.enclosingNames(), head.enclosingNames()}
	if r.OldFile != r.NewFile || oldName != newName || !slices.Equal(r.OldEnclosing, r.NewEnclosing) {
		c.result.Renamed = append(c.result.Renamed, r)
	}
}

// checkHidden reports a test that still exists but that the runner no longer collects.
func (c *change) checkHidden(base, head *unit) bool {
	rule, reason := testHidden, ""
	oldClass, newClass := base.parent, head.parent
	switch {
	case head.role == helper:
		reason = "is now " + head.name + ", which the runner does not collect"
	case head.hidden != "" && base.hidden == "":
		rule, reason = head.hidden, "is replaced by a later definition of the same name"
	case c.leavesCollectedFile(base.src, head.src):
		reason = "is now in a file that the runner does not collect"
	case head.src.Language == syntax.Python && oldClass.isCollected() && !newClass.isCollected() && c.additions.tokenCounts[newClass.name] <= 1:
		reason = "is now in a class that the runner does not collect"
	default:
		return false
	}
	w := *head
	w.role, w.name = test, base.name
	c.report(rule, &w, head.line, base.name+" "+reason, head.src.Render(head.Span))
	return true
}

func (c *change) leavesCollectedFile(base, head *source) bool {
	sameDirectory := path.Dir(base.Path) == path.Dir(head.Path)
	if head.Language == syntax.JavaScript && sameDirectory && c.byOldPath[base.Path].NewPath == head.Path && testSuffix().MatchString(base.Path) && !testSuffix().MatchString(head.Path) {
		return true
	}
	if head.Language.In(syntax.JVM) {
		return syntax.InDirectory(base.Path, "src") && syntax.InDirectory(base.Path, "test") && syntax.InDirectory(head.Path, "src") && !syntax.InDirectory(head.Path, "test tests *Test test[A-Z]* it")
	}
	return syntax.IsCollected(base.Path) && !syntax.IsCollected(head.Path) && !c.additions.tokens[syntax.Stem(head.Path)] && (head.Language.In(syntax.Go|syntax.Python) || head.Language == syntax.JavaScript && sameDirectory)
}

var testSuffix = text.Pattern(`\.(test|spec)\.\w+$`)

func (u *unit) isCollected() bool {
	return u.parent == nil || strings.HasPrefix(u.name, "Test") || u.inherits()
}

// diffMultisets returns the multiset differences base − head and head − base, by key.
func diffMultisets[T any](base, head []T, key func(T) string) (removed, added []T) {
	only := func(list, other []T) (rest []T) {
		counts := make(map[string]int, len(other))
		for _, item := range other {
			counts[key(item)]++
		}
		for _, item := range list {
			k := key(item)
			counts[k]--
			if counts[k] < 0 {
				rest = append(rest, item)
			}
		}
		return rest
	}
	return only(base, head), only(head, base)
}

func filter[T any](list []T, keep func(T) bool) []T {
	var retained []T
	for _, item := range list {
		if keep(item) {
			retained = append(retained, item)
		}
	}
	return retained
}

func groupBy[T any](list []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range list {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}

func identity(s string) string { return s }

func quoteCode(code string) string {
	const maxLength = 100
	if runes := []rune(text.OneLine(code)); len(runes) > maxLength {
		return "`" + string(runes[:maxLength]) + "…`"
	}
	return "`" + text.OneLine(code) + "`"
}
