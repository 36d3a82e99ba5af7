package loop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"clp/changes"
	"clp/glossary"
	"clp/internal/agent"
	"clp/internal/finding"
	"clp/internal/gate/stopgate"
	"clp/internal/lifecycle"
	"clp/internal/loop/taskprompt"
	"clp/internal/secret"
	"clp/internal/text"
)

// runAttempts runs agents on task, or on failure if task is "", until the stop gate passes and the files are committed.
func (r *runner) runAttempts(ctx context.Context, s *lifecycle.Snapshot, task string, failure finding.List) error {
	stop := stopgate.Stop{Change: r.Change, Task: task}
	data, err := r.buildPromptData(s, task)
	if err != nil {
		return err
	}
	var history stopgate.AttemptHistory
	for {
		if reason := r.describeExceededLimit(); reason != "" {
			return r.openHandoff(lifecycle.Handoff{Cause: lifecycle.CauseLimit, Reason: reason, Task: stop.Task, Failure: failure})
		}
		data.Failure = stopgate.FormatFailure(failure)
		result, err := r.dispatchAgent(ctx, s, stop.Task, data)
		if err != nil {
			return err
		}
		if open, _ := r.records().FindOpenHandoff(); open != nil { // by the agent's hook, or its clp task block
			return r.reportHandoff(open)
		}
		stop.LastMessage, stop.Crash = result.Text, result.Failure
		decision, err := r.decideAndCommit(ctx, s, stop, &history)
		failure = decision.Failure
		switch {
		case err != nil || decision.Pass != nil:
			return err
		case decision.Handoff != nil:
			return r.reportHandoff(decision.Handoff)
		case result.IsTransient:
			return r.openHandoff(lifecycle.Handoff{Cause: lifecycle.CauseAgentFailed, Task: stop.Task, Failure: failure,
				Reason: "the agent still fails after its retries: " + text.OneLine(result.Failure)})
		}
		history.Update(r.records())
		r.logProgress("attempt %d failed: %s", decision.Attempt, text.OneLine(failure[0].String()))
	}
}

// decideAndCommit commits the files if stop-gate passes them. A rejected commit is a failed attempt.
func (r *runner) decideAndCommit(ctx context.Context, s *lifecycle.Snapshot, stop stopgate.Stop, history *stopgate.AttemptHistory) (stopgate.Decision, error) {
	decision, err := stopgate.Decide(ctx, r.w, stop)
	if err != nil || decision.Pass == nil {
		return decision, err
	}
	rejection, err := r.commitIfPassed(ctx, decision.Pass, stop.Task, stop.Task != "" || decision.Pass.Tree != s.Working.Tree)
	if len(rejection) == 0 {
		return decision, err
	}
	return history.CountRejection(r.w, stop, decision.Pass, rejection)
}

func (r *runner) describeExceededLimit() string {
	switch limits := r.w.Settings.Agent; {
	case r.agentTime >= limits.MaxTime:
		return fmt.Sprintf("the agents have used up agent.max_time, %s", limits.MaxTime)
	case limits.MaxCost > 0 && r.CostUSD >= limits.MaxCost:
		return fmt.Sprintf("the agents have cost $%.2f, and agent.max_cost is $%.2f", r.CostUSD, limits.MaxCost)
	}
	return ""
}

func (r *runner) openHandoff(record lifecycle.Handoff) error {
	record.Change = r.Change
	opened, err := stopgate.HandOver(r.w, record)
	return cmp.Or(err, r.reportHandoff(opened))
}

func (r *runner) reportHandoff(record *lifecycle.Handoff) error {
	r.Handoff = record
	return finding.New("handoff", "%s", record.Reason).WithFix("read clp handoff %s, then run clp run %s again", r.Change, r.Change).Wait()
}

// dispatchAgent runs a new agent process, and retries after a transient failure.
func (r *runner) dispatchAgent(ctx context.Context, s *lifecycle.Snapshot, task string, data taskprompt.Data) (result agent.Result, err error) {
	job, err := r.buildJob(s, task, data)
	if err == nil {
		err = r.writeDispatchMarker("")
	}
	if err == nil {
		err = r.saveDispatchRecord(s)
	}
	if err != nil {
		return result, err
	}
	settings := r.w.Settings.Agent
	interrupted := r.retry(ctx, func() string {
		job.Timeout = max(min(settings.Timeout, settings.MaxTime-r.agentTime), time.Millisecond)
		result, err = agent.Run(ctx, settings.AgentProgram, job)
		if err == nil {
			r.recordUsage(job, result)
		}
		if !result.IsTransient || r.describeExceededLimit() != "" {
			return ""
		}
		return result.Failure
	})
	return result, cmp.Or(err, interrupted, r.reviewAgentCommits(s, time.Time{}), r.requireAgentStarted(result))
}

// retry repeats step with exponential backoff while it returns a transient failure, at most agent.retries times.
func (r *runner) retry(ctx context.Context, step func() (transientFailure string)) error {
	const maxRetryDelay = 10 * time.Minute
	delay := r.w.Settings.Agent.RetryWait
	for remaining := r.w.Settings.Agent.Retries; ; remaining-- {
		transientFailure := step()
		if transientFailure == "" || remaining == 0 {
			return nil
		}
		r.logProgress("retrying in %s: %s", delay, text.OneLine(transientFailure))
		if err := sleep(ctx, delay); err != nil {
			return err
		}
		delay = min(2*delay, maxRetryDelay)
	}
}

func (r *runner) recordUsage(job agent.Job, result agent.Result) {
	r.Agents, r.CostUSD, r.Tokens, r.agentTime = r.Agents+1, r.CostUSD+result.CostUSD, r.Tokens+result.Tokens, r.agentTime+result.Duration
	r.logProgress("the agent stopped after %s%s", result.Duration.Round(time.Second), FormatUsage(result.CostUSD, result.Tokens))
	secret.ScanDirectory(job.Checkout) // the agent may have written a dotenv file
	if err := os.WriteFile(r.records().GetPath(lifecycle.AgentLog), []byte(secret.Mask(job.Prompt+"\n---\n"+result.Output)), 0o600); err != nil {
		r.logProgress("cannot save the agent's output: %v", err)
	}
}

// FormatUsage formats the cost and token count that a client reported, as in ", $0.12, 3400 tokens", or returns "".
func FormatUsage(costUSD float64, tokens int) (usage string) {
	if costUSD > 0 {
		usage = fmt.Sprintf(", $%.2f", costUSD)
	}
	if tokens > 0 {
		usage += ", " + text.Count(tokens, "token")
	}
	return usage
}

func (r *runner) buildJob(s *lifecycle.Snapshot, task string, data taskprompt.Data) (job agent.Job, err error) {
	job = agent.Job{Dir: s.Worktree.Dir, Checkout: s.Worktree.Top, GitCommonDir: r.w.Directories.Common, WritableDirs: []string{r.w.TemporaryDir(r.Change)}}
	prompt, err := taskprompt.Read(r.w.At(r.w.BaseTip), r.w.Root)
	if err != nil {
		return job, err
	}
	prompt.ClearDisabledPassages()
	rendered, err := prompt.Render(data)
	if err != nil {
		return job, err
	}
	secret.ScanDirectory(job.Checkout)
	job.Prompt = secret.Mask(rendered)
	job.Env, err = r.w.PrepareEnvironment(r.Change)
	job.Env = append(job.Env, stopgate.WorktreeVariable+"="+s.Worktree.Dir, stopgate.TaskVariable+"="+task)
	return job, err
}

// buildPromptData takes the intent and the terms from the base, and the rest from the approved contract.
func (r *runner) buildPromptData(s *lifecycle.Snapshot, task string) (taskprompt.Data, error) {
	c, tasks := s.Change, s.Tasks()
	data := taskprompt.Data{Change: c.Name, Root: r.w.Root, Checks: r.w.Settings.Checks, Plan: c.Contract[changes.DesignFile], Count: len(tasks)}
	if i := slices.IndexFunc(tasks, func(t changes.Task) bool { return t.ID == task }); i >= 0 {
		data.Task, data.Number = &tasks[i], i+1
	}
	parts := []string{c.Proposal.WithoutInterview()}
	for _, delta := range c.Deltas {
		parts = append(parts, "# "+delta.Boundary+"\n\n"+delta.Doc.Text)
	}
	data.Contract = strings.Join(parts, "\n")
	terms, err := r.w.TreeAt(r.w.BaseTip).ListEffectiveTerms(c)
	if err != nil {
		return data, err
	}
	for _, term := range glossary.FindUsedTerms(terms, slices.Collect(maps.Values(c.Contract))...) {
		data.Terms += term.String() + "\n"
	}
	data.Intent, err = taskprompt.ReadText(r.w.At(r.w.BaseTip), r.w.IntentFile())
	return data, err
}
