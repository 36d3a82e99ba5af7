// Package runner runs a project's checks and steps in a checkout. verify, replay and init all get their test results from it.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"clp/internal/config"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/runner/report"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A CheckRun is one run of one configured check.
type CheckRun struct {
	lifecycle.CheckResult
	exitCode int
	TimedOut bool
	// NoReport is set if there is no report, as when a runner finds no test: Maven exits with 0 then, and Jest and Mocha print a message.
	NoReport bool
	Output   string
	Cases    []report.Case
}

// maxCheckOutput bounds what is retained of each of a check's streams.
const maxCheckOutput = 512 << 10

var (
	errNoReportFile = errors.New("it wrote no file that matches")
	noTestsMessage  = text.Pattern(`No test(?:s| files) found`)
)

// ListFailures returns the failed tests, without the parents that fail only because of them.
func (c CheckRun) ListFailures() []report.Case { return report.Failures(c.Cases) }

func countPassed(tests []report.Case) (count int) {
	for _, test := range tests {
		if test.Status == report.Passed {
			count++
		}
	}
	return count
}

// A Target is a checkout in which the project's commands run.
type Target struct {
	Workspace *workspace.Workspace
	Checkout  project.Checkout
	Vars      []string
}

// RunCheck runs check once and parses its report. A failing check is not an error.
func (target Target) RunCheck(ctx context.Context, check config.Check) (CheckRun, error) {
	stale, err := target.clearReports(check)
	if err != nil {
		return CheckRun{}, err
	}
	// CI=true makes runners refuse a focused test or a missing snapshot.
	vars := append([]string{"CI=true", "PYTHONDONTWRITEBYTECODE=1"}, target.Vars...)
	command := proc.Command{Args: proc.ShellArgs(check.Run), Dir: target.Checkout.Dir, Env: vars, Timeout: check.Timeout}
	stdout, stderr := secret.Buffer{Limit: maxCheckOutput}, secret.Buffer{Limit: maxCheckOutput}
	command.Stdout, command.Stderr = &stdout, &stderr
	readCases := func() ([]report.Case, error) { return target.readReports(check, stale) }
	if check.Report == config.Stdout {
		var stream io.Writer
		stream, readCases = startParser(target.Checkout.Dir)
		command.Stdout = io.MultiWriter(&stdout, stream)
	}
	secret.ScanDirectory(target.Checkout.Dir) // the parser masks while the check runs
	result, runErr := proc.Run(ctx, command)
	secret.ScanDirectory(target.Checkout.Dir)
	run := CheckRun{Name: check.Name, Duration: result.Duration, exitCode: result.ExitCode, TimedOut: result.TimedOut, Output: stdout.String() + stderr.String()}
	if check.Report != "" {
		run.Cases, err = readCases()
	}
	if runErr != nil {
		return CheckRun{}, runErr
	}
	if !result.OK() {
		run.ExitStatus = result.DescribeExit()
	}
	if err != nil {
		run.ReportError, run.NoReport = err.Error(), result.OK() && errors.Is(err, errNoReportFile) || noTestsMessage().MatchString(run.Output)
	}
	run.Tests, run.FailedCount = countPassed(run.Cases), len(run.ListFailures())
	run.Passed = run.ExitStatus == "" && run.ReportError == "" && len(run.ListFailures()) == 0
	return run, nil
}

// startParser parses a report while it is written to stream. finish ends the stream and returns the result.
func startParser(dir string) (stream io.Writer, finish func() ([]report.Case, error)) {
	reader, writer := io.Pipe()
	var cases []report.Case
	var err error
	var parsing sync.WaitGroup
	parsing.Go(func() {
		parser := report.Parser{Dir: dir}
		cases, err = parser.Parse(reader)
		_, _ = io.Copy(io.Discard, reader) // the check must not block after a parse error
	})
	return writer, func() ([]report.Case, error) {
		writer.Close()
		parsing.Wait()
		return cases, err
	}
}

func (target Target) listReportFiles(check config.Check) ([]string, error) {
	if check.Report == "" || check.Report == config.Stdout {
		return nil, nil
	}
	return doublestar.Glob(os.DirFS(target.Checkout.Dir), filepath.ToSlash(filepath.Clean(check.Report)), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
}

func readReportFile(parser *report.Parser, name string) ([]report.Case, error) {
	file, err := os.Open(filepath.Join(parser.Dir, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parser.Parse(file)
}

// clearReports deletes the old reports of check. A matching file that is tracked or is not a report may be the user's:
// it is retained, and stale has its modification time, so that it is read only if the check rewrites it.
func (target Target) clearReports(check config.Check) (stale map[string]time.Time, err error) {
	names, err := target.listReportFiles(check)
	if len(names) == 0 {
		return nil, err
	}
	tracked, err := target.Workspace.Git.In(target.Checkout.Dir).ReadIndex()
	if err != nil {
		return nil, err
	}
	stale = map[string]time.Time{}
	for _, name := range names {
		fullPath := filepath.Join(target.Checkout.Dir, name)
		if _, parseErr := readReportFile(&report.Parser{Dir: target.Checkout.Dir}, name); parseErr == nil && tracked[name].ID == "" {
			err = errors.Join(err, os.Remove(fullPath))
		} else if info, statErr := os.Stat(fullPath); statErr == nil {
			stale[name] = info.ModTime()
		}
	}
	return stale, err
}

// readReports reads the fresh reports, and deletes those that git would show as uncommitted work.
func (target Target) readReports(check config.Check, stale map[string]time.Time) (cases []report.Case, err error) {
	names, err := target.listReportFiles(check)
	names = slices.DeleteFunc(names, func(name string) bool {
		info, statErr := os.Stat(filepath.Join(target.Checkout.Dir, name))
		return statErr != nil || info.ModTime().Equal(stale[name])
	})
	if len(names) == 0 {
		return nil, errors.Join(err, fmt.Errorf("%w %s", errNoReportFile, check.Report))
	}
	uncommitted, err := target.Workspace.Git.In(target.Checkout.Top).ListUncommitted()
	parser := &report.Parser{Dir: target.Checkout.Dir}
	for _, name := range names {
		found, parseErr := readReportFile(parser, name)
		if parseErr != nil {
			return nil, fmt.Errorf("%s: %w", name, parseErr)
		}
		cases = append(cases, found...)
		if _, existed := stale[name]; !existed && slices.Contains(uncommitted, target.Workspace.ToRepositoryPath(name)) {
			err = errors.Join(err, os.Remove(filepath.Join(target.Checkout.Dir, name)))
		}
	}
	return cases, err
}

// OutputLines is how many lines of a program's output a finding quotes.
const OutputLines = 20

// NoChange replaces the change's name when checks run in the user's own checkout.
const NoChange = ".trace"
