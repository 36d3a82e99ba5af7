package stopgate

import (
	"context"
	"errors"
	"os"
	"time"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/gate/verify"
	"clp/internal/lifecycle"
	"clp/internal/workspace"
)

// Verify verifies the tasks that are required for task, or the whole change if task is "".
// It reuses the last result if the checkout is unchanged.
func Verify(ctx context.Context, w *workspace.Workspace, change, task string) (*lifecycle.VerifyResult, error) {
	if task == MergeTask {
		return verifyMergeResolution(w, change)
	}
	return verify.RunUnlessUnchanged(ctx, w, change, func(s *lifecycle.Snapshot) []string {
		if task == "" {
			return nil
		}
		progress, _ := lifecycle.OpenRecords(w, s.Name).ReadProgress(s.Tasks())
		return listRequiredTasks(progress, task)
	})
}

// verifyWithLimits is Verify with a timeout and a limit on crashes. Exceeding either returns an error with the outcome Waiting.
func verifyWithLimits(ctx context.Context, w *workspace.Workspace, stop Stop) (*lifecycle.VerifyResult, error) {
	crashCount, clearMarker := markVerifyStarted(lifecycle.OpenRecords(w, stop.Change))
	defer clearMarker()
	if crashCount >= maxRepeats {
		return nil, finding.New("verify-died", "verify was killed %d times in a row before it finished", crashCount).
			WithFix("run clp verify %s to see why", stop.Change).Wait()
	}
	return runWithTimeout(ctx, min(w.Settings.Agent.VerifyTimeout, config.MaxVerifyTimeout), func(ctx context.Context) (*lifecycle.VerifyResult, error) {
		return Verify(ctx, w, stop.Change, stop.Task)
	})
}

// markVerifyStarted appends to a marker file, and returns how many consecutive earlier runs did not clear it.
// A client treats a crashed hook as a block, so without this count it would retry indefinitely.
func markVerifyStarted(records lifecycle.Records) (crashCount int, clearMarker func()) {
	name := records.GetPath(lifecycle.VerifyMarker)
	marker, _ := os.ReadFile(name)
	_ = errors.Join(os.MkdirAll(records.Directory(), 0o777), os.WriteFile(name, append(marker, '.'), 0o666)) // recordAttempt reports a full disk
	return len(marker), func() { _ = os.Remove(name) }
}

// runWithTimeout calls run, and returns an error if it panics or exceeds timeout.
func runWithTimeout(ctx context.Context, timeout time.Duration, run func(context.Context) (*lifecycle.VerifyResult, error)) (*lifecycle.VerifyResult, error) {
	type outcome struct {
		result *lifecycle.VerifyResult
		err    error
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() { done <- o }()
		defer finding.Recover(&o.err)
		o.result, o.err = run(ctx)
	}()
	select {
	case o := <-done:
		if ctx.Err() == nil {
			return o.result, o.err
		}
	case <-ctx.Done():
		const gracePeriod = 5 * time.Second // cancellation stops the checks, but not a wait for a lock
		select {
		case <-done:
		case <-time.After(gracePeriod):
		}
	}
	return nil, finding.New("verify-slow", "verify timed out after %s", timeout).
		WithFix("make the checks faster, or raise agent.verify_timeout").Wait()
}
