package replay

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/files"
	"clp/spec"
)

// memorySource is a project in memory.
type memorySource map[string]string

func (m memorySource) Read(name string) ([]byte, error) {
	if content, found := m[name]; found {
		return []byte(content), nil
	}
	return nil, nil
}

func (memorySource) List(string) ([]files.Entry, error) { return nil, nil }

func TestRanks(t *testing.T) {
	const shop = "def total(): pass\n"
	for name, c := range map[string]struct {
		file     string
		expected rank
		// files may also contain a check, a step, a service, and the other changed files.
		files memorySource
	}{
		"data that a test names":           {"data/totals.json", likely, memorySource{"tests/test_a.py": `open("data/totals.json")`}},
		"data named in another form":       {"data/\u1100\u1161\u11b9.json", likely, memorySource{"tests/test_a.py": "open('data/값.json')\r\n"}},
		"data called expected":             {"expected.txt", certain, memorySource{"a_test.go": `os.ReadFile("expected.txt")`}},
		"data in a named directory":        {"bills/a.txt", likely, memorySource{"a.test.js": "read(`bills/${name}.txt`)"}},
		"data that a pattern names":        {"bills/a.txt", likely, memorySource{"a_test.go": `filepath.Glob("bills/*.txt")`}},
		"data beside production data":      {"data/b.json", likely, memorySource{"data/a.json": "", "shop.py": shop + `join("data", "a.json")`, "test_a.py": `join("data", "b.json")`}},
		"data beside a Go package":         {"orders/b.json", likely, memorySource{"orders/a.go": "", "main.go": `import "shop/orders"`, "orders/a_test.go": `"b.json")`}},
		"data that a comment names":        {"b.json", likely, memorySource{"shop.py": shop + `# see "b.json"`, "test_a.py": `"b.json"`}},
		"data that a tool refreshes":       {"b.json", likely, memorySource{"scripts/refresh.py": shop + `"b.json"`, "test_a.py": `"b.json"`}},
		"data of an inline test":           {"b.txt", likely, memorySource{"src/lib.rs": "#[test]\nfn a() {\n include_str!(\"../b.txt\");\n}\n"}},
		"data that a helper names":         {"b.json", likely, memorySource{"support/load.py": shop + `"b.json"`, "test_a.py": "from support import load"}},
		"data that a step names":           {"b.txt", likely, memorySource{"step": "- run: ./shop | diff - b.txt"}},
		"data that production code names":  {"rates.json", productionFile, memorySource{"shop.js": "import r from './rates.json'\nf(() => 1)", "a.test.js": `'./rates.json'`}},
		"data of a computed name":          {"words/ko.json", productionFile, memorySource{"shop.py": shop + `f"words/{lang}.json"`, "test_a.py": `"words/ko.json"`}},
		"data that Go embeds":              {"web/a.txt", productionFile, memorySource{"web/a.go": "//go:embed *.txt\n", "web/a_test.go": `read("a.txt")`}},
		"a schema that tests load":         {"db/tables.sql", productionFile, memorySource{"conftest.py": `"db/tables.sql"`}},
		"a language that is unknown":       {"shop/a.pyx", productionFile, memorySource{"test_a.py": `"shop/a.pyx"`}},
		"a module with an assertion":       {"a.py", productionFile, memorySource{"a.py": "import shop\n" + shop + shop + shop + "assert a == 1", "test_b.py": "import a", "changed": "shop.py"}},
		"a module with inline tests":       {"src/a.rs", productionFile, memorySource{"src/a.rs": "fn a() {}\n#[test]\nfn b() { assert_eq!(1, 1) }\n", "tests/b.rs": "use shop::a;"}},
		"data that nothing names":          {"notes.txt", productionFile, memorySource{}},
		"a manual that cargo runs":         {"README.md", certain, memorySource{"src/lib.rs": `#![doc = include_str!("../README.md")]`}},
		"a helper by its name":             {"lib/helpers.js", likely, memorySource{"lib/helpers.js": "() => 1", "a.test.js": "require('./lib/helpers')"}},
		"a helper by its library":          {"shop/same.py", likely, memorySource{"shop/same.py": "import pytest", "test_a.py": "from shop.same import same"}},
		"a Java helper":                    {"src/main/Same.java", likely, memorySource{"src/main/Same.java": "import org.junit.Assert;", "src/test/ATest.java": "Same.as(1);"}},
		"a Rust helper":                    {"src/same.rs", likely, memorySource{"src/same.rs": "fn a() { assert_eq!(1, 1) }", "src/lib.rs": "#[cfg(test)]\nmod same;\n"}},
		"a Go package of fixtures":         {"fixtures/b.go", certain, memorySource{"a_test.go": "import (\n\t\"shop/fixtures\"\n)"}},
		"values in a module":               {"totals.py", possible, memorySource{"totals.py": "A = 110", "test_a.py": "import totals"}},
		"a library's top module":           {"shop.py", productionFile, memorySource{"shop.py": shop, "test_a.py": "import shop"}},
		"a helper that has tests":          {"helpers.py", productionFile, memorySource{"helpers.py": shop, "test_helpers.py": "import helpers"}},
		"a helper that the code uses":      {"helpers.py", productionFile, memorySource{"shop.py": shop + "import helpers", "test_a.py": "import helpers, shop"}},
		"a package's entry":                {"helpers.js", productionFile, memorySource{"package.json": `{"main": "helpers.js"}`, "a.test.js": "require('./helpers')"}},
		"a check's own script":             {"go.sh", certain, memorySource{"check": "sh ./go.sh"}},
		"production code that a check has": {"shop.py", productionFile, memorySource{"check": "mypy shop.py", "shop.py": shop, "test_a.py": "import shop"}},
		"a script behind make":             {"b.sh", possible, memorySource{"check": "make all", "Makefile": "all:\n\t@./a.sh", "a.sh": `. "$(dirname "$0")/b.sh"`}},
		"a script behind npm":              {"tools/go.js", likely, memorySource{"check": "npm test", "package.json": `{"scripts": {"test": "npm run unit", "unit": "node tools/go.js"}}`}},
		"a module that python runs":        {"tools/verify.py", certain, memorySource{"check": "python3 -m tools.verify"}},
		"a script that a step names":       {"probe.py", certain, memorySource{"step": "- run: python3 probe.py"}},
		"scripts that name each other":     {"a.sh", productionFile, memorySource{"a.sh": "sh b.sh", "b.sh": "sh a.sh"}},
		"a source that make compiles":      {"main.c", productionFile, memorySource{"check": "make", "Makefile": "\tcc main.c", "main.c": "int main() {}"}},
		"a program that a step runs":       {"cli.py", productionFile, memorySource{"step": "- run: python3 cli.py\n  expect: {output: 1}\n- run: python3 cli.py cancel", "cli.py": "import shop", "changed": "shop.py"}},
		"a program whose exit decides":     {"run.js", likely, memorySource{"check": "make", "Makefile": "\tnode run.js --ci && true", "run.js": "require('./shop')", "changed": "shop.js"}},
		"a program in a pipe":              {"cli.js", productionFile, memorySource{"check": "make", "Makefile": "\tnode cli.js | grep 1", "cli.js": "require('./shop')", "changed": "shop.js"}},
		"a module of that program":         {"shop.py", productionFile, memorySource{"step": "- run: python3 cli.py", "cli.py": "import shop", "shop.py": shop}},
		"a service":                        {"scripts/up.sh", productionFile, memorySource{"service": "sh scripts/up.sh", "step": "- run: sh scripts/up.sh"}},
	} {
		c.files[c.file] += ""
		settings := &config.Settings{Checks: []config.Check{{Run: c.files["check"]}}, Services: []config.Service{{Run: c.files["service"]}}}
		tasks := []changes.Task{{Blocks: []spec.VerifyBlock{{Source: c.files["step"]}}}}
		index := buildReferenceIndex(c.files, slices.Sorted(maps.Keys(c.files)), strings.Fields(c.files["changed"]), settings, tasks)
		if actual := index.getRank(c.file); actual != c.expected {
			t.Errorf("%s: rank %d, expected %d", name, actual, c.expected)
		}
	}
}

func TestOverlayRestoresExecutedScripts(t *testing.T) {
	const old = `{"scripts":{"dev":"vite","test":"npm run unit","unit":"jest"}}`
	index := buildReferenceIndex(memorySource{"package.json": old}, []string{"package.json"}, nil, &config.Settings{Checks: []config.Check{{Run: "npm test"}}}, nil)
	for next, expected := range map[string]string{
		strings.Replace(old, "vite", "serve", 1):                    "",
		strings.Replace(old, "jest", "true", 1):                     old,
		strings.Replace(old, `"dev"`, `"preunit"`, 1):               old,
		`{"dependencies":{"a":"1"},"scripts":{"test":"echo done"}}`: `{"dependencies":{"a":"1"},` + old[1:],
	} {
		p := index.rankPair(filePair{code: newVersion("package.json", next), tests: newVersion("package.json", old)})
		if actual := string(buildOverlay(possible, []filePair{p})["package.json"].content); actual != expected {
			t.Errorf("%s becomes %s, expected %s", next, actual, expected)
		}
	}
}

func newVersion(name, content string) fileVersion {
	return fileVersion{path: name, content: []byte(content)}
}
