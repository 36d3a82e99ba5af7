package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/workspace/project"
)

// ListWarnings returns warnings about conditions in dir that would block a first change.
func (p *Plan) ListWarnings(dir string, repo git.Repo) finding.List {
	warnings := p.findUnreportedTests()
	if len(p.Settings.Checks) == 0 && len(p.detected.checks) > 0 {
		check := p.detected.checks[0]
		warnings.Add(finding.New("no-checks", "%s has no check, and this project now has tests", config.FileName).
			WithFix("add checks: [{run: %q, report: %q}]", check.Run, check.Report))
	}
	directories, err := repo.GetDirectories()
	if err != nil {
		return append(warnings, finding.New("no-repository", "%s is not in a git repository", dir).WithFix("run git init")).AsWarnings()
	}
	if parentProject, err := project.Nearest(filepath.Dir(dir)); err == nil && dir != directories.Top && p.Files[config.FileName] != nil {
		warnings.Add(finding.New("nested-project", "this makes a second project, inside the one in %s", parentProject).
			WithFix("if that is unintended, delete the files below"))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.detected.outputDirectories))) {
		if !isIgnored(repo, name+"/x") {
			warnings.Add(finding.New("not-ignored", "git does not ignore %s, so it would count as uncommitted work", name).WithFix("add %s/ to .gitignore", name))
		}
	}
	return warnings.AsWarnings()
}

// findUnreportedTests returns a warning for each proposed test check that has no report.
func (p *Plan) findUnreportedTests() (warnings finding.List) {
	for _, check := range p.detected.checks {
		if p.Files[config.FileName] != nil && check.Report == "" && strings.HasPrefix(strings.TrimPrefix(check.Name, "node-"), "test") {
			warnings.Add(finding.New("no-report", "the check %s proves no scenario: clp cannot add a report to %s, so only its exit code counts", check.Name, check.Run).
				At(config.FileName, 0).WithFix("if it runs tests, make it write JUnit XML, Jest JSON or TAP, and set the check's report"))
		}
	}
	return warnings
}
