package main

import (
	"sync"

	"github.com/spf13/cobra"

	"clp/internal/loop"
	"clp/internal/retro"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
)

func (a *app) runCommand() *cobra.Command {
	var all bool
	options := loop.Options{Retros: retro.Recorder{}}
	command := &cobra.Command{
		Use:   "run [change]...",
		Short: "Have an agent build approved changes, task by task, and land them",
		Long: "Each task gets a fresh agent process. clp verifies and commits each, then lands the change; what needs a person\n" +
			"waits, with exit code 3. After Ctrl-C, a kill or a handoff, run it again to resume.",
		Example: "  clp run add-order-cancel\n  clp run --all --jobs 4",
		Args:    cobra.ArbitraryArgs,
		RunE:    withArgs(func(names []string) error { return a.runLoops(names, all, options) }),
	}
	command.Flags().BoolVar(&all, "all", false, "run every approved change, in dependency order")
	command.Flags().IntVar(&options.Jobs, "jobs", 1, "work on this `number` of changes at once")
	command.Flags().BoolVar(&options.NoLand, "no-land", false, "stop when verify passes")
	return command
}

func (a *app) runLoops(names []string, all bool, options loop.Options) error {
	if options.Jobs < 1 {
		return newUsageError("give 1 or more", "--jobs is %d", options.Jobs)
	}
	if all && len(names) > 0 {
		return newUsageError("give one or the other", "--all and the names of changes cannot be combined")
	}
	w, err := a.openWritableWorkspace()
	if err != nil {
		return err
	}
	a.log.Findings(w.CheckUncommittedSettings())
	if all {
		var reverted []string
		names, reverted, err = loop.ListApproved(w)
		for _, name := range reverted {
			a.log.Line("%s is left out, because its landing was reverted; to build it again, run clp run %s", name, name)
		}
	} else if len(names) == 0 {
		names = []string{""} // the current branch's
	}
	if err != nil {
		return err
	}
	var logMutex sync.Mutex
	options.Progress = func(change, step string) {
		logMutex.Lock()
		defer logMutex.Unlock()
		a.log.Line("%s %s", terminal.Dim.Of(change+":"), step)
	}
	outcomes, err := loop.Run(a.ctx, w, names, options)
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Changes []*loop.Outcome `json:"changes"`
	}{outcomes})
	if len(outcomes) == 0 {
		a.out.Line("No approved change is left to run.")
	}
	for _, outcome := range outcomes {
		a.printOutcome(w, outcome)
	}
	return exitWith(loop.CombineExits(outcomes))
}

func (a *app) printOutcome(w *workspace.Workspace, o *loop.Outcome) {
	usage := terminal.Dim.Of("(" + text.Count(o.Agents, "agent run") + loop.FormatUsage(o.CostUSD, o.Tokens) + ")")
	switch o.Status {
	case loop.Landed, loop.Ready:
		a.printLanded(w, o.Landing)
		a.out.Line("  %s", usage)
	case loop.Passing:
		a.out.Line("%s %s passes %s", terminal.StatusIcon(true), o.Change, usage)
		a.out.NextCommand("clp land %s", o.Change)
	case loop.Failed:
		a.out.Line("%s %s failed %s", terminal.StatusIcon(false), o.Change, usage)
		a.out.Findings(o.Findings)
	default:
		for _, wait := range o.Findings {
			a.out.Line("%s %s: %s %s", terminal.Yellow.Of(string(o.Status)), o.Change, wait.String(), usage)
			a.out.Text("    ", wait.Detail)
			a.out.NextCommand("%s", wait.Fix)
		}
	}
}
