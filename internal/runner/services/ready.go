package services

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"clp/internal/proc"
	"clp/internal/runner/steps"
	"clp/internal/text"
)

// probeTimeout prevents one hung request from consuming the whole readiness timeout.
const probeTimeout = 10 * time.Second

func (s *instance) start(ctx context.Context) (err error) {
	s.URL, err = steps.Expand(s.URL, s.env)
	if err == nil && s.URL != "" {
		_, err = http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	}
	if err != nil {
		return s.NewFinding("service-invalid", "has an invalid url: "+err.Error()).
			WithFix("write it as in http://127.0.0.1:${CLP_PORT}/health").Invalid()
	}
	if s.URL != "" && s.isAddressInUse(ctx) {
		return s.NewFinding("service-port-taken", "cannot start: another process accepts connections at "+s.URL).
			WithFix("stop that server, or have the service listen on ${CLP_PORT}").Refuse()
	}
	if s.URL == "" && s.isReadyBeforeStart(ctx) {
		return s.NewFinding("service-port-taken", "cannot start: its `ready` command succeeds already, so the steps would test another instance").
			WithDetail(s.Ready).WithFix("stop that instance or delete what it left behind; to share a server that you keep running, remove it from `services`").Refuse()
	}
	s.process, err = proc.Start(ctx, s.buildCommand(s.Run, s.output))
	return err
}

// unconditionalCommand matches a `ready` command that tests nothing, as that of a worker may.
var unconditionalCommand = text.Pattern(`^\s*(true|:|exit 0|sleep [\d.]+s?)\s*$`)

// isReadyBeforeStart reports whether s.Ready keeps succeeding although the service has not been started.
func (s *instance) isReadyBeforeStart(ctx context.Context) bool {
	const (
		// blockingTimeout ends a command that waits for the service.
		blockingTimeout = 5 * time.Second
		// shutdownTimeout covers a container of the previous run, which Docker gives 10 seconds to stop.
		shutdownTimeout = 12 * time.Second
	)
	if unconditionalCommand().MatchString(s.Ready) {
		return false
	}
	return !steps.Poll(ctx, min(cmp.Or(s.Timeout, shutdownTimeout), shutdownTimeout), func(context.Context) bool {
		// The deadline of Poll is not used, since an interrupted probe would count as a failed one.
		probeCtx, cancel := context.WithTimeout(ctx, blockingTimeout)
		defer cancel()
		return s.probe(probeCtx) != nil
	})
}

// isAddressInUse reports whether the address of s.URL accepts a TCP connection, even if it serves no HTTP.
func (s *instance) isAddressInUse(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var connected atomic.Bool
	_ = s.probeURL(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{ConnectDone: func(_, _ string, err error) {
		if err == nil {
			connected.Store(true)
			cancel()
		}
	}}))
	return connected.Load()
}

func (s *instance) waitUntilReady(ctx context.Context) error {
	waitCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.process.Done():
			cancel()
		case <-waitCtx.Done():
		}
	}()
	timeout := cmp.Or(s.Timeout, time.Minute)
	var lastErr error
	isReady := steps.Poll(waitCtx, timeout, func(ctx context.Context) bool {
		err := s.probe(ctx)
		if lastErr == nil || ctx.Err() == nil {
			lastErr = err
		}
		return err == nil
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.hasExited():
		return s.newExitError()
	case isReady:
		return nil
	}
	s.process.Stop()
	return s.NewFinding("service-not-ready", fmt.Sprintf("was not ready after %s", timeout)).
		WithDetail(strings.TrimSpace(s.formatOutput(s.output) + "\nlast check: " + lastErr.Error())).
		WithFix("check that it listens at the address in `url` or `ready`, or raise its `timeout`").Refuse()
}

func (s *instance) probe(ctx context.Context) error {
	if s.URL != "" {
		if err := s.probeURL(ctx); err != nil {
			return err
		}
	}
	if s.Ready == "" {
		return nil
	}
	output := newOutputBuffer()
	result, err := proc.Run(ctx, s.buildCommand(s.Ready, output))
	if err == nil && !result.OK() {
		return fmt.Errorf("the command %s\n%s", result.DescribeExit(), s.formatOutput(output))
	}
	return err
}

func (s *instance) probeURL(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	if err != nil {
		return err
	}
	response, err := steps.Send(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("%s responded with status %d", s.URL, response.StatusCode)
	}
	return nil
}
