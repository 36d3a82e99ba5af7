package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/proc"
	"clp/internal/text"
)

// Prepare gives a new checkout the ignored files that it lacks, and runs worktree.setup.
// Each file is copied from the first of sources that has it.
func (r *Repo) Prepare(ctx context.Context, checkout Checkout, vars []string, sources ...Checkout) error {
	checkouts, err := r.ListCheckouts()
	if err != nil {
		return err
	}
	if err := r.copyIgnoredFiles(checkout, checkouts, sources); err != nil {
		return err
	}
	return r.runSetup(ctx, checkout, checkouts, vars)
}

// copyIgnoredFiles copies each file that target lacks from the first of sources that has it.
func (r *Repo) copyIgnoredFiles(target Checkout, checkouts, sources []Checkout) error {
	relocator := r.newRelocator(target, checkouts)
	for _, source := range sources {
		names, err := r.listCopies(source)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := relocator.CopyIfMissing(filepath.Join(source.Dir, name), filepath.Join(target.Dir, name)); err != nil {
				return fmt.Errorf("cannot copy %s: %w", name, err)
			}
		}
	}
	return nil
}

// runSetup relocates the dependencies of checkout, and then runs worktree.setup: a copied pip would otherwise install
// into the original environment. The command may resolve what cannot be relocated, so only later commands are refused.
func (r *Repo) runSetup(ctx context.Context, checkout Checkout, checkouts []Checkout, vars []string) error {
	redirected, _, err := r.relocateDependencies(checkout, checkouts, vars, true)
	if err != nil {
		return err
	}
	return r.runConfiguredCommand(ctx, "worktree.setup", r.Settings.Worktree.Setup, checkout, redirected)
}

// TearDown runs worktree.teardown. A failure is only reported through Notify.
func (r *Repo) TearDown(ctx context.Context, checkout Checkout, vars []string) {
	if err := r.runConfiguredCommand(context.WithoutCancel(ctx), "worktree.teardown", r.Settings.Worktree.Teardown, checkout, vars); err != nil {
		r.Notify(err.Error())
	}
}

func (r *Repo) runConfiguredCommand(ctx context.Context, key, line string, checkout Checkout, vars []string) error {
	if line == "" {
		return nil
	}
	result, err := proc.Run(ctx, proc.Command{Args: proc.ShellArgs(line), Dir: checkout.Dir, Env: vars, Timeout: config.DefaultTimeout})
	if err != nil || result.OK() {
		return err
	}
	return finding.New("setup-failed", "%s %s", key, result.DescribeExit()).WithDetail(text.Tail(result.Output(), 15)).
		WithFix("fix the command in %s on %s", config.FileName, r.base).Refuse()
}

// WorktreeDir returns the path for a new worktree of change.
func (r *Repo) WorktreeDir(main Checkout, change string) string {
	dir := cmp.Or(r.Settings.Worktree.Dir, filepath.Join("..", filepath.Base(main.Top)+".worktrees"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(main.Top, dir)
	}
	return filepath.Join(dir, change)
}

// WithScratchCheckout checks a commit out in a temporary directory, prepares it, and runs
// work there with the change's ports and a separate database name.
func (r *Repo) WithScratchCheckout(ctx context.Context, change, commit string, work func(scratch Checkout, vars []string) error) error {
	port, portErr := r.allocatePorts(change)
	checkouts, listErr := r.ListCheckouts()
	parent := r.TemporaryDir(change)
	if err := errors.Join(portErr, listErr, os.MkdirAll(parent, 0o700)); err != nil {
		return err
	}
	removeStaleScratchDirs(parent)
	dir, err := os.MkdirTemp(parent, fmt.Sprintf("scratch-%d-", os.Getpid()))
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	scratch := r.newCheckout(git.Worktree{Dir: filepath.Join(dir, "repository")})
	vars, err := buildIsolationVariables(change, port, dir, "_scratch")
	if err := errors.Join(err, os.Mkdir(scratch.Top, 0o700)); err != nil {
		return err
	}
	if err := r.Git.CreateScratchCheckout(r.Directories.Common, commit, scratch.Top); err != nil {
		return err
	}
	// The change's own dependencies come first, since it may have added some.
	sources := slices.DeleteFunc(slices.Clone(checkouts), func(c Checkout) bool { return c.Change() != change })
	defer r.TearDown(ctx, scratch, vars)
	if err := r.copyIgnoredFiles(scratch, checkouts, append(sources, checkouts[:min(1, len(checkouts))]...)); err != nil {
		return err
	}
	if r.Settings.Worktree.Setup != "" {
		if err := r.runSetup(ctx, scratch, checkouts, vars); err != nil {
			return err
		}
	}
	redirected, unresolved, err := r.relocateDependencies(scratch, checkouts, vars, true)
	if err := cmp.Or(err, unresolved.Refuse()); err != nil {
		return err
	}
	return work(scratch, redirected)
}

// removeStaleScratchDirs removes the scratch checkouts in parent whose process no longer exists.
func removeStaleScratchDirs(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if parts := strings.Split(entry.Name(), "-"); len(parts) == 3 && parts[0] == "scratch" {
			if pid, _ := strconv.Atoi(parts[1]); !proc.IsAlive(pid) {
				_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
			}
		}
	}
}
