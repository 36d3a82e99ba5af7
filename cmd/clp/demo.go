package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"clp/internal/agent/actor"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/proc"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/templates"
)

func (a *app) demoCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Take one change through the real gates, in a new sample repository",
		Long: "Builds a small Go inventory app in DIR, or in a temporary directory. It needs Go and git, and no agent, key or network:\n" +
			"prepared patches stand in for the agent, and a script for the reviewer.",
		Example: "  clp demo\n  clp demo ../inventory --yes",
		Args:    cobra.MaximumNArgs(1),
		RunE: withArgs(func(args []string) error {
			if a.prompter == nil && !yes {
				return newNoTerminalError("--yes")
			}
			dir, err := a.resolveDemoDir(getFirstArg(args))
			if err != nil {
				return err
			}
			d := &demo{app: a, repository: dir, worktree: filepath.Join(dir+".worktrees", demoChange), yes: yes}
			return d.run()
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "run through without prompting")
	return command
}

const demoChange = "add-order-cancel"

func (a *app) resolveDemoDir(dir string) (string, error) {
	if !proc.IsInstalled("go") {
		return "", finding.New("no-go", "the demo's app is written in Go, and go is not on PATH").WithFix("install Go").Invalid()
	}
	if dir == "" {
		parent, err := os.MkdirTemp("", "clp-demo-")
		return filepath.Join(parent, "inventory"), err
	}
	dir, err := a.resolvePath(dir)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", newUsageError("give a new or empty directory", "%s is not empty", dir)
	}
	return dir, err
}

// A demo runs the sample's steps in order. Once err is set, the remaining steps are no-ops.
type demo struct {
	*app
	repository, worktree string
	yes                  bool
	err                  error
}

func (d *demo) run() error {
	// The decisions affect only the sample repository, so an agent may run the demo.
	for _, marker := range actor.Markers {
		_ = os.Unsetenv(marker)
	}
	d.out.Line("%s\nEvery clp command and gate below is real. No agent runs: prepared patches stand in for it,\nand a script stands in for the reviewer.", terminal.Bold.Of("clp demo"))
	d.createRepository()

	d.beginStep("1. The intent: a requirement waits in the backlog.")
	d.runClp(finding.Success, "backlog", "add", "Cancel an order", "--boundary", "orders", "--body", "A seller can cancel an order until shipment preparation begins.")

	d.beginStep("2. The contract: scenarios say what done means. clp align asks for them one by one; here flags answer.")
	d.runClp(finding.Success, "align", demoChange, "--draft", "--from", "Cancel an order", "--why", "Sellers phone support to undo mistaken orders.",
		"--scenario", "Cancelled before shipment preparation", "--when", "a seller cancels an order before shipment preparation", "--then", "the order is cancelled and its stock is released",
		"--scenario", "Refused during shipment preparation", "--when", "a seller cancels an order during shipment preparation", "--then", "the request is refused and the stock stays held")
	d.runClp(finding.Success, "glossary", "propose", "shipment preparation", "--change", demoChange,
		"--meaning", "picking and boxing an order's items", "--code-name", "ShipmentPreparation", "--avoid", "packing")

	d.beginStep("3. A person approves the term and the contract.")
	d.runDecision([]string{"glossary", "review"}, "glossary", "approve", "shipment preparation")
	d.runDecision([]string{"approve", demoChange}, "approve", demoChange, "--yes")
	d.runClp(finding.Success, "start", demoChange)

	d.beginStep("4. The loop: the first patch forgets to release the stock, and verify says so.")
	d.applyPatch(d.worktree, "first-try")
	d.runClp(finding.Refused, "verify", demoChange)

	d.beginStep("5. The second patch fixes that.")
	d.applyPatch(d.worktree, "fix")
	d.commitAll(d.worktree, "Let a seller cancel an order")

	d.beginStep("6. Landing: verify, the reviewer, then merge-gate, which at autonomy A1 waits for a person.")
	d.runDecision([]string{"land", demoChange}, "land", demoChange, "--approve")

	d.beginStep("7. The requirement has moved from backlog to canon.")
	d.runClp(finding.Success, "where", "Cancel an order")
	d.runClp(finding.Success, "backlog", "list")

	d.beginStep("8. The board shows it all on one page: contract, proof, verdict and diff.")
	d.runClp(finding.Success, "board")
	if d.err == nil {
		d.out.Line("\nThe repository is yours to explore: cd %s", text.ShellQuote(d.repository))
		d.printJSON(struct {
			Dir string `json:"dir"`
		}{d.repository})
	}
	return d.err
}

func (d *demo) createRepository() {
	d.applyPatch(d.repository, "app")
	d.runGit(d.repository, "init", "--quiet", "--initial-branch=main")
	d.runGit(d.repository, "config", "commit.gpgSign", "false")
	if _, err := git.At(d.ctx, d.repository).GetIdentity(); err != nil {
		d.runGit(d.repository, "config", "user.name", "clp demo")
		d.runGit(d.repository, "config", "user.email", "demo@example.com")
	}
	d.out.Line("\nA small inventory app is in %s.", d.repository)
	d.runClp(finding.Success, "init", "--language", "en")
	if d.err == nil {
		name := filepath.Join(d.repository, config.FileName)
		settings, err := os.ReadFile(name)
		d.err = errors.Join(err, files.WriteAtomically(name, append(settings, "\nreview:\n  command: sh reviewer.sh\n"...)))
	}
	d.commitAll(d.repository, "Set up the inventory app and clp")
}

func (d *demo) beginStep(title string) {
	if d.err == nil && !d.yes {
		d.out.Line("")
		_, d.err = d.prompter.Input("Press Enter to continue.", "", "")
	}
	if d.err == nil {
		d.out.Heading("%s", title)
	}
}

func (d *demo) applyPatch(dir, stage string) {
	if d.err == nil {
		d.err = files.Edits(templates.Demo(stage)).Write(dir)
	}
}

func (d *demo) runGit(dir string, args ...string) {
	if d.err == nil {
		_, d.err = git.At(d.ctx, dir).Run(args...)
	}
}

func (d *demo) commitAll(dir, message string) {
	d.runGit(dir, "add", "--all")
	d.runGit(dir, "commit", "--quiet", "--no-verify", "--message", message)
}

// runDecision runs interactiveArgs, or unattendedArgs under --yes.
func (d *demo) runDecision(interactiveArgs []string, unattendedArgs ...string) {
	if d.yes {
		interactiveArgs = unattendedArgs
	}
	d.runClp(finding.Success, interactiveArgs...)
}

// runClp runs args in the sample repository, and sets d.err unless the exit code is expected.
func (d *demo) runClp(expected finding.Outcome, args ...string) {
	if d.err != nil {
		return
	}
	quotedArgs := make([]string, len(args))
	for i, arg := range args {
		quotedArgs[i] = text.ShellQuote(arg)
		if strings.HasPrefix(arg, "--") && len(args) > 8 {
			quotedArgs[i] = "\\\n    " + arg
		}
	}
	d.out.Line("\n%s", terminal.Cyan.Of("$ clp "+strings.Join(quotedArgs, " ")))
	inner := &app{ctx: d.ctx, dir: d.repository, actor: actor.Detect(), out: d.out, log: d.log, prompter: d.prompter}
	code := inner.execute(args)
	switch {
	case code == exitInterrupted:
		d.err = terminal.ErrInterrupted
	case finding.Outcome(code) == finding.Waiting:
		d.err = finding.New("demo-stopped", "the demo stops here, since you did not approve").WithFix("continue by hand: cd %s", text.ShellQuote(d.repository)).Wait()
	case finding.Outcome(code) != expected:
		d.err = fmt.Errorf("clp %s exited with %d, and the demo expected %d", args[0], code, expected)
	}
}
