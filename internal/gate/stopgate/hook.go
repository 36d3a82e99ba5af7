package stopgate

import (
	"context"
	"fmt"
	"os"

	"clp/internal/agent"
	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// clp run passes the dispatched worktree and task to its agent's hooks in these variables.
const (
	WorktreeVariable = "CLP_WORKTREE"
	TaskVariable     = "CLP_TASK"
)

// HandleHook handles a client's stop event. If attempts cannot be recorded, it allows the stop and
// reports that nothing passed, because no limit would ever end the blocking.
func HandleHook(ctx context.Context, client agent.Client, event agent.Event) agent.HookResponse {
	response := buildResponse(decideEvent(ctx, client, event))
	response.Notice, response.Reason = secret.Mask(response.Notice), secret.Mask(response.Reason)
	return response
}

func buildResponse(stop Stop, decision Decision, err error) agent.HookResponse {
	switch {
	case err != nil:
		return agent.HookResponse{Notice: fmt.Sprintf("clp stop-gate could not verify the work, so it has NOT passed: %v. Run clp verify.", err)}
	case stop.Change == "" || decision.Pass != nil:
		return agent.HookResponse{}
	case decision.Handoff != nil:
		return agent.HookResponse{Notice: fmt.Sprintf("clp: %s has NOT passed and is handed over to you: %s. See clp handoff %s.",
			stop.Change, decision.Handoff.Reason, stop.Change)}
	}
	return agent.HookResponse{Block: true, Reason: fmt.Sprintf("VERIFY: FAIL for %s (attempt %d)\n\n%s\n"+
		"Fix the failures, then stop again. If the contract cannot be met, run clp task block --blocker \"<why>\" and stop.",
		stop.Change, decision.Attempt, FormatFailure(decision.Failure))}
}

func decideEvent(ctx context.Context, client agent.Client, event agent.Event) (stop Stop, decision Decision, err error) {
	defer finding.Recover(&err)
	stop, dir, err := resolveStop(client, event)
	if stop.Change == "" {
		return stop, decision, err
	}
	repo, err := project.OpenAt(ctx, dir)
	if err != nil {
		return stop, decision, err
	}
	secret.WatchRepository(repo.Directories.Common, repo.Directories.Top)
	w, err := workspace.New(repo)
	if err != nil {
		repo.Close()
		return stop, decision, err
	}
	defer w.Close()
	decision, err = Decide(ctx, w, stop)
	return stop, decision, err
}

// resolveStop finds the agent's change from CLP_WORKTREE, then the session's directory, then the event's directory.
func resolveStop(client agent.Client, event agent.Event) (stop Stop, projectDir string, err error) {
	if event.IsOrchestrator {
		return stop, "", nil
	}
	stop.LastMessage = event.LastMessage
	for i, dir := range []string{os.Getenv(WorktreeVariable), client.SessionDir(), event.Dir} {
		if dir == "" {
			continue
		}
		stop.Change, projectDir, err = project.ChangeAround(dir)
		if stop.Change != "" || err != nil {
			if i == 0 {
				stop.Task = os.Getenv(TaskVariable)
			}
			break
		}
	}
	return stop, projectDir, err
}
