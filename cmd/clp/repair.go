package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/draft"
	"clp/internal/workspace/update"
	"clp/spec"
)

func (a *app) updateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "update [change]",
		Short:   "Merge the base into a change's branch",
		Long:    "Backlog and glossary merge row by row. A conflict in code is left open in the worktree, for you to resolve and commit.",
		Example: "  clp update add-order-cancel",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			updated, err := update.MergeBaseIntoBranch(w, getFirstArg(args))
			if err != nil {
				return err
			}
			a.printJSON(struct {
				Updated bool `json:"updated"`
			}{updated})
			a.out.Line("%s the branch has all of %s", terminal.StatusIcon(true), w.Settings.Base)
			return nil
		}),
	}
}

func (a *app) resolveCommand() *cobra.Command {
	var keep string
	command := &cobra.Command{
		Use:   "resolve [change]",
		Short: "Bring a contract up to date with canon, one conflict at a time",
		Long: "Where another change has edited the same scenario, shows both texts and asks which to keep.\n" +
			"It rewrites the deltas against today's canon, so the contract needs approval again.",
		Example: "  clp resolve add-order-cancel\n  clp resolve add-order-cancel --keep change",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			if keep != "" && keep != "canon" && keep != "change" {
				return newUsageError("give --keep canon or --keep change", "--keep is %q, which is not a side", keep)
			}
			w, err := a.openWritableWorkspace()
			if err != nil {
				return err
			}
			name, resolvedParts := cmp.Or(getFirstArg(args), w.CurrentCheckout.Change()), []string{}
			if err := draft.Resolve(w, name, func(conflict spec.Conflict) (string, error) {
				resolvedParts = append(resolvedParts, conflict.Part)
				return a.resolveConflict(conflict, keep)
			}); err != nil {
				return err
			}
			a.printJSON(struct {
				Settled []string `json:"settled"`
			}{resolvedParts})
			a.out.Line("%s the contract of %s is now written against today's canon", terminal.StatusIcon(true), name)
			a.out.NextCommand("clp approve %s", name)
			return nil
		}),
	}
	command.Flags().StringVar(&keep, "keep", "", "resolve every conflict in favor of one `side`: canon or change")
	return command
}

func (a *app) resolveConflict(conflict spec.Conflict, keep string) (string, error) {
	a.out.Heading("Both changed %s", conflict.Part)
	a.out.Text("  ", conflict.FormatSides())
	if keep != "" {
		return map[string]string{"canon": conflict.Canon, "change": conflict.Delta}[keep], nil
	}
	if a.prompter == nil {
		return "", newNoTerminalError("--keep canon or --keep change")
	}
	choices := []string{"Keep this change's", "Keep canon's", "Write the two as one, in $EDITOR"}
	if conflict.IsWholeRequirement {
		choices = choices[:2]
	}
	choice, err := a.prompter.Select("Which text should the contract have?", choices...)
	if err != nil || choice < 2 {
		return []string{conflict.Delta, conflict.Canon}[choice], err
	}
	dir, err := os.MkdirTemp("", "clp-resolve-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "conflict.md")
	conflictText := "<<<<<<< canon\n" + conflict.Canon + "\n=======\n" + conflict.Delta + "\n>>>>>>> this change\n"
	if err := os.WriteFile(file, []byte(conflictText), 0o600); err != nil {
		return "", err
	}
	if err := a.prompter.Edit(file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	if err == nil && strings.Contains(string(edited), "<<<<<<<") {
		a.out.Line("The text still contains conflict markers.")
		return a.resolveConflict(conflict, keep)
	}
	return strings.TrimSpace(string(edited)), err
}

func (a *app) mendCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mend <change>",
		Short:   "Repair a change whose delta was already copied into canon",
		Long:    "Moves each ADDED requirement that canon already contains verbatim to MODIFIED. Canon does not change.",
		Example: "  clp mend add-order-cancel",
		Args:    cobra.ExactArgs(1),
		RunE: a.withWritableWorkspace(func(w *workspace.Workspace, args []string) error {
			movedNames, err := draft.RepairDeltas(w, args[0])
			if err != nil {
				return err
			}
			a.printJSON(struct {
				Mended []string `json:"mended"`
			}{movedNames})
			for _, name := range movedNames {
				a.out.Line("%s %s is now under MODIFIED", terminal.StatusIcon(true), name)
			}
			if len(movedNames) == 0 {
				a.out.Line("Canon contains no copy of a requirement that %s adds.", args[0])
			}
			a.out.NextCommand("clp check %s", args[0])
			return nil
		}),
	}
}

func (a *app) recoverCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "recover",
		Short:   "Finish or undo an interrupted write, as every command that writes does first",
		Example: "  clp recover",
		Args:    cobra.NoArgs,
		RunE: withArgs(func([]string) error {
			w, err := a.openWorkspace()
			if err != nil {
				return err
			}
			interrupted := w.HasInterruptedWrite()
			if err := w.Recover(); err != nil {
				return err
			}
			a.printJSON(struct {
				Recovered bool `json:"recovered"`
			}{interrupted})
			a.out.Line("%s no write is unfinished", terminal.StatusIcon(true))
			return nil
		}),
	}
}
