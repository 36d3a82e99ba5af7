package syntax

import (
	"encoding/json"
	"strings"

	"clp/internal/text"
)

// Manifest is the part of a package.json that refers to scripts, entry points and test runners.
type Manifest struct {
	Scripts               map[string]string
	Main, Bin, Exports    json.RawMessage
	Jest, Mocha, Ava, Tap json.RawMessage
}

// ParseManifest decodes a package.json. Invalid JSON yields an empty Manifest, since npm runs nothing from it.
func ParseManifest(content string) (manifest Manifest) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(content, "\ufeff")), &manifest)
	return manifest
}

var (
	scriptRunner = text.Pattern(`\b(?:npm|yarn|pnpm|bun|turbo|run-[sp]|concurrently)\b|--run\b`)
	scriptName   = text.Pattern(`[\pL\pN_.*/@:+-]+`)
)

// FindScriptReferences returns the names of the package.json scripts that a shell command may run, including
// their pre and post scripts. It returns nil if the command starts no script runner.
func FindScriptReferences(command string) (names []string) {
	if !scriptRunner().MatchString(command) {
		return nil
	}
	for _, name := range scriptName().FindAllString(command, -1) {
		name = strings.TrimPrefix(name, "npm:")
		names = append(names, "pre"+name, name, "post"+name)
	}
	return names
}
