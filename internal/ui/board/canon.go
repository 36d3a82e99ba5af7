package board

import (
	"html/template"
	"slices"
	"strings"

	"clp/backlog"
	"clp/changes"
	"clp/internal/lifecycle"
	"clp/spec"
)

// A backlogRequirement is a backlog row with its body.
type backlogRequirement struct {
	backlog.Row
	Body string
}

// changedRequirement is a requirement that an open change adds, modifies, renames or removes.
type changedRequirement struct{ Boundary, Name, Operation, Change string }

// counts has the number of requirements, scenarios and proven scenarios.
type counts struct{ Requirements, Scenarios, Proven int }

func (t *counts) add(other counts) {
	t.Requirements, t.Scenarios, t.Proven = t.Requirements+other.Requirements, t.Scenarios+other.Scenarios, t.Proven+other.Proven
}

type boundary struct {
	Name, Purpose string
	Counts        counts
	Requirements  []requirement
}

type requirement struct {
	ID, Name  string
	Statement template.HTML
	Scenarios []scenario
	Origin    origin
	// OpenChanges names the open changes that touch it.
	OpenChanges []string
}

type scenario struct {
	Title              string
	Steps              template.HTML
	Proven, HasWarning bool
}

// trimHeading returns a block without its heading.
func trimHeading(block string) string {
	_, rest, _ := strings.Cut(block, "\n")
	return rest
}

// readPendingRequirements lists the requirements that are not in canon yet, or are being changed.
func (p *page) readPendingRequirements() {
	if index, err := p.DraftTree.Backlog(); err == nil { // the overview reports the error
		for _, entry := range index.Entries {
			if entry.State == backlog.Todo {
				p.Todo = append(p.Todo, backlogRequirement{entry.Row, trimHeading(entry.Body.Text())})
			}
		}
	}
	for _, c := range p.Changes {
		for _, merged := range c.Snapshot.Merge().Specs {
			for _, effect := range merged.Effects {
				p.InProgress = append(p.InProgress, changedRequirement{merged.Boundary, effect.Name, string(effect.Operation), c.Name})
			}
		}
	}
}

func (p *page) readCanon(history *history) error {
	ledger, err := lifecycle.ReadLedger(p.DraftTree)
	p.warnOnError(err)
	withWarnings := history.findScenariosWithWarnings(p.DraftTree)
	openChanges := map[backlog.Key][]string{}
	for _, c := range p.Changes {
		for key := range c.Snapshot.Change.Keys() {
			openChanges[key] = append(openChanges[key], c.Name)
		}
	}
	canon, unreadable, err := changes.MapCanon(p.DraftTree, func(s *spec.Spec) boundary {
		b := boundary{Name: s.Boundary, Purpose: s.Purpose}
		for _, r := range s.Requirements {
			key := backlog.KeyOf(s.Boundary, r.Name)
			view, subtotal := p.describeRequirement(s.Boundary, r, ledger, withWarnings)
			view.Origin, view.OpenChanges = history.origins[key], openChanges[key]
			b.Requirements = append(b.Requirements, view)
			b.Counts.add(subtotal)
		}
		return b
	})
	p.Canon = canon
	p.Findings.Add(unreadable.AsWarnings()...)
	for _, b := range canon {
		p.Totals.add(b.Counts)
	}
	return err
}

func (p *page) describeRequirement(boundary string, r *spec.Requirement, ledger lifecycle.Ledger, withWarnings map[string]bool) (requirement, counts) {
	view := requirement{ID: spec.ID(boundary, r.Name, ""), Name: r.Name, Statement: p.prose.render(r.Statement())}
	subtotal := counts{Requirements: 1}
	for _, s := range r.Scenarios() {
		names, proven := ledger[spec.ID(boundary, r.Name, s.Title)]
		hasWarning := slices.ContainsFunc(names.IDs, func(id string) bool { return withWarnings[id] })
		view.Scenarios = append(view.Scenarios, scenario{s.Title, p.prose.render(trimHeading(s.Text())), proven, hasWarning})
		subtotal.Scenarios++
		if proven {
			subtotal.Proven++
		}
	}
	return view, subtotal
}
