package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "clp",
		Short: "Contract Loop Development: you own the contract, an agent runs the loop, programs decide",
		Long: "clp takes a requirement from backlog to contract to canon. A person approves the scenarios;\n" +
			"verify, stop-gate and merge-gate decide pass, stop and merge.\n\n" +
			"Exit codes: 0 success, 1 refused by a rule or gate, 2 invalid usage or unreadable input, 3 waiting for a person.",
		Example:       "  clp init\n  clp align add-order-cancel",
		Version:       getVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if a.json {
				a.enableJSONMode()
			}
			return a.checkActor(command)
		},
	}
	root.RunE = withArgs(func([]string) error {
		if _, err := project.Nearest(a.dir); err != nil && !a.json {
			return root.Help()
		}
		return a.showStatus(false)
	})
	root.PersistentFlags().StringVarP(&a.dir, "dir", "C", a.dir, "run as if started in this `directory`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().BoolP("help", "h", false, "show help")
	root.SetFlagErrorFunc(wrapUsageError)
	cobra.EnableCommandSorting = false
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	addGroup("Set up",
		a.initCommand(),
		a.demoCommand(),
		a.schemaCommand(),
	)
	addGroup("Read",
		a.checkCommand(),
		a.listCommand(),
		a.showCommand(),
		a.whereCommand(),
		a.diffCommand(),
	)
	addGroup("Intent and contract",
		a.backlogCommand(),
		a.glossaryCommand(),
		a.alignCommand(),
		a.approveCommand(),
		a.abandonCommand(),
		a.closeCommand(),
	)
	addGroup("Build",
		a.startCommand(),
		a.taskCommand(),
		a.verifyCommand(),
		a.traceCommand(),
		a.weakeningCommand(),
		a.waiveCommand(),
	)
	addGroup("Land",
		a.landCommand(),
		a.reviewCommand(),
		a.mergeGateCommand(),
	)
	addGroup("Agents", a.runCommand(), a.handoffCommand(), a.doctorCommand(), a.stopGateCommand(), a.guardCommand())
	addGroup("Overview", a.statusCommand(), a.boardCommand())
	addGroup("Track record", a.autonomyCommand(), a.auditCommand())
	addGroup("Improve", a.retroCommand(), a.partsCommand(), a.evaluatorCommand())
	addGroup("Repair",
		a.updateCommand(),
		a.resolveCommand(),
		a.mendCommand(),
		a.recoverCommand(),
	)
	addUsageErrors(root)
	a.addCompletion(root)
	addHelp(root)
	return root
}

func wrapUsageError(command *cobra.Command, err error) error {
	return newUsageError("usage: "+command.UseLine()+"; see "+command.CommandPath()+" --help", "%s", text.OneLine(err.Error()))
}

// addUsageErrors makes invalid arguments a usage error in command and its subcommands, including those that only group others.
func addUsageErrors(command *cobra.Command) {
	for _, flags := range []*pflag.FlagSet{command.Flags(), command.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" { // hiding IsBoolFlag keeps "[=true|false]" out of the help
				flag.Value = struct{ pflag.Value }{flag.Value}
			}
		})
	}
	validate := command.Args
	command.Args = func(command *cobra.Command, args []string) error {
		if validate == nil && len(args) > 0 {
			var names []string
			for _, sub := range command.Commands() {
				names = append(names, sub.Name())
			}
			return newUsageError(text.Suggest(args[0], names, "see "+command.CommandPath()+" --help"), "%s has no command %q", command.CommandPath(), args[0])
		}
		if validate != nil && validate(command, args) != nil {
			return wrapUsageError(command, validate(command, args))
		}
		return nil
	}
	if !command.Runnable() {
		command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	}
	for _, sub := range command.Commands() {
		addUsageErrors(sub)
	}
}

// withArgs adapts a function of a command's arguments to cobra.
func withArgs(run func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error { return run(args) }
}

// withWritableWorkspace adapts run to cobra, and opens the workspace for it.
func (a *app) withWritableWorkspace(run func(w *workspace.Workspace, args []string) error) func(*cobra.Command, []string) error {
	return withArgs(func(args []string) error {
		w, err := a.openWritableWorkspace()
		if err != nil {
			return err
		}
		return run(w, args)
	})
}
