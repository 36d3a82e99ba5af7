package runner

import (
	"context"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/lifecycle"
	"clp/internal/runner/services"
	"clp/internal/runner/steps"
	"clp/internal/workspace/project"
	"clp/spec/stepblock"
)

// A StepRunner runs scenarios' own steps in one checkout, and starts the services on first use.
type StepRunner struct {
	services []config.Service
	env      steps.Env
	stop     func()
	startErr error
}

// NewStepRunner returns a runner, which the caller closes. files is as for steps.Env.
func NewStepRunner(settings *config.Settings, checkout project.Checkout, vars, files []string) *StepRunner {
	return &StepRunner{services: settings.Services, env: steps.Env{Dir: checkout.Dir, Vars: vars, Files: files}}
}

// Close stops the services.
func (r *StepRunner) Close() {
	if r.stop != nil {
		r.stop()
	}
}

// Run runs a task's steps. The error is for services that did not start.
func (r *StepRunner) Run(ctx context.Context, task changes.Task) (*lifecycle.StepsResult, error) {
	if r.stop == nil {
		r.stop, r.startErr = services.Start(ctx, r.services, r.env.Dir, r.env.Vars)
	}
	if r.startErr != nil {
		return nil, r.startErr
	}
	total := &lifecycle.StepsResult{Passed: true}
	for _, block := range task.Blocks {
		parsed, findings := stepblock.Parse(block.Source, task.File, block.Line)
		if err := findings.Refuse(); err != nil {
			return nil, err
		}
		result := steps.Run(ctx, parsed, r.env)
		total = &lifecycle.StepsResult{Passed: total.Passed && result.Passed, Steps: append(total.Steps, result.Steps...), Duration: total.Duration + result.Duration}
	}
	return total, ctx.Err()
}
