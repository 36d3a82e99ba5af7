package install

import (
	"context"
	"fmt"
	"path"
	"strings"

	"clp/internal/agent"
	"clp/internal/agent/actor"
)

// A clientSetup describes the files of one client, other than skills.
type clientSetup struct {
	client         agent.Client
	allowsComments bool
	listFiles      func(clientSetup, Project) []managedFile
	// checkHooks returns an error if the client would not run hooks that are declared correctly.
	checkHooks func(ctx context.Context, dir string) error
}

func newClientSetup(client agent.Client) clientSetup {
	s := map[string]clientSetup{
		"claude": {listFiles: listClaudeFiles, checkHooks: agent.CheckClaudeHooks},
		"codex":  {listFiles: listCodexFiles, checkHooks: agent.CheckCodexHooks},
		"gemini": {listFiles: listGeminiFiles, allowsComments: true, checkHooks: agent.CheckGeminiHooks},
	}[client.Name]
	s.client = client
	return s
}

func listClaudeFiles(s clientSetup, p Project) []managedFile {
	// An Edit rule covers every tool that writes; a Write rule has no effect.
	deny := []string{"Edit(/clp.yaml)"}
	for _, name := range []string{"specs/**", "glossary.md", "intent.md", "changes/archive/**"} {
		deny = append(deny, "Edit(/"+path.Join(p.Root, name)+")")
	}
	for _, tokens := range actor.PersonOnlyCommands {
		deny = append(deny, "Bash(clp "+strings.Join(tokens, " ")+" *)")
	}
	return []managedFile{
		s.buildSettingsFile(
			listEntry{[]string{"permissions", "deny"}, deny},
			defaultEntry{[]string{"env", agent.ClaudeBlockCapVariable}, agent.ClaudeBlockCap}),
		// Claude Code reports this agent's name as agent_type, by which the guard identifies the orchestrator.
		newGeneratedFile(".claude/agents/"+agent.Orchestrator+".md", loadSkill(agent.Orchestrator).content),
	}
}

func listCodexFiles(s clientSetup, p Project) []managedFile {
	var rules strings.Builder
	rules.WriteString("# " + generatedMarker + "\n")
	for _, tokens := range actor.PersonOnlyCommands {
		fmt.Fprintf(&rules, `prefix_rule(pattern=["clp", "%s"], decision="forbidden", justification="Only a person may run this. Give them the command.")`+"\n",
			strings.Join(tokens, `", "`))
	}
	return []managedFile{s.buildSettingsFile(), newGeneratedFile(".codex/rules/clp.rules", rules.String()), p.buildAgentsFile()}
}

// Gemini CLI reads no permission rules from a project, and needs a command file for each slash command.
func listGeminiFiles(s clientSetup, _ Project) []managedFile {
	managedFiles := []managedFile{s.buildSettingsFile()}
	for _, skill := range loadSkills() {
		managedFiles = append(managedFiles, newGeneratedFile(".gemini/commands/"+skill.name+".toml", fmt.Sprintf("# %s\ndescription = %q\nprompt = %q\n",
			generatedMarker, skill.summary(), "Follow this skill.\n\n@{"+skill.joinPath(s.client.SkillsDir)+"}\n\nRequest: {{args}}")))
	}
	return managedFiles
}
