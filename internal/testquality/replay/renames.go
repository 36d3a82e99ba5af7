package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// A renameMap maps the old name of a production function, method, class or type to its new name.
type renameMap map[string]string

// applyRenames returns pairs with the new production names in the base's tests, and whether there is any rename.
func applyRenames(pairs []filePair, base *referenceIndex) ([]filePair, bool) {
	found := detectRenames(pairs, base)
	pairs = slices.Clone(pairs)
	for i, p := range pairs {
		if len(found) > 0 && syntax.IsCode(p.tests.path) && p.tests.content != nil {
			pairs[i].tests = p.tests.withContent(found.rewriteTests(p))
		}
	}
	return pairs, len(found) > 0
}

// detectRenames pairs each name that the tests no longer use with the most similar new definition, so that
// the tests cannot be redirected to a stub while the real code continues under a third name.
func detectRenames(pairs []filePair, base *referenceIndex) renameMap {
	usage, found := countUsage(pairs), renameMap{}
	before, after := collectProductionDefinitions(pairs, func(p filePair) fileVersion { return p.tests }), collectProductionDefinitions(pairs, func(p filePair) fileVersion { return p.code })
	removed, added := before.subtract(after), after.subtract(before)
	masks := renameMap{} // masks all renames, so that they do not affect the similarity
	for _, name := range slices.Concat(removed, added) {
		masks[name] = "renamed"
	}
	shapes := map[string]string{}
	for name := range masks {
		shapes[name] = codeName().ReplaceAllStringFunc(before.texts[name]+after.texts[name], func(word string) string { return cmp.Or(masks[word], word) })
	}
	for _, old := range removed {
		if !usage.tested[old] || isStillDeclared(old, pairs, base) {
			continue
		}
		scores, best := map[string]float64{}, 0.0
		for _, next := range added {
			scores[next] = computeSimilarity(shapes[old], shapes[next])
			best = max(best, scores[next])
		}
		if i := slices.IndexFunc(added, func(next string) bool {
			return scores[next] == best && usage.isReplacement(old, next) && !isDeclaredIn(base.sources, next)
		}); i >= 0 {
			found[old] = added[i]
			added = slices.Delete(added, i, i+1)
		}
	}
	return found
}

// A definitionSet contains names in file order, and the concatenated definitions of each name.
type definitionSet struct {
	names []string
	texts map[string]string
}

func collectProductionDefinitions(pairs []filePair, pick func(filePair) fileVersion) definitionSet {
	all := definitionSet{texts: map[string]string{}}
	for _, p := range pairs {
		if s := pick(p); p.rank > likely && !p.codeAffectsTests && syntax.IsCode(s.path) {
			for _, d := range findDefinitions(s.path, stripInlineTests(s.path, string(s.content))) {
				if _, cached := all.texts[d.name]; !cached {
					all.names = append(all.names, d.name)
				}
				all.texts[d.name] += d.text
			}
		}
	}
	return all
}

func (d definitionSet) subtract(other definitionSet) []string {
	return slices.DeleteFunc(slices.Clone(d.names), func(name string) bool { _, shared := other.texts[name]; return shared })
}

// isStillDeclared reports whether any file other than a test declares name after the change.
func isStillDeclared(name string, pairs []filePair, base *referenceIndex) bool {
	unchanged := maps.Clone(base.sources)
	for _, p := range pairs {
		delete(unchanged, p.tests.path)
		if syntax.IsCode(p.code.path) && !p.codeAffectsTests && declaresName(p.code.path, string(p.code.content), name) {
			return true
		}
	}
	maps.DeleteFunc(unchanged, func(file, _ string) bool { return syntax.IsTest(file) })
	return isDeclaredIn(unchanged, name)
}

func isDeclaredIn(sources map[string]string, name string) bool {
	for file, source := range sources {
		if declaresName(file, source, name) {
			return true
		}
	}
	return false
}

// A nameUsage describes how a change alters the occurrences of names.
type nameUsage struct {
	// productionDelta and testDelta contain the net number of added occurrences.
	productionDelta, testDelta map[string]int
	// tested contains the names in the base's files that have tests, and countsByTest the occurrences in each test file of the base.
	tested       map[string]bool
	countsByTest []map[string]int
}

func countUsage(pairs []filePair) nameUsage {
	u := nameUsage{productionDelta: map[string]int{}, testDelta: map[string]int{}, tested: map[string]bool{}}
	for _, p := range pairs {
		before, delta := countNames(p.tests), u.productionDelta
		if p.rank <= likely {
			delta, u.countsByTest = u.testDelta, append(u.countsByTest, before)
		}
		containsTests := p.rank <= likely || syntax.HasInlineTests(p.tests.path) || findDoctests(p.tests) != nil
		for name, count := range before {
			delta[name], u.tested[name] = delta[name]-count, u.tested[name] || containsTests
		}
		for name, count := range countNames(p.code) {
			delta[name] += count
		}
	}
	return u
}

func countNames(s fileVersion) map[string]int {
	counts := map[string]int{}
	if source := string(s.content); syntax.IsCode(s.path) {
		for _, match := range findNames(s.path, source) {
			counts[match.slice(source)]++
		}
	}
	return counts
}

// isReplacement reports whether both production code and tests add next at least as often as they remove old.
// No test file may contain both, since the replacement could make it compare a value with itself.
func (u nameUsage) isReplacement(old, next string) bool {
	return u.productionDelta[next]+u.productionDelta[old] >= 0 && u.testDelta[next]+u.testDelta[old] >= 0 &&
		!slices.ContainsFunc(u.countsByTest, func(counts map[string]int) bool { return counts[old] > 0 && counts[next] > 0 })
}

// rewriteTests returns the tests version of p with the new names. A line that equals a code-side line except for
// those names is taken from the code side, since a variable or field with the function's name may be unchanged.
func (r renameMap) rewriteTests(p filePair) []byte {
	next := string(p.code.content)
	written, successors := slices.Collect(strings.Lines(next)), map[string]string{}
	for i, line := range slices.Collect(strings.Lines(r.renameIdentifiers(p.code.path, next))) {
		successors[strings.TrimSpace(line)] = strings.TrimSpace(written[i])
	}
	var out strings.Builder
	for line := range strings.Lines(r.renameIdentifiers(p.tests.path, string(p.tests.content))) {
		if successor, found := successors[strings.TrimSpace(line)]; found {
			line = strings.Replace(line, strings.TrimSpace(line), successor, 1)
		}
		out.WriteString(line)
	}
	return []byte(out.String())
}

func (r renameMap) renameIdentifiers(file, source string) string {
	var out strings.Builder
	done := 0
	for _, match := range findNames(file, source) {
		if next, found := r[match.slice(source)]; found {
			out.WriteString(source[done:match.from] + next)
			done = match.to
		}
	}
	return out.String() + source[done:]
}
