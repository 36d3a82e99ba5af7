package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"clp/internal/config"
)

// release is set by the linker in a release build.
var release string

// getVersion returns release, or else the module version from the build info.
func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of clp.yaml, for an editor",
		Example: "  clp schema > clp.schema.json",
		Args:    cobra.NoArgs,
		RunE: withArgs(func([]string) error {
			a.json = true
			a.printJSON(config.JSONSchema())
			return nil
		}),
	}
}
