package loop

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"clp/internal/agent"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/proc"
	"clp/internal/text"
	"clp/internal/workspace/project"
)

// FindMissingPrograms finds the commands in the settings whose program or script does not exist.
// The reviewer and the evaluator matter only for a landing.
func FindMissingPrograms(ctx context.Context, repo *project.Repo, landing bool) (found finding.List) {
	base, _ := repo.FindCheckout(repo.Settings.Base)
	check := func(key, command string, createdBySetup bool) {
		name := findMissingProgram(ctx, cmp.Or(base.Dir, repo.CurrentCheckout.Dir), command)
		if name != "" && (!createdBySetup || filepath.IsAbs(name) || !strings.Contains(name, "/")) {
			found.Add(finding.New("no-program", "%s runs %s, which does not exist", key, name).At(config.FileName, 0).
				WithFix("install it, or fix %s and commit that on %s", key, repo.Settings.Base))
		}
	}
	check("agent.command", repo.Settings.Agent.Command, repo.Settings.Worktree.Setup != "")
	if landing {
		check("review.command", repo.Settings.Review.Command, false)
		check("ui.evaluator", repo.Settings.UI.Evaluator, false)
	}
	return found
}

func findMissingProgram(ctx context.Context, dir, command string) string {
	words := parseLeadingWords(command)
	if len(words) == 0 {
		return ""
	}
	// command -v also finds the shell's builtins.
	if found, err := proc.Run(ctx, proc.Command{Args: proc.ShellArgs("command -v " + text.ShellQuote(words[0])), Dir: dir}); err == nil && !found.OK() {
		return words[0]
	}
	interpreters := []string{"sh", "bash", "node", "python", "python3", "ruby"}
	if len(words) < 2 || !slices.Contains(interpreters, filepath.Base(words[0])) || strings.HasPrefix(words[1], "-") || filepath.Ext(words[1]) == "" {
		return ""
	}
	script := words[1]
	if !filepath.IsAbs(script) {
		script = filepath.Join(dir, script)
	}
	if _, err := os.Stat(script); os.IsNotExist(err) {
		return words[1]
	}
	return ""
}

// parseLeadingWords returns the words of the first simple command in command, up to the first that needs expansion.
func parseLeadingWords(command string) (words []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) == 0 {
		return nil
	}
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !simple || slices.ContainsFunc(call.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" }) {
		return nil
	}
	for _, arg := range call.Args {
		word, err := expand.Literal(nil, arg)
		if err != nil || strings.ContainsAny(command[arg.Pos().Offset():arg.End().Offset()], "$`~*?[\\") {
			break
		}
		words = append(words, word)
	}
	return words
}

// requireAgentStarted ends the loop if the shell could not run agent.command, which no further attempt would fix.
func (r *runner) requireAgentStarted(result agent.Result) error {
	for _, code := range []int{proc.ExitCannotExecute, proc.ExitNotFound} {
		if r.w.Settings.Agent.Command != "" && strings.HasPrefix(result.Failure, proc.Result{ExitCode: code}.DescribeExit()) {
			return finding.New("no-program", "agent.command could not run: it %s", text.OneLine(result.Failure)).
				WithFix("install the program or make it executable, then run clp run %s", r.Change).Invalid()
		}
	}
	return nil
}
