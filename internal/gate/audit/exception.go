package audit

import (
	"slices"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// An Exception is a person's acceptance of one finding.
type Exception struct {
	ID          string `json:"id"`
	Description string `json:"what"`
	changes.Justification
}

const exceptionsKind = "exceptions"

// applyExceptions moves the accepted findings from Findings to Excepted. A pull request may add an
// exception for a commit on the base, but not for its own commits.
func (a *auditor) applyExceptions(end string) error {
	if !a.Pending {
		end = a.w.BaseTip
	}
	exceptions, err := changes.ReadDecisions[Exception](a.w.TreeAt(end), exceptionsKind)
	byID := map[string]*Exception{}
	for _, exception := range exceptions {
		byID[exception.ID] = &exception
	}
	a.Findings = slices.DeleteFunc(a.Findings, func(f Finding) bool {
		f.Exception = byID[f.ID]
		if f.Exception == nil || !a.onBase[f.Commit] {
			return false
		}
		f.Fix = ""
		a.Excepted = append(a.Excepted, f)
		return true
	})
	return err
}

// RecordException records a person's exception for a finding in the base's history.
func RecordException(w *workspace.Workspace, decider actor.Actor, id, reason string) (write.DecisionResult, error) {
	justification, err := workspace.AttributeReason(w.Repo, decider, reason)
	if err != nil {
		return write.DecisionResult{}, err
	}
	report, err := Run(w, w.BaseTip)
	if err != nil {
		return write.DecisionResult{}, err
	}
	var openIDs []string
	for _, f := range report.Findings {
		openIDs = append(openIDs, f.ID)
		if f.ID == id {
			return write.CommitDecision(w, "Accept the audit finding "+id, func(files.Source) (files.Edits, error) {
				return changes.PlanDecision(w.Layout, exceptionsKind, justification.Attribution, Exception{id, f.String(), justification}), nil
			})
		}
	}
	return write.DecisionResult{}, finding.New("no-finding", "the audit of %s has no open finding %q", w.Settings.Base, id).
		WithFix("%s", text.Suggest(id, openIDs, "run clp audit for the ids")).Invalid()
}
