package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A helpSection is a titled list of command names or aliases.
type helpSection struct {
	title string
	names []string
}

// commonSections are the commands that clp --help lists, in the order in which a project uses them.
var commonSections = []helpSection{
	{"Set up:", []string{"init", "demo"}},
	{"Agree on a contract:", []string{"backlog", "align", "glossary", "approve"}},
	{"Build it:", []string{"run", "start", "verify"}},
	{"Land it:", []string{"land", "archive"}},
	{"Read:", []string{"status", "board", "show", "check"}},
}

// listAllSections returns every command of root, by group.
func listAllSections(root *cobra.Command) (sections []helpSection) {
	for _, group := range slices.Concat(root.Groups(), []*cobra.Group{{Title: "Shell:"}}) {
		section := helpSection{title: group.Title}
		for _, command := range root.Commands() {
			if command.GroupID == group.ID && command.IsAvailableCommand() {
				section.names = append(section.names, command.Name())
			}
		}
		sections = append(sections, section)
	}
	return sections
}

// addHelp makes the help of root list the common commands, and clp help all list every command.
func addHelp(root *cobra.Command) {
	printCommandHelp := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if command == root {
			printRootHelp(root, commonSections, "clp help all lists every command. ")
		} else {
			printCommandHelp(command, args)
		}
	})
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // InitDefaultHelpCmd has just added it
	help.Short, help.Long, help.Example = "Describe a command, or with all, list every command", "", "  clp help all\n  clp help glossary approve"
	printTopic := help.Run
	help.Run = func(command *cobra.Command, args []string) {
		if slices.Equal(args, []string{"all"}) {
			printRootHelp(root, listAllSections(root), "")
		} else {
			printTopic(command, args)
		}
	}
}

func printRootHelp(root *cobra.Command, sections []helpSection, footer string) {
	var page strings.Builder
	fmt.Fprintf(&page, "%s\n\nUsage:\n  clp <command> [flags]\n\nExamples:\n%s\n", root.Long, root.Example)
	for _, section := range sections {
		fmt.Fprintf(&page, "\n%s\n", section.title)
		for _, name := range section.names {
			command, _, _ := root.Find([]string{name})
			fmt.Fprintf(&page, "  %-11s %s\n", name, command.Short)
		}
	}
	fmt.Fprintf(&page, "\nFlags:\n%s\n%sclp <command> --help describes one.\n", root.LocalFlags().FlagUsages(), footer)
	_, _ = io.WriteString(root.OutOrStdout(), page.String()) // a closed pipe needs no message
}
