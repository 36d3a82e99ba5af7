package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/agent/install"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/runner"
	"clp/internal/setup"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

type initOptions struct {
	setup.Options
	agents []string
	ci     string
	undo   bool
	// runChecks is the value of --run-checks. If that flag is absent, offerChecks is set.
	runChecks, offerChecks bool
}

func (a *app) initCommand() *cobra.Command {
	options := initOptions{Language: "en"}
	if strings.HasPrefix(os.Getenv("LANG"), "ko") {
		options.Language = "ko"
	}
	command := &cobra.Command{
		Use:   "init",
		Short: "Set up a project here, or adopt its openspec/ directory in place",
		Long: "Writes clp.yaml, with the test command that it finds, and the spec tree's first files. It overwrites nothing and commits nothing.\n" +
			"--agent merges hooks, permission rules and skills into the agents' own settings.",
		Example: "  clp init --language ko\n  clp init --agent claude,codex --ci github",
		Args:    cobra.NoArgs,
	}
	command.RunE = withArgs(func([]string) error {
		options.offerChecks = !command.Flags().Changed("run-checks")
		return a.runInit(options)
	})
	command.Flags().StringVar(&options.Language, "language", options.Language, "the `language` of the templates: en or ko (ko if LANG starts with ko)")
	command.Flags().StringVar(&options.Base, "base", "", "the `branch` that changes land on (by default main, master or the current one)")
	command.Flags().StringSliceVar(&options.agents, "agent", nil, "connect these `agents`: claude, codex, gemini, other; clp run starts the first")
	command.Flags().StringVar(&options.ci, "ci", "", "add a workflow for this `service`: github")
	command.Flags().BoolVar(&options.runChecks, "run-checks", false, "run each check once and count its tests; exits with 1 if one fails (a terminal prompts for this)")
	command.Flags().BoolVar(&options.undo, "undo", false, "remove the hooks, rules and skills that --agent installed")
	return command
}

func (a *app) runInit(options initOptions) error {
	switch {
	case options.undo && (options.ci != "" || options.agents != nil || options.runChecks):
		return newUsageError("give --undo alone; it covers every agent", "--undo cannot be combined with --agent, --ci or --run-checks")
	case options.undo:
		return a.uninstallAgents()
	case options.ci != "" && options.ci != "github":
		return newUsageError("use github, or run clp verify and clp audit in your own pipeline", "there is no workflow for %q", options.ci)
	}
	if !slices.Contains([]string{"en", "ko"}, options.Language) {
		return newUsageError("use en or ko", "there are no templates in %q", options.Language)
	}
	dir, err := filepath.Abs(a.dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	plan, warnings, err := a.planSetup(dir, options)
	if err != nil {
		return err
	}
	written := append([]string{}, plan.Files.Paths()...)
	if err := install.Write(dir, plan.Files); err != nil {
		return err
	}
	a.out.Findings(warnings)
	a.printSetup(plan, written)
	checks, trialFindings, err := a.tryChecks(dir, plan, options)
	if err != nil {
		return err
	}
	a.printJSON(struct {
		Root     string       `json:"root"`
		Adopted  bool         `json:"adopted"`
		Files    []string     `json:"files"`
		Checks   []initCheck  `json:"checks"`
		Findings finding.List `json:"findings"`
	}{plan.Settings.Root, plan.AdoptsOpenSpec, written, checks, append(warnings, trialFindings...).Sorted()})
	a.printNextSteps(written)
	return exitUnlessPassed(!trialFindings.Failed())
}

// An initCheck is a check of clp.yaml, with its result if init ran it.
type initCheck struct {
	Name   string `json:"name"`
	Run    string `json:"run"`
	Report string `json:"report,omitempty"`
	*runner.Trial
}

// tryChecks lists the checks, and runs each once if --run-checks is set or the user confirms.
func (a *app) tryChecks(dir string, plan *setup.Plan, options initOptions) (checks []initCheck, findings finding.List, err error) {
	checks = []initCheck{}
	for _, check := range plan.Settings.Checks {
		checks = append(checks, initCheck{Name: check.Name, Run: check.Run, Report: check.Report})
	}
	shouldRun := options.runChecks
	if options.offerChecks && len(checks) > 0 && plan.Files[config.FileName] != nil {
		_, repositoryErr := git.At(a.ctx, dir).GetDirectories()
		if a.prompter == nil || repositoryErr != nil {
			a.out.Line("To run the checks once and count their tests: clp init --run-checks")
		} else if shouldRun, err = a.prompter.Confirm("Run the checks once now?"); err != nil {
			return nil, nil, err
		}
	}
	if !shouldRun {
		return checks, nil, nil
	}
	w, err := a.openWorkspace()
	if err != nil {
		return nil, nil, err
	}
	for i, check := range plan.Settings.Checks {
		a.printProgress("running " + check.Name)
		trial, err := runner.TryCheck(a.ctx, w, check)
		if err != nil {
			return nil, nil, err
		}
		summary := "no report, so only its exit code counts"
		if check.Report != "" {
			summary = fmt.Sprintf("%s, %d failed, %d skipped", text.Count(trial.TestCount, "test"), trial.FailedCount, trial.SkippedCount)
		}
		a.out.Line("%s %s: %s", terminal.StatusIcon(trial.Passed), check.Name, summary)
		a.out.Findings(trial.Findings)
		checks[i].Trial, findings = trial, append(findings, trial.Findings...)
	}
	return checks, findings, nil
}

func (a *app) planSetup(dir string, options initOptions) (plan *setup.Plan, warnings finding.List, err error) {
	if plan, err = setup.NewPlan(files.NewDir(dir), git.At(a.ctx, dir), options.Options); err != nil {
		return nil, nil, err
	}
	warnings, err = planAgents(plan, dir, options.agents)
	warnings.Add(plan.ListWarnings(dir, git.At(a.ctx, dir))...)
	if err != nil || options.ci == "" {
		return plan, warnings, err
	}
	workflowWarnings, err := a.planWorkflow(plan, dir)
	return plan, append(warnings, workflowWarnings...), err
}

func (a *app) printSetup(plan *setup.Plan, written []string) {
	if len(written) == 0 {
		a.out.Line("clp is already set up here.")
		return
	}
	if plan.AdoptsOpenSpec {
		a.out.Line("Adopted %s/ in place; none of its files changed.", plan.Settings.Root)
	}
	for _, name := range written {
		if filepath.Base(name) != ".gitkeep" {
			a.out.Line("%s wrote %s", terminal.StatusIcon(true), name)
		}
	}
	for _, check := range plan.Settings.Checks {
		a.out.Line("  check %s: %s", check.Name, check.Run)
	}
	if !slices.ContainsFunc(plan.Settings.Checks, func(c config.Check) bool { return c.Report != "" }) {
		a.out.Line("%s no test command with a report was found; add one under checks in %s", terminal.Yellow.Of("note:"), config.FileName)
	}
}

func (a *app) printNextSteps(written []string) {
	if len(written) == 0 {
		return
	}
	var pathspecs []string
	for _, name := range written {
		top, _, _ := strings.Cut(name, "/")
		if top == ".." || top == ".github" {
			top = name
		}
		if !slices.Contains(pathspecs, text.ShellQuote(top)) {
			pathspecs = append(pathspecs, text.ShellQuote(top))
		}
	}
	a.out.NextCommand("git add %s && git commit -m 'Set up clp'", strings.Join(pathspecs, " "))
	a.out.NextCommand("clp align <change>")
}
