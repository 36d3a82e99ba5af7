package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/gate/stopgate"
	"clp/internal/gate/verify"
	"clp/internal/lifecycle"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
)

func (a *app) taskCommand() *cobra.Command {
	var change, blocker string
	command := &cobra.Command{
		Use:     "task",
		Short:   "Take a contract's scenarios one at a time",
		Long:    "Tasks derive from the contract. Their states only guide the work: verify proves each scenario anew.",
		Example: "  clp task list",
	}
	command.PersistentFlags().StringVar(&change, "change", "", "the `change` (by default the current branch's)")
	// A transition command takes "[change] [task]" as well as --change.
	newTransitionCommand := func(verb, short, example string, run func(w *workspace.Workspace, s *lifecycle.Snapshot, query string) error) *cobra.Command {
		return &cobra.Command{Use: verb + " [change] [task]", Short: short, Example: "  clp task " + verb + example, Args: cobra.MaximumNArgs(2),
			RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
				s, query, err := resolveTaskArgs(w, change, args)
				if err != nil {
					return err
				}
				return run(w, s, query)
			})}
	}
	block := newTransitionCommand("block", "Record what blocks the active task, and hand the change to the person", " --blocker \"the contract contradicts itself\"",
		func(w *workspace.Workspace, s *lifecycle.Snapshot, query string) error {
			return a.blockTask(w, s, query, blocker)
		})
	block.Flags().StringVar(&blocker, "blocker", "", "what blocks it, as `text`")
	command.AddCommand(&cobra.Command{
		Use:     "list [change]",
		Short:   "List the tasks with their ids, states and evidence",
		Example: "  clp task list add-order-cancel --json",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withArgs(func(args []string) error { return a.listTasks(getFirstArg(append(args, change))) }),
	},
		newTransitionCommand("start", "Make a task the active one: the given id or title, or else the next", " s7k2m9q0d",
			a.startTask),
		newTransitionCommand("done", "Run the checks and the proof of the active task, and record whether it passes", "", a.completeTask),
		block)
	return command
}

func resolveTaskArgs(w *workspace.Workspace, change string, args []string) (s *lifecycle.Snapshot, query string, err error) {
	if change == "" && len(args) > 0 && (len(args) == 2 || w.Tree(w.CurrentCheckout.Files()).FindChange(args[0]) != nil || w.CurrentCheckout.Change() == "") {
		change, args = args[0], args[1:]
	}
	if s, err = lifecycle.LoadStarted(w, change); err != nil {
		return nil, "", err
	}
	return s, getFirstArg(args), s.CheckContract().Refuse()
}

func (a *app) listTasks(name string) error {
	view, err := a.viewChange(name)
	if err != nil {
		return err
	}
	w, err := a.openWorkspace()
	if err != nil {
		return err
	}
	c := view.Change
	merge := view.Source.Merge(c)
	if err := merge.Findings.Refuse(); err != nil {
		return err
	}
	progress, warnings := lifecycle.OpenRecords(w, c.Name).ReadProgress(merge.Tasks(c))
	passing, activated := progress.Count(lifecycle.Passing), progress.Activated()
	a.printJSON(struct {
		Change string `json:"change"`
		*lifecycle.Progress
		Passing   int          `json:"passing"`
		Activated int          `json:"activated"`
		Rate      float64      `json:"verified_completion_rate"`
		Findings  finding.List `json:"findings"`
	}{c.Name, progress, passing, activated, float64(passing) / float64(max(activated, 1)), warnings.Sorted()})
	styles := map[lifecycle.TaskState]terminal.Style{lifecycle.Passing: terminal.Green, lifecycle.Active: terminal.Cyan, lifecycle.Blocked: terminal.Red}
	var rows []terminal.Row
	for _, task := range progress.Tasks {
		note := task.Verification
		if task.Evidence != nil {
			note = task.Evidence.Result
		} else if task.Blocker != "" {
			note = task.Blocker
		}
		rows = append(rows, terminal.Row{terminal.Bold.Of(task.ID), styles[task.State].Of(string(task.State)), terminal.Plain.Of(task.Title), terminal.Dim.Of(note)})
	}
	a.out.Table("", rows)
	a.out.Findings(warnings)
	rate := ""
	if activated > 0 {
		rate = fmt.Sprintf("; verified completion %d%% (%d of %d activated)", 100*passing/activated, passing, activated)
	}
	a.out.Line("%d of %d passing%s", passing, len(progress.Tasks), rate)
	if last, _ := lifecycle.OpenRecords(w, c.Name).Verification(false).Load(); last != nil {
		if proven, _ := last.CountProven(); proven > passing {
			a.out.Line("%s", terminal.Dim.Of(fmt.Sprintf("The last verify proved %d; it needs no task to be marked.", proven)))
		}
	}
	return nil
}

func (a *app) startTask(w *workspace.Workspace, s *lifecycle.Snapshot, query string) error {
	task, err := stopgate.StartTask(w, s, query)
	if err != nil {
		return err
	}
	a.printJSON(task)
	a.out.Line("%s %s is %s: %s", terminal.StatusIcon(true), task.ID, task.State, task.Title)
	a.out.Text("  ", task.Behavior)
	a.out.NextCommand("prove it with %s, then clp task done", task.Verification)
	return nil
}

func (a *app) blockTask(w *workspace.Workspace, s *lifecycle.Snapshot, query, blocker string) error {
	task, err := stopgate.BlockTask(w, s, query, blocker)
	if err != nil {
		return err
	}
	a.printJSON(task)
	if task.ID != "" {
		a.out.Line("%s %s is %s: %s", terminal.StatusIcon(true), task.ID, task.State, task.Title)
	}
	a.out.Line("%s is handed over to the person, and an agent may now stop.", s.Name)
	return nil
}

func (a *app) completeTask(w *workspace.Workspace, s *lifecycle.Snapshot, query string) error {
	task, result, err := verify.CompleteTask(a.ctx, w, s, query, verify.Options{Progress: a.printProgress})
	if err != nil {
		return err
	}
	a.printJSON(struct {
		*lifecycle.Feature
		Findings finding.List `json:"findings"`
	}{task, result.Findings})
	a.out.Findings(result.Findings)
	a.out.Line("%s %s is %s: %s", terminal.StatusIcon(result.Passed), task.ID, task.State, task.Title)
	return exitUnlessPassed(result.Passed)
}
