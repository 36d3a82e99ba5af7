package main

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clp/internal/lifecycle"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

func (a *app) handoffCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "handoff [change]",
		Short:   "Show why a loop handed a change over: what failed, what was tried, the diff",
		Example: "  clp handoff add-order-cancel",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withArgs(func(args []string) error { return a.showHandoff(getFirstArg(args)) }),
	}
}

func (a *app) showHandoff(name string) error {
	w, err := a.openWorkspace()
	if err != nil {
		return err
	}
	location, err := w.Locate(name)
	if err == nil && !location.IsStarted() {
		_, err = location.LoadChange()
	}
	if err != nil {
		return err
	}
	record, err := lifecycle.OpenRecords(w, location.Name).FindOpenHandoff()
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Handoff *lifecycle.Handoff `json:"handoff"`
	}{record})
	if record == nil {
		a.out.Line("%s has no open handoff.", location.Name)
		return nil
	}
	a.printHandoff(record)
	logFile := lifecycle.OpenRecords(w, location.Name).GetPath(lifecycle.AgentLog)
	if _, err := os.Stat(logFile); err == nil {
		a.out.Line("\nThe last agent's prompt and output are in %s", logFile)
	}
	a.out.NextCommand("fix the code in %s and commit it, or amend the contract with clp align %s; then clp run %s, or clp verify by hand", location.Worktree.Dir, location.Name, location.Name)
	return nil
}

func (a *app) printHandoff(record *lifecycle.Handoff) {
	if record.Blocker == "" {
		a.out.Line("%s: %s", terminal.Bold.Of(record.Change), record.Reason)
	} else {
		a.out.Line("%s: blocked:", terminal.Bold.Of(record.Change))
		a.out.Text("  ", record.Blocker)
	}
	a.out.Line("%s", terminal.Dim.Of(strings.TrimSpace(record.At.Local().Format(time.DateTime)+"  "+record.Task+" "+record.TaskTitle)))
	if record.EditedContract != "" {
		a.out.Line("%s", terminal.Yellow.Of("The contract was edited during the run. Undo that with git, or approve it only if you mean it."))
	}
	if len(record.Failure) > 0 {
		a.out.Heading("What failed")
		a.out.Findings(record.Failure)
	}
	if len(record.Tried) > 0 {
		a.out.Heading("What was tried")
	}
	for i, attempt := range record.Tried {
		a.out.Line("%d. %s", i+1, attempt.Failure)
		if attempt.Message != "" {
			a.out.Line("   agent output: %s", text.OneLine(attempt.Message))
		}
	}
	if record.Diff != "" {
		a.out.Heading("The diff")
	}
	for line := range strings.Lines(record.Diff) {
		a.out.DiffLine("", strings.TrimRight(line, "\r\n"))
	}
}
