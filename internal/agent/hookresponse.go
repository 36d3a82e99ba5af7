package agent

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
)

// An HookResponse is a hook's decision. The zero value allows the event.
type HookResponse struct {
	Block bool
	// Reason is sent to the agent if Block is set. Codex truncates it at about 10,000 characters.
	Reason string
	// Notice is shown to the person, in an interactive session.
	Notice string
}

type hookOutput struct {
	Decision   string              `json:"decision,omitempty"`
	Reason     string              `json:"reason,omitempty"`
	Notice     string              `json:"systemMessage,omitempty"`
	Permission *permissionDecision `json:"hookSpecificOutput,omitempty"`
}

type permissionDecision struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

// Write prints the response to a stop event, which has one format for every client. The hook must print nothing else and exit with
// 0: with an extra line, or for Codex an extra key, the client ignores Block.
func (r HookResponse) Write(stdout io.Writer) error { return r.toOutput().write(stdout) }

// WriteToolResponse prints the response to a pre-tool event in the client's format.
func (c Client) WriteToolResponse(stdout io.Writer, response HookResponse) error {
	output := response.toOutput()
	if response.Block && c.needsPermissionDecision {
		output.Permission = &permissionDecision{c.toolEvent, "deny", output.Reason}
	}
	return output.write(stdout)
}

func (r HookResponse) toOutput() hookOutput {
	output := hookOutput{Notice: r.Notice}
	if r.Block {
		output.Decision, output.Reason = "block", cmp.Or(strings.TrimSpace(r.Reason), "blocked by clp")
	}
	return output
}

func (o hookOutput) write(stdout io.Writer) error {
	if o == (hookOutput{}) {
		return nil
	}
	return json.NewEncoder(stdout).Encode(o)
}
