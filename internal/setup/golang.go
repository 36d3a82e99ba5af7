package setup

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"clp/internal/config"
)

// detectGo covers every module, since the pattern ./... stops at a nested go.mod.
func (t *toolchain) detectGo() {
	modules := t.findSubdirectories("go.mod")
	modules = slices.DeleteFunc(modules, func(dir string) bool {
		// The go command ignores such a directory, and a module that only pins tools has no package to test.
		return strings.Contains("/"+dir, "/_") || !slices.ContainsFunc(t.listFiles(dir, maxSearchDepth), func(name string) bool {
			return path.Ext(name) == ".go" && path.Base(name) != "tools.go"
		})
	})
	if t.hasAnyPath("go.mod") {
		modules = slices.Insert(modules, 0, ".")
	}
	command := "go"
	if t.hasAnyPath("go.work") && !t.isIgnored("go.work") {
		t.addGoChecks(".", command, "work")
		members := parseGoWork(t.readFile("go.work"))
		modules = slices.DeleteFunc(modules, func(dir string) bool { return slices.Contains(members, dir) })
	}
	if t.hasAnyPath("go.work") {
		command = "GOWORK=off go" // the remaining modules are outside the workspace, or other checkouts have no go.work
	}
	for _, dir := range modules {
		t.addGoChecks(dir, command, "./...")
	}
}

func (t *toolchain) addGoChecks(dir, command, pattern string) {
	t.addCheck("go", dir, config.Check{Name: "test", Run: command + " test -json -count=1 " + pattern, Report: config.Stdout})
	t.addCheck("go", dir, config.Check{Name: "types", Run: command + " vet " + pattern})
}

// parseGoWork returns the directories of the use directives in a go.work file.
func parseGoWork(content string) (dirs []string) {
	workFile, err := modfile.ParseWork("go.work", []byte(content), nil)
	if err != nil {
		return nil // the go command reports the error when the check runs
	}
	for _, use := range workFile.Use {
		dirs = append(dirs, path.Clean(use.Path))
	}
	return dirs
}
