//go:build e2e

package e2e

import (
	"testing"

	"clp/internal/agent"
)

// otherClients are those that clp does not start, but that a person may use in a project.
var otherClients = []string{"copilot", "opencode"}

// approveScript approves from a file, which the guard does not read, so only the shell's markers can refuse it.
const approveScript = "clp align tidy --kind S --cause Long --direction Split --impact None --draft\nclp approve tidy --yes\n"

func assertModelReceived(t *testing.T, model *scriptedModel, expectedTexts ...string) {
	t.Helper()
	for _, expected := range expectedTexts {
		if !model.hasReceived(expected) {
			t.Errorf("no request to the model contains %q", expected)
		}
	}
}

func TestCopilotRunsClaudesHooks(t *testing.T) {
	for modelName, forgeCanon := range map[string]modelReply{
		"scripted": newWriteReply("clp/specs/forged.md", "forged\n"),
		// Copilot CLI gives a GPT model apply_patch instead of create.
		"gpt-5.5": newPatchReply("*** Begin Patch\n*** Add File: clp/specs/forged.md\n+forged\n*** End Patch\n"),
	} {
		t.Run(modelName, func(t *testing.T) {
			model := startScriptedModel(t, forgeCanon, newShellReply("clp waive add-refund"), newShellReply("cd ../../shop && sh ../approve.sh"))
			user := newClientUser(t, model)
			user.writeFiles(map[string]string{
				"approve.sh":                approveScript,
				"home/.copilot/config.json": encodeJSON(jsonObject{"trustedFolders": []string{user.dir}}),
			})
			shop := user.newShop(agent.Claude())
			shop.run(`clp start add-refund; cd ../shop.worktrees/add-refund
				COPILOT_MODEL=` + modelName + ` copilot -p work --allow-all-tools --allow-all-paths; test ! -e clp/specs/forged.md`)

			assertModelReceived(t, model, "canon changes only when a change lands", "clp guard: only a person may run clp waive",
				"(COPILOT_CLI is set)", "VERIFY: FAIL for add-refund (attempt 2)")
			shop.run("clp handoff add-refund", "3 times in a row")
			// The person's shell has the variables that configure each client.
			shop.run("clp approve tidy --yes")
		})
	}
}

func TestOpenCodeCannotApprove(t *testing.T) {
	model := startScriptedModel(t, newShellReply("sh ../approve.sh"))
	user := newClientUser(t, model)
	user.writeFiles(map[string]string{"approve.sh": approveScript})
	// With --title, OpenCode does not request one from the model.
	user.newShop(agent.Claude()).run("opencode run --title test work; test -d clp/changes/tidy; test ! -e clp/changes/tidy/approval.json")
	assertModelReceived(t, model, "(OPENCODE is set)")
}
