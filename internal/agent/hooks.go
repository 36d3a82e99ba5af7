package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"clp/internal/config"
	"clp/internal/finding"
)

// Hook timeouts. A client allows the event when a hook times out, so stop-gate must respond within StopTimeout.
const (
	StopTimeout  = config.MaxVerifyTimeout + 5*time.Minute
	guardTimeout = 30 * time.Second
)

// A Hook is one of clp's two hooks, as a client's settings declare it.
type Hook struct {
	Event string
	Group HookGroup
	// invocation is clp with its arguments, which Command may wrap.
	invocation string
}

// A HookGroup is an entry in the list under an event's name.
type HookGroup struct {
	Matcher  string    `json:"matcher,omitempty"`
	Handlers []Handler `json:"hooks"`
}

// A Handler is a command that a client runs at an event.
type Handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// Timeout is in the client's timeoutUnit.
	Timeout float64 `json:"timeout,omitempty"`
}

// Command is the shell line that the hook runs.
func (h Hook) Command() string { return h.Group.Handlers[0].Command }

// MatchesCommand reports whether command invokes this hook, possibly with a directory before clp or additional flags.
func (h Hook) MatchesCommand(command string) bool {
	return strings.Contains(strings.ReplaceAll(command, "clp.exe ", "clp "), h.invocation)
}

// IsShadowed reports whether the command would not start clp on this operating system.
// On Windows clients run hooks in PowerShell, where clp is a read-only alias of Clear-ItemProperty.
func (h Hook) IsShadowed(command string) bool {
	return h.Command() != h.invocation && strings.HasPrefix(strings.TrimSpace(command), "clp ")
}

// Hooks returns stop-gate and guard.
func (c Client) Hooks() []Hook { return c.buildHooks(runtime.GOOS == "windows") }

// buildHooks wraps each command in sh -c if useShell is set, which avoids PowerShell's alias. clp.exe would too, but the settings
// file is committed, and that name would disable the hooks on every other operating system.
func (c Client) buildHooks(useShell bool) []Hook {
	buildHook := func(event, matcher, name string, timeout time.Duration) Hook {
		invocation := "clp " + name + " --client " + c.Name
		handler := Handler{"command", invocation, float64(timeout / c.timeoutUnit)}
		if useShell {
			handler.Command = "sh -c '" + invocation + "'"
		}
		return Hook{event, HookGroup{matcher, []Handler{handler}}, invocation}
	}
	return []Hook{
		buildHook(c.stopEvent, "", "stop-gate", StopTimeout),
		buildHook(c.toolEvent, c.toolMatcher, "guard", guardTimeout),
	}
}

// buildSessionHooks returns the hooks for one run in dir. A client runs a hook that is declared
// twice only once if the commands are equal, so they match those that were installed on Windows.
func (c Client) buildSessionHooks(dir string) []Hook {
	installed, _ := os.ReadFile(filepath.Join(dir, c.HooksFile))
	hooks := c.buildHooks(true)
	if strings.Contains(string(installed), hooks[0].Command()) {
		return hooks
	}
	return c.Hooks()
}

// buildHookSettings returns the value of the "hooks" setting for a run in dir.
func (c Client) buildHookSettings(dir string) map[string][]HookGroup {
	settings := map[string][]HookGroup{}
	for _, hook := range c.buildSessionHooks(dir) {
		settings[hook.Event] = []HookGroup{hook.Group}
	}
	return settings
}

func newHooksDisabledFinding(c Client, reason string) finding.Finding {
	return finding.New("hooks-off", "%s would not run clp's hooks: %s", c.Title, reason)
}
