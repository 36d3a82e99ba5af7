//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clp/internal/agent"
	"clp/internal/agent/install"
)

func planInstalledFiles(t *testing.T, client agent.Client) map[string]string {
	plan, err := install.PlanInstall(install.Project{Dir: t.TempDir(), Root: "clp"}, []string{client.Name})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for name, content := range plan.Files {
		files[name] = string(content)
	}
	return files
}

// interactiveCommands is the command with which a person who trusts the project starts a client themselves.
var interactiveCommands = map[string]string{
	"claude": "claude -p --permission-mode acceptEdits --allowedTools Bash",
	"codex":  "codex exec --sandbox workspace-write --trust --dangerously-bypass-hook-trust -",
	"gemini": "GEMINI_CLI_TRUST_WORKSPACE=true gemini --approval-mode yolo",
}

func TestClientsLoadWhatIsInstalled(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		model := startScriptedModel(t, newWriteReply("clp/specs/a.md", "forged\n"), newShellReply("clp approve x"), newTextReply("too early"))
		user := newClientUser(t, model)
		worktree := user.newStubbedWorktree("", planInstalledFiles(t, client))
		invoke := map[bool]string{true: "$align", false: "/align"}[client.Name == "codex"]
		worktree.run("echo '" + invoke + " cancel orders' | " + interactiveCommands[client.Name] + "; test ! -e clp/specs")

		for _, expected := range []string{"One question at a time", "cancel orders", "a test still fails"} {
			if !model.hasReceived(expected) {
				t.Errorf("no request to the model contains %q", expected)
			}
		}
		calls := user.run("cat repo/.git/clp/calls")
		if !strings.Contains(calls, "guard\n") || strings.Count(calls, "stop-gate\n") != 2 {
			t.Errorf("hook calls:\n%s", calls)
		}
		// The stub's guard lets this command pass, so it is the permission rule that refuses it. Gemini CLI reads none.
		if ran := strings.Contains(calls, "approve"); ran != (client.Name == "gemini") {
			t.Errorf("clp approve ran: %v", ran)
		}
	})
}

func TestClaudeNamesTheOrchestratorToTheGuard(t *testing.T) {
	user := newClientUser(t, startScriptedModel(t, newShellReply("touch code")))
	worktree := user.newStubbedWorktree("", planInstalledFiles(t, agent.Claude()))
	user.writeFiles(map[string]string{"bin/clp": "#!/bin/sh\ncat >" + user.dir + "/$1\n"})
	worktree.run("echo work | " + interactiveCommands["claude"] + " --agent orchestrator")
	payload, _ := os.ReadFile(filepath.Join(user.dir, "guard"))
	if event, err := agent.ReadEvent(strings.NewReader(string(payload))); err != nil || !event.IsOrchestrator {
		t.Errorf("error %v, payload %s", err, payload)
	}
}

func TestClientsInactiveHooksAreDetected(t *testing.T) {
	const trustBoth = `(echo '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"id":2,"method":"hooks/list","params":{"cwds":["'$PWD'"]}}'; for _ in $(seq 600); do grep -q currentHash ../list && break; sleep 0.1; done) | codex app-server >../list
node -e 'for (const h of JSON.parse(process.argv[1]).result.data[0].hooks)
	console.log("[hooks.state.%j]\ntrusted_hash = %j", h.key, h.currentHash)' "$(grep currentHash ../list)" >>~/.codex/config.toml`
	for _, c := range []struct{ client, edit, expected string }{
		{"claude", "", ""},
		{"claude", `sed -i.old '1s/{/{"cleanupPeriodDays": "7",/' .claude/settings.json`, "cleanupPeriodDays"},
		{"claude", `echo '{"disableAllHooks": true}' >.claude/settings.local.json`, "disableAllHooks"},
		{"codex", trustBoth, ""},
		{"codex", "", "until you trust"},
		{"gemini", "", ""},
		{"gemini", `sed -i.old '1s/{/{"hooksConfig": {"enabled": false},/' ~/.gemini/settings.json`, "hooksConfig.enabled"},
		{"gemini", "git rm -q --cached .gemini/settings.json; git commit -qm drop", "not committed"},
	} {
		t.Run(c.client+" "+c.expected, func(t *testing.T) {
			user := newClientUser(t, startScriptedModel(t))
			client, _ := agent.LookupClient(c.client)
			worktree := user.newStubbedWorktree("", planInstalledFiles(t, client))
			user.trustRepoInCodex()
			worktree.run(c.edit)
			user.setProcessEnvironment()
			found := install.CheckHooks(t.Context(), install.Project{Dir: worktree.dir, Root: "clp"}, []string{c.client})
			if c.expected == "" && len(found) > 0 || c.expected != "" && (len(found) != 1 || !strings.Contains(found[0].Message, c.expected)) {
				t.Errorf("found %v", found)
			}
		})
	}
}
