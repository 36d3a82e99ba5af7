package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clp/internal/config"
	"clp/internal/proc"
)

// Gemini returns Gemini CLI.
func Gemini() Client {
	return Client{
		Name: "gemini", Title: "Gemini CLI", Package: "@google/gemini-cli",
		HooksFile: ".gemini/settings.json", SkillsDir: SharedSkillsDir,
		Protected: []string{".gemini/settings.json"},
		stopEvent: "AfterAgent", toolEvent: "BeforeTool", toolMatcher: "write_file|replace|run_shell_command|mcp_.*",
		timeoutUnit: time.Millisecond, driver: geminiDriver{}, dirVariable: "GEMINI_PROJECT_DIR",
	}
}

type geminiDriver struct{}

// --skip-trust would also start Gemini CLI, but without the project's settings.
const geminiTrustEnv = "GEMINI_CLI_TRUST_WORKSPACE=true"

func resolveGeminiDir() string {
	return filepath.Join(resolveUserDir("GEMINI_CLI_HOME", ""), ".gemini")
}

// CheckGeminiHooks returns an error if the user's settings or those in dir disable clp's hooks.
func CheckGeminiHooks(_ context.Context, dir string) error {
	var disabledErr error
	for _, file := range []string{filepath.Join(resolveGeminiDir(), "settings.json"), filepath.Join(dir, Gemini().HooksFile)} {
		var settings struct {
			HooksConfig struct {
				Enabled  *bool
				Disabled []string
			}
		}
		if err := readSettings(file, decodeCommentedJSON, &settings); err != nil {
			return err
		}
		for _, hook := range Gemini().Hooks() {
			if slices.ContainsFunc(settings.HooksConfig.Disabled, hook.MatchesCommand) {
				return newHooksDisabledFinding(Gemini(), "hooksConfig.disabled lists "+hook.Command()).At(file, 0).WithFix("remove it from the list").Invalid()
			}
		}
		if enabled := settings.HooksConfig.Enabled; enabled != nil && *enabled {
			disabledErr = nil
		} else if enabled != nil {
			disabledErr = newHooksDisabledFinding(Gemini(), "hooksConfig.enabled is false").At(file, 0).WithFix("remove that setting").Invalid()
		}
	}
	return disabledErr
}

// Gemini CLI has no flag that adds hooks, so it gets a temporary home with links to the user's files and its own settings.json. A
// hook that is declared twice runs once.
func (geminiDriver) buildRunCommand(ctx context.Context, settings config.AgentProgram, job Job, tempDir string) (proc.Command, error) {
	clientSettings, err := readGeminiSettings()
	if err := cmp.Or(err, CheckGeminiHooks(ctx, job.Dir)); err != nil {
		return proc.Command{}, err
	}
	hooks, _ := clientSettings["hooks"].(map[string]any)
	if hooks == nil {
		hooks = settingsMap{}
	}
	for _, hook := range Gemini().buildSessionHooks(job.Dir) {
		groups, _ := hooks[hook.Event].([]any)
		hooks[hook.Event] = append(groups, hook.Group)
	}
	clientSettings["hooks"] = hooks
	tempHome := filepath.Join(tempDir, ".gemini")
	err = errors.Join(
		writePrivateFiles(tempHome, map[string]string{"settings.json": encodeJSON(clientSettings)}),
		linkEntries(resolveGeminiDir(), tempHome, func(name string) bool { return name != "settings.json" }),
		linkEntries(filepath.Dir(resolveGeminiDir()), tempDir, func(name string) bool { return name == ".agents" || name == ".env" }))
	return proc.Command{
		Args: slices.Concat(
			[]string{"gemini", "--output-format", "json"},
			buildDefaultFlag(settings, "--approval-mode", "yolo", "--yolo", "-y"),
			repeatFlag("--include-directories", job.listWritableDirs()...),
			buildUserArgs(settings)),
		Env: []string{geminiTrustEnv, "GEMINI_CLI_HOME=" + tempDir},
	}, err
}

func (geminiDriver) buildQueryCommand(settings config.AgentProgram, request Request, tempDir string) (proc.Command, error) {
	clientSettings, err := readGeminiSettings()
	if err != nil {
		return proc.Command{}, err
	}
	clientSettings.retainKeys("security", "model", "privacy", "telemetry")
	clientSettings["general"] = settingsMap{"enableAutoUpdate": false}
	clientSettings["hooksConfig"] = settingsMap{"enabled": false}
	clientSettings["skills"] = settingsMap{"enabled": false}
	// With no boundary markers, Gemini CLI does not search parent directories for memory files.
	clientSettings["context"] = settingsMap{"memoryBoundaryMarkers": []string{}, "includeDirectoryTree": false}
	tempHome := filepath.Join(tempDir, "home", ".gemini")
	credentialFiles := []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env"}
	err = errors.Join(
		writePrivateFiles(tempHome, map[string]string{
			"settings.json": encodeJSON(clientSettings),
			"system.md":     request.systemPrompt() + "\n\nAnswer with one JSON object and nothing else. Its JSON Schema:\n" + request.schemaOrDefault(),
			"no-tools.toml": "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n",
		}),
		linkEntries(resolveGeminiDir(), tempHome, func(name string) bool { return slices.Contains(credentialFiles, name) }))
	return proc.Command{
		Args: slices.Concat(
			[]string{"gemini", "--output-format", "json", "--extensions", "none", "--policy", filepath.Join(tempHome, "no-tools.toml")},
			buildUserArgs(settings)),
		Env:   []string{geminiTrustEnv, "GEMINI_CLI_HOME=" + filepath.Dir(tempHome), "GEMINI_SYSTEM_MD=" + filepath.Join(tempHome, "system.md")},
		Stdin: request.newPromptReader(),
	}, err
}

func readGeminiSettings() (settingsMap, error) {
	settings := settingsMap{}
	err := readSettings(filepath.Join(resolveGeminiDir(), "settings.json"), decodeCommentedJSON, &settings)
	return settings, err
}

// expandGeminiPath returns each path to which Gemini CLI may resolve a tool's path parameter.
func expandGeminiPath(path string) []string {
	stripped := strings.TrimPrefix(path, "file://")
	if reference, ok := strings.CutPrefix(path, "@"); ok {
		stripped = strings.TrimLeft(reference, "/")
	}
	decoded, _ := url.PathUnescape(stripped)
	return slices.Compact([]string{path, stripped, cmp.Or(decoded, stripped)})
}

type geminiResult struct {
	Response *string
	Error    *struct {
		Message string
		Code    any
	}
	Stats struct {
		Models map[string]struct{ Tokens struct{ Total int } }
	}
}

func (geminiDriver) parseOutput(output proc.Result) Result {
	var record geminiResult
	if json.Unmarshal(output.Stdout, &record) != nil {
		// On an error, the JSON record is at the end of stderr, after the log.
		_ = json.Unmarshal(output.Stderr[bytes.LastIndex(output.Stderr, []byte("\n{\n"))+1:], &record)
	}
	var result Result
	switch {
	case record.Error != nil:
		result.Failure = fmt.Sprintf("%s (code %v)", record.Error.Message, record.Error.Code)
	case record.Response == nil:
		return newMissingResult(output)
	default:
		result.Text, result.response = *record.Response, stripCodeFence(*record.Response)
	}
	for _, model := range record.Stats.Models {
		result.Tokens += model.Tokens.Total
	}
	return result
}

// stripCodeFence removes a Markdown code fence around the whole response. Gemini CLI has no schema flag, so models add one.
func stripCodeFence(response string) string {
	inner, hasOpeningFence := strings.CutPrefix(strings.TrimSpace(response), "```")
	inner, hasClosingFence := strings.CutSuffix(inner, "```")
	if !hasOpeningFence || !hasClosingFence {
		return response
	}
	return strings.TrimPrefix(inner, "json")
}
