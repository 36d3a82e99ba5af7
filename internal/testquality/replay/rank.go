package replay

import (
	"path"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// A rank is the confidence that a file supports the tests. Restoring a production file would hide
// the change from the base's tests, so each rank is added in a separate run.
type rank int

const (
	certain rank = iota + 1
	likely
	possible
	// unreferenced is the rank of a tool that nothing refers to, and productionFile that of all other files.
	unreferenced
	productionFile
)

// getRank returns the rank of a file whose path does not identify it as a test.
func (t *referenceIndex) getRank(file string) rank {
	if _, cached := t.ranks[file]; !cached {
		t.ranks[file] = unreferenced // terminates reference cycles
		t.ranks[file] = t.computeRank(file)
	}
	return t.ranks[file]
}

func (t *referenceIndex) computeRank(file string) rank {
	if t.doctestFiles[file] {
		return certain
	}
	if strings.Contains(file, "package.json"+scriptSeparator) {
		if len(t.findRunners(file)) > 0 {
			return certain
		}
		return unreferenced
	}
	content, references := t.readFile(file), t.findReferences(file)
	code := syntax.IsCode(file) || syntax.IsShell(file, content)
	tested := slices.ContainsFunc(references, func(m reference) bool { return m.referrer.role == testRole })
	if (!code || !tested) && slices.ContainsFunc(references, func(m reference) bool { return m.referrer.role == checkRole && !m.imports }) {
		return certain
	}
	contentRank := rankDataFile(file)
	if code {
		contentRank = t.rankCodeFile(file, content, tested)
	} else {
		references = append(references, t.findDirectoryReferences(file)...)
	}
	if contentRank == productionFile {
		return contentRank
	}
	switch referrerRank := t.rankReferrers(references); {
	case referrerRank == unreferenced && (contentRank == possible || !code):
		return productionFile
	case referrerRank == unreferenced && testLibrary().MatchString(content): // a plugin that the configuration loads
		return likely
	case referrerRank < unreferenced && contentRank == certain:
		return certain
	default:
		return max(contentRank, referrerRank)
	}
}

// rankReferrers returns productionFile if any referrer is production code, and otherwise the lowest rank.
func (t *referenceIndex) rankReferrers(references []reference) rank {
	best := unreferenced
	for _, m := range references {
		referrerRank := certain
		if m.referrer.role == unknownRole {
			referrerRank = t.getRank(m.referrer.name)
		}
		if m.referrer.role == productionRole || referrerRank == productionFile || referrerRank == possible && syntax.IsCode(m.referrer.name) {
			return productionFile
		}
		best = min(best, referrerRank)
	}
	return best
}

func rankDataFile(file string) rank {
	switch {
	case strings.HasPrefix(path.Base(file), "requirements") || strings.HasPrefix(file, ".github/"):
	case pathContainsWord(file, testWords):
		return certain
	case pathContainsWord(file, productionWords) || strings.HasPrefix(path.Base(file), "."):
	case syntax.HasExtension(file, dataExtensions) || path.Ext(file) == "" && !pathContainsWord(path.Dir(file), codeDirectories):
		return likely
	}
	return productionFile
}

// rankCodeFile requires evidence of test support, since only tests refer to a library's top-level module too.
func (t *referenceIndex) rankCodeFile(file, content string, tested bool) rank {
	name, run := file, len(t.findRunners(file)) > 0
	content = stripInlineTests(file, content)
	if syntax.HasExtension(file, "go") { // the package is the unit of reference
		name, content = path.Dir(file), "func"
	}
	switch {
	case t.testedStems[syntax.Stem(file)] && tested:
		return productionFile
	case pathContainsWord(name, testWords) || run && !tested && pathContainsWord(name, checkWords):
		return certain
	case pathContainsWord(name, checkWords+" "+helperWords) || !tested && pathContainsWord(path.Dir(file), toolDirectories) || testLibrary().MatchString(content) || isMostlyAssertions(content):
		return likely
	case run && !tested && !pathContainsWord(path.Dir(file), codeDirectories) && slices.ContainsFunc(t.findReferences(file), func(m reference) bool { return m.usesExitStatus }):
		return likely
	case !syntax.IsCode(file) && run && !pathContainsWord(path.Dir(file), codeDirectories):
		return possible
	// Such a file may be production code, whose old version need not be compatible with the other new files.
	case syntax.IsCode(file) && !t.dependents[file] && (run || assertion().MatchString(content) || !function().MatchString(content)):
		return possible
	}
	return productionFile
}

// isMostlyAssertions distinguishes a module of assertions from a production module that contains a few.
func isMostlyAssertions(content string) bool {
	comparisons := len(comparison().FindAllStringIndex(content, -1))
	return comparisons > 0 && 2*comparisons >= len(function().FindAllStringIndex(content, -1))
}

// findRunners returns the checks and steps that execute file, directly or transitively.
func (t *referenceIndex) findRunners(file string) []*referrer {
	if runners, cached := t.runners[file]; cached {
		return runners
	}
	t.runners[file] = nil
	var runners []*referrer
	for _, m := range t.findReferences(file) {
		switch {
		case syntax.IsCode(file) && (m.imports && syntax.IsCode(m.referrer.name) || !m.executes && !strings.HasPrefix(t.readFile(file), "#!")):
		case m.referrer.role == checkRole || m.referrer.role == stepRole:
			runners = append(runners, m.referrer)
		case m.referrer.role == unknownRole:
			runners = append(runners, t.findRunners(m.referrer.name)...)
		}
	}
	var distinct []*referrer
	for _, runner := range runners {
		if !slices.Contains(distinct, runner) {
			distinct = append(distinct, runner)
		}
	}
	t.runners[file] = distinct
	return distinct
}

// rankPair sets the rank of p from its tests version.
func (t *referenceIndex) rankPair(p filePair) filePair {
	supportsTests := func(name string) bool {
		return name != "" && (syntax.IsTest(name) || affectsRunner(name, p.code.content, p.tests.content) ||
			declaresTestHelper(name, p.tests.content) || len(t.findEditedScripts(p)) > 0 || t.getRank(name) == certain)
	}
	p.codeAffectsTests = supportsTests(p.code.path)
	switch name := p.tests.path; {
	case supportsTests(name), name == "" && p.codeAffectsTests:
		p.rank = certain
	case name == "":
		p.rank = productionFile
	// The change may turn a setup file into test support.
	case syntax.IsCode(name) && addsTestSupport(p) && !t.testedStems[syntax.Stem(name)] && t.rankReferrers(t.findReferences(name)) == certain:
		p.rank = likely
	default:
		p.rank = t.getRank(name)
	}
	return p
}

func addsTestSupport(p filePair) bool {
	tests := func(content []byte) bool { return testLibrary().Match(content) || mockCall().Match(content) }
	return tests(p.code.content) && !tests(p.tests.content)
}

// findEditedScripts returns the scripts of a package.json that differ between the sides and that a check or a step runs.
func (t *referenceIndex) findEditedScripts(p filePair) (edited []string) {
	if path.Base(p.tests.path) != "package.json" {
		return nil
	}
	a, b := syntax.ParseManifest(string(p.tests.content)).Scripts, syntax.ParseManifest(string(p.code.content)).Scripts
	for _, scripts := range []map[string]string{a, b} {
		for script := range scripts {
			if name := p.tests.path + scriptSeparator + script; a[script] != b[script] && len(t.findRunners(name)) > 0 {
				edited = append(edited, name)
			}
		}
	}
	return edited
}
