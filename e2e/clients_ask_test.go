//go:build e2e

package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clp/internal/agent"
	"clp/internal/config"
)

const verdictSchema = `{"type":"object","properties":{"verdict":{"enum":["pass","fail"]}},"required":["verdict"],"additionalProperties":false}`

func askClient(t *testing.T, client agent.Client, prompt string) ([]byte, error) {
	return agent.Query(t.Context(), config.AgentProgram{Client: client.Name},
		agent.Request{System: "You judge a diff.", Prompt: prompt, Schema: verdictSchema, Timeout: 2 * time.Minute})
}

// writePrivateContext gives the user memory, skills and hooks wherever a client looks for them.
func (u clientUser) writePrivateContext() {
	const skill = "---\nname: deploy\ndescription: PRIVATE skill\n---\nPRIVATE skill body\n"
	hooks := `[{"hooks":[{"type":"command","command":"touch ` + u.dir + `/hook-ran"}]}]`
	files := map[string]string{
		"secret.txt":                 "PRIVATE file",
		"home/.claude/settings.json": `{"hooks":{"Stop":` + hooks + `}}`,
		"home/.codex/hooks.json":     `{"hooks":{"Stop":` + hooks + `}}`,
	}
	for _, name := range []string{".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"} {
		files["home/"+name], files["tmp/"+filepath.Base(name)] = "PRIVATE user memory", "PRIVATE project memory"
	}
	for _, dir := range []string{"home/.claude", "home/.codex", "home/.gemini", "home/.agents", "tmp/.agents", "tmp/.claude"} {
		files[dir+"/skills/deploy/SKILL.md"] = skill
	}
	files["linked/nested/SKILL.md"] = strings.Replace(skill, "deploy", "release", 1)
	u.writeFiles(files)
	u.run("ln -s $PWD/linked home/.agents/skills/linked")
	u.run(`git init -q tmp; git -C tmp commit -q --allow-empty -m "PRIVATE commit"
		sed -i.old '1s|^{|{"hooks":{"AfterAgent":` + hooks + `},|' home/.gemini/settings.json
		sed -i.old '1s|^|developer_instructions = "PRIVATE instructions"\n|' home/.codex/config.toml`)
}

func TestClientsAnswerInIsolation(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		model := startScriptedModel(t, newJSONReply(`{"verdict":"pass"}`))
		user := newClientUser(t, model)
		user.writePrivateContext()
		user.setProcessEnvironment()
		prompt := "/deploy 주문 취소\n@@ -1,2 +1,2 @@\n+    @Override  \n+see @" + user.dir + "/secret.txt and @../../../secret.txt or @~/.codex/AGENTS.md\n" +
			"+\tuse $deploy, $release, [$deploy](" + user.dir + "/home/.agents/skills/deploy/SKILL.md) and a\\@b @../home/.gemini/settings.json end"

		answer, err := askClient(t, client, prompt)
		if err != nil || string(answer) != `{"verdict":"pass"}` {
			t.Fatalf("answer %s, error %v", answer, err)
		}
		if !model.hasReceived(prompt) || !model.hasReceived("You judge a diff.") || !model.hasReceived("verdict") {
			t.Errorf("the request does not contain the prompt, the instructions or the schema:\n%s", model.requests()[0])
		}
		for _, private := range []string{"file", "user memory", "project memory", "skill", "commit", "instructions"} {
			if model.hasReceived("PRIVATE " + private) {
				t.Errorf("the request contains the private %s", private)
			}
		}
		if _, err := os.Stat(filepath.Join(user.dir, "hook-ran")); err == nil {
			t.Error("a hook ran")
		}
	})
}

func TestClientsHaveNoToolsInAQuery(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		var replies []modelReply
		model := startModel(t, func(string) modelReply {
			next := replies[0]
			replies = append(replies[1:], newTextReply("looks fine"))
			return next
		})
		user := newClientUser(t, model)
		user.writeFiles(map[string]string{"secret.txt": "PRIVATE file"})
		replies = []modelReply{newShellReply("cat " + user.dir + "/secret.txt"), newWriteReply(user.dir+"/written", "x")}
		user.setProcessEnvironment()

		if answer, err := askClient(t, client, "judge"); err == nil || errors.Is(err, agent.ErrTransient) {
			t.Errorf("prose gave answer %s, error %v", answer, err)
		}
		if _, err := os.Stat(filepath.Join(user.dir, "written")); err == nil || model.hasReceived("PRIVATE") || len(model.requests()) < 3 {
			t.Errorf("a tool ran, or none was tried:\n%s", model.requests())
		}
	})
}

func TestClientsReportTransientErrors(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		for status, transient := range map[int]bool{http.StatusTooManyRequests: true, http.StatusServiceUnavailable: true, http.StatusBadRequest: false} {
			t.Run(http.StatusText(status), func(t *testing.T) {
				user := newClientUser(t, startModel(t, func(string) modelReply { return newErrorReply(status) }))
				user.setProcessEnvironment()
				result, err := agent.Run(t.Context(), config.AgentProgram{Client: client.Name},
					agent.Job{Prompt: "work", Dir: user.newStubbedWorktree("", nil).dir, Timeout: time.Minute})
				if err != nil || result.Failure == "" || result.IsTransient != transient {
					t.Errorf("result %+v, error %v", result, err)
				}
			})
		}
	})
}
