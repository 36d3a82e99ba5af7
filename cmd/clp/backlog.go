package main

import (
	"strings"

	"github.com/spf13/cobra"

	"clp/backlog"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace/draft"
)

func (a *app) backlogCommand() *cobra.Command {
	command := &cobra.Command{Use: "backlog", Short: "Manage requirements that are not yet started, and notes", Example: "  clp backlog list"}
	command.AddCommand(a.backlogAddCommand(), &cobra.Command{
		Use:     "list",
		Short:   "List the requirements with their status, and the notes",
		Example: "  clp backlog list --json",
		Args:    cobra.NoArgs,
		RunE:    withArgs(func([]string) error { return a.listBacklog() }),
	}, &cobra.Command{
		Use:     "note <text>",
		Short:   "Add a note to the backlog",
		Long:    "The text is stored as one plain line. In a change's worktree the note is committed with the work, and lands with it.",
		Example: "  clp backlog note \"the stock report rounds twice\"",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withArgs(func(args []string) error { return a.addNote(strings.Join(args, " ")) }),
	})
	return command
}

func (a *app) backlogAddCommand() *cobra.Command {
	var boundary, body string
	command := &cobra.Command{
		Use:     "add <name>",
		Short:   "Add a requirement",
		Example: "  clp backlog add \"Cancel an order\" --boundary orders --body \"A seller can cancel an order.\"",
		Args:    cobra.ExactArgs(1),
		RunE: withArgs(func(args []string) error {
			w, err := a.openWritableWorkspace()
			if err == nil {
				err = a.promptIfEmpty(&boundary, "Which boundary does it belong to?", "--boundary")
			}
			if err == nil {
				err = a.promptIfEmpty(&body, "What must hold?", "--body")
			}
			if err != nil {
				return err
			}
			row, err := draft.AddToBacklog(w, boundary, args[0], body)
			if err != nil {
				return err
			}
			a.printJSON(row)
			a.out.Line("%s added %s to %s", terminal.StatusIcon(true), row.Name, w.BacklogFile())
			a.out.NextCommand("clp align <change> --from %s", text.ShellQuote(row.Name))
			return nil
		}),
	}
	command.Flags().StringVar(&boundary, "boundary", "", "the business `area` that it belongs to")
	command.Flags().StringVar(&body, "body", "", "what must hold, as `text`")
	return command
}

func (a *app) listBacklog() error {
	tree, err := a.openTree()
	if err != nil {
		return err
	}
	index, err := tree.Backlog()
	if err == nil {
		err = index.Findings.Refuse()
	}
	if err != nil {
		return err
	}
	requirements, rows := []backlog.Row{}, []terminal.Row{}
	for _, entry := range index.Entries {
		requirements, rows = append(requirements, entry.Row), append(rows, terminal.NewRow(entry.Name, entry.Boundary, entry.Status()))
	}
	a.printJSON(struct {
		Requirements []backlog.Row `json:"requirements"`
		Notes        []string      `json:"notes"`
	}{requirements, append([]string{}, index.Notes...)})
	a.out.Table("", rows)
	if len(rows) == 0 {
		a.out.Line("The backlog has no requirement. Add one with clp backlog add.")
	}
	if len(index.Notes) > 0 {
		a.out.Heading("Notes")
	}
	for _, note := range index.Notes {
		a.out.Line("- %s", note)
	}
	return nil
}

func (a *app) addNote(note string) error {
	w, err := a.openWritableWorkspace()
	if err == nil {
		err = draft.AddNote(w, note)
	}
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Note string `json:"note"`
	}{note})
	a.out.Line("%s noted in %s", terminal.StatusIcon(true), w.BacklogFile())
	return nil
}
