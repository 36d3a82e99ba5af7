package agent

import (
	"context"
	"os"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/proc"
)

// Preflight returns the error that Run would return in dir for an agent that cannot start or would not run the hooks. It calls no
// model.
func Preflight(ctx context.Context, settings config.AgentProgram, dir string) error {
	client, err := resolveClient(settings)
	if err != nil || settings.Command != "" {
		return err
	}
	if buildPathOverride() == nil && !proc.IsInstalled("clp") {
		return NewNotOnPathFinding().Invalid()
	}
	tempDir, err := os.MkdirTemp("", "clp-agent-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(tempDir) }()
	_, err = client.driver.buildRunCommand(ctx, settings, Job{Dir: dir, Env: buildPathOverride()}, tempDir)
	return err
}

// NewNotOnPathFinding returns the finding for hooks that cannot find the clp executable.
func NewNotOnPathFinding() finding.Finding {
	return finding.New("hooks-off", "the hooks run clp, which is not on PATH").WithFix("put clp's directory on PATH")
}
