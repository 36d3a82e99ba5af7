package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clp/internal/finding"
	"clp/internal/workspace/project"
)

// printAnnotated calls printBody. Under GitHub Actions it first prints findings as workflow commands, and disables
// commands while printBody runs, since a line of user text could be parsed as one.
func (a *app) printAnnotated(findings finding.List, printBody func()) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		printBody()
		return
	}
	for _, f := range findings {
		a.out.Line("%s", formatAnnotation(f, a.toGitHubWorkspacePath(f.File)))
	}
	token := rand.Text()
	a.out.Line("::stop-commands::%s", token)
	printBody()
	a.out.Line("::%s::", token)
}

// toGitHubWorkspacePath converts the project path name to a path relative to GITHUB_WORKSPACE.
func (a *app) toGitHubWorkspacePath(name string) string {
	dir, err := project.Nearest(a.dir)
	if err != nil || name == "" || filepath.IsAbs(name) {
		return name
	}
	if relative, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), filepath.Join(dir, name)); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return name
}

func formatAnnotation(f finding.Finding, file string) string {
	escapeData := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty := func(value string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(value))
	}
	properties := "title=" + escapeProperty("clp "+f.Code)
	if file != "" {
		properties += ",file=" + escapeProperty(file)
	}
	if f.Line > 0 {
		properties += fmt.Sprintf(",line=%d", f.Line)
	}
	message := f.Message
	if f.Fix != "" {
		message += "\nfix: " + f.Fix
	}
	return fmt.Sprintf("::%s %s::%s", f.Severity, properties, escapeData(message))
}
