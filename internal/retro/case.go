package retro

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/proc"
	"clp/internal/text"
	"clp/internal/workspace"
)

// A Case is a regression test: a command that exits with 0 only if a failure is prevented.
type Case struct {
	Run string `json:"run"`
	// Runs is more than 1 for a case whose result varies.
	Runs int `json:"runs"`
	// Parts names the parts that it depends on, and whose use clp cannot detect.
	Parts []string `json:"parts,omitempty"`
	// Tree is the git tree of the files with which it failed, and Failed how often.
	Tree   string `json:"tree"`
	Failed int    `json:"failed"`
	changes.Attribution
}

// getCasesDir is the directory for the scripts and samples of cases.
func getCasesDir(w *workspace.Workspace) string { return w.Root + "/cases" }

// A RunStats counts a case's runs and passes.
type RunStats struct {
	Passed int `json:"passed"`
	Runs   int `json:"runs"`
	// Output is the end of what the last failing run printed.
	Output string `json:"-"`
}

// Add counts one more run.
func (t *RunStats) Add(result proc.Result) {
	t.Runs++
	if result.OK() {
		t.Passed++
	} else {
		t.Output = strings.TrimSpace(text.Tail(result.Output(), 15))
	}
}

// runRepeatedly runs c on the working files c.Runs times. A run that cannot start or times out is inconclusive, and is an error.
func (c Case) runRepeatedly(ctx context.Context, sandbox *Sandbox) (stats RunStats, err error) {
	tree, err := sandbox.CreateTree(nil, nil)
	if err != nil {
		return stats, err
	}
	for range max(1, c.Runs) {
		result, err := sandbox.Run(ctx, tree, c, nil)
		if err != nil {
			return stats, err
		}
		stats.Add(result)
		if result.TimedOut || slices.Contains([]int{proc.ExitCannotExecute, proc.ExitNotFound, -1}, result.ExitCode) {
			return stats, finding.New("case-broken", "the case could not run: it %s", result.DescribeExit()).WithDetail(stats.Output).
				WithFix("fix the command; it runs in a fresh checkout, which has no ignored files").Refuse()
		}
	}
	return stats, nil
}

// requireScripts refuses a command whose script is missing, since that would be mistaken for a reproduced failure.
func (c Case) requireScripts(w *workspace.Workspace, sandbox *Sandbox) error {
	for token := range strings.FieldsSeq(c.Run) {
		name := strings.TrimPrefix(strings.Trim(token, `"';()`), "./")
		if !strings.HasPrefix(name, getCasesDir(w)+"/") || strings.ContainsAny(name, "*?[$") {
			continue
		}
		if _, err := os.Stat(filepath.Join(sandbox.checkout.Dir, name)); errors.Is(err, os.ErrNotExist) {
			return finding.New("case-broken", "the case refers to a file that does not exist").At(name, 0).WithFix("write it first").Refuse()
		}
	}
	return nil
}

// SetCase records a case that reproduces a retro's failure. It must fail now.
func SetCase(ctx context.Context, w *workspace.Workspace, name string, c Case) (*Retro, RunStats, error) {
	r, sandbox, err := openSandbox(w, name)
	if err != nil {
		return nil, RunStats{}, err
	}
	defer sandbox.Close()
	if err := c.requireScripts(w, sandbox); err != nil {
		return nil, RunStats{}, err
	}
	stats, err := c.runRepeatedly(ctx, sandbox)
	if err != nil {
		return nil, stats, err
	}
	if stats.Passed == stats.Runs {
		return nil, stats, finding.New("case-passes", "the case passes now, so it does not reproduce the failure").
			WithFix("write one that exits with 0 only once the failure is prevented; if it varies, give --runs").Refuse()
	}
	c.Tree, c.Failed = sandbox.Tree, stats.Runs-stats.Passed
	if c.Attribution, err = workspace.NewAttribution(w.Repo); err != nil {
		return nil, stats, err
	}
	r, err = updateRetro(w, r.Name, func(r *Retro) { r.Case = &c })
	return r, stats, err
}

// openSandbox returns the open retro name, which must have a cause, and a sandbox, which the caller closes.
func openSandbox(w *workspace.Workspace, name string) (*Retro, *Sandbox, error) {
	r, err := Find(w, name)
	if err == nil {
		err = r.requireOpen()
	}
	if err != nil {
		return nil, nil, err
	}
	if r.Cause == "" {
		return nil, nil, finding.New("no-cause", "%s has no cause yet", r.Name).WithFix("run %s", r.NextCommand()).Refuse()
	}
	sandbox, err := NewSandbox(w)
	return r, sandbox, err
}
