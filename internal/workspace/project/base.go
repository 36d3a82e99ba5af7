package project

import (
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/text"
)

// findBase takes the base branch's name from the worktree's start record if it has
// one, so that an edit to its clp.yaml cannot select other rules.
func (r *Repo) findBase() error {
	started, err := ReadStartRecord(r.Directories.Git)
	if err != nil {
		return err
	}
	if started != nil && started.Project == r.Prefix {
		r.base = started.Base
		if r.Refresh() == nil && r.Adopted {
			return nil
		}
	}
	working, err := Find(r.CurrentCheckout.Dir)
	if err != nil {
		return err
	}
	r.base, r.Settings = working.Settings.Base, working.Settings
	return r.Refresh()
}

// Refresh reads the base's tip and settings again. origin's base branch is used
// if there is no local one, or if pull requests have moved it ahead.
func (r *Repo) Refresh() error {
	local, remote := git.BranchRefPrefix+r.base, originRefs+r.base
	refs, err := r.Git.ListRefs(local, remote)
	if err != nil {
		return err
	}
	if refs[local] == "" {
		return r.readSettings(refs[remote])
	}
	if err := r.readSettings(refs[local]); err != nil || !r.UsesPullRequests() || refs[remote] == "" || refs[remote] == r.BaseTip {
		return err
	}
	if ahead, err := r.Git.HasAncestor(refs[remote], r.BaseTip); !ahead {
		return err
	}
	return r.readSettings(refs[remote])
}

func (r *Repo) readSettings(tip string) error {
	r.BaseTip = tip
	if tip == "" {
		return nil
	}
	raw, err := r.At(tip).Read(config.FileName)
	if raw == nil {
		return err
	}
	settings, err := config.Parse(raw)
	if err != nil {
		findings := finding.Of(err)
		for i := range findings {
			findings[i].Message += " (as committed on " + r.base + ")"
		}
		return findings.Invalid()
	}
	settings.Base = r.base
	r.Settings, r.Adopted = settings, true
	return nil
}

// RequireAdopted refuses until the settings are committed on the base, where gates read them.
func (r *Repo) RequireAdopted() error {
	switch {
	case r.Adopted:
		return nil
	case r.BaseTip == "":
		return finding.New("no-base", "the base branch %s has no commit", r.base).
			WithFix("commit the project on it, or set base in %s", config.FileName).Invalid()
	}
	return finding.New("not-committed", "%s is not committed on %s, where the gates read their rules", config.FileName, r.base).
		WithFix("run git add %s %s && git commit -m 'Set up clp'", config.FileName, text.ShellQuote(r.Settings.Root)).Refuse()
}

// UsesPullRequests reports whether the base is protected, so that all work goes on the change's branch.
func (r *Repo) UsesPullRequests() bool {
	return r.Settings != nil && r.Settings.Landing == config.PullRequest
}

// CheckUncommittedSettings warns if the base's checkout has edits to the settings, which no gate reads yet.
func (r *Repo) CheckUncommittedSettings() finding.List {
	base, _ := r.FindCheckout(r.base)
	if base.Dir == "" || !r.Adopted || r.UsesPullRequests() { // with pull requests the local base may simply be behind
		return nil
	}
	return r.CompareSettings(base)
}

// CompareSettings warns if a checkout's settings are not those that the gates read.
func (r *Repo) CompareSettings(checkout Checkout) finding.List {
	working, _ := checkout.Files().Read(config.FileName)
	committed, _ := r.At(r.BaseTip).Read(config.FileName)
	if text.Equivalent(working, committed) {
		return nil
	}
	return finding.List{finding.New("settings-differ", "the settings in %s do not count yet: the gates use those committed on %s, and these differ", checkout.Dir, r.base).
		At(config.FileName, 0).WithFix("commit them on %s", r.base).AsWarning()}
}
