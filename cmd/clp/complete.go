package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clp/changes"
	"clp/internal/text"
)

// addCompletion registers shell completion of project names for command and its subcommands, by their usage lines and flag names.
func (a *app) addCompletion(command *cobra.Command) {
	boundaries := func(t *changes.Tree) []string { all, _ := t.Boundaries(); return all }
	requirements := func(t *changes.Tree) []string { return listRequirementNames(t, "") }
	_, operands, _ := strings.Cut(command.Use, " ")
	operand, _, _ := strings.Cut(strings.Trim(operands, "<["), " ")
	switch {
	case strings.HasPrefix(operand, "change"):
		command.ValidArgsFunction = a.newCompletionFunc(a.listChangeNames)
	case strings.HasPrefix(operand, "requirement"):
		command.ValidArgsFunction = a.newCompletionFunc(requirements)
	case command.Name() == "show":
		command.ValidArgsFunction = a.newCompletionFunc(func(t *changes.Tree) []string {
			return slices.Concat(a.listChangeNames(t), boundaries(t), requirements(t))
		})
	}
	for flag, names := range map[string]func(*changes.Tree) []string{
		"change": a.listChangeNames, "after": a.listChangeNames, "boundary": boundaries,
		"from":   func(t *changes.Tree) []string { return listRequirementNames(t, changes.InBacklog) },
		"modify": func(t *changes.Tree) []string { return listRequirementNames(t, changes.InCanon) },
	} {
		_ = command.RegisterFlagCompletionFunc(flag, a.newCompletionFunc(names)) // fails for a flag that this command lacks
	}
	for _, sub := range command.Commands() {
		a.addCompletion(sub)
	}
}

func (a *app) newCompletionFunc(names func(*changes.Tree) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) (matches []string, _ cobra.ShellCompDirective) {
		if tree, err := a.openTree(); err == nil {
			for _, name := range names(tree) {
				if strings.HasPrefix(text.Key(name), text.Key(prefix)) {
					matches = append(matches, text.Printable(text.OneLine(name)))
				}
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(matches))), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) listChangeNames(tree *changes.Tree) []string {
	names, _ := tree.ChangeNames()
	if w, err := a.openWorkspace(); err == nil {
		locations, _ := w.ListLocations()
		for _, location := range locations {
			names = append(slices.Clip(names), location.Name)
		}
	}
	return names
}

// listRequirementNames lists the requirements in location, or all of them if location is empty.
func listRequirementNames(tree *changes.Tree, location string) (names []string) {
	all, _ := tree.ListOccurrences()
	for _, occurrence := range all {
		if location == "" || occurrence.Location == location {
			names = append(names, occurrence.Name)
		}
	}
	return names
}
