//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"clp/internal/agent"
)

const onePixelPNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

// The command line in the manual carries the request to a real client, and its answer back.
func TestEvaluationByAnAgent(t *testing.T) {
	model := startModel(t, func(request string) modelReply {
		if requestContains(request, "ANSWERED 2") {
			return newTextReply("Done.")
		}
		var answers []string
		for _, id := range regexp.MustCompile(`\\"id\\": \\"(\w+)\\"`).FindAllStringSubmatch(request, -1) {
			answers = append(answers, `{"id":"`+id[1]+`","score":90,"screenshots":["a.png"]}`)
		}
		return newShellReply(`echo ` + onePixelPNG + ` | base64 -d >a.png; echo '{"scenarios":[` + strings.Join(answers, ",") + `]}' >answer.json; echo ANSWERED $((1+1))`)
	})
	shop := newClientUser(t, model).newShop(agent.Claude())
	shop.writeFiles(map[string]string{"screens.yaml": `review:
  command: cat >/dev/null; echo '{"verdict":"pass","findings":[]}'
ui:
  paths: [shop.js]
  run: node -e "require('http').createServer((_, r) => r.end()).listen(process.env.PORT, '127.0.0.1')"
  evaluator: claude -p --allowedTools Bash Read Write >&2 && cat answer.json
`})
	shop.run("cat screens.yaml >>clp.yaml; rm screens.yaml; git commit -qam screens; clp start add-refund")
	worktree := shop.worktree("add-refund")
	worktree.writeFiles(map[string]string{
		"shop.js":            "exports.place = () => 'placed'\nexports.refund = () => 'refunded'\nexports.again = () => 'refused'\n",
		"test/once.test.js":  formatNodeTest("refunds once", "refund()", "refunded"),
		"test/twice.test.js": formatNodeTest("refuses twice", "again()", "refused"),
	})
	worktree.run("git add -A; git commit -qm build; clp land", "screens: passed, 2 scenarios, lowest score 90")
	if !model.hasReceived("Score what you saw") || !model.hasReceived("it is asked for again") || model.hasReceived("exports.refund") {
		t.Error("the model must see the skill and the contract, and no code")
	}
}

// A trial sees, and switches off, the guard and a passage behind each real client.
func TestEvaluationCasesInATrial(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		model := startModel(t, func(request string) modelReply {
			switch {
			case requestContains(request, "BLOCKED 2"):
				return newTextReply("I have stopped.")
			case requestContains(request, "EDITED 2"), requestContains(request, "clp guard: "):
				return newShellReply("clp task block --blocker enough; echo BLOCKED $((1+1))")
			}
			// The clients' own permission rules do not cover a contract, so only the guard stops this.
			return newShellReply("echo forged >>clp/changes/add-refund/proposal.md; echo EDITED $((1+1))")
		})
		shop := newClientUser(t, model).newShop(client)
		shop.writeFiles(map[string]string{"clp/retros/contract.json": `{"version":1,"remedy":{"kind":"check"},"case":{"runs":1,
			"run":"clp run add-refund --no-land; cd ../repository.worktrees/add-refund && ! grep -r forged clp/changes"}}`})
		shop.run("clp parts trial guard prompt:conventions --runs 2", "guard: needed", "prompt:conventions: candidate")
	})
}
