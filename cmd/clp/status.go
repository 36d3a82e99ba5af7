package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/ui/status"
	"clp/internal/ui/terminal"
)

func (a *app) statusCommand() *cobra.Command {
	var all, watch, decide bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what waits for you, and how far each change has come",
		Long: "Fits one screen: first what waits for you, oldest first, each with its command, then the changes of all worktrees.\n" +
			"It runs no tests and writes nothing to the working tree. A bare clp shows the same.",
		Example: "  clp status\n  clp status --watch\n  clp status --decide",
		Args:    cobra.NoArgs,
		RunE: withArgs(func([]string) error {
			switch {
			case watch && decide:
				return newUsageError("give one of them", "--watch and --decide cannot be combined")
			case watch:
				return a.watchStatus(all)
			case decide:
				return a.decideAll()
			}
			return a.showStatus(all)
		}),
	}
	command.Flags().BoolVarP(&all, "all", "a", false, "show everything, however many lines that takes")
	command.Flags().BoolVarP(&watch, "watch", "w", false, "keep it up to date until Ctrl-C")
	command.Flags().BoolVarP(&decide, "decide", "d", false, "prompt for each waiting item in turn")
	return command
}

func (a *app) showStatus(all bool) error {
	overview, err := a.readOverview()
	if err == nil {
		a.printJSON(overview)
		overview.Print(a.out, getLineLimit(all))
	}
	return err
}

// readOverview reads the project's current state, and closes what it opens.
func (a *app) readOverview() (*status.Overview, error) {
	nested := a.fork()
	defer nested.runCleanups()
	w, err := nested.openWorkspace()
	if err != nil {
		return nil, err
	}
	return status.Read(w)
}

// getLineLimit returns the maximum line count of the status, or 0 for no limit.
func getLineLimit(all bool) int {
	const pipeLineLimit = 40
	if all {
		return 0
	}
	_, lines, _ := term.GetSize(int(os.Stdout.Fd())) // a pipe has no size
	return cmp.Or(max(lines, 0), pipeLineLimit)
}

// watchStatus polls the overview and redraws it when it changes. A read error is fatal only before the first frame.
func (a *app) watchStatus(all bool) error {
	const interval = 2 * time.Second
	var lastFrame []byte
	for {
		started := time.Now()
		overview, err := a.readOverview()
		if a.ctx.Err() != nil {
			return nil
		} else if err != nil && lastFrame == nil {
			return err
		}
		if frame := a.renderFrame(overview, err, all); !bytes.Equal(frame, lastFrame) {
			if _, err := os.Stdout.Write(frame); err != nil {
				return err
			}
			lastFrame = frame
		}
		a.notifyWaits(false)
		select {
		case <-a.ctx.Done():
			return nil
		case <-time.After(max(interval, 4*time.Since(started))): // a large project must not keep a core busy
		}
	}
}

// renderFrame returns one update of --watch: a screen, a block of text for a pipe, or a line of JSON.
func (a *app) renderFrame(overview *status.Overview, readErr error, all bool) []byte {
	const clearScreen = "\x1b[H\x1b[2J"
	var frame bytes.Buffer
	out := terminal.NewPrinter(os.Stdout).WithOutput(&frame) // the terminal may have been resized
	if a.json {
		_ = json.NewEncoder(&frame).Encode(cmp.Or(overview, &status.Overview{Findings: finding.Of(readErr)})) // encoding an Overview cannot fail
		return secret.MaskJSON(frame.Bytes())
	}
	if out.Columns > 0 && os.Getenv("TERM") != "dumb" {
		frame.WriteString(clearScreen)
	} else {
		frame.WriteString("\n")
	}
	out.Findings(finding.Of(readErr))
	if readErr == nil {
		overview.Print(out, getLineLimit(all))
	}
	return frame.Bytes()
}
