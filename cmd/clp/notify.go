package main

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"clp/internal/finding"
	"clp/internal/ui/status"
	"clp/internal/workspace/project"
)

// addWaitNotification wraps command.RunE to run the notify command for the waits that it creates.
func (a *app) addWaitNotification(command *cobra.Command) {
	run := command.RunE
	if run == nil { // clp help
		return
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if status.GetNotifyPolicy(command.Name(), false).Periodically {
			defer a.startPeriodicNotifier()()
		}
		err := run(command, args)
		if policy := status.GetNotifyPolicy(command.Name(), a.hasWritten); policy.OnExit {
			a.notifyWaits(policy.CurrentChangeOnly)
		}
		return err
	}
}

// startPeriodicNotifier calls notifyWaits at an interval until stop is called.
func (a *app) startPeriodicNotifier() (stop func()) {
	const interval = 3 * time.Second
	ctx, cancel := context.WithCancel(a.ctx)
	var watcher sync.WaitGroup
	notifier := a.fork()
	watcher.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
				notifier.notifyWaits(false)
			}
		}
	})
	return func() {
		cancel()
		watcher.Wait()
	}
}

// notifyWaits runs the notify command for new waits. A failure is a warning, and does not change the exit code.
func (a *app) notifyWaits(currentChangeOnly bool) {
	if !a.mayNotify() || a.ctx.Err() != nil {
		return
	}
	nested := a.fork()
	defer nested.runCleanups()
	w, err := nested.openWorkspace()
	if err != nil { // the command itself reports this
		return
	}
	change := ""
	if currentChangeOnly {
		change = w.CurrentCheckout.Change()
	}
	a.log.Findings(finding.Of(status.Notify(a.ctx, w, change)).AsWarnings())
}

// mayNotify reports, without running git, whether the base may configure a notify command.
func (a *app) mayNotify() bool {
	if a.hasNotifyCommand {
		return true
	}
	p, err := project.Find(a.dir)
	return err == nil && p.Settings.Notify != ""
}
