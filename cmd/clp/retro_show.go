package main

import (
	"fmt"
	"strings"
	"time"

	"clp/internal/retro"
	"clp/internal/retro/parts"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
)

func (a *app) listRetros() error {
	w, err := a.openWorkspace()
	if err != nil {
		return err
	}
	retros, err := retro.ListAll(w)
	if err != nil {
		return err
	}
	failures, err := retro.ListUnassignedFailures(w, retros)
	if err != nil {
		return err
	}
	checkout, err := retro.FindCheckout(w)
	if err != nil {
		return err
	}
	reading, err := parts.MeasureContext(checkout.Files(), w.Layout)
	if err != nil {
		return err
	}
	groups := retro.GroupFailures(failures)
	a.printJSON(struct {
		Retros  []retro.Retro     `json:"retros"`
		Groups  [][]retro.Failure `json:"groups"`
		Reading retro.ContextSize `json:"reading"`
	}{retros, groups, reading})
	next := a.printRetros(retros)
	a.printFailureGroups(groups)
	if len(groups) > 0 && next == "" {
		next = "clp retro open " + groups[0][0].ID
	}
	if len(retros)+len(groups) == 0 {
		a.out.Line("No handoff, failed review, failed evaluation or defect is on record.")
	}
	a.out.Line("The agent must read %d bytes: prompt %d, instructions %d, skills %d, intent %d, glossary %d.",
		reading.Total, reading.Prompt, reading.Instructions, reading.Skills, reading.Intent, reading.Glossary)
	if next != "" {
		a.out.NextCommand("%s", next)
	}
	return nil
}

// printRetros prints a table of retros, and returns the next command of the oldest open one.
func (a *app) printRetros(retros []retro.Retro) (next string) {
	var rows []terminal.Row
	for _, r := range retros {
		stage := terminal.Yellow.Of("open")
		switch {
		case r.Remedy != nil:
			stage = terminal.Dim.Of("remedy: " + string(r.Remedy.Kind))
		case r.Dismissed != nil:
			stage = terminal.Dim.Of("dismissed")
		case next == "":
			next = r.NextCommand()
		}
		rows = append(rows, terminal.Row{terminal.Plain.Of(r.Name), stage, terminal.Plain.Of(text.Count(len(r.Failures), "failure")), terminal.Plain.Of(r.Title)})
	}
	if len(rows) > 0 {
		a.out.Heading("Retros")
		a.out.Table("  ", rows)
	}
	return next
}

func (a *app) printFailureGroups(groups [][]retro.Failure) {
	var rows []terminal.Row
	for _, group := range groups {
		origin := group[0].Change
		if len(group) > 1 {
			origin += fmt.Sprintf(" and %d like it", len(group)-1)
		}
		rows = append(rows, terminal.NewRow(group[0].ID, string(group[0].Source), origin, group[0].Summary))
	}
	if len(rows) > 0 {
		a.out.Heading("Failures with no retro")
		a.out.Table("  ", rows)
	}
}

func (a *app) showRetro(name string) error {
	w, err := a.openWorkspace()
	if err != nil {
		return err
	}
	r, err := retro.Find(w, name)
	if err != nil {
		return err
	}
	a.printJSON(r)
	a.printRetro(w, *r)
	return nil
}

func (a *app) printRetro(w *workspace.Workspace, r retro.Retro) {
	a.out.Heading("%s (%s)", r.Name, text.Count(len(r.Failures), "failure"))
	for _, failure := range r.Failures {
		a.out.Line("  %s %s of %s: %s", terminal.Dim.Of(failure.At.Format(time.DateOnly)), string(failure.Source), failure.Change, failure.Summary)
		a.out.Text("      ", strings.Join(failure.Evidence, "\n"))
		for _, name := range failure.Screenshots {
			a.out.Line("      %s/%s", retro.GetDirectory(w), name)
		}
	}
	for _, cause := range r.Causes() {
		a.out.Line("  cause: %s", cause)
	}
	if r.Case != nil {
		a.out.Line("  case: %s (failed %d of %s)", r.Case.Run, r.Case.Failed, text.Count(r.Case.Runs, "run"))
	}
	switch {
	case r.Remedy != nil:
		a.printRemedy(r.Remedy)
	case r.Dismissed != nil:
		a.out.Line("  dismissed by %s: %s", r.Dismissed.By, r.Dismissed.Why)
	default:
		a.out.NextCommand("%s", r.NextCommand())
	}
}

func (a *app) printRemedy(remedy *retro.Remedy) {
	for _, kind := range retro.RemedyOrder {
		if reason := remedy.WhyNot[kind]; reason != "" {
			a.out.Line("  not %s: %s", string(kind), reason)
		}
	}
	a.out.Line("  remedy (%s): %s", string(remedy.Kind), remedy.What)
	a.out.Line("  the agent must read %d bytes (%+d)", remedy.After, remedy.After-remedy.Before)
}

func formatPassCount(tally retro.RunStats) string {
	return fmt.Sprintf("%d of %d passed", tally.Passed, tally.Runs)
}
