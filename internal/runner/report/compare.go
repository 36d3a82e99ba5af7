package report

import (
	"path"
	"slices"
	"strings"
)

// FindRemoved returns the tests that passed in base and are absent or skipped in head. It excludes tests that fail in head, and tests
// that moved under the same name.
func FindRemoved(base, head []Case) []Case {
	removed, _ := findUnmatched(base, head)
	return filterPassed(removed)
}

// FindAdded returns the tests that pass in head and have no counterpart in base.
func FindAdded(base, head []Case) []Case {
	_, added := findUnmatched(base, head)
	return filterPassed(added)
}

// FindRegressions returns the tests that fail in head and passed in base, including tests that moved.
func FindRegressions(base, head []Case) []Case {
	passedByIdentity, passedByName := map[string]bool{}, map[string]bool{}
	for _, c := range base {
		passedByIdentity[c.Identity()] = passedByIdentity[c.Identity()] || c.Status == Passed
		passedByName[c.nameKey()] = passedByName[c.nameKey()] || c.Status == Passed
	}
	return slices.DeleteFunc(slices.Clone(head), func(c Case) bool {
		hasPassed, isInBase := passedByIdentity[c.Identity()]
		return c.Status != Failed || !hasPassed && (isInBase || !passedByName[c.nameKey()])
	})
}

func filterPassed(cases []Case) []Case {
	return slices.DeleteFunc(cases, func(c Case) bool { return c.Status != Passed })
}

// findUnmatched matches base and head one to one, by the most specific key first, and returns the unmatched cases.
func findUnmatched(base, head []Case) (removed, added []Case) {
	// Equal statuses match first, so that a duplicate which always failed does not hide the removal of one that passed. Passed never
	// matches a later Skipped.
	transitions := [][2]Status{
		{Passed, Passed}, {Failed, Failed}, {Skipped, Skipped},
		{Passed, Failed}, {Failed, Passed}, {Skipped, Passed}, {Skipped, Failed},
	}
	for _, key := range []func(Case) string{Case.Identity, Case.pathKey, Case.nameKey} {
		for _, transition := range transitions {
			base, head = removeMatches(base, head, transition[0], transition[1], key)
		}
	}
	return base, head
}

func (c Case) nameKey() string {
	if len(c.Path) == 0 {
		return ""
	}
	return titleKey(c.stripDocTestLocation(c.Path[len(c.Path)-1]))
}

// stripDocTestLocation removes the file and modules from name if it is a cargo or pytest doc-test.
func (c Case) stripDocTestLocation(name string) string {
	if strings.HasSuffix(c.Suite, docTestSuffix) {
		name = name[strings.LastIndexAny(name, " :/")+1:]
		if name == path.Base(c.File) || name+".rs" == path.Base(c.File) || strings.HasSuffix(c.File, "/"+name+"/mod.rs") {
			return "a module's example"
		}
	} else if _, item, found := strings.Cut("."+name, "."+c.Suite[strings.LastIndex(c.Suite, ".")+1:]+"."); found && c.Suite != "" {
		return item
	}
	return name
}

// removeMatches removes each pair of cases that have the same non-empty key, baseStatus in base and headStatus in head.
func removeMatches(base, head []Case, baseStatus, headStatus Status, key func(Case) string) (unmatchedBase, unmatchedHead []Case) {
	availableCount, matchedCount := map[string]int{}, map[string]int{}
	for _, c := range head {
		if c.Status == headStatus {
			availableCount[key(c)]++
		}
	}
	delete(availableCount, "")
	for _, c := range base {
		if c.Status == baseStatus {
			if caseKey := key(c); matchedCount[caseKey] < availableCount[caseKey] {
				matchedCount[caseKey]++
				continue
			}
		}
		unmatchedBase = append(unmatchedBase, c)
	}
	for _, c := range head {
		if c.Status == headStatus {
			if caseKey := key(c); matchedCount[caseKey] > 0 {
				matchedCount[caseKey]--
				continue
			}
		}
		unmatchedHead = append(unmatchedHead, c)
	}
	return unmatchedBase, unmatchedHead
}
