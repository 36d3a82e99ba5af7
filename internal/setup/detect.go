package setup

import (
	"os"
	"path"
	"slices"
	"strings"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/proc"
	"clp/internal/text"
)

// A toolchain contains a project's detected checks, and the files and commands that prepare a new checkout.
type toolchain struct {
	checks                   []config.Check
	copyPaths, setupCommands []string
	// outputDirectories are written by the checks or by the installation of dependencies.
	outputDirectories []string

	source    files.Source
	isIgnored func(name string) bool
}

// detectToolchain proposes the checks of the project in source. isIgnored reports whether git ignores a path.
func detectToolchain(source files.Source, isIgnored func(name string) bool) toolchain {
	t := toolchain{source: source, isIgnored: isIgnored}
	for _, detect := range []func(){t.detectGo, t.detectNode, t.detectPython, t.detectRust, t.detectMaven, t.detectGradle} {
		detect()
	}
	for _, name := range []string{".env", ".env.local", ".env.test"} {
		if t.hasAnyPath(name) {
			t.copyPaths = append(t.copyPaths, name)
		}
	}
	return t
}

// hasAnyPath reports whether any of the paths exists.
func (t *toolchain) hasAnyPath(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		entries, _ := t.source.List(path.Dir(name))
		return slices.ContainsFunc(entries, func(e files.Entry) bool { return e.Name == path.Base(name) })
	})
}

func (t *toolchain) readFile(name string) string {
	content, _ := t.source.Read(name)
	return strings.TrimPrefix(string(content), "\ufeff")
}

// listFiles returns the files in dir and up to depth directory levels below it. It skips hidden directories,
// dependencies, test data, nested repositories and other clp projects.
func (t *toolchain) listFiles(dir string, depth int) (names []string) {
	entries, _ := t.source.List(dir)
	if dir != "." && slices.ContainsFunc(entries, func(e files.Entry) bool { return e.Name == ".git" || e.Name == config.FileName }) {
		return nil
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name); {
		case !entry.Dir:
			names = append(names, name)
		case depth > 0 && !entry.Link && !strings.HasPrefix(entry.Name, ".") && !slices.Contains([]string{"node_modules", "vendor", "testdata", "venv"}, entry.Name):
			names = append(names, t.listFiles(name, depth-1)...)
		}
	}
	return names
}

// maxSearchDepth limits the search for nested modules and workspace members.
const maxSearchDepth = 6

// findSubdirectories returns the subdirectories that contain a manifest which git does not ignore.
func (t *toolchain) findSubdirectories(manifest string) (dirs []string) {
	for _, name := range t.listFiles(".", maxSearchDepth) {
		if strings.HasSuffix(name, "/"+manifest) && !t.isIgnored(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// addCheck adds a check that runs in dir. Its name gets the language as a prefix if another check has that name.
func (t *toolchain) addCheck(language, dir string, check config.Check) {
	if dir != "." {
		check.Name, check.Run = check.Name+" "+dir, formatInDirectory(dir, check.Run)
		if check.Report != "" && check.Report != config.Stdout {
			check.Report = globEscaper.Replace(dir) + "/" + check.Report
		}
	}
	if slices.ContainsFunc(t.checks, func(c config.Check) bool { return c.Name == check.Name }) {
		check.Name = language + "-" + check.Name
	}
	t.checks = append(t.checks, check)
}

// formatInDirectory prefixes dir with "./", so that cd neither searches CDPATH nor reads it as an option.
func formatInDirectory(dir, command string) string {
	return "cd " + text.ShellQuote("./"+dir) + " && " + command
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]")

func (t *toolchain) detectPython() {
	tests, _ := t.source.List("tests")
	if !t.hasAnyPath("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini", "conftest.py") &&
		!slices.ContainsFunc(tests, func(e files.Entry) bool {
			return strings.HasPrefix(e.Name, "test_") && strings.HasSuffix(e.Name, ".py")
		}) {
		return
	}
	python := t.detectInterpreter()
	t.outputDirectories = append(t.outputDirectories, "__pycache__")
	t.addCheck("python", ".", config.Check{Name: "test", Report: "clp-report.xml",
		Run: python + " -m pytest -p no:cacheprovider --continue-on-collection-errors -o xfail_strict=true --junitxml=clp-report.xml"})
	if t.hasAnyPath("mypy.ini") || strings.Contains(t.readFile("pyproject.toml"), "[tool.mypy]") {
		t.addCheck("python", ".", config.Check{Name: "types", Run: python + " -m mypy ."})
	}
}

// detectInterpreter returns the command for the project's Python, and records what a new checkout needs for it.
// A team shares clp.yaml across systems, so the shell selects the Windows spelling when the check runs.
func (t *toolchain) detectInterpreter() string {
	hasEnvironment := t.hasAnyPath(".venv", "venv") || os.Getenv("VIRTUAL_ENV") != "" || os.Getenv("CONDA_PREFIX") != ""
	usesManager := func(program string) bool {
		return t.hasAnyPath(program+".lock") && (proc.IsInstalled(program) || !hasEnvironment)
	}
	if usesManager("uv") {
		return "uv run python"
	}
	if usesManager("poetry") {
		t.setupCommands = append(t.setupCommands, "poetry install")
		return "poetry run python"
	}
	python := `$(test "$OS" = Windows_NT && echo python || echo python3)`
	for _, environment := range []string{".venv", "venv"} {
		if t.hasAnyPath(environment) {
			python = environment + "/$(test -d " + environment + "/Scripts && echo Scripts || echo bin)/python"
			t.copyPaths = append(t.copyPaths, environment)
			break
		}
	}
	if t.hasAnyPath("src") {
		return "PYTHONPATH=src " + python // the package may not be installed
	}
	return python
}

var cargoWorkspacePattern = text.Pattern(`(?m)^\s*\[\s*workspace\s*[.\]]`)

func (t *toolchain) detectRust() {
	if !t.hasAnyPath("Cargo.toml") {
		return
	}
	command := "cargo test"
	if cargoWorkspacePattern().MatchString(t.readFile("Cargo.toml")) {
		command += " --workspace" // by default cargo tests only the root package or default-members
	}
	t.outputDirectories = append(t.outputDirectories, "target")
	t.addCheck("rust", ".", config.Check{Name: "test", Run: command + " --no-fail-fast 2>&1", Report: config.Stdout})
}

func (t *toolchain) detectMaven() {
	if t.hasAnyPath("pom.xml") {
		t.outputDirectories = append(t.outputDirectories, "target")
		t.addCheck("maven", ".", config.Check{Name: "test", Run: t.preferWrapper("mvnw", "mvn") + " -B test", Report: "**/target/surefire-reports/TEST-*.xml"})
	}
}

func (t *toolchain) detectGradle() {
	if t.hasAnyPath("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		t.outputDirectories = append(t.outputDirectories, "build")
		t.addCheck("gradle", ".", config.Check{Name: "test", Report: "**/build/test-results/test/*.xml",
			Run: t.preferWrapper("gradlew", "gradle") + " cleanTest test --no-build-cache"})
	}
}

func (t *toolchain) preferWrapper(script, program string) string {
	if t.hasAnyPath(script) {
		return "./" + script
	}
	return program
}
