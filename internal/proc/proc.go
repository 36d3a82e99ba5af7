// Package proc is the only package that starts processes. Each runs in a
// separate process group, so that stopping it also stops its descendants.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"clp/internal/secret"
)

// A Command is a program to run.
type Command struct {
	Args []string
	Dir  string
	// Env contains NAME=value pairs set over clp's own environment.
	Env []string
	// Unset names variables that the program must not inherit.
	Unset []string
	Stdin io.Reader
	// Stdout and Stderr receive the output; where nil, Result contains up to MaxOutputBytes of it.
	Stdout, Stderr io.Writer
	// Timeout of zero means no limit.
	Timeout time.Duration
	// NoTerminal makes opening /dev/tty fail. Otherwise a program that uses clp's terminal has it until the program exits.
	NoTerminal bool
	// SurvivesKill lets the program run to completion if clp is killed. Otherwise its group ends within KillDelay.
	SurvivesKill bool
}

// KillDelay is how long a command may outlive a killed clp.
const KillDelay = 2 * time.Second

// ShellArgs returns the Args that run a command line in sh.
func ShellArgs(line string) []string { return []string{"sh", "-c", line} }

// The exit codes of a shell that could not start a program.
const (
	ExitCannotExecute = 126
	ExitNotFound      = 127
)

// MaxOutputBytes is how much of each stream a Result retains: half from its head, and half from its tail.
const MaxOutputBytes = 4 << 20

// A Result is a program's exit status and output.
type Result struct {
	// ExitCode is -1 if a signal ended the program.
	ExitCode       int
	TimedOut       bool
	Stdout, Stderr []byte
	// StdoutTruncated and StderrTruncated are set if only the stream's head and tail are retained.
	// A caller that parses a stream checks its flag, or passes its own writer.
	StdoutTruncated, StderrTruncated bool
	Duration                         time.Duration
}

// OK reports whether the program exited with 0 before its timeout.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.TimedOut }

// Output is standard output followed by standard error.
func (r Result) Output() string { return string(r.Stdout) + string(r.Stderr) }

// DescribeExit describes the exit status, such as "exited with 2".
func (r Result) DescribeExit() string {
	switch {
	case r.TimedOut:
		return fmt.Sprintf("timed out after %s", r.Duration.Round(100*time.Millisecond))
	case r.ExitCode < 0:
		return "was killed"
	}
	return fmt.Sprintf("exited with %d", r.ExitCode)
}

// Run runs the command to completion, and then kills the rest of its process group.
// The error is for a program that could not start or a cancelled context.
func Run(ctx context.Context, c Command) (Result, error) {
	p, err := start(ctx, c)
	if err != nil {
		return Result{}, err
	}
	result := p.Wait()
	if p.interrupted {
		return result, context.Canceled
	}
	return result, ctx.Err()
}

// A Process is a running command.
type Process struct {
	stop        context.CancelFunc
	done        chan struct{}
	result      Result
	interrupted bool
}

// gracePeriod is how long a process has to exit after SIGTERM, and how long its
// output is read after it has exited.
const gracePeriod = 2 * time.Second

// Start starts the command. It runs until it ends, times out, or is stopped.
// It has no terminal, since clp may prompt in the meantime.
func Start(ctx context.Context, c Command) (*Process, error) {
	c.NoTerminal = true
	return start(ctx, c)
}

func start(ctx context.Context, c Command) (*Process, error) {
	ctx, stop := context.WithCancel(ctx)
	timeoutCtx, cancelTimeout := ctx, stop
	if c.Timeout > 0 {
		timeoutCtx, cancelTimeout = context.WithTimeout(ctx, c.Timeout)
	}
	cmd := c.buildCmd(timeoutCtx)
	stdout, stderr := secret.Buffer{Limit: MaxOutputBytes}, secret.Buffer{Limit: MaxOutputBytes}
	if c.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if c.Stderr == nil {
		cmd.Stderr = &stderr
	}
	cmd.WaitDelay = gracePeriod
	startTime := time.Now()
	group, err := startGroup(cmd, c)
	if err != nil {
		cancelTimeout()
		stop()
		return nil, fmt.Errorf("cannot start %s: %w", c.Args[0], err)
	}
	p := &Process{stop: stop, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer stop()
		defer cancelTimeout()
		exitCode, interrupted := group.wait()
		p.interrupted = interrupted
		p.result = Result{
			ExitCode: exitCode,
			TimedOut: errors.Is(timeoutCtx.Err(), context.DeadlineExceeded),
			Stdout:   []byte(stdout.Unmasked()), Stderr: []byte(stderr.Unmasked()),
			StdoutTruncated: stdout.Truncated(), StderrTruncated: stderr.Truncated(),
			Duration: time.Since(startTime),
		}
	}()
	return p, nil
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns when the process has ended.
func (p *Process) Wait() Result {
	<-p.done
	return p.result
}

// Stop ends the process and its group, and waits for that.
func (p *Process) Stop() Result {
	p.stop()
	return p.Wait()
}

// Attach runs a program such as an editor on clp's own terminal.
func Attach(ctx context.Context, c Command) error {
	cmd := c.buildCmd(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// IsInstalled reports whether a program is on PATH.
func IsInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// gitHookVariables are set by git for its hooks, and would point any git that
// a child runs at the wrong repository or index.
var gitHookVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_DIFF_OPTS",
}

func (c Command) buildCmd(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, c.Stderr
	inherited := slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(gitHookVariables, name) || slices.Contains(c.Unset, name)
	})
	cmd.Env = slices.Concat(inherited, c.Env)
	return cmd
}
