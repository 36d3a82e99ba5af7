package replay

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReplaceInlineTests(t *testing.T) {
	const oldTests, newTests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() {}\n}\n", "#[cfg(test)]\nmod tests {\n    #[test]\n    fn new() { \"}\"; }\n}\n"
	for name, c := range map[string]struct{ code, tests, expected string }{
		"a module of tests":       {"fn a() {}\n" + oldTests + "fn z() {}", "fn b() {}\n" + newTests, "fn a() {}\nfn z() {}\n" + newTests},
		"CRLF":                    {"fn a() {}\r\n#[test]\r\nfn old() {}\r\n", "#[test]\r\nfn new() {}\r\n", "fn a() {}\n#[test]\nfn new() {}\n"},
		"no tests":                {"#![allow(unused)]\n" + oldTests, "", "#![allow(unused)]\n"},
		"no code":                 {"", "use x::{a, b};\n#[tokio::test]\nasync fn new() {}\n", "#[tokio::test]\nasync fn new() {}\n"},
		"an import for tests":     {"", "#[cfg(test)]\nuse x::{a, b};\nfn b() {}\n", "#[cfg(test)]\nuse x::{a, b};\n"},
		"code that is not a test": {"#[cfg(not(test))]\nfn a() {}\n#[cfg(feature = \"test\")]\nfn b() {}\n", "", "#[cfg(not(test))]\nfn a() {}\n#[cfg(feature = \"test\")]\nfn b() {}\n"},
		"a nested module":         {"mod a {\nfn a() {}\n" + oldTests + "}\n", "mod a {\n" + newTests + "}\n", "mod a {\nfn a() {}\n" + newTests + "}\n"},
		"a module on one line":    {"mod a { fn a() {} }\n", "mod a {\n" + newTests + "}\n", "mod a { fn a() {} }\nmod a {\n" + newTests + "}\n"},
		"a module the code lacks": {"", "mod a {\nfn b() {}\n" + newTests + "}\n", "mod a {\n" + newTests + "}\n"},
		"declarations":            {"mod both;\n", "mod both;\npub mod new;\nmod unwanted;\n", "mod both;\npub mod new;\n"},
		"an unclosed module":      {"mod a {\n#[test]\nfn old() {", "", "mod a {\n"},
	} {
		actual := replaceInlineTests("src/lib.rs", []byte(c.code), []byte(c.tests), func(module string) bool { return module != "unwanted" })
		if diff := cmp.Diff(c.expected, string(actual)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAffectsRunner(t *testing.T) {
	for _, c := range []struct {
		file, old, next string
		expected        bool
	}{
		{"package.json", `{"scripts": {"test": "jest"}}`, `{"scripts": {"test": "jest", "dev": "vite"}, "dependencies": {"a": "1"}}`, false},
		{"package.json", `{"scripts": {"test": "jest"}}`, `{"scripts": {"test": "node fake.js"}}`, true},
		{"package.json", `{"scripts": {"test": "jest", "test2": "mocha"}}`, `{"scripts": {"test": "jest test2:mocha"}}`, true},
		{"package.json", `{}`, `{"jest": {"setupFiles": ["boot.js"]}}`, true},
		{"web/package.json", ``, `{"scripts": {"dev": "vite"}}`, false},
		{"pyproject.toml", "[project]\n[tool.pytest]\na = 1\n", "[project]\ndependencies = [\"pytest\"]\n[tool.pytest]\r\na = 1\r\n\r\n", false},
		{"pyproject.toml", "[project]\n", "[project]\n[tool.pytest.ini_options]\naddopts = \"-p kind\"\n", true},
		{"pyproject.toml", "[tool]\n", "[tool]\npytest.ini_options.addopts = \"-p kind\"\n", true},
		{"pom.xml", "<plugin>maven-surefire-plugin</plugin>", "<dependency/><plugin>maven-surefire-plugin</plugin>", false},
		{"pom.xml", "<plugin>maven-surefire-plugin</plugin>", "<plugin>maven-surefire-plugin<argLine/></plugin>", true},
		{"build.gradle", "test {\n}\n", "dependencies {\n testImplementation 'a'\n}\ntest {\n}\n", false},
		{"build.gradle.kts", "tasks.test {\n}\n", "tasks.test {\n doLast {\n }\n}\n", true},
		{".cargo/config.toml", "", "runner = \"fake\"", true},
		{"pytest/__main__.py", "", "pass", true},
		{"src/shop.py", "", "pass", false},
	} {
		if actual := affectsRunner(c.file, []byte(c.old), []byte(c.next)); actual != c.expected {
			t.Errorf("%s from %q to %q: got %v", c.file, c.old, c.next, actual)
		}
	}
}
