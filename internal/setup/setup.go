// Package setup plans the files of a new project, or of one that adopts an OpenSpec tree.
package setup

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/git"
	"clp/templates"
)

// Options are the flags of clp init.
type Options struct {
	Language, Base string
	// Agent is the client that clp run starts. It has no default.
	Agent string
}

// A Plan is what init would write. It never overwrites a file.
type Plan struct {
	Settings *config.Settings
	Files    files.Edits
	// AdoptsOpenSpec is set if an existing OpenSpec tree becomes the spec root.
	AdoptsOpenSpec bool

	detected toolchain
}

const openSpecRoot = "openspec"

// NewPlan plans the files that the project in source lacks.
func NewPlan(source files.Source, repo git.Repo, options Options) (*Plan, error) {
	plan := &Plan{Files: files.Edits{}, detected: detectToolchain(source, func(name string) bool { return isIgnored(repo, name) })}
	raw, err := source.Read(config.FileName)
	if err != nil {
		return nil, err
	}
	if raw == nil {
		root := "clp"
		if existing, _ := source.List(openSpecRoot); len(existing) > 0 {
			root, plan.AdoptsOpenSpec = openSpecRoot, true
		}
		options.Base = cmp.Or(options.Base, detectBaseBranch(repo))
		raw = renderSettings(root, options, plan.detected)
		plan.Files[config.FileName] = raw
	}
	if plan.Settings, err = config.Parse(raw); err != nil {
		return nil, err
	}
	layout := changes.Layout{Root: plan.Settings.Root}
	for _, name := range []string{layout.IntentFile(), layout.GlossaryFile(), layout.BacklogFile()} {
		existing, err := source.Read(name)
		if err != nil {
			return nil, err
		}
		if existing == nil {
			plan.Files[name] = templates.Scaffold(plan.Settings.Language, strings.TrimPrefix(name, layout.Root+"/"))
		}
	}
	for _, dir := range []string{layout.SpecsDir(), layout.ArchiveDir()} {
		if existing, _ := source.List(dir); len(existing) == 0 && !plan.AdoptsOpenSpec {
			plan.Files[dir+"/.gitkeep"] = []byte{}
		}
	}
	return plan, nil
}

func isIgnored(repo git.Repo, name string) bool {
	_, err := repo.Run("check-ignore", "--quiet", "--", name)
	return err == nil
}

// detectBaseBranch returns the current branch if it is main or master. Otherwise it prefers origin's default branch, then main,
// master and the current branch.
func detectBaseBranch(repo git.Repo) string {
	remote, _ := repo.Run("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	current, _ := repo.GetCurrentBranch()
	if current == "main" || current == "master" {
		return current
	}
	for _, name := range []string{strings.TrimPrefix(remote, "origin/"), "main", "master"} {
		if commit, _ := repo.ResolveCommit(git.BranchRefPrefix + name); commit != "" {
			return name
		}
	}
	return cmp.Or(current, "main")
}

// renderSettings formats clp.yaml as text, since a YAML encoder would drop the comments.
func renderSettings(root string, options Options, detected toolchain) []byte {
	var out strings.Builder
	comments := map[string]string{}
	for line := range strings.Lines(string(templates.Scaffold(options.Language, "comments.txt"))) {
		key, comment, _ := strings.Cut(line, ": ")
		comments[key] = "# " + comment
	}
	fmt.Fprintf(&out, "%sroot: %s\nbase: %s\nlanguage: %s\n\n", comments["header"], root, formatYAMLScalar(options.Base), options.Language)
	if len(detected.checks) == 0 {
		out.WriteString(comments["no-checks"] + "# checks:\n#   - name: test\n#     run: make test\n#     report: reports/*.xml\n")
	} else {
		out.WriteString(comments["checks"] + "checks:\n")
	}
	for _, check := range detected.checks {
		fmt.Fprintf(&out, "  - name: %s\n    run: %s\n", formatYAMLScalar(check.Name), formatYAMLScalar(check.Run))
		if check.Report != "" {
			fmt.Fprintf(&out, "    report: %s\n", formatYAMLScalar(check.Report))
		}
	}
	if len(detected.copyPaths) > 0 || len(detected.setupCommands) > 0 {
		out.WriteString("\n" + comments["worktree"] + "worktree:\n")
		if len(detected.copyPaths) > 0 {
			fmt.Fprintf(&out, "  copy: [%s]\n", strings.Join(detected.copyPaths, ", "))
		}
		if len(detected.setupCommands) > 0 {
			fmt.Fprintf(&out, "  setup: %s\n", formatYAMLScalar(strings.Join(detected.setupCommands, " && ")))
		}
	}
	if options.Agent != "" {
		fmt.Fprintf(&out, "\nagent:\n  client: %s\n", options.Agent)
	}
	fmt.Fprintf(&out, "\n%srisk:\n  high: []\n  medium: []\n\n%sautonomy: A1\n", comments["risk"], comments["autonomy"])
	return []byte(out.String())
}

// formatYAMLScalar quotes value only if YAML requires it.
func formatYAMLScalar(value string) string {
	var plain string
	var node yaml.Node
	if yaml.Unmarshal([]byte(value), &node) == nil && node.Decode(&plain) == nil && plain == value && node.Content[0].Tag == "!!str" {
		return value
	}
	return strconv.Quote(value)
}
