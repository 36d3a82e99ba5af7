package syntax

import (
	"path"
	"strings"
)

const (
	otherLanguageExtensions = "vue svelte scala groovy rb php pl lua c h cc cpp hpp cs swift dart ex exs"
	shellExtensions         = "sh bash zsh bats mk ps1 bat cmd"

	testDirectories = "test tests testdata test-d e2e __tests__ __test__ __mocks__ __snapshots__ __fixtures__ testutil testutils"
	// suiteDirectories may contain tests, but their other files are not known to be test files.
	suiteDirectories     = "testsuite *-tests *_tests *_test"
	fixtureDirectories   = "testdata __fixtures__"
	auxiliaryDirectories = "example examples benches benchmarks docs scripts *-test test-* systest testlib integration fuzz fuzz_targets"
)

// IsVendored reports whether file belongs to a dependency.
func IsVendored(file string) bool {
	return InDirectory(file, "node_modules vendor .venv site-packages")
}

// IsCode reports whether file is in a programming language, supported or not, other than a shell language.
func IsCode(file string) bool {
	return DetectLanguage(file) != 0 || HasExtension(file, otherLanguageExtensions)
}

// IsShell reports whether file consists of shell commands. content is only checked for a shebang.
func IsShell(file, content string) bool {
	return HasExtension(file, shellExtensions) ||
		!IsCode(file) && (InList(strings.ToLower(Stem(file)), "makefile gnumakefile justfile taskfile") || strings.HasPrefix(content, "#!"))
}

// IsTest reports whether file is a test, a fixture, a snapshot or a test helper.
func IsTest(file string) bool {
	language := DetectLanguage(file)
	if HasName(file, "conftest.py *.snap *.golden *.ambr test.rs tests.rs *_test.rs *_tests.rs") {
		return true
	}
	if language.In(JVM) && (strings.Contains("/"+file, "/src/main/") || InDirectory(file, "src") && !InDirectory(file, "test tests *Test testFixtures")) {
		return false
	}
	return IsCollected(file) || inTestSourceSet(file) || InDirectory(file, testDirectories) ||
		language == JavaScript && InDirectory(file, "spec specs cypress")
}

// inTestSourceSet reports whether file is in a Gradle source set of tests, such as src/jvmTest.
func inTestSourceSet(file string) bool {
	_, rest, inSrc := strings.Cut("/"+file, "/src/")
	sourceSet, _, inSourceSet := strings.Cut(rest, "/")
	return inSrc && inSourceSet && (strings.HasSuffix(sourceSet, "Test") || sourceSet == "testFixtures")
}

// IsCollected reports whether a test runner with default settings collects file.
func IsCollected(file string) bool {
	switch DetectLanguage(file) {
	case Go:
		return HasName(file, "[^_.]*_test.go") && !InDirectory(file, "testdata _* .?*")
	case JavaScript:
		return HasName(file, "*.test.* *.spec.* *.test-d.* *.cy.* *-test.* *_test.* *-spec.* *_spec.* test.* test-*") || InDirectory(file, "__tests__")
	case Python:
		return HasName(file, "test_*.py *_test.py tests.py")
	case Java, Kotlin:
		return HasName(file, "Test[A-Z]* *Test.* *Tests.* *TestCase.* *[a-z]IT.*")
	}
	return false
}

// IsFixture reports whether file is input for tests, so that no runner executes the tests it may contain.
func IsFixture(file string) bool {
	return InDirectory(file, fixtureDirectories) ||
		!DetectLanguage(file).In(AnyLanguage&^JavaScript) && InDirectory(file, "fixture fixtures") && !IsCollected(file)
}

// MayContainTests reports whether file is in a supported language and may declare tests. Any Rust file may.
func MayContainTests(file string) bool {
	language := DetectLanguage(file)
	if language == 0 || IsVendored(file) || IsFixture(file) {
		return false
	}
	return language == Rust || IsTest(file) || IsRunnerConfig(file) ||
		HasName(file, "*_test.go *Test.kt *Test.java *TestGenerated.java *[a-z]Tests.py") ||
		!language.In(JVM) && (HasName(file, "*_tests.* tests_*.py runtests.py") || InDirectory(file, suiteDirectories)) ||
		language == Go && InDirectory(file, "?*test") && !InDirectory(file, "latest")
}

// IsProduction reports whether file is production code in a supported language: no test, example, benchmark or tool.
func IsProduction(file string) bool {
	language := DetectLanguage(file)
	return language != 0 && !IsTest(file) && (language == Rust || !MayContainTests(file)) &&
		!InDirectory(file, auxiliaryDirectories) && !InDirectory(file, suiteDirectories)
}

// HasInlineTests reports whether file is no test file, but is in a language that allows tests next to production code.
func HasInlineTests(file string) bool {
	return DetectLanguage(file) == Rust && !IsVendored(file) && !IsTest(file)
}

// IsOtherLanguageTest reports whether file is test code in an unsupported language, including shell.
func IsOtherLanguageTest(file string) bool {
	return HasName(file, "*.bats") || HasName(file, "*.sh *.t") && path.Dir(file) == "t" ||
		HasName(file, "*.sh *.bash *.groovy *.scala *.coffee *.rb *.c *.cc *.cpp *.cs *.swift *.php *.pl *.t *.lua *.ps1") && IsTest(file) && !IsFixture(file)
}

// IsRunnerConfig reports whether the only purpose of file is to configure a test runner or hook into it.
func IsRunnerConfig(file string) bool {
	return HasName(file, `conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini jest.config.* jest.*.config.*
		jest.setup.* jest-setup.* setupTests.* vitest.config.* vitest.*.config.* vitest.workspace.* vitest.setup.*
		.mocharc* mocha.opts ava.config.* .taprc karma.conf.* playwright.config.* cypress.config.* jasmine.json
		nextest.toml junit-platform.properties testng.xml`)
}

// ConfigKind is a bit set of the kinds of file that can determine how tests are run.
type ConfigKind uint8

// The kinds of configuration.
const (
	PytestConfig ConfigKind = 1 << iota
	NodeConfig
	CargoConfig
	JVMConfig
	Script       // contains commands: a Makefile, a CI workflow, a shell script
	Requirements // lists Python dependencies
)

// DetectConfigKind returns the kinds of configuration that file contains, or 0.
func DetectConfigKind(file string) ConfigKind {
	switch {
	case HasName(file, "pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini setup.cfg pyproject.toml"):
		return PytestConfig | Script | Requirements
	case HasName(file, "*requirements*.txt *requirements*.in"), HasName(file, "*.txt *.in") && InDirectory(file, "requirements"):
		return Requirements
	case HasName(file, "package.json"):
		return NodeConfig | Script
	case HasName(file, "Cargo.toml nextest.toml"):
		return CargoConfig
	case HasName(file, "pom.xml *.gradle *.gradle.kts gradle.properties project.properties maven.config build.xml project.xml build.sbt junit-platform.properties testng.xml"),
		DetectLanguage(file) == Kotlin && InDirectory(file, "buildSrc build-logic"):
		return JVMConfig
	case IsRunnerConfig(file) && DetectLanguage(file) != Python, HasName(file, "vite.config.*"):
		return NodeConfig
	case HasName(file, "Makefile GNUmakefile *.mk [jJ]ustfile Taskfile.y*ml *.sh *.bash *.bat *.cmd *.ps1 noxfile.py Jenkinsfile [gG]runtfile.* [gG]ulpfile.*"),
		HasName(file, ".travis.y*ml .gitlab-ci.yml *appveyor.yml *azure-pipelines*.yml .cirrus.yml circle.yml .drone.yml"),
		HasName(file, "*.yml *.yaml") && InDirectory(file, "workflows actions .circleci ci .ci .azure* .buildkite"),
		HasName(file, "test check") && InDirectory(file, "scripts script bin"):
		return Script
	}
	return 0
}
