// Package replay checks the tests at landing. It runs the base's tests against the new code, and the new proofs
// against the base's code. Its findings go to the reviewer and the person, and block an automatic merge.
package replay

import (
	"context"
	"slices"

	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/testquality/weakening"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

type replayer struct {
	*lifecycle.Snapshot
	w       *workspace.Workspace
	runner  *runner.Runner
	catalog *runner.Catalog
	// sources are the changed files that bear on tests.
	sources  []weakening.File
	passed   *lifecycle.VerifyResult
	diff     codediff.Diff
	progress func(string)
}

// Run returns the findings of both runs for a change that has passed verify. The result is cached by tree.
func Run(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, passed *lifecycle.VerifyResult, progress func(string)) (finding.List, error) {
	records := lifecycle.OpenRecords(w, s.Name)
	unlock, err := records.LockRuns()
	if err != nil {
		return nil, err
	}
	defer unlock()
	key, err := s.DigestReplay()
	if err != nil {
		return nil, err
	}
	if cached, _ := records.Replay().Load(); cached != nil && cached.Key == key && !cached.Retry { // an unreadable record is replaced
		return cached.Findings, nil
	}
	r := replayer{Snapshot: s, w: w, passed: passed, progress: progress}
	r.diff, _ = s.Committed.Diff() // DigestReplay has read it
	if r.sources, err = weakening.ReadFiles(r.diff); err != nil {
		return nil, err
	}
	if r.runner, err = runner.New(w, s, s.Committed, progress); err != nil {
		return nil, err
	}
	if r.catalog, err = r.runner.LoadCatalog(); err != nil {
		return nil, err
	}
	old, err := r.checkBaseTests(ctx)
	if err != nil {
		return nil, err
	}
	red, err := r.checkRedFirst(ctx)
	if err != nil {
		return nil, err
	}
	findings := slices.Concat(old, red).AsWarnings().Sorted()
	retry := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Code == codeNotRun })
	return findings, records.Replay().Save(lifecycle.Replay{Key: key, Findings: findings, Retry: retry})
}

const codeNotRun = "could-not-run"

func newCouldNotRun(subject, reason string) finding.Finding {
	return finding.New(codeNotRun, "%s could not run", subject).WithDetail(reason).WithFix("if a dependency is missing, set worktree.setup or worktree.copy")
}

// runSteps runs the steps of tasks in a checkout, and calls evaluate for each task whose steps could run.
func (r replayer) runSteps(ctx context.Context, tasks []changes.Task, scratch project.Checkout, vars []string,
	description string, evaluate func(task changes.Task, passed bool) finding.List) (findings finding.List) {
	stepRunner := runner.NewStepRunner(r.Settings, scratch, vars, r.runner.ListFiles())
	defer stepRunner.Close()
	for _, task := range tasks {
		if len(task.Blocks) == 0 {
			continue
		}
		result, err := stepRunner.Run(ctx, task)
		if err != nil {
			return append(findings, newCouldNotRun(servicesSubject+", "+description+",", err.Error()))
		}
		if i := slices.IndexFunc(result.Steps, func(s lifecycle.StepResult) bool { return s.CouldNotRun }); i >= 0 {
			findings.Add(newCouldNotRun(stepSubjectPrefix+task.Title+", "+description+",", result.Steps[i].Mismatch))
		} else {
			findings.Add(evaluate(task, result.Passed)...)
		}
	}
	return findings
}
