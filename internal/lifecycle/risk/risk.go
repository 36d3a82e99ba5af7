// Package risk rates a change by the paths that it touches, and by nothing else.
package risk

import (
	"strings"

	"clp/internal/config"
)

// A Level is how much harm a change could do.
type Level string

// The levels.
const (
	Low    Level = "low"
	Medium Level = "medium"
	High   Level = "high"
)

// A Rating is a level, with the rule and the path that gave it.
type Rating struct {
	Level Level  `json:"risk"`
	Rule  string `json:"risk_rule,omitempty"`
	Path  string `json:"risk_path,omitempty"`
}

func (r Rating) String() string {
	if r.Rule == "" {
		return string(r.Level) + " (no rule matches)"
	}
	return string(r.Level) + " (" + r.Path + " matches " + r.Rule + ")"
}

// alwaysHigh are the files that set the rules for agents and gates: settings, hooks, skills and CI.
var alwaysHigh = []string{
	"**/" + config.FileName, "**/{.claude,.codex,.gemini,.cursor,.agents}/**", "**/{.claude,.codex,.gemini,.cursor,.agents}",
	"**/{AGENTS,CLAUDE,GEMINI}{,.local,.override}.md", "**/SKILL.md", "**/.mcp.json", "**/.cursorrules",
	"**/{.githooks,.husky}/**", "**/{.,}lefthook*.{yml,yaml,toml,json}", "**/.pre-commit-config.yaml", "**/.gitattributes", "**/.gitmodules",
	"**/{.github,.gitlab,.gitea,.forgejo,.circleci,.buildkite,.woodpecker,.ci}/**", "**/CODEOWNERS", "**/Jenkinsfile*",
	"**/{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines,bitbucket-pipelines,cloudbuild,appveyor}.{yml,yaml}",
}

// Rate rates a change's paths, which start at the project's directory.
func Rate(settings *config.Settings, paths []string) Rating {
	// The scripts that run the agent, reviewer and evaluator, and whatever lies beside the spec tree, bear on later changes.
	own := []string{settings.Root}
	for word := range strings.FieldsSeq(settings.Review.Command + " " + settings.Agent.Command + " " + settings.UI.Evaluator) {
		if strings.ContainsAny(word, "./") && !strings.ContainsAny(word, "*?[{") {
			own = append(own, strings.Trim(word, `"'`))
		}
	}
	rating := Rating{Level: Low}
	for _, name := range paths {
		if strings.HasPrefix(name, "../") {
			return Rating{High, "the built-in rule for files outside the project", name}
		}
		for _, builtIn := range [][]string{alwaysHigh, own} {
			if rule, found := config.Match(builtIn, name); found {
				return Rating{High, "the built-in rule " + rule, name}
			}
		}
		if rule, found := settings.Risk.Match(settings.Risk.High, name); found {
			return Rating{High, rule, name}
		}
		if rule, found := settings.Risk.Match(settings.Risk.Medium, name); found && rating.Level == Low {
			rating = Rating{Medium, rule, name}
		}
	}
	return rating
}

// Automatic reports whether an autonomy level lets a change of this risk merge by itself.
func (l Level) Automatic(autonomy string) bool {
	return l == Low && (autonomy == "A2" || autonomy == "A3") || l == Medium && autonomy == "A3"
}
