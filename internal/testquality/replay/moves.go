package replay

import (
	"path"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/testquality/weakening"
)

// isMoved reports whether both versions exist and have different paths.
func (p filePair) isMoved() bool {
	return p.code.path != "" && p.tests.path != "" && p.code.path != p.tests.path
}

// applyMoves returns pairs with the base's tests at their new paths and referring to the new paths of production code.
// It changes nothing else in them, and returns nil if no production code moved.
func applyMoves(pairs []filePair) []filePair {
	pairs = pairSimilarFiles(pairs)
	all := append(findSplits(pairs), pairs...)
	movedNames, affectedDirectories := map[string]bool{}, map[string]bool{}
	for _, p := range all {
		if p.isMoved() && p.rank > likely {
			movedNames[syntax.Stem(p.tests.path)], movedNames[path.Base(path.Dir(p.tests.path))], affectedDirectories[path.Dir(p.tests.path)] = true, true, true
		}
	}
	if len(movedNames) == 0 {
		return nil
	}
	for _, p := range pairs {
		if slices.ContainsFunc(identifier().FindAllString(string(p.tests.content), -1), func(word string) bool { return movedNames[word] }) {
			affectedDirectories[path.Dir(p.tests.path)] = true
		}
	}
	m := newMoveSet(all)
	for i, p := range pairs {
		// A test that the move does not concern must not be redirected to other code.
		if p.tests.path == "" || p.code.path == "" || !affectedDirectories[path.Dir(p.tests.path)] && len(weakening.FindTests(p.tests.path, p.tests.content)) > 0 {
			continue
		}
		if p.tests.content != nil {
			pairs[i].tests = p.tests.withContent(m.rewriteTests(p))
		}
		pairs[i].tests.path = p.code.path
		if syntax.HasExtension(p.code.path, "java") && p.rank <= likely { // the class name must match the file name
			pairs[i].tests.path = path.Join(path.Dir(p.code.path), path.Base(p.tests.path))
		}
	}
	return pairs
}

// findSplits returns a move for each production file from which a declaration moved to another file.
// If an added file received most of the content, the element of pairs becomes that move.
func findSplits(pairs []filePair) (found []filePair) {
	addedBy := map[string]int{}
	for i, p := range pairs {
		for _, name := range listExclusiveDeclarations(p.code, p.tests) {
			addedBy[name] = i
		}
	}
	for i, p := range pairs {
		seen := map[int]bool{}
		for _, name := range listExclusiveDeclarations(p.tests, p.code) {
			j, isAdded := addedBy[name]
			if !isAdded || seen[j] || p.rank <= likely || pairs[j].rank <= likely {
				continue
			}
			seen[j], found = true, append(found, filePair{code: pairs[j].code, tests: p.tests, rank: p.rank})
			old := string(pairs[i].tests.content)
			if pairs[j].tests.path == "" && computeSimilarity(old, string(pairs[j].code.content)) > computeSimilarity(old, string(p.code.content)) {
				pairs[i].tests, pairs[j].tests = fileVersion{}, p.tests
			}
		}
	}
	return found
}

// listExclusiveDeclarations returns the functions, types and exports that a declares and b does not.
func listExclusiveDeclarations(a, b fileVersion) []string {
	list := func(version fileVersion) (names []string) {
		if !syntax.IsCode(version.path) {
			return nil
		}
		file, _ := syntax.Parse(version.path, string(version.content))
		for _, d := range file.FindDeclarations() {
			if d.Kind == syntax.Function || d.Kind == syntax.Class || d.Kind == syntax.Type || syntax.InList(file.Keyword(d.From), "export exports module") {
				names = append(names, d.Name)
			}
		}
		return names
	}
	others := map[string]bool{}
	for _, name := range list(b) {
		others[name] = true
	}
	return slices.DeleteFunc(list(a), func(name string) bool { return others[name] })
}

// pairSimilarFiles pairs deleted and added files that git's rename detection missed, such as a short file whose imports changed.
func pairSimilarFiles(pairs []filePair) (paired []filePair) {
	var removed []filePair
	added := map[string][]filePair{}
	for _, p := range pairs {
		switch {
		case p.code.path == "":
			removed = append(removed, p)
		case p.tests.path == "":
			added[path.Ext(p.code.path)] = append(added[path.Ext(p.code.path)], p)
		default:
			paired = append(paired, p)
		}
	}
	const maxCandidates = 50 // above this, only files with the same base name are compared
	for _, p := range removed {
		candidates, best, bestScore := added[path.Ext(p.tests.path)], -1, 0.5
		for i, c := range candidates {
			sameName := path.Base(c.code.path) == path.Base(p.tests.path)
			if !sameName && len(candidates) > maxCandidates {
				continue
			}
			score := computeSimilarity(string(p.tests.content), string(c.code.content))
			if sameName {
				score += 0.25
			}
			if score > bestScore {
				best, bestScore = i, score
			}
		}
		if best >= 0 {
			p.code, p.codeAffectsTests = candidates[best].code, candidates[best].codeAffectsTests
			added[path.Ext(p.tests.path)] = slices.Delete(candidates, best, best+1)
		}
		paired = append(paired, p)
	}
	for _, rest := range added {
		paired = append(paired, rest...)
	}
	slices.SortFunc(paired, func(a, b filePair) int { return strings.Compare(a.code.path+a.tests.path, b.code.path+b.tests.path) })
	return paired
}

// computeSimilarity returns the Jaccard index of the words of a and b.
func computeSimilarity(a, b string) float64 {
	sides, shared := map[string]int{}, 0
	for i, s := range []string{a, b} {
		for _, word := range splitWords(s) {
			sides[word] |= 1 << i
		}
	}
	for _, in := range sides {
		shared += in / 3
	}
	return float64(shared) / float64(max(len(sides), 1))
}
