package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/proc"
)

// Claude returns Claude Code. Copilot CLI and Cursor run the hooks of its settings file too.
func Claude() Client {
	return Client{
		Name: "claude", Title: "Claude Code", Package: "@anthropic-ai/claude-code",
		HooksFile: ".claude/settings.json", SkillsDir: ".claude/skills",
		Protected: []string{
			".claude/settings.json", ".claude/settings.local.json",
			".github/copilot/settings.json", ".github/copilot/settings.local.json",
		},
		stopEvent: "Stop", toolEvent: "PreToolUse", toolMatcher: "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__.*",
		timeoutUnit: time.Second, driver: claudeDriver{}, dirVariable: "CLAUDE_PROJECT_DIR", needsPermissionDecision: true,
	}
}

// Claude Code ignores the ninth consecutive block of a stop unless this variable raises the cap. stop-gate enforces its own
// limits.
const (
	ClaudeBlockCapVariable = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"
	ClaudeBlockCap         = "100"
)

type claudeDriver struct{}

// Command-line settings override the project's, and a hook that both declare runs once.
func (claudeDriver) buildRunCommand(_ context.Context, settings config.AgentProgram, job Job, _ string) (proc.Command, error) {
	clientSettings := settingsMap{
		"hooks":           Claude().buildHookSettings(job.Dir),
		"disableAllHooks": false,
		"env":             settingsMap{ClaudeBlockCapVariable: ClaudeBlockCap},
		// These keys apply only if the user has enabled the sandbox.
		"sandbox": settingsMap{
			"filesystem": settingsMap{"allowWrite": append([]string{job.Dir}, prepareBuildCaches()...)},
			"network":    settingsMap{"allowLocalBinding": true},
		},
	}
	for _, flag := range []string{"--settings", "--bare", "--safe-mode"} {
		if hasFlag(settings.Args, flag) {
			return proc.Command{}, newHooksDisabledFinding(Claude(), flag+" is in agent.args").At("clp.yaml", 0).WithFix("remove it").Invalid()
		}
	}
	return proc.Command{Args: slices.Concat(
		[]string{"claude", "-p", "--output-format", "json", "--settings", encodeJSON(clientSettings)},
		buildDefaultFlag(settings, "--permission-mode", "acceptEdits"),
		buildDefaultFlag(settings, "--allowedTools", "Bash", "--allowed-tools"),
		repeatFlag("--add-dir", job.listWritableDirs()...),
		buildUserArgs(settings),
	)}, nil
}

func (claudeDriver) buildQueryCommand(settings config.AgentProgram, request Request, tempDir string) (proc.Command, error) {
	// Retain only the user's model and authentication settings.
	clientSettings := settingsMap{}
	if err := readSettings(filepath.Join(resolveClaudeDir(), "settings.json"), json.Unmarshal, &clientSettings); err != nil {
		return proc.Command{}, err
	}
	clientSettings.retainKeys("env", "model", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "forceLoginMethod")
	err := writePrivateFiles(tempDir, map[string]string{"settings.json": encodeJSON(clientSettings), "system.md": request.systemPrompt()})
	return proc.Command{
		Args: slices.Concat([]string{
			"claude", "-p", "--output-format", "json", "--json-schema", request.schemaOrDefault(), "--tools", "",
			"--safe-mode", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
			"--settings", filepath.Join(tempDir, "settings.json"), "--system-prompt-file", filepath.Join(tempDir, "system.md"),
		}, buildUserArgs(settings)),
		Env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
		Stdin: request.newPromptReader(),
	}, err
}

func resolveClaudeDir() string { return resolveUserDir("CLAUDE_CONFIG_DIR", ".claude") }

// CheckClaudeHooks returns an error if an interactive Claude Code session in dir would not run the project's hooks.
func CheckClaudeHooks(ctx context.Context, dir string) error {
	var findings finding.List
	projectDir := filepath.Join(dir, ".claude")
	for _, file := range []string{
		filepath.Join(resolveClaudeDir(), "settings.json"), filepath.Join(projectDir, "settings.json"), filepath.Join(projectDir, "settings.local.json"),
	} {
		var settings struct{ DisableAllHooks *bool }
		if err := readSettings(file, json.Unmarshal, &settings); err != nil {
			return err
		}
		if disabled := settings.DisableAllHooks; disabled != nil && *disabled {
			findings = finding.List{newHooksDisabledFinding(Claude(), "disableAllHooks is true").At(file, 0).WithFix("remove that setting")}
		} else if disabled != nil {
			findings = nil
		}
	}
	// One value of the wrong type invalidates a whole settings file, and only the client has the schema.
	output, err := proc.Run(ctx, proc.Command{
		Args: []string{"claude", "doctor"}, Dir: dir, Env: []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}, Timeout: 30 * time.Second,
	})
	if err != nil {
		return err
	}
	_, invalid, _ := strings.Cut(string(output.Stdout), "Invalid settings\n")
	invalid, _, _ = strings.Cut(invalid, "\n\n")
	for line := range strings.Lines(invalid) {
		if _, message, found := strings.Cut(line, filepath.Join(projectDir, "settings.json")); found {
			findings.Add(newHooksDisabledFinding(Claude(), strings.Trim(message, " ›:\n")).At(Claude().HooksFile, 0).WithFix("correct that value"))
		}
	}
	return findings.Invalid()
}

type claudeResult struct {
	Type       string          `json:"type"`
	Subtype    string          `json:"subtype"`
	IsError    bool            `json:"is_error"`
	Status     int             `json:"api_error_status"`
	Errors     []string        `json:"errors"`
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
	Cost       float64         `json:"total_cost_usd"`
	Usage      struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	} `json:"usage"`
}

func (claudeDriver) parseOutput(output proc.Result) Result {
	var record claudeResult
	// With the verbose setting, stdout is an array of messages whose last element is the result.
	var messages []json.RawMessage
	lastMessage := output.Stdout
	if json.Unmarshal(output.Stdout, &messages) == nil && len(messages) > 0 {
		lastMessage = messages[len(messages)-1]
	} else if start := bytes.LastIndex(lastMessage, []byte(`{"type":"result"`)); output.StdoutTruncated && start >= 0 {
		lastMessage = bytes.TrimRight(lastMessage[start:], "]\r\n")
	}
	if json.Unmarshal(lastMessage, &record) != nil || record.Type != "result" {
		return newMissingResult(output)
	}
	result := Result{
		Text: record.Result, response: string(record.Structured), CostUSD: record.Cost,
		Tokens: record.Usage.Input + record.Usage.CacheWrite + record.Usage.CacheRead + record.Usage.Output,
	}
	if record.IsError {
		result.Failure = cmp.Or(strings.Join(record.Errors, "; "), record.Result, record.Subtype, "unknown error")
		if record.Status != 0 {
			result.Failure += fmt.Sprintf(" (HTTP %d)", record.Status)
		}
	}
	return result
}
