package install

import (
	"context"
	"slices"

	"clp/internal/agent"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/proc"
)

// CheckHooks returns the reasons that an interactive session of clients in project.Dir would not run clp's hooks. It starts Claude Code
// and Codex to query them, without calling a model. agent.Run supplies its own hooks and does not depend on this.
func CheckHooks(ctx context.Context, project Project, clients []string) finding.List {
	var findings finding.List
	if len(clients) > 0 && !proc.IsInstalled("clp") {
		findings.Add(agent.NewNotOnPathFinding())
	}
	for _, name := range clients {
		client, err := agent.LookupClient(name)
		if err != nil {
			findings.Add(finding.Of(err)...)
			continue
		}
		setup := newClientSetup(client)
		fileFindings := setup.checkHooksFile(project)
		findings.Add(fileFindings...)
		if !fileFindings.Failed() {
			findings.Add(checkCommitted(ctx, project, client)...)
		}
		if err := client.RequireInstalled(); err != nil {
			findings.Add(finding.Of(err).AsWarnings()...)
		} else if !fileFindings.Failed() {
			findings.Add(finding.Of(setup.checkHooks(ctx, project.Dir))...)
		}
	}
	return findings
}

func (s clientSetup) checkHooksFile(project Project) (findings finding.List) {
	file, fix := s.client.HooksFile, "run clp init --agent "+s.client.Name
	content, hasBOM, err := project.readFile(file)
	if err != nil {
		return finding.Of(err)
	}
	d, err := s.parseSettings(content)
	if err != nil {
		return finding.Of(err)
	}
	if hasBOM {
		findings.Add(finding.New("client-settings", "the file starts with a byte order mark, which JSON does not allow").At(file, 1).WithFix("%s", fix))
	}
	for _, hook := range s.client.Hooks() {
		if defect := (hookEntry{hook}).findDefect(d); defect != "" {
			findings.Add(finding.New("hooks-off", "%s %s", hook.Command(), defect).At(file, 0).WithFix("%s", fix))
		}
	}
	return findings
}

func checkCommitted(ctx context.Context, project Project, client agent.Client) finding.List {
	committed, _ := git.At(ctx, project.Dir).Run("cat-file", "blob", "HEAD:./"+client.HooksFile)
	if slices.ContainsFunc(client.Hooks(), func(hook agent.Hook) bool { return !hook.MatchesCommand(committed) }) {
		return finding.List{finding.New("hooks-uncommitted", "the hooks are not committed, so a session that you start in a new worktree may have none").
			At(client.HooksFile, 0).WithFix("commit the file").AsWarning()}
	}
	return nil
}
