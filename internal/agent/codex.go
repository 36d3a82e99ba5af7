package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"clp/internal/config"
	"clp/internal/proc"
)

// Codex returns Codex CLI.
func Codex() Client {
	return Client{
		Name: "codex", Title: "Codex", Package: "@openai/codex",
		HooksFile: ".codex/hooks.json", SkillsDir: SharedSkillsDir,
		Protected: []string{".codex/hooks.json", ".codex/config.toml", ".codex/rules"},
		stopEvent: "Stop", toolEvent: "PreToolUse", toolMatcher: "apply_patch|Bash|mcp__.*",
		timeoutUnit: time.Second, driver: codexDriver{}, maxPromptCharacters: 1 << 20,
	}
}

// SharedSkillsDir is where Codex, Gemini CLI and other agents look for skills.
const SharedSkillsDir = ".agents/skills"

type codexDriver struct{}

func (codexDriver) buildRunCommand(ctx context.Context, settings config.AgentProgram, job Job, _ string) (proc.Command, error) {
	hooks, err := buildCodexHookFlags(ctx, job)
	return proc.Command{Args: slices.Concat(
		[]string{"codex", "exec", "--json"},
		buildDefaultFlag(settings, "--sandbox", "workspace-write", "-s", "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--approve-for-me"),
		// Without network access the sandbox also blocks loopback. A login shell would reset PATH.
		repeatFlag("-c", "sandbox_workspace_write.network_access=true", "allow_login_shell=false"),
		repeatFlag("--add-dir", append(job.listWritableDirs(), prepareBuildCaches()...)...),
		hooks, buildUserArgs(settings), []string{"-"},
	)}, err
}

// Regardless of flags, Codex sends the AGENTS.md in CODEX_HOME and each skill in ~/.agents that the prompt names. It therefore
// gets a temporary CODEX_HOME with only the credentials, the model settings and entries that disable those skills.
func (codexDriver) buildQueryCommand(settings config.AgentProgram, request Request, tempDir string) (proc.Command, error) {
	userHome, tempHome := resolveUserDir("CODEX_HOME", ".codex"), filepath.Join(tempDir, "codex")
	clientConfig := settingsMap{}
	if err := readSettings(filepath.Join(userHome, "config.toml"), toml.Unmarshal, &clientConfig); err != nil {
		return proc.Command{}, err
	}
	clientConfig.retainKeys("model", "model_provider", "model_providers", "model_reasoning_effort", "openai_base_url", "chatgpt_base_url",
		"forced_login_method", "forced_chatgpt_workspace_id", "analytics", "check_for_update_on_startup")
	clientConfig["model_instructions_file"] = filepath.Join(tempHome, "system.md")
	clientConfig["skills"] = settingsMap{"config": disableUserSkills()}
	encoded, err := toml.Marshal(clientConfig)
	err = errors.Join(err,
		writePrivateFiles(tempHome, map[string]string{"config.toml": string(encoded), "schema.json": request.schemaOrDefault(), "system.md": request.systemPrompt()}),
		linkEntries(userHome, tempHome, func(name string) bool { return name == "auth.json" || name == ".env" }))
	return proc.Command{
		Args: slices.Concat(
			[]string{
				"codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--ignore-rules",
				"--output-schema", filepath.Join(tempHome, "schema.json"),
			},
			// Unlike --disable, these do not fail on a version that lacks the feature.
			repeatFlag("-c", "features.hooks=false", "features.shell_tool=false", "features.unified_exec=false", "features.view_image=false",
				"features.goals=false", "features.multi_agent=false", "features.apps=false", "features.plugins=false",
				"features.sleep_tool=false", "features.image_generation=false", "features.memories=false",
				"skills.bundled.enabled=false", "skills.include_instructions=false",
				"project_doc_max_bytes=0", "project_root_markers=[]", `web_search="disabled"`, "agents.enabled=false"),
			buildUserArgs(settings), []string{"-"}),
		Env:   []string{"CODEX_HOME=" + tempHome},
		Stdin: request.newPromptReader(),
	}, err
}

type codexSkillConfig struct {
	Path    string `toml:"path"`
	Enabled bool   `toml:"enabled"`
}

// disableUserSkills returns a config entry for each skill under ~/.agents/skills. Like Codex, it follows symlinks.
func disableUserSkills() []codexSkillConfig {
	const maxDepth = 7
	home, _ := os.UserHomeDir()
	root := filepath.Join(home, SharedSkillsDir)
	var skills []codexSkillConfig
	for depth := range maxDepth {
		matches, _ := fs.Glob(os.DirFS(root), strings.Repeat("*/", depth)+"SKILL.md")
		for _, match := range matches {
			skills = append(skills, codexSkillConfig{Path: filepath.Join(root, match)})
		}
	}
	return skills
}

type codexEvent struct {
	Type  string
	Item  struct{ Type, Text string }
	Error struct{ Message string }
	Usage struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func (codexDriver) parseOutput(output proc.Result) Result {
	var result Result
	isTurnFinished := false
	for line := range bytes.Lines(output.Stdout) {
		var event codexEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			result.Text, result.response = event.Item.Text, event.Item.Text
		case event.Type == "turn.completed":
			isTurnFinished, result.Tokens = true, result.Tokens+event.Usage.Input+event.Usage.Output
		case event.Type == "turn.failed":
			isTurnFinished, result.Failure = true, cmp.Or(event.Error.Message, "the turn failed")
		}
	}
	if !isTurnFinished {
		return newMissingResult(output)
	}
	return result
}
