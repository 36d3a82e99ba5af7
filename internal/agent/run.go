package agent

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"clp/internal/agent/actor"
	"clp/internal/config"
	"clp/internal/proc"
)

// A Job is one prompt for an agent that may edit files and run commands.
type Job struct {
	Prompt string
	// Dir is the project's directory in the checkout that the agent works in.
	Dir string
	// Checkout is the root of that checkout. It differs from Dir if the project is in a subdirectory.
	Checkout string
	// GitCommonDir contains clp's state directory and git's object store.
	GitCommonDir string
	// WritableDirs lists additional directories to which a sandbox must allow writes.
	WritableDirs []string
	// Env contains NAME=value pairs for the agent, its commands and its hooks.
	Env []string
	// Timeout of zero means no limit.
	Timeout time.Duration
}

// Run starts a new agent process for job. A supported client gets clp's hooks for this run, even if the checkout has none. Run
// returns an error only if the agent cannot start, would not run the hooks, or ctx is cancelled.
func Run(ctx context.Context, settings config.AgentProgram, job Job) (Result, error) {
	client, err := resolveClient(settings)
	if err != nil {
		return Result{}, err
	}
	if err := client.checkPromptSize(job.Prompt); err != nil {
		return Result{}, err
	}
	tempDir, err := os.MkdirTemp("", "clp-agent-")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = os.RemoveAll(tempDir) }()
	if job.GitCommonDir != "" {
		// A sandbox grants access only to existing directories.
		if err := os.MkdirAll(filepath.Join(job.GitCommonDir, "clp"), 0o777); err != nil {
			return Result{}, err
		}
	}
	job.Env = append(buildPathOverride(), job.Env...)
	cmd, err := client.driver.buildRunCommand(ctx, settings, job, tempDir)
	if err != nil {
		return Result{}, err
	}
	cmd.Dir, cmd.Timeout, cmd.Stdin = job.Dir, job.Timeout, strings.NewReader(job.Prompt)
	cmd.Env = append(cmd.Env, job.Env...)
	return client.execute(ctx, cmd)
}

// buildPathOverride returns a PATH entry that resolves clp to the running executable, or nil if none is needed or the executable
// has another name.
func buildPathOverride() []string {
	executable, err := os.Executable()
	if err != nil || strings.TrimSuffix(filepath.Base(executable), ".exe") != "clp" {
		return nil
	}
	executableInfo, _ := os.Stat(executable)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if info, err := os.Stat(filepath.Join(dir, filepath.Base(executable))); err == nil && filepath.IsAbs(dir) && !info.IsDir() {
			if os.SameFile(info, executableInfo) {
				return nil
			}
			break
		}
	}
	return []string{"PATH=" + filepath.Dir(executable) + string(filepath.ListSeparator) + os.Getenv("PATH")}
}

func (c Client) execute(ctx context.Context, cmd proc.Command) (Result, error) {
	cmd.Env = append(cmd.Env, actor.StartedByClp+"="+c.Name)
	cmd.Unset = []string{roleVariable} // a worker must not inherit the orchestrator role
	cmd.NoTerminal = true
	output, err := proc.Run(ctx, cmd)
	if err != nil {
		return Result{}, err
	}
	return c.parseResult(output), nil
}

// repeatFlag returns values with flag before each.
func repeatFlag(flag string, values ...string) []string {
	var args []string
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}
