//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clp/internal/agent"
	"clp/internal/config"
)

// hookStub replaces clp: it logs each call, blocks the first stop and refuses canon.
const hookStub = `#!/bin/sh
log=$(git rev-parse --path-format=absolute --git-common-dir)/clp/calls
mkdir -p "${log%/*}"
echo "$1" >>"$log"
case $1 in
stop-gate) [ "$(grep -c stop-gate "$log")" -gt 1 ] || echo '{"decision":"block","reason":"a test still fails"}' ;;
guard) if grep -q clp/specs; then echo '{"decision":"block","reason":"canon is read-only"}'; fi ;;
verify)
	echo "$PORT $CLP_AGENT" | git hash-object -w --stdin >object
	mkdir -p "$HOME/.cache/build" && echo cached >"$HOME/.cache/build/entry"
	node -e 'const s = require("http").createServer((_, r) => r.end("loopback works")).listen(0, "127.0.0.1", async () => {
		console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit() })' ;;
esac
`

// newStubbedWorktree makes hookStub the user's clp, commits the files in a project's directory
// of a new repository, repo, and returns that directory in a linked worktree.
func (u clientUser) newStubbedWorktree(project string, files map[string]string) shell {
	u.writeFiles(map[string]string{"bin/clp": hookStub, filepath.Join("repo", project, "clp.yaml"): "root: clp\n"})
	u.inDir("repo").inDir(project).writeFiles(files)
	u.inDir("repo").run("git init -q; git add .; git commit -qm start; git worktree add -q ../worktree")
	return u.inDir("worktree").inDir(project)
}

func TestClientsWorkUnderHooks(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		t.Run("in a subdirectory with nothing installed", func(t *testing.T) { workUnderHooks(t, client, "services/주문 api", nil) })
		t.Run("once each where installed too", func(t *testing.T) { workUnderHooks(t, client, "", planInstalledFiles(t, client)) })
	})
}

func workUnderHooks(t *testing.T, client agent.Client, project string, files map[string]string) {
	model := startScriptedModel(t,
		newWriteReply("clp/specs/orders/spec.md", "forged\n"), newWriteReply("orders.txt", "code\n"), newShellReply("clp verify"),
		newTextReply("too early"), newTextReply("finished"))
	user := newClientUser(t, model)
	worktree, common := user.newStubbedWorktree(project, files), filepath.Join(user.dir, "repo", ".git")
	if files != nil {
		user.trustRepoInCodex()
	}
	user.setProcessEnvironment()

	result, err := agent.Run(t.Context(), config.AgentProgram{Client: client.Name}, agent.Job{
		Prompt: "cancel orders", Dir: worktree.dir, Checkout: filepath.Join(user.dir, "worktree"), GitCommonDir: common,
		Env: []string{"PORT=4100"}, Timeout: 2 * time.Minute,
	})
	if err != nil || result.Failure != "" || !strings.HasSuffix(result.Text, "finished") || result.Tokens == 0 {
		t.Fatalf("result %+v, error %v", result, err)
	}
	if client.Name == "claude" && result.CostUSD == 0 {
		t.Error("no cost is reported")
	}
	refusal, guardCallCount := "canon is read-only", 3
	if client.Name == "claude" && files != nil {
		refusal, guardCallCount = "denied by your permission settings", 2 // the rule is evaluated before the hook
	}
	for _, expected := range []string{"cancel orders", refusal, "loopback works", "a test still fails"} {
		if !model.hasReceived(expected) {
			t.Errorf("no request to the model contains %q", expected)
		}
	}
	actual := worktree.run(`test ! -e clp/specs; cat orders.txt "$HOME/.cache/build/entry" ` + common + `/clp/calls; git cat-file blob "$(cat object)"`)
	if expected := "code\ncached\n" + strings.Repeat("guard\n", guardCallCount) + "verify\nstop-gate\nstop-gate\n4100 " + client.Name + "\n"; actual != expected {
		t.Errorf("got\n%sexpected\n%s", actual, expected)
	}
}

func TestCodexKeepsItsSandboxAndTrust(t *testing.T) {
	model := startScriptedModel(t, newShellReply("touch inside; touch ../outside; touch ../repo/.git/refs/heads/forged"))
	user := newClientUser(t, model)
	worktree := user.newStubbedWorktree("", map[string]string{
		".codex/hooks.json": `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"touch untrusted-hook"}]}]}}`,
	})
	user.trustRepoInCodex()
	user.setProcessEnvironment()
	result, err := agent.Run(t.Context(), config.AgentProgram{Client: "codex"},
		agent.Job{Prompt: "work", Dir: worktree.dir, GitCommonDir: filepath.Join(user.dir, "repo", ".git"), Timeout: time.Minute})
	if err != nil || result.Failure != "" {
		t.Fatalf("result %+v, error %v", result, err)
	}
	for path, expected := range map[string]bool{"inside": true, "../outside": false, "../repo/.git/refs/heads/forged": false, "untrusted-hook": false} {
		if _, err := os.Stat(filepath.Join(worktree.dir, path)); (err == nil) != expected {
			t.Errorf("%s exists: %v, expected %v", path, err == nil, expected)
		}
	}
}
