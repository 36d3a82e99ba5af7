package main

import (
	"strings"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace/project"
	"clp/spec"
)

func (a *app) listCommand() *cobra.Command {
	var specs bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the open changes, or canon's specs",
		Example: "  clp list\n  clp list --specs",
		Args:    cobra.NoArgs,
		RunE: withArgs(func([]string) error {
			tree, err := a.openTree()
			if err != nil {
				return err
			}
			if specs {
				return a.listSpecs(tree)
			}
			return a.listChanges(tree)
		}),
	}
	command.Flags().BoolVar(&specs, "specs", false, "list the specs in canon")
	return command
}

type specSummary struct {
	Boundary     string `json:"boundary"`
	Requirements int    `json:"requirements"`
}

func (a *app) listSpecs(tree *changes.Tree) error {
	specs, unreadable, err := changes.MapCanon(tree, func(s *spec.Spec) specSummary { return specSummary{s.Boundary, len(s.Requirements)} })
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Specs    []specSummary `json:"specs"`
		Findings finding.List  `json:"findings"`
	}{append([]specSummary{}, specs...), unreadable.Sorted()})
	rows := make([]terminal.Row, len(specs))
	for i, s := range specs {
		rows[i] = terminal.NewRow(s.Boundary, text.Count(s.Requirements, "requirement"))
	}
	a.out.Table("", rows)
	if len(specs) == 0 {
		a.out.Line("Canon has no spec yet.")
	}
	return unreadable.Invalid()
}

type changeSummary struct {
	Name       string        `json:"name"`
	Kind       changes.Kind  `json:"kind"`
	Stage      changes.Stage `json:"stage"`
	Boundaries []string      `json:"boundaries"`
}

func summarizeChange(c *changes.Change) changeSummary {
	return changeSummary{c.Name, c.Kind(), c.Stage(), c.Boundaries()}
}

func (a *app) listChanges(tree *changes.Tree) error {
	open, err := a.listOpenChanges(tree)
	if err != nil {
		return err
	}
	summaries, rows := []changeSummary{}, []terminal.Row{}
	for _, c := range open {
		s := summarizeChange(c)
		summaries, rows = append(summaries, s), append(rows, terminal.NewRow(s.Name, string(s.Kind), string(s.Stage), strings.Join(s.Boundaries, ", ")))
	}
	a.printJSON(struct {
		Changes []changeSummary `json:"changes"`
	}{summaries})
	a.out.Table("", rows)
	if len(rows) == 0 {
		a.out.Line("No change is open. Open one with clp align <change>.")
	}
	return nil
}

// listOpenChanges returns the tree's changes, and with pull requests those that only a branch contains.
func (a *app) listOpenChanges(tree *changes.Tree) ([]*changes.Change, error) {
	open, err := tree.Changes()
	if p, _ := project.Find(a.dir); err != nil || p.Settings.Landing != config.PullRequest {
		return open, err
	}
	w, err := a.openWorkspace()
	if err != nil {
		return nil, err
	}
	locations, err := w.ListLocations()
	for _, location := range locations {
		if c := location.Tree.FindChange(location.Name); c != nil && tree.FindChange(location.Name) == nil {
			open = append(open, c)
		}
	}
	return open, err
}
