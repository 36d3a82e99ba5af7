package verify

import (
	"slices"
	"strings"

	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/workspace"
)

// addWaivable adds a finding that is bound to content, and reports whether a person has waived it.
func (v *verifier) addWaivable(failure finding.Finding, everywhere bool, content ...string) bool {
	item := lifecycle.Waivable{ID: lifecycle.GetWaiverID(failure.Code, content...), Finding: failure, Everywhere: everywhere}
	if i := slices.IndexFunc(v.runner.Waivers, func(w lifecycle.Waiver) bool { return w.ID == item.ID }); i >= 0 {
		item.Waiver = &v.runner.Waivers[i]
	} else {
		v.add(failure.WithFix("%s; or a person runs clp waive %s %s --why TEXT", failure.Fix, v.Name, item.ID))
	}
	v.result.Waivable = append(v.result.Waivable, item)
	return item.Waiver != nil
}

// Waive records a person's waiver of a finding.
func Waive(w *workspace.Workspace, decider actor.Actor, change string, item lifecycle.Waivable, reason string) (lifecycle.Waiver, error) {
	if strings.TrimSpace(reason) == "" {
		return lifecycle.Waiver{}, finding.New("no-reason", "a waiver needs a reason").WithFix("give it with --why TEXT").Invalid()
	}
	attribution, err := workspace.AttributeDecision(w.Repo, decider)
	if err != nil {
		return lifecycle.Waiver{}, err
	}
	waiver := lifecycle.Waiver{ID: item.ID, What: item.Finding.String(), Why: reason, Everywhere: item.Everywhere, Change: change, Attribution: attribution}
	return waiver, lifecycle.OpenRecords(w, change).AddWaiver(waiver)
}
