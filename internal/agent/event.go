package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"clp/internal/finding"
)

// An Event is a hook's input. One decoder handles every client, because their payload keys do not conflict.
type Event struct {
	// Dir is the agent's working directory, against which relative paths are resolved.
	Dir     string
	Session string
	// LastMessage is the agent's last message before a stop event.
	LastMessage string

	// IsOrchestrator is set for the agent that dispatches work and may write no code.
	IsOrchestrator bool

	// Tool is empty for a stop event.
	Tool string
	// Writes lists the paths that the tool would create, modify or delete, not yet resolved against Dir.
	Writes []string
	// MatchesPathSuffix is set if, when no path in Writes exists, the tool edits any file with the same path suffix.
	MatchesPathSuffix bool
	// Command is the line that a shell tool would run, in Dir.
	Command string
	// IsPowerShell is set if Command is in IsPowerShell's syntax instead of sh's.
	IsPowerShell bool
}

// A session is the orchestrator's if roleVariable or Claude Code's agent_type equals Orchestrator.
const (
	roleVariable = "CLP_ROLE"
	Orchestrator = "orchestrator"
)

const maxPayloadBytes = 64 << 20

type payload struct {
	Dir string `json:"cwd"`
	// WorkspaceRoots replaces cwd in most of Cursor's events.
	WorkspaceRoots []string        `json:"workspace_roots"`
	Session        string          `json:"session_id"`
	LastMessage    string          `json:"last_assistant_message"`
	PromptResponse string          `json:"prompt_response"`
	AgentType      string          `json:"agent_type"`
	Tool           string          `json:"tool_name"`
	Input          json.RawMessage `json:"tool_input"`
	// Claude Code sends neither of these. Codex sends turn_id; Copilot and Gemini CLI send timestamp.
	TurnID    json.RawMessage `json:"turn_id"`
	Timestamp json.RawMessage `json:"timestamp"`
}

// usesPowerShell reports whether a shell tool's command is PowerShell on the operating system goos.
// On Windows only Claude Code's Bash is bash: Codex and Copilot CLI give that name to PowerShell.
func (p payload) usesPowerShell(goos string) bool {
	return p.Tool == "PowerShell" || goos == "windows" && (p.Tool != "Bash" || p.TurnID != nil || p.Timestamp != nil)
}

type toolInput struct {
	File      string `json:"file_path"`
	Notebook  string `json:"notebook_path"`
	Path      string `json:"path"`
	Command   string `json:"command"`
	DirPath   string `json:"dir_path"`
	OldString string `json:"old_string"`
	// Source, Destination and RelativePath are the other path parameters of MCP file servers.
	Source       string `json:"source"`
	Destination  string `json:"destination"`
	RelativePath string `json:"relative_path"`
}

func (i toolInput) listPaths() []string {
	return slices.DeleteFunc([]string{i.File, i.Notebook, i.Path, i.Destination, i.RelativePath}, func(path string) bool { return path == "" })
}

// ReadEvent reads the payload of a stop or pre-tool hook.
func ReadEvent(stdin io.Reader) (Event, error) {
	var p payload
	if err := json.NewDecoder(io.LimitReader(stdin, maxPayloadBytes)).Decode(&p); err != nil {
		return Event{}, newPayloadError(err.Error())
	}
	if p.Dir == "" && len(p.WorkspaceRoots) > 0 {
		p.Dir = p.WorkspaceRoots[0]
	}
	if p.Dir == "" {
		return Event{}, newPayloadError("cwd is missing")
	}
	event := Event{Dir: p.Dir, Session: p.Session, LastMessage: cmp.Or(p.LastMessage, p.PromptResponse), Tool: p.Tool}
	event.IsOrchestrator = p.AgentType == Orchestrator || os.Getenv(roleVariable) == Orchestrator
	if err := event.readToolCall(p); err != nil {
		return Event{}, newPayloadError("tool_input of " + p.Tool + ": " + err.Error())
	}
	return event, nil
}

func (e *Event) readToolCall(p payload) error {
	var input toolInput
	err := json.Unmarshal(p.Input, &input)
	switch p.Tool {
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "Delete":
		// Copilot CLI reports two more tools as Edit: apply_patch, whose input is the patch, and str_replace_editor, which also views.
		var patch string
		switch {
		case json.Unmarshal(p.Input, &patch) == nil:
			e.Writes, err = ParsePatchPaths(patch), nil
		case input.Command == "view":
			return err
		default:
			e.Writes = input.listPaths()
		}
		if err == nil && len(e.Writes) == 0 {
			return errors.New("file_path is missing")
		}
	case "write_file", "replace":
		e.Writes, e.MatchesPathSuffix = expandGeminiPath(input.File), input.OldString != "" && !filepath.IsAbs(input.File)
	case "apply_patch":
		e.Writes = ParsePatchPaths(input.Command)
	case "Bash", "PowerShell", "Shell", "run_shell_command":
		e.Command, e.IsPowerShell = input.Command, p.usesPowerShell(runtime.GOOS)
		if filepath.IsAbs(input.DirPath) {
			e.Dir = input.DirPath
		} else {
			e.Dir = filepath.Join(e.Dir, input.DirPath)
		}
	default:
		// An MCP server defines its own parameters, so a type mismatch in err is ignored.
		if strings.HasPrefix(p.Tool, mcpToolPrefix) {
			e.readMCPCall(input)
		}
		return nil
	}
	return err
}

// mcpToolPrefix starts mcp__server__tool, and Gemini CLI's mcp_server_tool.
const mcpToolPrefix = "mcp_"

// readMCPCall infers a tool's effect from the verbs in its name, since the payload does not declare it.
func (e *Event) readMCPCall(input toolInput) {
	_, name, found := strings.CutLast(e.Tool, "__")
	if !found {
		name = e.Tool
	}
	tokens := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	hasVerb := func(verbs ...string) bool {
		return slices.ContainsFunc(tokens, func(token string) bool { return slices.Contains(verbs, token) })
	}
	if hasVerb("write", "edit", "create", "update", "replace", "insert", "append", "delete", "remove", "copy", "move", "rename") {
		e.Writes = input.listPaths()
	}
	if hasVerb("move", "rename") && input.Source != "" {
		e.Writes = append(e.Writes, input.Source)
	}
	if hasVerb("run", "exec", "execute", "start", "shell", "bash") {
		e.Command = input.Command
	}
}

func newPayloadError(reason string) error {
	return finding.New("hook-payload", "cannot read the hook's input: %s", reason).
		WithFix("an agent client runs this command with JSON on standard input; run clp doctor").Invalid()
}

// ParsePatchPaths returns the paths that a patch in Codex's apply_patch format changes.
func ParsePatchPaths(patch string) []string {
	var paths []string
	for line := range strings.Lines(patch) {
		header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		action, path, _ := strings.Cut(header, ": ")
		if isHeader && (action == "Add File" || action == "Update File" || action == "Delete File" || action == "Move to") {
			paths = append(paths, strings.TrimSpace(path))
		}
	}
	return paths
}
