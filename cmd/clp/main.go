// Command clp runs Contract Loop Development in a git repository.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"clp/internal/finding"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	// The guard runs before each of an agent's edits, so it skips all other initialization.
	if isGuardHook(args) {
		return int(finding.OutcomeOf(runGuard()))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal cancels ctx, which stops child processes; a second terminates clp.
	context.AfterFunc(ctx, stop)
	return newApp(ctx).execute(args)
}
