package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/agent"
	"clp/internal/agent/guard"
	"clp/internal/config"
	"clp/internal/gate/stopgate"
)

// isGuardHook reports whether the arguments are exactly those of an installed guard.
func isGuardHook(args []string) bool {
	return len(args) == 3 && args[0] == "guard" && args[1] == "--client" && slices.Contains(config.ClientNames, args[2])
}

// runGuard runs the guard for a command line that isGuardHook accepts.
func runGuard() error {
	client, err := agent.LookupClient(os.Args[len(os.Args)-1])
	if err != nil {
		return err
	}
	return handleToolCall(client)
}

func handleToolCall(client agent.Client) error {
	return client.WriteToolResponse(os.Stdout, guard.HandleHook(openHookInput()))
}

// openHookInput returns stdin, or an empty reader if stdin is a terminal.
func openHookInput() io.Reader {
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return strings.NewReader("")
	}
	return os.Stdin
}

func hookCommand(command *cobra.Command, run func(agent.Client) error) *cobra.Command {
	var name string
	command.Args = cobra.NoArgs
	command.Flags().StringVar(&name, "client", "", "the `client` that runs the hook: "+strings.Join(config.ClientNames, ", "))
	command.RunE = withArgs(func([]string) error {
		if name == "" {
			return newUsageError("give --client with one of "+strings.Join(config.ClientNames, ", "), "the flag --client is missing")
		}
		client, err := agent.LookupClient(name)
		if err != nil {
			return err
		}
		return run(client)
	})
	return command
}

func (a *app) guardCommand() *cobra.Command {
	return hookCommand(&cobra.Command{
		Use:   "guard --client C",
		Short: "Hook: refuse an agent's writes to canon, and person-only commands",
		Long: "An agent client runs this before each tool call, with JSON on standard input.\n" +
			"It prints nothing to allow, or a JSON block, and exits with 0.",
		Example: "  clp guard --client claude < payload.json",
	}, handleToolCall)
}

func (a *app) stopGateCommand() *cobra.Command {
	return hookCommand(&cobra.Command{
		Use:   "stop-gate --client C",
		Short: "Hook: let an agent stop only when verify passes, or the work is handed over",
		Long: "An agent client runs this when its agent is about to stop, with JSON on standard input. It blocks only an agent\n" +
			"in a change's worktree. It prints nothing for a PASS, a JSON block with the failure, or a notice of a handoff, and exits with 0.",
		Example: "  clp stop-gate --client claude < payload.json",
	}, func(client agent.Client) error {
		event, err := agent.ReadEvent(openHookInput())
		if err != nil { // fail closed: an unreadable payload must not allow the stop
			a.log.Line("clp stop-gate could not read its input, so it verifies the current directory: %v", err)
			if event.Dir, err = filepath.Abs(a.dir); err != nil {
				return err
			}
		}
		a.dir = event.Dir // notifyWaits opens this directory
		return stopgate.HandleHook(a.ctx, client, event).Write(os.Stdout)
	})
}
