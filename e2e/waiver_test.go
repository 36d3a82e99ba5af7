//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestRunnersExcludeAWaivedTest(t *testing.T) {
	forEachRunner(t, "test", func(t *testing.T, project runnerProject) {
		files := project.sections["project"] + project.sections["bug"] + strings.ReplaceAll(project.sections["test"], "$ID", "passes") + project.sections["code"]
		shop := initProject(t, files, project.install, sharedGoBuilds)
		worktree, _ := shop.startChange("tidy", alignRefactoring)
		worktree.commitEdits("-- notes.txt --\ntidy\n", "")
		worktree.expectExitCode("clp verify", 1, "already fails on the base")
		worktree.run("clp waive tidy --all --why 'tracked elsewhere'")
		output := worktree.run("clp verify", "VERIFY: PASS")
		// Gradle has no command-line option that excludes a test.
		if unconfirmed := strings.Contains(output, "waiver-unconfirmed"); unconfirmed != (project.name == "gradle") {
			t.Errorf("waiver-unconfirmed reported: %v\n%s", unconfirmed, output)
		}
	})
}
