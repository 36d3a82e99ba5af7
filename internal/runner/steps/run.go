// Package steps runs the commands and HTTP requests of a scenario's verify block.
package steps

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"clp/internal/lifecycle"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/spec/stepblock"
)

// Env configures the execution of steps.
type Env struct {
	Dir string
	// Vars contains NAME=value pairs, such as CLP_PORT.
	Vars []string
	// Timeout applies to a step that sets none. Zero means one minute.
	Timeout time.Duration
	// Files lists the project's files, to distinguish its missing code from a missing dependency. See report.CouldNotRun.
	Files []string
}

// maxOutputBytes limits the retained part of a response or of each of a command's streams.
const maxOutputBytes = 8 << 20

// An attempt is the result of executing a step once.
type attempt struct {
	// output is standard output, or the body of the response.
	output, stderr string
	// complete is false if the command or request ended before its output did.
	complete, truncated bool
	failures            []string
	// notRunReason, if set, classifies a failure as "could not run".
	notRunReason string
}

func (a attempt) combineOutput() string {
	if a.output == "" || a.stderr == "" {
		return a.output + a.stderr
	}
	return trimNewlines(a.output) + "\n" + a.stderr
}

// Run runs the steps in order until one fails. An empty list does not pass.
func Run(ctx context.Context, steps []stepblock.Step, env Env) lifecycle.StepsResult {
	startTime := time.Now()
	result, v := lifecycle.StepsResult{Passed: len(steps) > 0}, newVariables(env.Vars)
	for _, step := range steps {
		stepResult := lifecycle.StepResult{Name: step.Name, Status: lifecycle.StepNotRun}
		if result.Passed {
			stepResult = runStep(ctx, step, env, v)
			result.Passed = stepResult.Status == lifecycle.StepPassed
		}
		result.Steps = append(result.Steps, stepResult)
	}
	result.Duration = time.Since(startTime)
	return result
}

func runStep(ctx context.Context, s stepblock.Step, env Env, v *variables) lifecycle.StepResult {
	startTime, timeout := time.Now(), cmp.Or(s.Timeout, env.Timeout, time.Minute)
	var last attempt
	if s.Poll == 0 {
		last = attemptStep(ctx, s, env, v, timeout)
	} else {
		attemptCount := 0
		Poll(ctx, s.Poll, func(ctx context.Context) bool {
			// An attempt interrupted by the deadline is less informative than the previous one.
			actual := attemptStep(ctx, s, env, v, timeout)
			if attemptCount == 0 || actual.complete || ctx.Err() == nil {
				last = actual
			}
			attemptCount++
			return len(last.failures) == 0 || v.err() != nil
		})
		if len(last.failures) > 0 {
			last.failures = append([]string{fmt.Sprintf("did not pass within %s (%s)", s.Poll, text.Count(attemptCount, "attempt"))}, last.failures...)
		}
	}
	result := lifecycle.StepResult{Name: s.Name, Status: lifecycle.StepPassed, Duration: time.Since(startTime)}
	if len(last.failures) > 0 {
		if ctx.Err() != nil {
			last = attempt{notRunReason: "the run was interrupted"}
		}
		secret.ScanDirectory(env.Dir)
		result.Status, result.Mismatch, result.CouldNotRun = lifecycle.StepFailed, last.formatFailure(), last.notRunReason != ""
	}
	return result
}

// Poll calls condition at increasing intervals until it returns true or timeout expires,
// which also cancels the context passed to condition.
func Poll(ctx context.Context, timeout time.Duration, condition func(context.Context) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for interval := 20 * time.Millisecond; !condition(ctx); interval = min(interval*3/2, 500*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(interval):
		}
	}
	return true
}

func attemptStep(ctx context.Context, s stepblock.Step, env Env, v *variables, timeout time.Duration) attempt {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	startTime := time.Now()
	var actual attempt
	if s.Request != nil {
		actual = sendRequest(ctx, s, v)
	} else {
		actual = executeCommand(ctx, s, env, v)
	}
	switch {
	case !actual.complete && ctx.Err() != nil:
		actual.failures, actual.notRunReason = []string{fmt.Sprintf("timed out after %s", time.Since(startTime).Round(10*time.Millisecond))}, ""
	case actual.truncated && s.ReadsOutput():
		actual.failures = append(actual.failures, fmt.Sprintf("the output is larger than %d MiB", maxOutputBytes>>20))
	case actual.complete && s.ReadsOutput():
		actual.failures = append(actual.failures, findMismatches(s.Expect, actual, v)...)
		if len(actual.failures) == 0 {
			actual.failures = captureValues(s, actual.output, v)
		}
	}
	if err := v.err(); err != nil {
		return newNotStartedAttempt(err)
	}
	return actual
}

func newNotStartedAttempt(err error) attempt {
	return attempt{failures: []string{"the step did not start"}, notRunReason: err.Error()}
}

func (a attempt) formatFailure() string {
	lines := a.failures
	if a.notRunReason != "" {
		lines = append(lines, "could not run: "+a.notRunReason)
	}
	if output := a.combineOutput(); strings.TrimSpace(output) != "" {
		lines = append(lines, "output:", formatExcerpt(output))
	}
	return text.Printable(secret.Mask(strings.Join(lines, "\n")))
}
