// Package doctor detects misconfigurations that would silently disable a gate or a hook.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clp/internal/agent"
	"clp/internal/agent/install"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/loop"
	"clp/internal/loop/taskprompt"
	"clp/internal/workspace/project"
	"clp/review"
)

// A Report lists the components that could be checked, and all their findings.
type Report struct {
	OK         bool         `json:"ok"`
	Components []Component  `json:"parts"`
	Findings   finding.List `json:"findings"`
}

// A Component is the result for one component, such as git or a client's hooks.
type Component struct {
	Name     string       `json:"name"`
	OK       bool         `json:"ok"`
	Findings finding.List `json:"-"`
}

func (r *Report) addComponent(name string, findings finding.List) {
	r.Components, r.Findings = append(r.Components, Component{name, !findings.Failed(), findings}), append(r.Findings, findings...).Sorted()
	r.OK = !r.Findings.Failed()
}

// Diagnose checks the project that contains dir.
func Diagnose(ctx context.Context, dir string) *Report {
	report := &Report{}
	report.addComponent("git", checkGit(git.At(ctx, dir)))
	repo, err := project.Open(ctx, dir)
	if err != nil {
		report.addComponent("settings", finding.Of(err))
		return report
	}
	defer repo.Close()
	report.addComponent("settings", checkSettings(repo))
	report.addComponent("checks", checkTestReports(repo.Settings))
	report.addComponent("agent and reviewer", checkAgents(ctx, repo))
	target := install.Project{Dir: repo.CurrentCheckout.Dir, Root: repo.Settings.Root}
	if clients := listHookClients(target, repo.Settings); clients != nil {
		report.addComponent("hooks of "+strings.Join(clients, ", "), install.CheckHooks(ctx, target, clients))
	}
	return report
}

func checkGit(repo git.Repo) finding.List {
	version, err := repo.Run("version")
	if err != nil {
		return finding.Of(err)
	}
	var major, minor int
	_, _ = fmt.Sscanf(version, "git version %d.%d", &major, &minor) // an unparsable version counts as 0.0
	if slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		return finding.List{finding.New("git-version", "this is %s, which cannot merge without a checkout", version).WithFix("install git 2.38 or later")}
	}
	_, err = repo.GetIdentity()
	return finding.Of(err)
}

func checkSettings(repo *project.Repo) finding.List {
	if err := repo.RequireAdopted(); err != nil {
		return finding.Of(err)
	}
	return repo.CompareSettings(repo.CurrentCheckout)
}

func checkTestReports(settings *config.Settings) finding.List {
	if slices.ContainsFunc(settings.Checks, func(c config.Check) bool { return c.Report != "" }) {
		return nil
	}
	return finding.List{finding.New("no-report", "no check has a report, so only a scenario's own steps can prove it").
		At(config.FileName, 0).WithFix("add the test command under checks, with report: stdout or a glob").AsWarning()}
}

func checkAgents(ctx context.Context, repo *project.Repo) (findings finding.List) {
	if settings := repo.Settings.Agent.AgentProgram; settings.IsSet() {
		findings.Add(finding.Of(agent.Preflight(ctx, settings, repo.CurrentCheckout.Dir))...)
	} else {
		findings.Add(finding.New("no-agent", "no agent is set, so clp run cannot be used").WithFix("run clp init --agent claude (or codex, gemini)").AsWarning())
	}
	findings.Add(loop.FindMissingPrograms(ctx, repo, true)...)
	if reviewer, _ := review.ResolveReviewer(repo.Settings); reviewer.Client != repo.Settings.Agent.Client {
		if client, err := agent.LookupClient(reviewer.Client); err == nil {
			findings.Add(finding.Of(client.RequireInstalled())...)
		}
	}
	_, err := taskprompt.Read(repo.CurrentCheckout.Files(), repo.Settings.Root)
	return append(findings, finding.Of(err)...)
}

// listHookClients returns the clients that have clp's hooks in target, and the configured agent.client.
func listHookClients(target install.Project, settings *config.Settings) []string {
	clients := install.ListInstalled(target)
	if configured := settings.Agent.Client; configured != "" && !slices.Contains(clients, configured) {
		clients = append(clients, configured)
	}
	return clients
}
