package retro

import (
	"fmt"
	"strings"
	"testing"

	"clp/internal/finding"
	"clp/internal/lifecycle"
)

func TestHandoffFailureQuotesNoOutput(t *testing.T) {
	for _, message := range []string{
		"the agent failed: exited with 1: OUTPUT",
		"the agent still fails after its retries: OUTPUT",
		"the check test gave no report that clp can read: invalid character OUTPUT",
		"worktree.setup exited with 1\nOUTPUT",
	} {
		failure := convertHandoff("ship", lifecycle.Handoff{
			Reason:  "the same failure came 3 times in a row: " + message,
			Failure: finding.List{finding.New("failed", "%s", message).WithDetail("OUTPUT")},
			Tried:   []lifecycle.Attempt{{Failure: message, Message: "OUTPUT"}},
		})
		if strings.Contains(fmt.Sprint(failure), "OUTPUT") || failure.Summary == "" || !strings.HasPrefix(message, failure.Summary) {
			t.Errorf("%q is recorded as %+v", message, failure)
		}
	}
}
