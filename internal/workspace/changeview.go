package workspace

import (
	"slices"

	"clp/changes"
	"clp/internal/finding"
)

// A ChangeView is a change with the spec trees that it is checked against.
type ChangeView struct {
	Change *changes.Change
	// Source is the tree that contains Change, and Target the tree that it would land in.
	Source, Target *changes.Tree
	// BaseEdits reports the edits to the contract that were made on the base.
	BaseEdits finding.List
}

// ViewChange finds the change called name from any checkout.
func (w *Workspace) ViewChange(name string) (ChangeView, error) {
	location, err := w.Locate(name)
	if err != nil {
		return ChangeView{}, err
	}
	view := ChangeView{Source: location.Tree, Target: location.Tree}
	view.Change, err = location.LoadChange()
	if err == nil && location.IsStarted() && w.BaseTip != "" {
		view.Target, view.BaseEdits = w.TreeAt(w.BaseTip), w.CheckAllBaseEdits(view.Change, location.Head)
	}
	return view, err
}

// Check applies the spec tree's rules to v.Change alone. What its kind still requires is a warning.
func (v ChangeView) Check() changes.Report {
	findings := v.Source.Check(v.Change, v.Target)
	findings.Add(v.Target.Merge(v.Change).Findings...)
	findings.Add(v.Target.CheckOverlaps(v.Change)...)
	if !findings.Failed() {
		findings.Add(v.Change.CheckKind().AsWarnings()...)
	}
	return changes.Report{Specs: len(v.Change.Deltas), Changes: 1, Findings: slices.Concat(findings, v.BaseEdits).Sorted()}
}
