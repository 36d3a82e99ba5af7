package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/secret"
	"clp/internal/ui/terminal"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// An app is the state of one command invocation.
type app struct {
	ctx   context.Context
	dir   string
	actor actor.Actor
	// json replaces what out prints with one JSON value on standard output.
	json           bool
	hasPrintedJSON bool
	// out is for results; log is for errors, notices and progress.
	out, log *terminal.Printer
	// prompter is nil without a terminal.
	prompter terminal.Prompter
	cleanups []func()
	// hasWritten is set once the command may have modified a file or record. hasNotifyCommand is set if the base configures notify.
	hasWritten, hasNotifyCommand bool
}

func newApp(ctx context.Context) *app {
	return &app{ctx: ctx, dir: ".", actor: actor.Detect(), out: terminal.NewPrinter(os.Stdout), log: terminal.NewPrinter(os.Stderr), prompter: terminal.NewPrompter(ctx)}
}

// exitInterrupted is 128 + SIGINT.
const exitInterrupted = 130

// execute runs a command line. Errors become exit codes here and nowhere else.
func (a *app) execute(args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	if command, _, findErr := root.Find(args); findErr == nil {
		a.addWaitNotification(command)
	}
	err := root.ExecuteContext(a.ctx)
	a.runCleanups()
	if err != nil && (a.ctx.Err() != nil || errors.Is(err, terminal.ErrInterrupted)) {
		a.log.Line("interrupted")
		return exitInterrupted
	}
	if findings := finding.Of(err); a.json && !a.hasPrintedJSON && err != nil {
		a.printJSON(struct {
			Findings finding.List `json:"findings"`
		}{findings.Sorted()})
	} else if finding.OutcomeOf(err) == finding.Waiting {
		for _, wait := range findings {
			a.log.Line("%s %s", terminal.Yellow.Of("waiting:"), wait.String())
			a.log.Text("    ", wait.Detail)
			a.log.NextCommand("%s", wait.Fix)
		}
	} else {
		a.log.Findings(findings)
	}
	return int(finding.OutcomeOf(err))
}

func (a *app) runCleanups() {
	for _, cleanup := range a.cleanups {
		cleanup()
	}
}

// fork returns a copy of a for a nested command. The caller must call its runCleanups.
func (a *app) fork() *app {
	return &app{ctx: a.ctx, dir: a.dir, actor: a.actor, out: a.out, log: a.log, prompter: a.prompter, hasNotifyCommand: a.hasNotifyCommand}
}

// exitWith returns an error that sets the exit code to outcome and prints nothing.
func exitWith(outcome finding.Outcome) error {
	if outcome == finding.Success {
		return nil
	}
	return &finding.Error{Outcome: outcome}
}

// exitUnlessPassed returns nil if passed is set, and otherwise a silent error with exit code 1.
func exitUnlessPassed(passed bool) error {
	if passed {
		return nil
	}
	return exitWith(finding.Refused)
}

// enableJSONMode discards the human-readable output and disables prompts.
func (a *app) enableJSONMode() { a.out, a.prompter = terminal.NewPrinter(io.Discard), nil }

// printJSON prints a command's result if --json was given.
func (a *app) printJSON(result any) {
	if a.json {
		var document bytes.Buffer
		encoder := json.NewEncoder(&document)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if encoder.Encode(result) == nil {
			_, err := os.Stdout.Write(secret.MaskJSON(document.Bytes()))
			a.hasPrintedJSON = err == nil
		}
	}
}

// printProgress logs step if stderr is a terminal.
func (a *app) printProgress(step string) {
	if a.log.Columns > 0 {
		a.log.Line("%s", terminal.Dim.Of("… "+step))
	}
}

// openTree opens the working spec tree. It starts git only if a delta needs history.
func (a *app) openTree() (*changes.Tree, error) {
	p, err := project.Find(a.dir)
	if err != nil {
		return nil, err
	}
	// Each spec is unreachable once parsed, so the live heap is small and frequent collection wastes time.
	debug.SetGCPercent(300)
	history := workspace.NewHistory(git.At(a.ctx, p.Dir), "HEAD")
	a.cleanups = append(a.cleanups, history.Close)
	return changes.NewTree(p.Files, p.Settings, history)
}

// openWorkspace opens the repository for a command that writes nothing to the working tree.
func (a *app) openWorkspace() (*workspace.Workspace, error) {
	repo, err := project.Open(a.ctx, a.dir)
	if err != nil {
		return nil, err
	}
	secret.WatchRepository(repo.Directories.Common, repo.Directories.Top)
	repo.Notify = func(notice string) { a.log.Line("%s %s", terminal.Yellow.Of("note:"), notice) }
	a.hasNotifyCommand = repo.Settings.Notify != ""
	w, err := workspace.New(repo)
	a.cleanups = append(a.cleanups, w.Close)
	return w, err
}

// openWritableWorkspace opens the repository and recovers any interrupted write.
func (a *app) openWritableWorkspace() (*workspace.Workspace, error) {
	w, err := a.openWorkspace()
	if err != nil {
		return nil, err
	}
	a.hasWritten = true
	return w, w.Recover()
}

// checkActor refuses a person-only command in an agent's shell, before the command reads or prompts for anything.
func (a *app) checkActor(command *cobra.Command) error {
	isSet := func(name string) bool {
		flag := command.Flags().Lookup(strings.TrimPrefix(name, "--"))
		return flag != nil && flag.Value.String() != flag.DefValue
	}
	if found := actor.FindPersonOnly(strings.Fields(command.CommandPath())[1:], isSet); found != "" {
		return a.actor.RequirePerson("run clp " + found)
	}
	return nil
}

// canPromptPerson reports whether a person can answer prompts.
func (a *app) canPromptPerson() bool { return a.prompter != nil && a.actor.IsPerson() }

// newNoTerminalError returns the error for a prompt without a terminal. flags names the non-interactive alternative.
func newNoTerminalError(flags string) error {
	return finding.New("no-terminal", "there is no terminal to prompt in, and piped input is never an answer").WithFix("run it in a terminal, or give %s", flags).Invalid()
}

func newUsageError(fix, format string, args ...any) error {
	return finding.New("usage", format, args...).WithFix("%s", fix).Invalid()
}

// getFirstArg returns a command's first argument, or "".
func getFirstArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// resolvePath returns name as an absolute path, relative to the directory of --dir.
func (a *app) resolvePath(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(a.dir, name)
	}
	return filepath.Abs(name)
}

// promptIfEmpty prompts until *value is not blank. Without a terminal, the error names flag.
func (a *app) promptIfEmpty(value *string, question, flag string) (err error) {
	for strings.TrimSpace(*value) == "" && err == nil {
		if a.prompter == nil {
			return newNoTerminalError(flag)
		}
		*value, err = a.prompter.Input(question, "", "")
	}
	return err
}
