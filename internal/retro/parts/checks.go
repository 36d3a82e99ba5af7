package parts

import (
	"context"

	"clp/internal/finding"
	"clp/internal/proc"
	"clp/internal/text"
	"clp/internal/workspace/project"
)

// RunChecks runs the checks of a project's working settings on its working files, and returns a finding
// for each that does not exit with 0. A case uses it to test whether the checks detect a fault; it verifies no change.
func RunChecks(ctx context.Context, p *project.Project) (finding.List, error) {
	findings := finding.List{}
	for _, check := range p.Settings.Checks {
		result, err := proc.Run(ctx, proc.Command{Args: proc.ShellArgs(check.Run), Dir: p.Dir, Env: []string{"CI=true"}, Timeout: check.Timeout})
		if err != nil {
			return nil, err
		}
		if !result.OK() {
			findings.Add(finding.New("check-failed", "the check %s %s", check.Name, result.DescribeExit()).WithDetail(text.Tail(result.Output(), 15)))
		}
	}
	return findings, nil
}
