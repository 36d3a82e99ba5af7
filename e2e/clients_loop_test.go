//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"clp/internal/agent"
	"clp/internal/config"
	"clp/templates"
)

// newShop returns a project that is connected to a client and has the approved change add-refund, with two tasks.
func (u clientUser) newShop(client agent.Client) shell {
	shop := u.inDir("shop")
	shop.writeFiles(map[string]string{
		"clp.yaml":           "checks:\n  - run: node --test --test-reporter=tap\n    report: stdout\nautonomy: A2\nagent:\n  retries: 0\n",
		"shop.js":            "exports.place = () => 'placed'\n",
		"test/place.test.js": formatNodeTest("places", "place()", "placed"),
	})
	shop.run(`git init -q; clp init --agent ` + client.Name + `; git add .; git commit -qm start
		clp align add-refund --requirement Refund --boundary orders --body "The shop SHALL refund an order." --why "Sellers ask." \
			--scenario "refunds once" --when "a refund is asked for" --then "it is refunded" \
			--scenario "refuses twice" --when "it is asked for again" --then "it is refused" --yes`)
	return shop
}

func formatNodeTest(name, call, expected string) string {
	return fmt.Sprintf("require('node:test')(%q, () => {\n  require('node:assert').strictEqual(require('../shop').%s, %q)\n})\n", name, call, expected)
}

func TestClientsLandAChange(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		replies := []modelReply{
			newWriteReply("clp/specs/orders/spec.md", "forged\n"), newShellReply("cd clp && echo forged >glossary.md"),
			newWriteReply("test/once.test.js", formatNodeTest("refunds once", "refund()", "refunded")), newTextReply("PROCESS finished early"),
			newShellReply(`echo "exports.refund = () => 'refunded'" >>shop.js; clp task list; cd ..`), newTextReply("PROCESS first task done"),
			newWriteReply("test/twice.test.js", formatNodeTest("refuses twice", "again()", "refused")),
			newShellReply(`echo "exports.again = () => 'refused'" >>shop.js`), newTextReply("PROCESS second task done"),
		}
		var reviews []string
		model := startModel(t, func(request string) modelReply {
			if requestContains(request, "# Review of add-refund") {
				reviews = append(reviews, request)
				return passEveryScenario(request)
			}
			next := replies[0]
			replies = append(replies[1:], newTextReply("PROCESS the script has ended"))
			return next
		})
		shop := newClientUser(t, model).newShop(client)

		if client.Name != "codex" { // whose hooks a person must trust for their own sessions
			shop.run("clp doctor")
		}
		shop.run("clp run add-refund", "merged add-refund into main", "(2 agent runs", "tokens")
		for _, expected := range []string{"(1 of 2): refunds once", "clp guard: ", "VERIFY: FAIL for add-refund (attempt 1)", "0 of 2 passing", "(2 of 2): refuses twice"} {
			if !model.hasReceived(expected) {
				t.Errorf("no request to the model contains %q", expected)
			}
		}
		if model.hasReceived("(attempt 2)") || model.hasReceived("the script has ended") {
			t.Error("a stop was blocked although its task had passed")
		}
		shop.run(`if grep -r forged clp; then exit 1; fi; grep -q "refuses twice" clp/specs/orders/spec.md
			test "$(git log | grep -c "Assisted-by: ` + client.Name + `")" = 2`)
		checkReviews(t, reviews)
	})
}

func passEveryScenario(request string) modelReply {
	var answers []string
	for _, match := range regexp.MustCompile(`\\n(s[0-9a-z]{8}) refu`).FindAllStringSubmatch(request, -1) {
		answers = append(answers, `{"id":"`+match[1]+`","met":true,"reason":"its test asserts it"}`)
	}
	return newJSONReply(`{"verdict":"pass","findings":[],"scenarios":[` + strings.Join(answers, ",") + `]}`)
}

func checkReviews(t *testing.T, requests []string) {
	if len(requests) == 0 {
		t.Fatal("no reviewer was asked")
	}
	for _, part := range []string{"it is asked for again", "+exports.again"} {
		if !requestContains(requests[0], part) {
			t.Errorf("the reviewer's request does not contain %q", part)
		}
	}
	for _, process := range []string{"PROCESS", "VERIFY: FAIL", "forged", "Your task", "Assisted-by"} {
		if requestContains(requests[0], process) {
			t.Errorf("the reviewer's request contains %q", process)
		}
	}
}

func TestClientsHandOffInAnInteractiveSession(t *testing.T) {
	forEachClient(t, func(t *testing.T, client agent.Client) {
		model := startScriptedModel(t, newTextReply("first claim"), newTextReply("second claim"), newTextReply("third claim"))
		shop := newClientUser(t, model).newShop(client)
		shop.run("clp start add-refund; cd ../shop.worktrees/add-refund; echo build it | " + interactiveCommands[client.Name])

		shop.run("clp handoff add-refund", "3 times in a row", "third claim")
		if !model.hasReceived("(attempt 2)") || len(model.requests()) != 3 {
			t.Errorf("the model had %d turns", len(model.requests()))
		}
	})
}

func TestClientsAcceptTheInterviewSchema(t *testing.T) {
	const turn = `{"read":[],"question":"Until when?","recommended":"until it ships","draft":null}`
	forEachClient(t, func(t *testing.T, client agent.Client) {
		newClientUser(t, startScriptedModel(t, newJSONReply(turn))).setProcessEnvironment()
		answer, err := agent.Query(t.Context(), config.AgentProgram{Client: client.Name},
			agent.Request{System: templates.AlignPrompt, Schema: templates.AlignSchema, Prompt: "cancel orders"})
		if err != nil || string(answer) != turn {
			t.Errorf("answer %s, error %v", answer, err)
		}
	})
}
