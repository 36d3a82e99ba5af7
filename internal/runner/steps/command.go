package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clp/internal/proc"
	"clp/internal/runner/report"
	"clp/internal/secret"
	"clp/spec/stepblock"
)

func executeCommand(ctx context.Context, s stepblock.Step, env Env, v *variables) attempt {
	script := s.Command
	if strings.Contains(strings.TrimSpace(script), "\n") {
		var err error
		script, err = enforceErrexit(script)
		if err != nil {
			return newNotStartedAttempt(err)
		}
	}
	stdout, stderr := secret.Buffer{Limit: maxOutputBytes}, secret.Buffer{Limit: maxOutputBytes}
	result, err := proc.Run(ctx, proc.Command{
		Args: proc.ShellArgs(script), Dir: env.Dir, Env: slices.Concat(v.formatEnvironment(), env.Vars),
		Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil && ctx.Err() == nil {
		return newNotStartedAttempt(err)
	}
	actual := attempt{
		output: stdout.Unmasked(), stderr: stderr.Unmasked(),
		complete: err == nil, truncated: stdout.Truncated() || stderr.Truncated(),
	}
	expected := 0
	if s.Expect.Code != nil {
		expected = *s.Expect.Code
	}
	if result.ExitCode != expected {
		actual.failures = []string{fmt.Sprintf("expected exit code %d, but the command %s", expected, result.DescribeExit())}
	}
	actual.notRunReason, _ = report.FindMissingDependency(actual.combineOutput(), result.ExitCode, env.Files...)
	return actual
}
