package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"clp/internal/config"
)

var updateReference = flag.Bool("update", false, "rewrite docs/reference.md")

const referenceHeader = "# Reference\n\nGenerated from the code by `go test ./cmd/clp -run TestReference -update`.\n\n" +
	"Every command takes `--json`, and `-C <directory>` to run as if started there. With no terminal nothing prompts.\n" +
	"Exit codes: 0 success; 1 refused by a rule or gate; 2 invalid usage or unreadable input; 3 waiting for a person; 130 interrupted.\n" +
	"Hooks answer in their client's protocol instead.\n\n## Commands\n"

func TestReference(t *testing.T) {
	t.Setenv("LANG", "C")
	var page strings.Builder
	page.WriteString(referenceHeader)
	for _, command := range newApp(t.Context()).rootCommand().Commands() {
		writeCommandReference(t, &page, command)
	}
	page.WriteString("\n## Settings\n\nThe keys of clp.yaml. An unknown or mistyped key is an error.\n\n| Key | Value | Meaning |\n|---|---|---|\n")
	writeSettingsReference(t, &page, "", config.JSONSchema())
	const file = "../../docs/reference.md"
	if *updateReference {
		if err := os.WriteFile(file, []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	actual, _ := os.ReadFile(file)
	if diff := cmp.Diff(string(actual), page.String()); diff != "" {
		t.Errorf("%s is out of date; run this test with -update\n%s", file, diff)
	}
}

func writeCommandReference(t *testing.T, page *strings.Builder, command *cobra.Command) {
	t.Helper()
	if !strings.Contains(command.Example, "clp ") {
		t.Errorf("%s has no example", command.CommandPath())
	}
	command.DisableFlagsInUseLine = true
	fmt.Fprintf(page, "\n### `%s`\n\n%s.", command.UseLine(), command.Short)
	if len(command.Aliases) > 0 {
		fmt.Fprintf(page, " Also `clp %s`.", command.Aliases[0])
	}
	fmt.Fprintf(page, "%s\n\n```\n%s\n```\n", strings.TrimRight("\n"+command.Long, "\n"),
		strings.TrimRight(command.Example+"\n\n"+command.LocalFlags().FlagUsagesWrapped(120), "\n"))
	for _, sub := range command.Commands() {
		writeCommandReference(t, page, sub)
	}
}

func writeSettingsReference(t *testing.T, page *strings.Builder, parent string, schema *config.Schema) {
	t.Helper()
	if schema.Items != nil {
		schema, parent = schema.Items, parent+"[]"
	}
	if schema.Keys == nil {
		return
	}
	for _, name := range schema.Keys.Enum {
		key, setting := strings.TrimPrefix(parent+"."+name, "."), schema.Properties[name]
		value := setting.Type[0]
		if setting.Enum != nil {
			value = strings.Join(setting.Enum, ", ")
		} else if setting.Pattern != "" {
			value = "time"
		}
		if setting.Description == "" {
			t.Errorf("%s has no doc tag", key)
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", key, value, strings.NewReplacer("<", `\<`, "|", `\|`).Replace(setting.Description))
		writeSettingsReference(t, page, key, setting)
	}
}
