package verify

import (
	"context"
	"slices"

	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/workspace"
)

// reopenBrokenTasks makes a passing task active again if its proof no longer holds.
func (v *verifier) reopenBrokenTasks() {
	tasks := v.Tasks()
	progress, edited := v.records.ReadProgress(tasks)
	isBroken := func(f lifecycle.Feature) bool {
		proof := v.result.Proof(f.ID)
		return f.State == lifecycle.Passing && proof != nil && (proof.Status == lifecycle.ProofFailed || proof.Status == lifecycle.ProofMissing)
	}
	v.add(edited...)
	if !slices.ContainsFunc(progress.Tasks, isBroken) {
		return
	}
	v.add(finding.Of(v.records.UpdateProgress(tasks, func(p *lifecycle.Progress) error {
		for i, feature := range p.Tasks {
			if isBroken(feature) {
				p.Tasks[i].State, p.Tasks[i].Evidence = lifecycle.Active, nil
			}
		}
		return nil
	})).AsWarnings()...)
}

// CompleteTask is `task done`: it runs all the checks and the task's proof, and only then records the task as passing.
func CompleteTask(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, query string, options Options) (*lifecycle.Feature, *lifecycle.VerifyResult, error) {
	records := lifecycle.OpenRecords(w, s.Name)
	progress, _ := records.ReadProgress(s.Tasks())
	task, err := progress.Find(query, lifecycle.Active)
	if err == nil {
		err = progress.Allow(task, lifecycle.Passing)
	}
	if err != nil {
		return nil, nil, err
	}
	options.Tasks = listRequiredTasks(progress, task.ID)
	result, err := Run(ctx, w, s, options)
	if err != nil || !result.Passed {
		return task, result, err
	}
	err = records.UpdateProgress(s.Tasks(), func(p *lifecycle.Progress) (err error) {
		if task, err = p.Find(task.ID, lifecycle.Active); err != nil {
			return err
		}
		return p.Move(task, lifecycle.Passing, result.TaskEvidence(task.ID), "")
	})
	return task, result, err
}

// listRequiredTasks returns the ids of one task and of all that already pass.
func listRequiredTasks(progress *lifecycle.Progress, id string) []string {
	var ids []string
	for _, feature := range progress.Tasks {
		if feature.ID == id || feature.State == lifecycle.Passing {
			ids = append(ids, feature.ID)
		}
	}
	return ids
}
