// Package agent contains the differences between Claude Code, Codex, Gemini CLI and an agent given as a command. It runs an agent
// on a job in a directory, sends one isolated query to an agent, and implements the hook protocol.
package agent

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/proc"
	"clp/internal/text"
)

// A Client is one kind of agent. Its paths are relative to the project's directory.
type Client struct {
	// Name is the value of --client, and the name of the program.
	Name, Title string
	// Package is the npm package that installs the program.
	Package   string
	HooksFile string
	SkillsDir string
	// Protected lists the files and directories through which the hooks could be disabled.
	Protected []string

	// dirVariable is the environment variable that gives a hook the session's initial directory.
	dirVariable                       string
	stopEvent, toolEvent, toolMatcher string
	timeoutUnit                       time.Duration
	driver                            driver
	// needsPermissionDecision is set if a reader of HooksFile ignores "decision" at the pre-tool event.
	needsPermissionDecision bool
	// maxPromptCharacters is the client's prompt limit, or zero for none.
	maxPromptCharacters int
}

// A driver builds a client's command lines and parses its output. It may write files to tempDir, which is removed after the
// process exits.
type driver interface {
	buildRunCommand(ctx context.Context, settings config.AgentProgram, job Job, tempDir string) (proc.Command, error)
	buildQueryCommand(settings config.AgentProgram, request Request, tempDir string) (proc.Command, error)
	parseOutput(output proc.Result) Result
}

// Clients returns the supported clients, in the order of config.ClientNames.
func Clients() []Client { return []Client{Claude(), Codex(), Gemini()} }

// LookupClient returns the client with that name.
func LookupClient(name string) (Client, error) {
	for _, client := range Clients() {
		if client.Name == name {
			return client, nil
		}
	}
	return Client{}, finding.New("unknown-client", "%q is not a supported agent client", name).
		WithFix("%s", text.Suggest(name, config.ClientNames, "use one of "+strings.Join(config.ClientNames, ", "))).Invalid()
}

// SessionDir returns, in a hook, the session's initial directory. It is "" for a client whose cwd never changes.
func (c Client) SessionDir() string { return os.Getenv(c.dirVariable) }

// RequireInstalled returns an error with the installation command if the client is not on PATH.
func (c Client) RequireInstalled() error {
	if proc.IsInstalled(c.Name) {
		return nil
	}
	return finding.New("client-missing", "%s is not on PATH", c.Name).
		WithFix("install %s: npm install -g %s", c.Title, c.Package).Invalid()
}

// resolveClient returns the client that settings select, and an error if it is not installed.
func resolveClient(settings config.AgentProgram) (Client, error) {
	switch {
	case settings.Command != "":
		return Client{Name: "command", Title: "the agent's command", driver: commandDriver{}}, nil
	case settings.Client == "":
		return Client{}, finding.New("no-agent", "no agent is set").
			WithFix("run clp init --agent claude (or codex, gemini), or set agent.command in clp.yaml").Invalid()
	}
	client, err := LookupClient(settings.Client)
	if err != nil {
		return Client{}, err
	}
	return client, client.RequireInstalled()
}

// buildUserArgs returns the arguments for settings.Model and settings.Args.
func buildUserArgs(settings config.AgentProgram) []string {
	if settings.Model == "" {
		return settings.Args
	}
	return append([]string{"--model", settings.Model}, settings.Args...)
}

// buildDefaultFlag returns flag and value, or nil if settings.Args contains flag or one of overrides.
func buildDefaultFlag(settings config.AgentProgram, flag, value string, overrides ...string) []string {
	if hasFlag(settings.Args, append(overrides, flag)...) {
		return nil
	}
	return []string{flag, value}
}

func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}
