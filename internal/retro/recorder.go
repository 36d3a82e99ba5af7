package retro

import (
	"clp/internal/lifecycle"
	"clp/internal/workspace"
)

// A Recorder records the failures of landings for retros. Its errors are only reported, and never stop a landing.
type Recorder struct{}

// RecordEvaluation opens a retro if a change's screen evaluation has failed.
func (Recorder) RecordEvaluation(w *workspace.Workspace, change string, evaluation *lifecycle.Evaluation) {
	if evaluation.Status != lifecycle.EvaluationFailed {
		return
	}
	opened, err := Start(w, change, FromEvaluation)
	if err != nil {
		w.Notify("no retro could be opened: " + err.Error())
	}
	for _, r := range opened {
		w.Notify("the failure is in a retro: clp retro show " + r.Name)
	}
}

// RetainFailures logs a change's failures for a later retro, since landing deletes its records.
func (Recorder) RetainFailures(w *workspace.Workspace, change string) {
	if err := logFailures(w, change); err != nil {
		w.Notify("the failures of " + change + " were not retained for a retro: " + err.Error())
	}
}
