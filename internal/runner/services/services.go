// Package services starts the servers that scenario steps need, and stops them.
package services

import (
	"context"
	"slices"

	"clp/internal/config"
	"clp/internal/proc"
	"clp/internal/secret"
	"clp/internal/text"
)

// Start starts services in order, each after the previous one is ready. They run until stop is called or ctx is cancelled, and
// none is left running after an error. stop is never nil, and is idempotent.
func Start(ctx context.Context, services []config.Service, dir string, vars []string) (stop func(), err error) {
	var started []*instance
	stop = func() {
		for _, service := range slices.Backward(started) {
			service.process.Stop()
		}
	}
	defer func() {
		if err != nil {
			stop()
		}
	}()
	for _, service := range services {
		if err := service.Validate(); err != nil {
			return stop, err
		}
	}
	for _, service := range services {
		next := &instance{Service: service, dir: dir, env: vars, output: newOutputBuffer()}
		if err := next.start(ctx); err != nil {
			return stop, err
		}
		started = append(started, next)
		if err := next.waitUntilReady(ctx); err != nil {
			return stop, err
		}
	}
	for _, service := range started {
		if service.hasExited() {
			return stop, service.newExitError()
		}
	}
	return stop, nil
}

// An instance is a service that runs in dir.
type instance struct {
	config.Service
	dir     string
	env     []string
	process *proc.Process
	output  *secret.Buffer
}

func (s *instance) buildCommand(line string, output *secret.Buffer) proc.Command {
	return proc.Command{Args: proc.ShellArgs(line), Dir: s.dir, Env: s.env, Stdout: output, Stderr: output}
}

func (s *instance) hasExited() bool {
	select {
	case <-s.process.Done():
		return true
	default:
		return false
	}
}

func (s *instance) newExitError() error {
	return s.NewFinding("service-exited", s.process.Wait().DescribeExit()).WithDetail(s.formatOutput(s.output)).
		WithFix("run its command manually; it must stay in the foreground").Refuse()
}

func newOutputBuffer() *secret.Buffer { return &secret.Buffer{Limit: 8 << 10} }

// formatOutput returns the last lines of output. Call it only after the process has exited.
func (s *instance) formatOutput(output *secret.Buffer) string {
	secret.ScanDirectory(s.dir)
	return text.Printable(text.Tail(output.String(), 20))
}
