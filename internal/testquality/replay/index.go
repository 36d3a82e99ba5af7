package replay

import (
	"path"
	"strings"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// scriptSeparator joins the path of a package.json and the name of one of its scripts.
const scriptSeparator = "#"

// A referenceIndex records, for one side of a change, which texts refer to which files.
type referenceIndex struct {
	source files.Source
	// sources contains the content of each code file.
	sources    map[string]string
	references map[string][]reference
	// entries lists each directory, and directoryReferences caches the references to all of its entries.
	entries             map[string][]string
	directoryReferences map[string][]reference
	containsCode        map[string]bool
	// testedStems contains the stems that test files are named after, and doctestFiles the files whose examples cargo runs.
	testedStems, doctestFiles map[string]bool
	// dependents contains the files that refer to a changed file.
	dependents map[string]bool
	ranks      map[string]rank
	runners    map[string][]*referrer
}

var includedDoc = text.Pattern(`doc\s*=\s*include_str!\("([^"]+)"`)

// buildReferenceIndex indexes the named files and the commands of checks, services and steps.
func buildReferenceIndex(source files.Source, names, changed []string, settings *config.Settings, tasks []changes.Task) *referenceIndex {
	t := &referenceIndex{source, map[string]string{}, map[string][]reference{}, map[string][]string{}, map[string][]reference{}, map[string]bool{},
		map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]rank{}, map[string][]*referrer{}}
	for _, name := range names {
		t.addPath(name)
		t.indexFile(name)
	}
	for _, c := range settings.Checks {
		t.indexReferences(c.Run, checkRole, c.Run, false)
	}
	for _, service := range settings.Services {
		t.indexReferences("", productionRole, service.Run, false)
	}
	for _, task := range tasks {
		for _, block := range task.Blocks {
			for one := range strings.SplitSeq(block.Source, "\n- ") {
				t.indexReferences("", stepRole, one, false)
			}
		}
	}
	for _, name := range changed {
		for _, m := range t.findReferences(name) {
			t.dependents[m.referrer.name] = true
		}
	}
	return t
}

func (t *referenceIndex) addPath(name string) {
	code := syntax.IsCode(name) && !syntax.IsTest(name)
	if syntax.IsCode(name) && testAffix().MatchString(syntax.Stem(name)) {
		t.testedStems[testAffix().ReplaceAllString(syntax.Stem(name), "")] = true
	}
	for listed := false; name != "."; name = path.Dir(name) {
		directory := path.Dir(name)
		seen := t.entries[directory] != nil
		if !listed {
			t.entries[directory] = append(t.entries[directory], text.Normalize(path.Base(name)))
		}
		listed, t.containsCode[directory] = seen, t.containsCode[directory] || code
	}
}

// readFile returns "" for a file that is unreadable or too large to be handwritten.
func (t *referenceIndex) readFile(name string) string {
	const maxBytes = 1 << 20
	if content, _ := t.source.Read(name); len(content) <= maxBytes {
		return strings.TrimPrefix(string(content), "\ufeff")
	}
	return ""
}

func (t *referenceIndex) indexFile(name string) {
	isConfig := syntax.IsRunnerConfig(name)
	if syntax.IsVendored(name) ||
		!syntax.IsCode(name) && !syntax.IsShell(name, "") && !isConfig && path.Ext(name) != "" && path.Base(name) != "package.json" {
		return
	}
	content := t.readFile(name)
	if syntax.IsCode(name) {
		t.sources[name] = content
	}
	switch {
	case path.Base(name) == "package.json":
		t.indexManifest(name, content)
	case !syntax.IsCode(name) && !syntax.IsShell(name, content) && !isConfig:
	case isConfig || syntax.IsTest(name):
		t.indexReferences(name, testRole, content, syntax.IsCode(name))
	case syntax.HasInlineTests(name):
		t.indexReferences(name, testRole, combineRust(name, "", content), true)
		t.indexReferences(name, unknownRole, stripInlineTests(name, content), true)
		for _, m := range includedDoc().FindAllStringSubmatch(content, -1) {
			t.doctestFiles[path.Join(path.Dir(name), m[1])] = true
		}
	default:
		t.indexReferences(name, unknownRole, content, syntax.IsCode(name))
	}
}

// combineRust returns the production code of code with the inline tests of tests.
func combineRust(name, code, tests string) string {
	return string(replaceInlineTests(name, []byte(code), []byte(tests), func(string) bool { return false }))
}

func stripInlineTests(name, content string) string {
	if syntax.HasInlineTests(name) {
		return combineRust(name, content, "")
	}
	return content
}

func (t *referenceIndex) indexManifest(name, content string) {
	m := syntax.ParseManifest(content)
	for script, command := range m.Scripts {
		t.indexReferences(name+scriptSeparator+script, unknownRole, command, false)
	}
	t.indexReferences(name, productionRole, string(m.Main)+string(m.Bin)+string(m.Exports), true)
	t.indexReferences(name, testRole, string(m.Jest)+string(m.Mocha)+string(m.Ava)+string(m.Tap), true)
}
