package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/retro"
	"clp/internal/setup"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

func (a *app) evaluatorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "evaluator",
		Short: "Write a screen evaluator that drives Chromium, for ui.evaluator",
		Long: "It needs Node.js and a Chromium or Chrome on PATH. It operates the controls that WHEN quotes,\n" +
			"and looks for the texts that THEN quotes. The files are yours to edit.",
		Example: "  clp evaluator",
		Args:    cobra.NoArgs,
		RunE:    a.withWritableWorkspace(func(w *workspace.Workspace, _ []string) error { return a.writeEvaluator(w) }),
	}
}

func (a *app) writeEvaluator(w *workspace.Workspace) error {
	checkout, err := retro.FindCheckout(w)
	if err != nil {
		return err
	}
	dir, edits := w.Root+"/evaluator", files.Edits{}
	err = write.EditFiles(w, checkout, "the evaluator", func(tree *changes.Tree) (_ files.Edits, err error) {
		edits, err = setup.PlanEvaluator(tree, dir)
		return edits, err
	})
	if err != nil {
		return err
	}
	command := "node " + text.ShellQuote(dir+"/evaluate.mjs")
	a.printJSON(struct {
		Files     []string `json:"files"`
		Evaluator string   `json:"evaluator"`
	}{edits.Paths(), command})
	a.out.Line("%s wrote %s. Add this to clp.yaml, and commit both on %s:", terminal.StatusIcon(true), dir, w.Settings.Base)
	a.out.Text("  ", "ui:\n  paths: [\"web/**\"]\n  run: npm start   # serves the app on $PORT\n  evaluator: "+command)
	a.out.NextCommand("npm install --prefix %s", text.ShellQuote(filepath.Join(checkout.Dir, dir)))
	return nil
}
