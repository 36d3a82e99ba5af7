package agent

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func readFixture(t *testing.T, name string) []byte {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestReadEvent(t *testing.T) {
	t.Setenv(roleVariable, "")
	for name, expected := range map[string]Event{
		"claude-stop-first":    {LastMessage: "done"},
		"codex-stop-first":     {LastMessage: "done"},
		"gemini-stop-first":    {LastMessage: "done"},
		"claude-pretool-write": {Tool: "Write", Writes: []string{"/repo/specs/new.md"}},
		"claude-pretool-edit":  {Tool: "Edit", Writes: []string{"/repo/specs/a.md"}},
		"claude-pretool-shell": {Tool: "Bash", Command: "clp approve x"},
		"codex-pretool-write":  {Tool: "apply_patch", Writes: []string{"specs/new.md"}},
		"codex-pretool-edit":   {Tool: "apply_patch", Writes: []string{"specs/a.md", "specs/b.md"}},
		"codex-pretool-shell":  {Tool: "Bash", Command: "clp approve x"},
		"gemini-pretool-write": {Tool: "write_file", Writes: []string{"specs/new.md"}},
		"gemini-pretool-edit":  {Tool: "replace", Writes: []string{"specs/a.md"}, MatchesPathSuffix: true},
		"gemini-pretool-shell": {Tool: "run_shell_command", Command: "clp approve x"},
	} {
		actual, err := ReadEvent(strings.NewReader(string(readFixture(t, name+".json"))))
		if err != nil || actual.Session == "" {
			t.Errorf("%s: session %q, error %v", name, actual.Session, err)
		}
		expected.Dir, expected.Session = "/repo", actual.Session
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestReadEventEdgeCases(t *testing.T) {
	t.Setenv(roleVariable, "")
	for payload, expected := range map[string]*Event{
		`{"cwd":"/a","tool_name":"write_file","tool_input":{"file_path":"@b%20c"}}`: {Dir: "/a", Tool: "write_file", Writes: []string{"@b%20c", "b%20c", "b c"}},

		`{"cwd":"/a","tool_name":"Write","tool_input":{"path":"b","file_text":"x"}}`:          {Dir: "/a", Tool: "Write", Writes: []string{"b"}},
		`{"cwd":"/a","tool_name":"Edit","tool_input":"*** Begin Patch\n*** Add File: b\n+x"}`: {Dir: "/a", Tool: "Edit", Writes: []string{"b"}},
		`{"cwd":"/a","tool_name":"Edit","tool_input":{"command":"view","path":"b"}}`:          {Dir: "/a", Tool: "Edit"},
		`{"cwd":"/a","tool_name":"Write","tool_input":{"target":"b"}}`:                        nil,
		`{"cwd":"/a","tool_name":"PowerShell","tool_input":{"command":"ls"}}`:                 {Dir: "/a", Tool: "PowerShell", Command: "ls", IsPowerShell: true},
		`{"workspace_roots":["/a"],"tool_name":"Shell","tool_input":{"command":"ls"}}`:        {Dir: "/a", Tool: "Shell", Command: "ls"},

		`{"cwd":"/a","tool_name":"mcp__fs__move_file","tool_input":{"source":"b","destination":"c"}}`: {Dir: "/a", Tool: "mcp__fs__move_file", Writes: []string{"c", "b"}},
		`{"cwd":"/a","tool_name":"mcp_fs_write_file","tool_input":{"source":7,"path":"b"}}`:           {Dir: "/a", Tool: "mcp_fs_write_file", Writes: []string{"b"}},
		`{"cwd":"/a","tool_name":"mcp__edit__read_file","tool_input":{"path":"b"}}`:                   {Dir: "/a", Tool: "mcp__edit__read_file"},
		`{"cwd":"/a","tool_name":"mcp__os__run_command","tool_input":{"command":"ls"}}`:               {Dir: "/a", Tool: "mcp__os__run_command", Command: "ls"},

		"": nil, "null": nil, `{"cwd":"/a"`: nil,
		`{"cwd":"/a","tool_name":"Bash","tool_input":{"command":7}}`:                              nil,
		`{"cwd":"/a","tool_name":"Read","tool_input":{"file_path":"x","command":7}}`:              {Dir: "/a", Tool: "Read"},
		`{"cwd":"/a","agent_type":"orchestrator"}`:                                                {Dir: "/a", IsOrchestrator: true},
		`{"cwd":"/a","tool_name":"run_shell_command","tool_input":{"dir_path":"b"}}`:              {Dir: "/a/b", Tool: "run_shell_command"},
		`{"cwd":"/a","tool_name":"apply_patch","tool_input":{"command":"+*** Add File: quoted"}}`: {Dir: "/a", Tool: "apply_patch"},
	} {
		actual, err := ReadEvent(strings.NewReader(payload))
		if (err != nil) != (expected == nil) || expected != nil && !cmp.Equal(*expected, actual) {
			t.Errorf("%s: %+v, error %v", payload, actual, err)
		}
	}
}

func TestStopResponse(t *testing.T) {
	for response, expected := range map[HookResponse]string{
		{}:                            "",
		{Notice: "handed over"}:       `{"systemMessage":"handed over"}` + "\n",
		{Block: true}:                 `{"decision":"block","reason":"blocked by clp"}` + "\n",
		{Block: true, Reason: "a\n나"}: `{"decision":"block","reason":"a\n나"}` + "\n",
	} {
		var output strings.Builder
		if err := response.Write(&output); err != nil || output.String() != expected {
			t.Errorf("%+v: %s, error %v", response, &output, err)
		}
	}
}

func TestToolResponse(t *testing.T) {
	for name, expected := range map[string]string{
		"claude": `{"decision":"block","reason":"no","hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"}}`,
		"codex":  `{"decision":"block","reason":"no"}`,
		"gemini": `{"decision":"block","reason":"no"}`,
	} {
		client, _ := LookupClient(name)
		var output strings.Builder
		err := errors.Join(client.WriteToolResponse(&output, HookResponse{}), client.WriteToolResponse(&output, HookResponse{Block: true, Reason: "no"}))
		if err != nil || output.String() != expected+"\n" {
			t.Errorf("%s: %s, error %v", name, &output, err)
		}
	}
}

func TestShellSyntaxOnWindows(t *testing.T) {
	for input, expected := range map[string]bool{
		string(readFixture(t, "claude-pretool-shell.json")):           false,
		string(readFixture(t, "codex-pretool-shell.json")):            true,
		string(readFixture(t, "gemini-pretool-shell.json")):           true,
		`{"tool_name":"Bash","timestamp":"2027-01-10T08:23:45.482Z"}`: true,
	} {
		var p payload
		if err := json.Unmarshal([]byte(input), &p); err != nil || p.usesPowerShell("windows") != expected || p.usesPowerShell("linux") {
			t.Errorf("%s: error %v, expected PowerShell on Windows: %v", input, err, expected)
		}
	}
}

func TestHooksOnWindowsAvoidTheAlias(t *testing.T) {
	windows, unix := Gemini().buildHooks(true)[1], Gemini().buildHooks(false)[1]
	for command, isShadowed := range map[string]bool{unix.Command(): true, windows.Command(): false, "clp.exe guard --client gemini": false} {
		if windows.IsShadowed(command) != isShadowed || unix.IsShadowed(command) || !windows.MatchesCommand(command) || !unix.MatchesCommand(command) {
			t.Errorf("%s: expected it to be the guard, and shadowed on Windows: %v", command, isShadowed)
		}
	}
	dir, installed := t.TempDir(), Gemini().buildHooks(true)
	if err := writePrivateFiles(dir+"/.gemini", map[string]string{"settings.json": encodeJSON(installed)}); err != nil {
		t.Fatal(err)
	}
	if actual := Gemini().buildSessionHooks(dir)[0].Command(); actual != installed[0].Command() {
		t.Errorf("session hook %s, installed hook %s", actual, installed[0].Command())
	}
}

func TestPromptLimitCountsCharacters(t *testing.T) {
	atLimit := strings.Repeat("주", 1_048_576)
	if err := errors.Join(Codex().checkPromptSize(atLimit), Claude().checkPromptSize(atLimit+"x")); err != nil {
		t.Error(err)
	}
	if err := Codex().checkPromptSize(atLimit + "x"); err == nil || !strings.Contains(err.Error(), "1048577 characters") {
		t.Errorf("one character over the limit: %v", err)
	}
}
