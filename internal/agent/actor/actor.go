// Package actor tells a person from an agent, and lists the commands that only a person may run.
package actor

import (
	"cmp"
	"os"
	"slices"

	"golang.org/x/term"

	"clp/internal/finding"
)

// StartedByClp is the variable that clp sets for every agent that it starts.
const StartedByClp = "CLP_AGENT"

// exclusiveMarkers are set by a client in its agent's shell, and never by a person. Variables that
// configure a client (COPILOT_MODEL, OPENCODE_CONFIG) or that other software sets (AGENT, CODEX_VERSION) do not belong here.
var exclusiveMarkers = []string{
	StartedByClp,
	"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "AI_AGENT",
	"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI", "CODEX_SANDBOX",
	"COPILOT_CLI", "COPILOT_AGENT", "COPILOT_AGENT_SESSION_ID",
	"OPENCODE", "OPENCODE_PID",
	"GEMINI_CLI", "CURSOR_AGENT", "AUGMENT_AGENT", "JUNIE_SHIM_PATH",
}

// A person's shell may have these too, so they identify an agent only where there is no terminal.
const (
	junieDataVariable       = "JUNIE_DATA"
	terminalProgramVariable = "TERM_PROGRAM"
)

// Markers are all the variables that Detect reads.
var Markers = append(slices.Clone(exclusiveMarkers), junieDataVariable, terminalProgramVariable)

// An Actor is who runs a command. The zero value is not a person.
type Actor struct {
	isPerson bool
	// marker is the variable that identifies an agent's shell.
	marker string
}

// Detect returns the actor of this process, from its environment.
func Detect() Actor {
	hasTerminal := slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(file *os.File) bool { return term.IsTerminal(int(file.Fd())) })
	marker := findMarker(os.Getenv, hasTerminal)
	return Actor{isPerson: marker == "", marker: marker}
}

// IsPerson reports whether the actor may make a person's decisions.
func (a Actor) IsPerson() bool { return a.isPerson }

// RequirePerson refuses unless the actor is a person. action completes "only a person may".
func (a Actor) RequirePerson(action string) error {
	if a.isPerson {
		return nil
	}
	return finding.New("person-only", "only a person may %s, and this is an agent's shell (%s is set)", action, cmp.Or(a.marker, StartedByClp)).
		WithFix("ask the person to run it in their own terminal").Refuse()
}

func findMarker(getenv func(string) string, hasTerminal bool) string {
	for _, name := range exclusiveMarkers {
		if getenv(name) != "" {
			return name
		}
	}
	switch {
	case hasTerminal:
	case getenv(junieDataVariable) != "":
		return junieDataVariable
	case getenv(terminalProgramVariable) == "kiro":
		return terminalProgramVariable
	}
	return ""
}
