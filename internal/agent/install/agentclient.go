package install

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
)

// setClient inserts agent.client into raw, a clp.yaml that names no agent, and preserves every other byte.
func setClient(raw []byte, client string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(raw, &document); err != nil {
		return nil, err
	}
	newline := detectNewline(string(raw))
	lines := strings.Split(strings.TrimSuffix(string(raw), newline), newline)
	var key, value *yaml.Node
	if len(document.Content) > 0 {
		key, value = findYAMLEntry(document.Content[0], "agent")
	}
	if key == nil {
		lines = append(lines, "", "agent:", "  client: "+client)
	} else {
		lines = insertClientLine(lines, key, value, client)
	}
	edited := []byte(strings.Join(lines, newline) + newline)
	if settings, err := config.Parse(edited); err != nil || settings.Agent.Client != client {
		return nil, finding.New("settings", "cannot insert agent.client: %s into this YAML layout", client).At(config.FileName, 0).
			WithFix("write client: %s under agent:, and run this again", client).Invalid()
	}
	return edited, nil
}

func insertClientLine(lines []string, key, value *yaml.Node, client string) []string {
	if value.Style == yaml.FlowStyle {
		lines[value.Line-1] = strings.Replace(lines[value.Line-1], "{", "{client: "+client+", ", 1)
		return lines
	}
	indent := key.Column + 1
	if len(value.Content) > 0 {
		indent = value.Content[0].Column - 1
	}
	return slices.Insert(lines, key.Line, strings.Repeat(" ", indent)+"client: "+client)
}

func findYAMLEntry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if len(pair) == 2 && strings.EqualFold(pair[0].Value, name) {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// PlanConnection plans Add, and sets agent.client to the first client in agents if the project has no agent. settings is the clp.yaml
// that is about to be written, or nil to read the existing file.
func PlanConnection(project Project, settings []byte, agents []string) (Plan, error) {
	plan, err := PlanInstall(project, agents)
	clientIndex := slices.IndexFunc(agents, func(name string) bool { return name != otherAgent })
	if err != nil || clientIndex < 0 {
		return plan, err
	}
	if settings == nil {
		if settings, err = files.NewDir(project.Dir).Read(config.FileName); err != nil {
			return plan, err
		}
	}
	current, err := config.Parse(settings)
	switch {
	case err != nil:
	case !current.Agent.IsSet():
		plan.Files[project.resolveSymlinks(config.FileName)], err = setClient(settings, agents[clientIndex])
	case !slices.Contains(agents, current.Agent.Client):
		plan.Warnings.Add(finding.New("install-kept", "clp run keeps the agent that is already set").At(config.FileName, 0).
			WithFix("to change it, write client: %s under agent:", agents[clientIndex]).AsWarning())
	}
	return plan, err
}
