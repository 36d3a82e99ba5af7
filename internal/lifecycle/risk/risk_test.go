package risk_test

import (
	"testing"

	"golang.org/x/text/unicode/norm"

	"clp/internal/codediff"
	"clp/internal/config"
	"clp/internal/git"
	"clp/internal/lifecycle/risk"
)

const rules = `
review:
  command: sh ./tools/reviewer.sh --strict
agent:
  command: ./tools/agent.sh
ui:
  evaluator: node tools/screens.mjs
risk:
  high: ["auth/**", "결제/**", "db/migrations", "**/*.{pem,key}"]
  medium: ["api/**", "auth/docs/**", "données/**"]
`

func rate(t *testing.T, changed ...git.Change) risk.Rating {
	t.Helper()
	settings, err := config.Parse([]byte(rules))
	if err != nil {
		t.Fatal(err)
	}
	var diff codediff.Diff
	for _, change := range changed {
		diff = append(diff, codediff.File{Change: change})
	}
	return risk.Rate(settings, diff.Paths())
}

func edit(name string) git.Change { return git.Change{OldPath: name, NewPath: name} }

func TestRate(t *testing.T) {
	for name, c := range map[string]struct {
		changed []git.Change
		level   risk.Level
		rule    string
	}{
		"nothing":            {nil, risk.Low, ""},
		"no rule":            {[]git.Change{edit("src/a.go")}, risk.Low, ""},
		"a longer name":      {[]git.Change{edit("author/a.go"), edit("db/migrations.md"), edit("clpx/a")}, risk.Low, ""},
		"medium":             {[]git.Change{edit("api/a.go"), edit("src/a.go")}, risk.Medium, "api/**"},
		"high after medium":  {[]git.Change{edit("api/a.go"), edit("auth/a.go")}, risk.High, "auth/**"},
		"in both lists":      {[]git.Change{edit("auth/docs/a.md")}, risk.High, "auth/**"},
		"renamed out":        {[]git.Change{{OldPath: "auth/a.go", NewPath: "src/a.go"}}, risk.High, "auth/**"},
		"renamed in":         {[]git.Change{{OldPath: "src/a.go", NewPath: "auth/a.go"}}, risk.High, "auth/**"},
		"deleted":            {[]git.Change{{OldPath: "auth/a.go"}}, risk.High, "auth/**"},
		"a directory's name": {[]git.Change{{NewPath: "db/migrations/1.sql"}}, risk.High, "db/migrations"},
		"alternatives":       {[]git.Change{edit("a/b.key")}, risk.High, "**/*.{pem,key}"},
		"a hidden file":      {[]git.Change{edit("auth/.env")}, risk.High, "auth/**"},
		"other letter case":  {[]git.Change{edit("Auth/A.go")}, risk.High, "auth/**"},
		"Korean":             {[]git.Change{edit("결제/카드 승인.go")}, risk.High, "결제/**"},
		"Korean from macOS":  {[]git.Change{edit(norm.NFD.String("결제/카드.go"))}, risk.High, "결제/**"},
		"accents from macOS": {[]git.Change{edit(norm.NFD.String("DONNÉES/a"))}, risk.Medium, "données/**"},
	} {
		if got := rate(t, c.changed...); got.Level != c.level || got.Rule != c.rule {
			t.Errorf("%s: got %s, expected %s by %q", name, got, c.level, c.rule)
		}
	}
}

func TestAlwaysHigh(t *testing.T) {
	for _, name := range []string{
		"clp.yaml", "sub/clp.yaml", "clp/record/exceptions/a.json", "tools/reviewer.sh", "tools/agent.sh", "tools/screens.mjs", "../shared/a.go",
		".claude/settings.json", ".claude", ".codex/hooks.json", ".gemini/settings.json", ".agents/skills/land/SKILL.md", "docs/skill.md",
		"AGENTS.md", "web/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md", ".husky/pre-commit", ".githooks/pre-push", "lefthook.yml", ".pre-commit-config.yaml",
		".github/workflows/ci.yml", ".GitHub/CODEOWNERS", ".gitlab-ci.yml", "Jenkinsfile", ".circleci/config.yml", ".gitattributes",
	} {
		if got := rate(t, edit("api/a.go"), edit(name)); got.Level != risk.High || got.Path != name {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAutomatic(t *testing.T) {
	for autonomy, expected := range map[string][3]bool{"A1": {}, "A2": {true}, "A3": {true, true}, "": {}} {
		if got := [3]bool{risk.Low.Automatic(autonomy), risk.Medium.Automatic(autonomy), risk.High.Automatic(autonomy)}; got != expected {
			t.Errorf("%q: low, medium and high merge %v, expected %v", autonomy, got, expected)
		}
	}
}
