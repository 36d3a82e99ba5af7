package main

import (
	"fmt"
	"slices"

	"clp/internal/finding"
	"clp/internal/lifecycle"
)

// decideAll prompts once for each waiting item. It rereads the overview each time, since one decision can create another item.
func (a *app) decideAll() error {
	const skip, stop = 1, 2
	if a.prompter == nil {
		return newNoTerminalError("each command that clp status lists")
	}
	offered := map[string]bool{}
	for {
		overview, err := a.readOverview()
		if err != nil {
			return err
		}
		remaining := slices.DeleteFunc(slices.Clone(overview.Waiting), func(item lifecycle.Wait) bool { return offered[item.Command] })
		if len(remaining) == 0 {
			a.out.Line("")
			overview.Print(a.out, getLineLimit(false))
			return nil
		}
		item := remaining[0]
		offered[item.Command] = true
		a.out.Heading("%s: %s (%d more after this)", item.Change, item.Kind, len(remaining)-1)
		a.out.Text("  ", item.Summary)
		choice, err := a.prompter.Select(fmt.Sprintf("Run %s?", item.Command), "Look at it", "Skip", "Stop")
		if err != nil || choice == stop {
			return err
		} else if choice == skip {
			continue
		}
		// The nested command prints its own result, and its failure does not end the loop.
		if a.fork().execute(item.Args) == exitInterrupted {
			return exitWith(finding.Outcome(exitInterrupted))
		}
	}
}
