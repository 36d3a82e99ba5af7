package replay

import (
	"testing"

	"clp/changes"
	"clp/internal/finding"
	"clp/spec"
)

// The findings are spelled out as archives store them. A new wording adds rows here, and changes none.
func TestArchivedFindingsMatchTheirTask(t *testing.T) {
	tested, stepped := changes.Task{Title: "idle", Line: 7}, changes.Task{Title: "served", Line: 12, Blocks: []spec.VerifyBlock{{}}}
	for _, c := range []struct {
		code, message string
		line          int
		expectedTask  string
	}{
		{"never-red", `the proof of "idle" does not fail on the base's code, so it does not show the change`, 7, "idle"},
		{"never-red", `the proof of "idle" does not fail on the base's code, so it does not show the change`, 30, ""},
		{"red-unknown", `the test of "idle" did not run against the base's code`, 7, "idle"},
		{"no-assertion", `the test of "idle" asserts nothing, so it proves nothing`, 0, "idle"},
		{"could-not-run", "the new proofs, against the base's code, could not run", 0, "idle"},
		{"could-not-run", "the services, against the base's code, could not run", 0, "served"},
		{"could-not-run", "a step of served, against the base's code, could not run", 0, "served"},
		{"could-not-run", "a step of served, with the base's tests, could not run", 0, ""},
		{"replay-failed", `the steps of "served" fail with the base's tests`, 12, ""},
	} {
		for _, task := range []changes.Task{tested, stepped} {
			actual := FilterProofWarnings(finding.List{{Code: c.code, Message: c.message, Line: c.line}}, task)
			if (len(actual) > 0) != (task.Title == c.expectedTask) {
				t.Errorf("%s, at line %d: the findings for %s are %v", c.message, c.line, task.Title, actual)
			}
		}
	}
}
