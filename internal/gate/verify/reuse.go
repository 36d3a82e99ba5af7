package verify

import (
	"context"
	"sync"
	"time"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/lifecycle"
	"clp/internal/runner"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// reuseWindow is the maximum age of a reused result. It limits the effect of inputs that clp cannot hash, such as a database.
const reuseWindow = 15 * time.Minute

// digestInputs identifies all that a result depends on in git and in clp's records.
func (v *verifier) digestInputs() string {
	// Whatever cannot be read here fails the run.
	base := v.w.At(v.BaseTip)
	settingsID, _ := base.ID(config.FileName)
	specTreeID, _ := base.ID(v.w.Root)
	approval, _ := v.records.Approval().Load()
	parts := append([]string{v.Working.Tree, v.MergeBase, settingsID, specTreeID, v.Change.Digest()}, v.options.Tasks...)
	if approval != nil {
		parts = append(parts, approval.ID())
	}
	for _, waiver := range v.runner.Waivers {
		parts = append(parts, waiver.ID)
	}
	return text.Digest(parts...)
}

// digestEnvironment identifies the variables and every file of the checkout, since git's tree leaves
// out ignored files and edits inside a submodule. It may be "". See files.Stamp for stableAt.
func (v *verifier) digestEnvironment() (digest string, stableAt time.Time) {
	fingerprint, stableAt := files.Fingerprint(v.Worktree.Top)
	if fingerprint == "" {
		return "", stableAt
	}
	return text.Digest(fingerprint, runner.DigestVariables()), stableAt
}

// findReusable returns the last result if a new run would have the same inputs, or nil. An empty environment is computed.
func (v *verifier) findReusable(environment string) *lifecycle.VerifyResult {
	last, _ := v.records.Verification(v.options.Tasks != nil).Load() // an unreadable result is not reused
	if last == nil || last.Key != v.result.Key || v.result.At.Sub(last.At).Abs() > reuseWindow || last.EnvironmentDigest == "" {
		return nil
	}
	if environment == "" {
		environment, _ = v.digestEnvironment()
	}
	if last.EnvironmentDigest != environment {
		return nil
	}
	last.Commit = v.Head
	return last
}

// recordEnvironment makes the result reusable, unless the files changed during the run.
func (v *verifier) recordEnvironment() {
	digest, stableAt := v.digestEnvironment()
	if stableAt.Before(v.LoadedAt) {
		v.result.EnvironmentDigest = digest
	} else if tree, err := v.w.WriteWorkingTree(v.Worktree); err == nil && tree == v.Working.Tree {
		v.result.EnvironmentDigest = digest
	}
}

// A checkoutCacheEntry maps the fingerprint of a checkout's files to its git tree and environment digest.
type checkoutCacheEntry struct {
	Fingerprint string `json:"stamp"`
	Tree        string `json:"tree"`
	Environment string `json:"environment"`
}

// RunUnlessUnchanged is LoadStarted and Run with Reuse, for a caller that usually finds nothing changed.
// One pass over the checkout then replaces the two that those make. listTasks gives Options.Tasks.
func RunUnlessUnchanged(ctx context.Context, w *workspace.Workspace, name string, listTasks func(*lifecycle.Snapshot) []string) (*lifecycle.VerifyResult, error) {
	getFingerprint := func() string { return "" }
	cache := w.Cache().In("fingerprints").File[checkoutCacheEntry](name)
	if w.CurrentCheckout.Change() == name {
		getFingerprint = sync.OnceValue(func() string { return fingerprintCheckout(w) })
		go getFingerprint()
		if cached, _ := cache.Load(); cached != nil { // an unreadable cache is empty
			if last := cached.findResult(ctx, w, name, listTasks); last != nil && getFingerprint() == cached.Fingerprint {
				return last, nil
			}
		}
	}
	fingerprint := getFingerprint() // taken first, so that any later edit invalidates it
	s, err := lifecycle.LoadStarted(w, name)
	if err != nil {
		return nil, err
	}
	result, err := Run(ctx, w, s, Options{Tasks: listTasks(s), Reuse: true})
	if err == nil && fingerprint != "" && result.EnvironmentDigest != "" {
		_ = cache.Save(checkoutCacheEntry{fingerprint, result.Tree, result.EnvironmentDigest}) // the cache only saves time
	}
	return result, err
}

// findResult returns the result that Run would reuse if the current checkout still matched the entry, or nil.
func (f *checkoutCacheEntry) findResult(ctx context.Context, w *workspace.Workspace, name string, listTasks func(*lifecycle.Snapshot) []string) *lifecycle.VerifyResult {
	head, err := w.ResolveBranch(w.GetBranchName(name))
	if err != nil || head == "" || !w.Adopted {
		return nil
	}
	loader := lifecycle.NewLoader(w)
	loader.HashWorktree = func(project.Checkout, string) (string, error) { return f.Tree, nil }
	s, err := loader.Load(&workspace.Location{Name: name, Head: head, Worktree: w.CurrentCheckout, Tree: w.Tree(w.CurrentCheckout.Files())})
	if err != nil || s.CheckContract() != nil {
		return nil
	}
	v, err := newVerifier(ctx, w, s, Options{Tasks: listTasks(s)})
	if err != nil {
		return nil
	}
	return v.findReusable(f.Environment)
}

// fingerprintCheckout hashes the current checkout, the variables, and the git files that decide what git adds. It may return "".
func fingerprintCheckout(w *workspace.Workspace) string {
	fingerprint := w.FingerprintWithGitConfig(w.Directories.Git, w.CurrentCheckout.Top)
	if fingerprint == "" {
		return ""
	}
	return text.Digest(fingerprint, runner.DigestVariables())
}
