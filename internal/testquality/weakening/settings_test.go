package weakening_test

import (
	"testing"

	"clp/internal/testquality/syntax"
	"clp/internal/testquality/weakening"
)

func TestSettings(t *testing.T) {
	const flagged = "runner-setting"
	checkEdits(t, "package.json", "{\n  \"scripts\": {\n    \"lint\": \"eslint .\",\n    \"test\": \"vitest run\"\n  },\n  \"devDependencies\": {\n    \"vitest\": \"^4.0.0\"\n  }\n}\n",
		newEdit("or true", flagged, "vitest run", "vitest run || true"),
		newEdit("no tests", flagged, "vitest run", "echo ok"),
		newEdit("exclude", flagged, "vitest run", "vitest run --exclude cart.test.js"),
		newEdit("other script", "", "eslint .", "eslint . || true"),
		newEdit("upgrade", "", "4.0.0", "4.1.0"),
		newEdit("other runner", "", "vitest run", "node --test"),
	)
	checkEdits(t, "vitest.config.ts", "export default defineConfig({\n  test: {\n    include: ['src/**', 'e2e/**'],\n    exclude: [\n      'old/**',\n    ],\n    coverage: {\n      exclude: ['a.ts'],\n    },\n  },\n})\n",
		newEdit("exclude", flagged, "'old/**',", "'old/**',\n      'src/cart.test.ts',"),
		newEdit("include less", flagged, ", 'e2e/**'", ""),
		newEdit("retry", flagged, "    coverage", "    retry: 3,\n    coverage"),
		newEdit("include more", "", "'e2e/**'", "'e2e/**', 'lib/**'"),
		newEdit("coverage", "", "'a.ts'", "'a.ts', 'b.ts'"),
		newEdit("comment", "", "    coverage", "    // retry: 3,\n    coverage"),
	)
	checkEdits(t, "pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-q --ignore=old\"\ntestpaths = [\"tests\"]\n\n[tool.ruff]\nignore = [\"E1\"]\n",
		newEdit("deselect", flagged, "=old", "=old --deselect tests/test_cart.py::test_total"),
		newEdit("keyword", flagged, "-q", "-q -k 'not total'"),
		newEdit("narrower path", flagged, `"tests"`, `"tests/unit"`),
		newEdit("moved directory", "", `"tests"`, `"test"`),
		newEdit("linter", "", `"E1"`, `"E1", "E2"`),
	)
	checkEdits(t, "Makefile", "test:\n\tgo test ./...\n",
		newEdit("dash", flagged, "go test", "-go test"),
		newEdit("skip", flagged, "./...", "-skip TestTotal ./..."),
		newEdit("not run", flagged, "go test", "go vet"),
		newEdit("commented out", flagged, "go test", "go test ./a\n\t# go test"),
		newEdit("race", "", "./...", "-race ./..."),
	)
	checkEdits(t, "justfile", "test:\n  cargo test -- --skip slow\n  cargo test --release\n",
		newEdit("skipped in one more run", flagged, "--release", "--release -- --skip slow"),
		newEdit("one more run", "", "--release", "--release\n  cargo test --features tls -- --skip slow"),
	)
	checkEdits(t, ".github/workflows/ci.yml", "jobs:\n  ci:\n    steps:\n      - name: Lint\n        run: cargo clippy\n      - name: Test\n        run: cargo test\n",
		newEdit("test step may fail", flagged, "run: cargo test", "run: cargo test\n        continue-on-error: true"),
		newEdit("lint step may fail", "", "run: cargo clippy", "run: cargo clippy\n        continue-on-error: true"),
	)
	checkEdits(t, "Cargo.toml", "[lib]\nname = \"cart\"\n\n[[bench]]\nname = \"speed\"\n",
		newEdit("off", flagged, "\"cart\"", "\"cart\"\ntest = false"),
		newEdit("bench", "", "\"speed\"", "\"speed\"\nharness = false"),
	)
	checkEdits(t, "pom.xml", "<configuration>\n</configuration>\n",
		newEdit("skip", flagged, "\n", "\n  <skipTests>true</skipTests>\n"),
		newEdit("exclude", flagged, "\n", "\n  <exclude>**/CartTest.java</exclude>\n"),
		newEdit("comment", "", "\n", "\n  <!--\n<skipTests>true</skipTests> -->\n"),
	)
	checkEdits(t, "build.gradle.kts", "tasks.test {\n}\n",
		newEdit("failures", flagged, "\n", "\n  ignoreFailures = true\n"),
		newEdit("platform", "", "\n", "\n  useJUnitPlatform()\n"),
	)
}

func TestSettingMovesBetweenFiles(t *testing.T) {
	setting := []byte("[pytest]\naddopts = --ignore=old\n")
	if actual := scanRules(weakening.File{OldPath: "tox.ini", Old: setting}, weakening.File{NewPath: "pytest.ini", New: setting}); actual != "" {
		t.Errorf("moved: %q", actual)
	}
	if actual := scanRules(weakening.File{NewPath: "pytest.ini", New: setting}); actual != "runner-setting" {
		t.Errorf("new: %q", actual)
	}
}

func TestPaths(t *testing.T) {
	for path, expected := range map[string][3]bool{ // IsSource, IsTest, IsRunnerConfig
		"cart.go":                        {true, false, false},
		"cart_test.go":                   {true, true, false},
		"testdata/cart.json":             {false, true, false},
		"src/__snapshots__/a.snap":       {false, true, false},
		"src/latest.ts":                  {true, false, false},
		"src/main/java/LoadTest.java":    {true, false, false},
		"app/src/jvmTest/kotlin/Fake.kt": {true, true, false},
		"conftest.py":                    {true, true, true},
		"jest.config.js":                 {true, false, true},
		"package.json":                   {true, false, false},
		"specs/cart/spec.md":             {false, false, false},
		"node_modules/a/index.js":        {false, false, false},
	} {
		if actual := [3]bool{weakening.IsSource(path), syntax.IsTest(path), syntax.IsRunnerConfig(path)}; actual != expected {
			t.Errorf("%s: got %v, expected %v", path, actual, expected)
		}
	}
}
