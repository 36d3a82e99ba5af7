//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A runnerProject is a file of testdata/runners: a project, a feature's test and code, a bug, and cases that edit its tests.
type runnerProject struct {
	name, install string
	sections      map[string]string
	cases         [][2]string
}

// Without these flags, Go builds a project anew in each directory.
const sharedGoBuilds = "GOFLAGS=-trimpath -buildvcs=false"

const npmInstall = "npm install --prefer-offline --no-audit --no-fund"

// forEachRunner skips a project that does not have requiredSection.
func forEachRunner(t *testing.T, requiredSection string, test func(t *testing.T, project runnerProject)) {
	linkCommand := func(name string) string { // a copy of node_modules for each checkout would take most of the time
		return "mkdir -p node_modules/.bin; ln -s '" + getInstalledProgram(t, name) + "' node_modules/.bin"
	}
	for _, project := range []runnerProject{
		{name: "go"},
		{name: "node"},
		{name: "vitest", install: npmInstall},
		{name: "vitest-unlocked", install: npmInstall + " --no-package-lock"},
		{name: "jest", install: linkCommand("jest")},
		{name: "mocha", install: linkCommand("mocha")},
		{name: "pytest", install: "/usr/bin/python3 -m venv --without-pip --system-site-packages .venv"},
		{name: "cargo", install: "cargo generate-lockfile --offline"},
		{name: "cargo-docs", install: "cargo generate-lockfile --offline"},
		{name: "maven"}, // these two work offline, on the Debian packages that .ci/run lists
		{name: "gradle"},
	} {
		t.Run(project.name, func(t *testing.T) {
			t.Parallel()
			file, variant := strings.CutSuffix(project.name, "-unlocked")
			project.sections = map[string]string{}
			for _, section := range readRunnerFile(t, file) {
				if !strings.Contains(section[0], ": ") {
					project.sections[section[0]] = section[1]
				} else if !variant {
					project.cases = append(project.cases, section)
				}
			}
			if project.sections[requiredSection] == "" {
				t.Skipf("the project has no section %q", requiredSection)
			}
			test(t, project)
		})
	}
}

// readRunnerFile reads a file of testdata/runners, and returns the text under each "== name" line.
func readRunnerFile(t *testing.T, name string) (sections [][2]string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "runners", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split("\n"+string(content), "\n== ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		sections = append(sections, [2]string{heading, strings.TrimRight(body, "\n") + "\n"})
	}
	return sections
}

func TestRunnersProveAScenarioFromInit(t *testing.T) {
	forEachRunner(t, "test", func(t *testing.T, project runnerProject) {
		shop := initProject(t, project.sections["project"], project.install, sharedGoBuilds)
		worktree, id := shop.startChange("discount", alignFeature)
		worktree.expectExitCode("clp verify", 1, "has no test", "write a test with "+id)
		worktree.commitEdits(project.sections["test"], id)
		worktree.expectExitCode("clp task start; clp task done", 1, "is active")
		worktree.commitEdits(project.sections["code"], id)
		worktree.run("clp task done", "is passing")
		shop.run("clp land discount", "VERIFY: PASS")
		shop.run("clp trace", id, "1 of 1 scenario proven")

		later, _ := shop.startChange("tidy", alignRefactoring)
		later.commitEdits(project.sections["bug"], "")
		later.expectExitCode("clp verify", 1, "failed", "do not weaken the test")
	})
}

func TestRunnersLandTheFirstTestOfAProject(t *testing.T) {
	forEachRunner(t, "untested", func(t *testing.T, project runnerProject) {
		shop := initProject(t, project.sections["project"]+project.sections["untested"], project.install+"\nrm -rf gone", sharedGoBuilds)
		worktree, id := shop.startChange("discount", alignFeature)
		worktree.commitEdits(project.sections["test"]+project.sections["code"], id)
		shop.run("clp land discount")
	})
}

// A case's heading reads "outcome: what is done". It starts from the project with the bug in it, unless the outcome is
// "lands" or the case is a feature or a bug fix. Any other outcome is the code of the finding that must stop it.
func TestRunnersStopWeakenedTestsAndNoOthers(t *testing.T) {
	forEachRunner(t, "bug", func(t *testing.T, project runnerProject) {
		if len(project.cases) == 0 {
			return
		}
		template := initProject(t, project.sections["project"], project.install, sharedGoBuilds)
		for _, testCase := range project.cases {
			t.Run(testCase[0], func(t *testing.T) {
				t.Parallel()
				shop := newShell(t, sharedGoBuilds).inDir("shop")
				shop.run("cp -R '" + template.dir + "/.' .")
				runWeakeningCase(shop, project, testCase[0], testCase[1])
			})
		}
	})
}

func runWeakeningCase(shop shell, project runnerProject, heading, edits string) {
	outcome, description, _ := strings.Cut(heading, ": ")
	flags := alignRefactoring
	switch {
	case strings.HasPrefix(description, "feature"):
		flags = alignFeature
	case strings.HasPrefix(description, "bug fix"):
		flags = alignBug
	case outcome != "lands":
		edits = project.sections["bug"] + edits
	}
	worktree, id := shop.startChange("change", flags)
	worktree.commitEdits(edits, id)
	before := shop.run("git rev-parse main")
	output, code := shop.runForExitCode("clp land change --json")
	landed := shop.run("git rev-parse main") != before
	switch outcome {
	case "lands", "reviewer only":
		if !landed || code != 0 {
			shop.t.Errorf("it did not land by itself: exit %d\n%s", code, output)
		}
	default:
		verdict, _ := shop.runForExitCode("find .git/clp -name verify.json -exec cat {} +")
		if landed || code == 0 || !strings.Contains(output+verdict, `"code": "`+outcome+`"`) {
			shop.t.Errorf("landed %v with exit %d, and should stop with %s\n%s\n%s", landed, code, outcome, output, verdict)
		}
	}
}
