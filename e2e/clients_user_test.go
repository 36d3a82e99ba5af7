//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clp/internal/agent"
	"clp/internal/config"
)

// A clientUser is an account made for one test: a new home, a dummy key, and
// the clients that e2e/run installed, all pointed at a scripted model.
type clientUser struct {
	// The shell's directory contains home, bin, tmp and any repositories.
	// A clp that is written into bin replaces the real one.
	shell
}

func newClientUser(t *testing.T, model *scriptedModel) clientUser {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	bin := filepath.Join(dir, "bin")
	env := []string{
		"HOME=" + filepath.Join(dir, "home"), "PATH=" + bin + ":" + binDir, "TMPDIR=" + filepath.Join(dir, "tmp"), "SHELL=/bin/bash",
		"ANTHROPIC_BASE_URL=" + model.url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_MAX_RETRIES=0",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
		"SCRIPTED_API_KEY=dummy",
		"GOOGLE_GEMINI_BASE_URL=" + model.url, "GEMINI_API_KEY=dummy",
		"COPILOT_PROVIDER_BASE_URL=" + model.url + "/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=scripted",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		`OPENCODE_CONFIG_CONTENT={"model": "scripted/scripted", "share": "disabled", "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible",
			"options": {"baseURL": "` + model.url + `/v1", "apiKey": "dummy"}, "models": {"scripted": {}}}}}`,
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true",
	}
	u := clientUser{shell{t, dir, env}}
	u.writeFiles(map[string]string{
		"tmp/.keep": "", "bin/.keep": "",
		"home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
		// The test's directories are under /tmp, which Codex's sandbox would otherwise leave open.
		"home/.codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.scripted]
name = "scripted"
base_url = "` + model.url + `/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
		"home/.gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"},
"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}, "general": {"enableAutoUpdate": false, "maxAttempts": 1}}`,
	})
	for _, name := range slices.Concat(config.ClientNames, otherClients) {
		if err := os.Symlink(getInstalledProgram(t, name), filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	return u
}

// setProcessEnvironment gives the test's own process this user's environment, and nothing else.
func (u clientUser) setProcessEnvironment() {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		u.t.Setenv(name, "") // registers the cleanup that restores it
		_ = os.Unsetenv(name)
	}
	for _, pair := range u.env {
		name, value, _ := strings.Cut(pair, "=")
		u.t.Setenv(name, value)
	}
}

func (u clientUser) trustRepoInCodex() {
	u.run(`printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD/repo" >>~/.codex/config.toml`)
}

func forEachClient(t *testing.T, test func(t *testing.T, client agent.Client)) {
	for _, client := range agent.Clients() {
		t.Run(client.Name, func(t *testing.T) { test(t, client) })
	}
}
