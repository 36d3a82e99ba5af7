package agent

import (
	"context"
	"strings"

	"clp/internal/config"
	"clp/internal/proc"
	"clp/internal/text"
)

// commandDriver drives an agent given as a shell command line. It has no hooks, so clp cannot restrict it.
type commandDriver struct{}

func (commandDriver) buildRunCommand(_ context.Context, settings config.AgentProgram, _ Job, _ string) (proc.Command, error) {
	return proc.Command{Args: buildShellArgs(settings)}, nil
}

func (commandDriver) buildQueryCommand(settings config.AgentProgram, request Request, _ string) (proc.Command, error) {
	prompt := request.Prompt
	if request.System != "" {
		prompt = request.System + "\n\n" + prompt
	}
	return proc.Command{Args: buildShellArgs(settings), Stdin: strings.NewReader(prompt), Env: []string{"CLP_ANSWER_SCHEMA=" + request.Schema}}, nil
}

func (commandDriver) parseOutput(output proc.Result) Result {
	stdout := strings.TrimSpace(strings.TrimPrefix(string(output.Stdout), text.BOM))
	return Result{Text: stdout, response: stdout}
}

func buildShellArgs(settings config.AgentProgram) []string {
	tokens := []string{strings.TrimSpace(settings.Command)}
	for _, arg := range settings.Args {
		tokens = append(tokens, text.ShellQuote(arg))
	}
	return proc.ShellArgs(strings.Join(tokens, " "))
}
