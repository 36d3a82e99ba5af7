package weakening

import (
	"maps"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// isSubsetAcrossSides reports whether c implies other, which is from the other side of the change.
// An atom that occurs on only one side may be equivalent to one that occurs only on the other.
func (c condition) isSubsetAcrossSides(other, ownSide condition) bool {
	ownComparisons, otherComparisons := ownSide.comparisons(), other.comparisons()
	return c.isSubsetOf(other, func(f, g atom) bool {
		return f.implies(g) || !otherComparisons[f.comparison()] && !ownComparisons[g.comparison()] && f.mayBeEquivalent(g)
	})
}

// comparison returns f without its outcomes.
func (f atom) comparison() atom { return atom{subject: f.subject, value: f.value} }

func (c condition) comparisons() map[atom]bool {
	set := map[atom]bool{}
	for _, t := range c {
		for _, f := range t {
			set[f.comparison()] = true
		}
	}
	return set
}

// mayBeEquivalent reports whether f and g may be equivalent, like IS_WINDOWS and sys.platform == "win32".
func (f atom) mayBeEquivalent(g atom) bool {
	if skipKeyword().MatchString(f.subject) && !skipKeyword().MatchString(g.subject) && f.outcomes != equal {
		return false // a tag such as flaky_integration
	}
	if a, b := f.listPlatforms(), g.listPlatforms(); len(a) > 0 && len(b) > 0 {
		return (f.subject != g.subject || f.outcomes == g.outcomes) && slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
	}
	if len(f.listPlatforms()) > 0 && !g.isName() {
		return false
	}
	if _, ordered := compareValues(f.value, g.value); ordered && digits().MatchString(f.value) {
		return atom{"", f.value, f.outcomes}.implies(atom{"", g.value, g.outcomes})
	}
	if _, added := diffMultisets(g.listLiterals(), f.listLiterals(), identity); len(added) > 0 && len(g.listLiterals()) > 0 {
		return false
	}
	if f.subject == g.subject {
		a, b := atom{value: f.value}.listWords(), atom{value: g.value}.listWords()
		return f.outcomes == g.outcomes && len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] // NOSYS and Errno::NOSYS
	}
	return f.isName() || g.isName() || slices.ContainsFunc(f.listWords(), func(w string) bool { return slices.Contains(g.listWords(), w) })
}

var (
	literal      = text.Pattern(`"[^"]*"|\b\d\d+\b`)
	shortName    = text.Pattern(`^\w+(\.\w+)?(\(\w*\))?$`)
	platformName = text.Pattern(`^(?:` + platforms + `)$`)
)

// isName reports whether f is a variable or a call, which may represent any condition.
func (f atom) isName() bool {
	return (f.value == "" || syntax.InList(f.value, "0 1")) && shortName().MatchString(f.subject)
}

func (f atom) listLiterals() []string { return literal().FindAllString(f.subject+" "+f.value, -1) }

func (f atom) listWords() []string {
	words := nameWords().FindAllString(f.subject+" "+f.value, -1)
	for i, w := range words {
		words[i] = strings.ToLower(w)
	}
	return words
}

// addsPlatform reports whether the condition refers only to platforms that the change adds to CI.
func (c *change) addsPlatform(when condition) bool {
	return !slices.ContainsFunc(when, func(t term) bool {
		return !slices.ContainsFunc(t, func(f atom) bool {
			return f.outcomes == equal && slices.ContainsFunc(f.listPlatforms(), func(name string) bool { return c.newPlatforms()[name] })
		})
	})
}

func (c *change) findNewPlatforms() map[string]bool {
	before, after := map[string]bool{}, map[string]bool{}
	record := func(set map[string]bool, path string, content []byte) {
		if syntax.DetectConfigKind(path)&syntax.Script != 0 {
			for _, name := range (atom{subject: path + stripComments(path, content)}).listPlatforms() {
				set[name] = true
			}
		}
	}
	for _, f := range c.files {
		record(before, f.OldPath, f.Old)
		record(after, f.NewPath, f.New)
	}
	maps.DeleteFunc(after, func(name string, _ bool) bool { return before[name] || syntax.InList(name, "ci js travis") })
	return after
}

// listPlatforms returns the normalized platform names in f. Unix maps to Windows, as its complement.
func (f atom) listPlatforms() (names []string) {
	for _, w := range f.listWords() {
		switch {
		case syntax.InList(w, "darwin macos osx"):
			names = append(names, "mac")
		case syntax.InList(w, "windows win32 nt unix posix"):
			names = append(names, "win")
		case platformName().MatchString(w):
			names = append(names, w)
		}
	}
	return names
}
