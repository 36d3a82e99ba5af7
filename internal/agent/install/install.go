// Package install plans the installation and removal of the files that connect agent clients to a project, and detects hooks that
// would silently not run. Only Write modifies files.
package install

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/agent"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
)

// otherAgent names any agent that reads AGENTS.md and .agents/skills. It gets no hooks.
const otherAgent = "other"

// A Project is the target of an installation.
type Project struct {
	// Dir contains clp.yaml.
	Dir string
	// Root is the spec tree, relative to Dir.
	Root string
}

// A Plan contains only the files that would change, so a repeated installation has an empty plan.
type Plan struct {
	// Files maps a path in the project to its new content, or to nil to delete it.
	Files files.Edits
	// Warnings are warnings about skipped user files and required manual steps.
	Warnings finding.List
}

// A managedFile is a file that clp owns wholly or in part. add and remove map its content to the new content; "" means that the
// file does not exist.
type managedFile struct {
	path        string
	add, remove func(content string) (string, error)
}

// errUserOwned is returned for an existing file that clp did not write, at a path that clp uses.
var errUserOwned = errors.New("the file was not written by clp")

// PlanInstall plans hooks, permission rules and skills for agents, each of which is in config.ClientNames or is "other".
func PlanInstall(project Project, agents []string) (Plan, error) {
	managedFiles, err := project.listManagedFiles(agents)
	if err != nil {
		return Plan{}, err
	}
	plan, err := project.buildPlan(managedFiles, func(file managedFile, content string) (string, error) { return file.add(content) })
	if plan.Files[agent.Codex().HooksFile] != nil {
		plan.Warnings.Add(agent.NewCodexTrustFinding().AsWarning())
	}
	return plan, err
}

// PlanUninstall plans the removal of everything that Add installs, for every agent.
func PlanUninstall(project Project) (Plan, error) {
	managedFiles, err := project.listManagedFiles(append(slices.Clone(config.ClientNames), otherAgent))
	if err != nil {
		return Plan{}, err
	}
	return project.buildPlan(managedFiles, func(file managedFile, content string) (string, error) { return file.remove(content) })
}

// ListInstalled returns the names of the clients whose project settings contain one of clp's hooks.
func ListInstalled(project Project) []string {
	var names []string
	for _, client := range agent.Clients() {
		content, _, _ := project.readFile(client.HooksFile)
		if slices.ContainsFunc(client.Hooks(), func(hook agent.Hook) bool { return hook.MatchesCommand(content) }) {
			names = append(names, client.Name)
		}
	}
	return names
}

func (p Project) listManagedFiles(agents []string) ([]managedFile, error) {
	var managedFiles []managedFile
	for _, name := range agents {
		if name == otherAgent {
			managedFiles = append(append(managedFiles, listSkillFiles(agent.SharedSkillsDir)...), p.buildAgentsFile())
			continue
		}
		client, err := agent.LookupClient(name)
		if err != nil {
			return nil, finding.Of(err)[0].
				WithFix("%s", text.Suggest(name, config.ClientNames, "use "+strings.Join(config.ClientNames, ", ")+" or "+otherAgent)).Invalid()
		}
		setup := newClientSetup(client)
		managedFiles = slices.Concat(managedFiles, listSkillFiles(client.SkillsDir), setup.listFiles(setup, p))
	}
	slices.SortStableFunc(managedFiles, func(a, b managedFile) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(managedFiles, func(a, b managedFile) bool { return a.path == b.path }), nil
}

func (p Project) buildPlan(managedFiles []managedFile, edit func(managedFile, string) (string, error)) (Plan, error) {
	plan := Plan{Files: files.Edits{}}
	for _, file := range managedFiles {
		before, hasBOM, err := p.readFile(file.path)
		if err != nil {
			return Plan{}, err
		}
		after, err := edit(file, before)
		switch {
		case errors.Is(err, errUserOwned):
			plan.Warnings.Add(newUserFileWarning(file.path))
		case err != nil:
			return Plan{}, err
		case after == before && (!hasBOM || !strings.HasSuffix(file.path, ".json")):
		case after == "":
			plan.Files[p.resolveSymlinks(file.path)] = nil
		default:
			plan.Files[p.resolveSymlinks(file.path)] = []byte(after)
		}
	}
	return plan, nil
}

func newUserFileWarning(name string) finding.Finding {
	return finding.New("install-kept", "clp did not write this file, so clp's version is not installed").
		At(name, 0).WithFix("to get clp's, rename the file and run the command again").AsWarning()
}

// resolveSymlinks returns the target of name relative to p.Dir, so that replacing a symlinked file preserves the link.
func (p Project) resolveSymlinks(name string) string {
	dir, dirErr := filepath.EvalSymlinks(p.Dir)
	file, fileErr := filepath.EvalSymlinks(filepath.Join(p.Dir, name))
	relative, err := filepath.Rel(dir, file)
	if errors.Join(dirErr, fileErr, err) != nil {
		return name
	}
	return filepath.ToSlash(relative)
}

// readFile returns the decoded content of name. hasBOM reports a byte order mark, which the clients' JSON parsers reject.
func (p Project) readFile(name string) (content string, hasBOM bool, err error) {
	raw, err := files.NewDir(p.Dir).Read(name)
	if err != nil {
		return "", false, err
	}
	content, err = text.Decode(name, raw)
	return content, content != string(raw), err
}
