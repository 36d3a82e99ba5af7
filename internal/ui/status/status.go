// Package status reads the state of a project: what waits for a person, and how far each change has come.
// It reads records, runs none of the project's commands, and decides nothing.
package status

import (
	"slices"

	"clp/backlog"
	"clp/changes"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/retro"
	"clp/internal/retro/parts"
	"clp/internal/workspace"
)

// An Overview is a project at one moment.
type Overview struct {
	// Waiting is in order of age, the oldest first.
	Waiting []lifecycle.Wait `json:"waiting"`
	// Changes has the furthest along first.
	Changes  []*Change         `json:"changes"`
	Backlog  Backlog           `json:"backlog"`
	Overlaps []changes.Overlap `json:"overlaps"`
	Autonomy string            `json:"autonomy"`
	PartsDue []parts.Part      `json:"parts_due"`
	// Retros contains those that are open.
	Retros []Retro `json:"retros"`
	// Findings contains what could not be read. The other fields are still valid.
	Findings finding.List `json:"findings"`

	// DraftTree is the spec tree that contains the drafts and the backlog.
	DraftTree *changes.Tree `json:"-"`
}

// A Retro is an open retro, and the command for its next step.
type Retro struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Command string `json:"command"`
}

// Backlog counts the backlog's rows by status.
type Backlog struct {
	Todo       int `json:"todo"`
	Aligning   int `json:"aligning"`
	InProgress int `json:"in_progress"`
	Done       int `json:"done"`
}

// Read returns the overview of a project, from any of its checkouts.
func Read(w *workspace.Workspace) (*Overview, error) {
	open, waits, unreadable, err := readChanges(w, "")
	if err != nil {
		return nil, err
	}
	checkout, err := w.FindDraftCheckout()
	if err != nil {
		return nil, err
	}
	o := &Overview{Waiting: waits, Changes: open, Autonomy: w.Settings.Autonomy, PartsDue: []parts.Part{}, Retros: []Retro{}, Findings: unreadable, DraftTree: w.TreeIn(checkout)}
	var contracts []*changes.Change
	for _, c := range open {
		contracts = append(contracts, c.Snapshot.Change)
	}
	o.Overlaps = changes.FindOverlaps(contracts)
	slices.SortStableFunc(o.Changes, func(a, b *Change) int {
		return slices.Index(lifecycle.Stages, a.Stage) - slices.Index(lifecycle.Stages, b.Stage)
	})
	o.countBacklog()
	o.readPartsAndRetros(w)
	if w.HasInterruptedWrite() {
		o.Findings.Add(finding.New("interrupted", "a write is under way, or was interrupted").WithFix("if no other clp is running, run clp recover"))
	}
	o.Findings = append(o.Findings, finding.Of(w.RequireAdopted())...).AsWarnings().Sorted()
	return o, nil
}

func (o *Overview) countBacklog() {
	index, err := o.DraftTree.Backlog()
	if err != nil {
		o.Findings.Add(finding.Of(err)...)
		return
	}
	o.Findings.Add(index.Findings...)
	for _, entry := range index.Entries {
		switch entry.State {
		case backlog.Todo:
			o.Backlog.Todo++
		case backlog.Aligning:
			o.Backlog.Aligning++
		case backlog.InProgress:
			o.Backlog.InProgress++
		case backlog.Done:
			o.Backlog.Done++
		}
	}
}

func (o *Overview) readPartsAndRetros(w *workspace.Workspace) {
	due, err := parts.ListDue(w)
	o.PartsDue = append(o.PartsDue, due...)
	o.Findings.Add(finding.Of(err)...)
	open, err := retro.ListOpen(w)
	for _, r := range open {
		o.Retros = append(o.Retros, Retro{r.Name, r.Title, r.NextCommand()})
	}
	o.Findings.Add(finding.Of(err)...)
}
