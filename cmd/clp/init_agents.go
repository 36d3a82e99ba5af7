package main

import (
	"maps"
	"path/filepath"

	"clp/internal/agent/install"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/setup"
	"clp/internal/ui/terminal"
	"clp/internal/workspace/project"
)

// planAgents adds the files and the setting for agents to plan.
func planAgents(plan *setup.Plan, dir string, agents []string) (finding.List, error) {
	connection, err := install.PlanConnection(install.Project{Dir: dir, Root: plan.Settings.Root}, plan.Files[config.FileName], agents)
	maps.Copy(plan.Files, connection.Files)
	return connection.Warnings, err
}

// planWorkflow adds the GitHub workflow to plan, unless its file exists.
func (a *app) planWorkflow(plan *setup.Plan, dir string) (finding.List, error) {
	directories, err := git.At(a.ctx, dir).GetDirectories()
	if err != nil {
		return nil, err
	}
	prefix, err := filepath.Rel(directories.Top, dir)
	if prefix == "." {
		prefix = ""
	}
	addition := install.PlanMissingFiles(dir, setup.RenderGitHubWorkflow(plan.Settings, filepath.ToSlash(prefix)))
	maps.Copy(plan.Files, addition.Files)
	return addition.Warnings, err
}

func (a *app) uninstallAgents() error {
	p, err := project.Find(a.dir)
	if err != nil {
		return err
	}
	plan, err := install.PlanUninstall(install.Project{Dir: p.Dir, Root: p.Settings.Root})
	if err == nil {
		err = install.Write(p.Dir, plan.Files)
	}
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Files []string `json:"files"`
	}{append([]string{}, plan.Files.Paths()...)})
	for _, name := range plan.Files.Paths() {
		if plan.Files[name] == nil {
			a.out.Line("%s removed %s", terminal.StatusIcon(true), name)
		} else {
			a.out.Line("%s took clp's entries out of %s", terminal.StatusIcon(true), name)
		}
	}
	a.out.Line("No hook, rule or skill of clp's is left. %s and %s/ stay as they are.", config.FileName, p.Settings.Root)
	return nil
}
