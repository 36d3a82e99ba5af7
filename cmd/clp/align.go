package main

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/ui/interview"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/draft"
)

type alignOptions struct {
	changes.Answers
	approval       approveOptions
	draft, noAgent bool
}

func (a *app) alignCommand() *cobra.Command {
	var options alignOptions
	command := &cobra.Command{
		Use:   "align <change>",
		Short: "Turn an idea into an approved contract, one question at a time",
		Long: "Asks what the change is about, why, and for its scenarios; collects new terms; shows the contract\n" +
			"as a diff against canon; and asks for approval. Ctrl-C loses no answer: run it again to resume.\n" +
			"With an agent configured, the agent asks and drafts, and you still approve. Each flag answers one question.",
		Example: "  clp align add-order-cancel\n  clp align add-order-cancel --from \"Cancel an order\" --draft\n" +
			"  clp align fix-rounding --kind S --bug --cause \"float totals\" --direction \"use cents\" --impact \"invoices\" --yes --start",
		Args: cobra.ExactArgs(1),
		RunE: withArgs(func(args []string) error { return a.runAlign(args[0], options) }),
	}
	flags := command.Flags()
	flags.BoolVar(&options.draft, "draft", false, "create the draft without prompting")
	flags.BoolVar(&options.noAgent, "no-agent", false, "use the built-in questions, even if an agent is configured")
	flags.StringVar(&options.Kind, "kind", "", "the `kind`: explore, S, M or L (by default the smallest that the deltas allow)")
	flags.StringArrayVar(&options.From, "from", nil, "take this `requirement` from the backlog; repeatable")
	flags.StringArrayVar(&options.Modify, "modify", nil, "change this `requirement` of canon; repeatable")
	flags.StringVar(&options.Requirement, "requirement", "", "add a new requirement of this `name`, with --boundary and --body; or select the one that gets the scenarios")
	flags.StringVar(&options.Boundary, "boundary", "", "the new requirement's `boundary`; alone, it creates an empty delta")
	flags.StringVar(&options.Body, "body", "", "what must hold, as `text`")
	flags.StringVar(&options.Why, "why", "", "why the change is needed, as `text`")
	flags.StringArrayVar(&options.Scenarios, "scenario", nil, "a scenario's `title`; repeatable, each with a --when and a --then")
	flags.StringArrayVar(&options.Whens, "when", nil, "what happens, as `text`")
	flags.StringArrayVar(&options.Thens, "then", nil, "what must be true afterwards, as `text`; an existing scenario keeps its other steps")
	flags.StringArrayVar(&options.Scope, "scope", nil, "a `glob` of the files that it may touch; repeatable")
	flags.StringArrayVar(&options.After, "after", nil, "a `change` that must land first; repeatable")
	flags.BoolVar(&options.Bug, "bug", false, "kind S: it fixes a bug, so a reproduction test must prove it")
	flags.StringVar(&options.Cause, "cause", "", "kind S: the cause, as `text`")
	flags.StringVar(&options.Direction, "direction", "", "kind S: how it will be fixed, as `text`")
	flags.StringVar(&options.Impact, "impact", "", "kind S: what else it affects, as `text`")
	flags.StringVar(&options.Question, "question", "", "kind explore: the question, as `text`")
	flags.StringVar(&options.Decisions, "decisions", "", "kind L: the design's decisions, as `text`")
	flags.StringVar(&options.Files, "files", "", "kind L: the design's files, as `text`")
	options.approval.registerFlags(command)
	command.MarkFlagsMutuallyExclusive("draft", "yes")
	return command
}

func (a *app) runAlign(name string, options alignOptions) error {
	if err := changes.CheckName(name); err != nil {
		return err
	}
	if !options.draft {
		if err := a.actor.RequirePerson("run clp align without --draft"); err != nil {
			return err
		}
		if a.prompter == nil && !options.approval.yes {
			return newNoTerminalError("--draft to create the draft, or the answers as flags with --yes")
		}
	}
	w, err := a.openWritableWorkspace()
	if err != nil {
		return err
	}
	if options.draft || options.HasAny() {
		if err := draft.Edit(w, name, options.Apply); err != nil {
			return err
		}
	}
	if options.draft {
		return a.printDraft(w, name)
	}
	if !options.approval.yes {
		if ready, err := a.runInterview(w, name, !options.noAgent && w.Settings.Agent.IsSet()); !ready {
			return err
		}
	}
	return a.approveContract(w, name, options.approval)
}

func (a *app) runInterview(w *workspace.Workspace, name string, withAgent bool) (ready bool, err error) {
	a.out.Line("%s  %s", terminal.Bold.Of(name), terminal.Dim.Of("Each answer is saved as you give it; Ctrl-C stops."))
	iv := &interview.Interview{Workspace: w, Name: name, Actor: a.actor, Prompter: a.prompter, Out: a.out}
	if withAgent {
		err = iv.RunWithAgent(a.ctx)
	}
	if err == nil {
		ready, err = iv.Run()
	}
	if !ready && (err == nil || errors.Is(err, terminal.ErrInterrupted)) {
		a.out.Line("Your answers are saved.")
		a.out.NextCommand("clp align %s", name)
	}
	return ready, err
}

func (a *app) printDraft(w *workspace.Workspace, name string) error {
	location, err := w.Locate(name)
	if err != nil {
		return err
	}
	c, err := location.LoadChange()
	if err != nil {
		return err
	}
	a.printJSON(struct {
		changeSummary
		Dir string `json:"dir"`
	}{summarizeChange(c), filepath.Join(location.Worktree.Dir, c.Dir)})
	a.out.Line("%s the draft of %s is in %s", terminal.StatusIcon(true), c.Name, c.Dir)
	for _, delta := range c.Deltas {
		a.out.Line("  its scenarios go in %s", delta.Doc.File)
	}
	if len(c.Deltas) == 0 && cmp.Or(c.Proposal.Kind, changes.Medium) != changes.Small && c.Kind() != changes.Explore {
		a.out.Line("  its deltas go in %s", w.DeltaFile(c.Name, "<boundary>"))
	}
	a.out.NextCommand("clp check %s, then a person runs clp approve %s", c.Name, c.Name)
	return nil
}
