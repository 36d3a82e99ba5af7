package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/spec"
)

func (a *app) showCommand() *cobra.Command {
	var specOnly bool
	command := &cobra.Command{
		Use:     "show <name>",
		Short:   "Print a change, a boundary's spec, or a requirement",
		Example: "  clp show add-order-cancel\n  clp show orders\n  clp show \"orders/Cancel an order\"",
		Args:    cobra.ExactArgs(1),
		RunE:    withArgs(func(args []string) error { return a.showByName(args[0], specOnly) }),
	}
	command.Flags().BoolVar(&specOnly, "spec", false, "treat the name as a boundary, even if a change has it too")
	return command
}

func (a *app) showByName(name string, specOnly bool) error {
	tree, err := a.openTree()
	if err != nil {
		return err
	}
	if (specOnly || tree.FindChange(name) == nil) && changes.CheckBoundary(name) == nil {
		canon, err := tree.Spec(name)
		if err != nil {
			return err
		}
		if canon != nil {
			a.printSpec(canon)
			return nil
		}
	}
	if tree.FindChange(name) == nil {
		if occurrences, _ := tree.LocateRequirement(name); len(occurrences) > 0 {
			a.printOccurrences(occurrences, true)
			return nil
		}
	}
	view, err := a.viewChange(name)
	if err == nil {
		a.printChange(view.Change)
		return nil
	}
	if dir := tree.FindLatestArchive(name); dir != "" {
		a.printChange(tree.ReadArchived(dir))
		return nil
	}
	boundaries, _ := tree.Boundaries()
	names, _ := tree.ChangeNames()
	return finding.New("not-found", "no change, boundary or requirement is named %q", name).
		WithFix("%s", text.Suggest(name, slices.Concat(names, boundaries), "run clp list, clp list --specs or clp backlog list")).Invalid()
}

type scenarioJSON struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

type requirementJSON struct {
	Name      string         `json:"name"`
	Line      int            `json:"line"`
	Statement string         `json:"statement"`
	Scenarios []scenarioJSON `json:"scenarios"`
}

func (a *app) printSpec(canon *spec.Spec) {
	if !a.json {
		a.out.Text("", canon.Doc.Text)
		return
	}
	requirements := make([]requirementJSON, len(canon.Requirements))
	for i, r := range canon.Requirements {
		requirements[i] = requirementJSON{r.Name, r.Line, r.Statement(), []scenarioJSON{}}
		for _, s := range r.Scenarios() {
			requirements[i].Scenarios = append(requirements[i].Scenarios, scenarioJSON{spec.ID(canon.Boundary, r.Name, s.Title), s.Title, s.Text()})
		}
	}
	a.printJSON(struct {
		Boundary     string            `json:"boundary"`
		File         string            `json:"file"`
		Purpose      string            `json:"purpose"`
		Requirements []requirementJSON `json:"requirements"`
	}{canon.Boundary, canon.Doc.File, canon.Purpose, requirements})
}

func (a *app) printChange(c *changes.Change) {
	documents := map[string]string{}
	for name, content := range c.Contract {
		if strings.HasSuffix(name, ".md") {
			documents[c.File(name)] = content
		}
	}
	a.printJSON(struct {
		changeSummary
		Approval *changes.Approval `json:"approval"`
		Files    map[string]string `json:"files"`
		Findings finding.List      `json:"findings"`
	}{summarizeChange(c), c.Approval, documents, c.Findings.Sorted()})
	a.out.Line("%s  kind %s, %s", terminal.Bold.Of(c.Name), c.Kind(), c.Stage())
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		a.out.Heading("%s", name)
		a.out.Text("", documents[name])
	}
	a.out.Findings(c.Findings)
}

func (a *app) whereCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "where <requirement>",
		Short:   "Show where a requirement's body is: backlog, a change, or canon",
		Example: "  clp where \"Cancel an order\"",
		Args:    cobra.MinimumNArgs(1),
		RunE: withArgs(func(args []string) error {
			tree, err := a.openTree()
			if err != nil {
				return err
			}
			occurrences, err := tree.LocateRequirement(strings.Join(args, " "))
			if err == nil {
				a.printOccurrences(occurrences, false)
			}
			return err
		}),
	}
}

func (a *app) printOccurrences(occurrences []changes.Occurrence, withText bool) {
	a.printJSON(struct {
		Places []changes.Occurrence `json:"places"`
	}{occurrences})
	for _, s := range occurrences {
		location := s.Location
		if s.Change != "" {
			location = fmt.Sprintf("change %s (%s)", s.Change, s.Operation)
		}
		a.out.Line("%s/%s  %s  %s:%d", s.Boundary, s.Name, terminal.Bold.Of(location), s.File, s.Line)
		if withText {
			a.out.Text("", "\n"+s.Text+"\n")
		}
	}
}
