// Package audit re-checks from git alone that canon changed only by the archive of
// approved, verified and reviewed changes. It runs none of the project's commands.
package audit

import (
	"cmp"
	"strings"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/lifecycle/risk"
	"clp/internal/text"
	"clp/internal/workspace"
)

// A Report is one audit.
type Report struct {
	Passed bool `json:"passed"`
	// Since is the commit after which the audit starts, and Until the one where it ends.
	Since string `json:"since"`
	Until string `json:"until"`
	// Pending is set if Until is not on the base, and was audited as it would merge.
	Pending  bool      `json:"pending"`
	Landings []Landing `json:"landings"`
	Findings []Finding `json:"findings"`
	Excepted []Finding `json:"excepted"`
}

// A Landing is one archive that was checked.
type Landing struct {
	Change    string `json:"change"`
	Commit    string `json:"commit"`
	Automatic bool   `json:"automatic"`
	// Rating is recomputed with the settings that the base had before the landing.
	risk.Rating
	// Rewritten is set if a squash or rebase merge replaced the commits that the evidence names.
	Rewritten bool `json:"rewritten"`
}

// A Finding is a violation in one commit.
type Finding struct {
	ID     string `json:"id"`
	Commit string `json:"commit"`
	finding.Finding
	Exception *Exception `json:"exception,omitempty"`
}

type auditor struct {
	w *workspace.Workspace
	*Report
	// inHistory is the set of commits reachable from the end of the audit, and onBase the set reachable from the base.
	inHistory, onBase map[string]bool
	// settingsCache is keyed by the content of clp.yaml.
	settingsCache map[string]*config.Settings
}

// Run audits revisions, which is "A..B" or "B". By default it starts where clp.yaml was first committed, and
// ends at HEAD merged with the base, so that a pull request is audited before it merges.
func Run(w *workspace.Workspace, revisions string) (*Report, error) {
	if err := requireHistory(w); err != nil {
		return nil, err
	}
	a := &auditor{w: w, Report: &Report{Landings: []Landing{}, Findings: []Finding{}, Excepted: []Finding{}}, settingsCache: map[string]*config.Settings{}}
	end, err := a.resolveRange(revisions)
	if err != nil {
		return nil, err
	}
	if a.inHistory, err = w.Git.ListReachable(end); err != nil {
		return nil, err
	}
	if err := a.walk(end, a.Since); err != nil {
		return nil, err
	}
	if err := a.applyExceptions(end); err != nil {
		return nil, err
	}
	a.Passed = len(a.Findings) == 0
	return a.Report, nil
}

func requireHistory(w *workspace.Workspace) error {
	shallow, err := w.Git.IsShallow()
	if shallow {
		return finding.New("shallow-clone", "this clone is shallow, and an audit needs the whole history").
			WithFix("run git fetch --unshallow; in GitHub Actions, give actions/checkout fetch-depth: 0").Invalid()
	}
	return cmp.Or(err, w.RequireAdopted())
}

// resolveRange sets Since, Until and Pending from revisions, and returns the commit to walk back from.
func (a *auditor) resolveRange(revisions string) (end string, err error) {
	since, until, isRange := strings.Cut(strings.Replace(revisions, "...", "..", 1), "..")
	if !isRange {
		since, until = "", revisions
	}
	if a.Until, err = a.resolveRevision(cmp.Or(until, "HEAD")); err != nil {
		return "", err
	}
	if a.onBase, err = a.w.Git.ListReachable(a.w.BaseTip); err != nil {
		return "", err
	}
	a.Pending = !a.onBase[a.Until]
	if !a.Pending && until == "" {
		a.Until = a.w.BaseTip
	}
	end = a.Until
	if a.Pending {
		if end, err = a.createTrialMerge(a.Until); err != nil {
			return "", err
		}
	}
	adoption, err := a.findAdoptionCommit()
	a.Since = adoption
	if since == "" || err != nil {
		return end, err
	}
	if a.Since, err = a.resolveRevision(since); err != nil {
		return "", err
	}
	predatesAdoption, err := a.w.Git.HasAncestor(adoption, a.Since)
	if predatesAdoption {
		a.Since = adoption
	}
	return end, err
}

func (a *auditor) resolveRevision(revision string) (string, error) {
	commit, err := a.w.Git.ResolveCommit(revision)
	if commit == "" {
		return "", finding.New("range", "%q names no commit", revision).WithFix("give a range such as v1.0..%s", a.w.Settings.Base).Invalid()
	}
	return commit, err
}

// findAdoptionCommit returns the commit that added clp.yaml to the base. Earlier edits to canon are not audited.
func (a *auditor) findAdoptionCommit() (string, error) {
	commits, err := a.w.Git.ListFirstParentCommits(a.w.BaseTip, git.NoLimit, a.w.ToRepositoryPath(config.FileName))
	if len(commits) == 0 {
		return a.w.BaseTip, err
	}
	return commits[len(commits)-1].ID, nil
}

// createTrialMerge returns an unreferenced commit that merges head into the base's tip.
func (a *auditor) createTrialMerge(head string) (string, error) {
	tree, conflicted, err := a.w.MergeWithBase(head)
	if err != nil {
		return "", err
	}
	if len(conflicted) > 0 {
		return "", finding.New("code-conflict", "%s conflicts with %s, so there is no merged result to audit", git.AbbreviateID(head), a.w.Settings.Base).
			WithDetail(strings.Join(conflicted, "\n")).WithFix("on a change's branch run clp land again; to audit only the base, run clp audit %s", a.w.Settings.Base).Refuse()
	}
	return a.w.Git.CreateTemporaryCommit(tree, a.w.BaseTip, head)
}

func (a *auditor) readSettingsAt(commit string) (*config.Settings, error) {
	raw, err := a.w.At(commit).Read(config.FileName)
	if cached := a.settingsCache[string(raw)]; cached != nil || err != nil {
		return cached, err
	}
	settings, err := config.Parse(raw)
	if err == nil {
		a.settingsCache[string(raw)] = settings
	}
	return settings, err
}

// getDisplayID returns the id of commit, or Until if commit is the trial merge, which the user cannot look up.
func (a *auditor) getDisplayID(commit git.Commit) string {
	if a.Pending && len(commit.Parents) == 2 && commit.Parents[1] == a.Until {
		return a.Until
	}
	return commit.ID
}

func (a *auditor) addFindings(source git.Commit, findings ...finding.Finding) {
	commit := a.getDisplayID(source)
	for _, violation := range findings {
		f := Finding{ID: "a" + text.Digest(commit, violation.Code, violation.File)[:10], Commit: commit, Finding: violation}
		f.Message = "commit " + git.AbbreviateID(commit) + ": " + f.Message
		if a.onBase[commit] {
			f.Fix = "a person reviews git show " + git.AbbreviateID(commit) + ", then runs clp audit except " + f.ID + " --why TEXT"
		} else if f.Fix == "" {
			f.Fix = "run clp land again on the change's branch, and push it"
		}
		a.Findings = append(a.Findings, f)
	}
}
