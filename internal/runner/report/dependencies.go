package report

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"clp/internal/proc"
	"clp/internal/text"
)

// A missingDependencyRule matches an error message whose first group is the name of a missing dependency. isProjectCode, unless
// nil, reports whether that name belongs to the project.
type missingDependencyRule struct {
	pattern       func() *regexp.Regexp
	kind          string
	isProjectCode func(f failedRun, name string) bool
}

type failedRun struct {
	output string
	files  []string
}

var missingDependencyRules = []missingDependencyRule{
	{text.Pattern(`(?m)\b(?:sh|bash|dash|env|make(?:\[\d+\])?): (?:(?:line )?\d+: )?(?:exec: )?['‘]?([^\s:'’]+)['’]?: (?:(?:command )?not found|No such file or directory)$`), "program", failedRun.isProjectProgram},
	{text.Pattern(`npx canceled due to missing packages[^\[\n]*\["([^"]+)"`), "package", nil},
	{text.Pattern(`(?:Cannot find (?:module|package)|Failed to resolve import|Could not resolve) ['"]([^'"\n]+)['"]`), "module", failedRun.isProjectJSModule},
	{text.Pattern(`Failed to load url (\S+)`), "module", failedRun.isProjectJSModule},
	{text.Pattern(`No module named '?([\pL\pN_.]+)`), "Python module", failedRun.isProjectPythonModule},
	{text.Pattern(`(?:no required module provides|cannot find module providing|missing go\.sum entry for module providing) package ([^\s;:]+)`), "Go package", failedRun.isProjectGoPackage},
	{text.Pattern(`(\S+@v\S+): (?:module lookup disabled|Get "|reading https?:|missing go\.sum entry)`), "Go module", nil},
	{text.Pattern("(?:no matching package named|failed to download|can't find crate for|failed to get) `([^`]+)`"), "crate", nil},
	{text.Pattern("(?:linker `|C compiler \")([^`\"]+)[`\"] not found"), "program", nil},
}

var resolutionFailurePattern = text.Pattern(`(?m)^.*(could not determine executable to run|npm (?:error|ERR!) code (?:ENOTCACHED|E404|ENOTFOUND)|` +
	`Could not resolve (?:dependencies for|all (?:files|dependencies|artifacts) for)|Executable doesn't exist at).*$`)

// FindMissingDependency reports whether a run failed because a tool or a third-party dependency is missing, and not because of the project's
// code. projectFiles are the slash-separated paths of the tree with the new code; without them, only a relative import counts as
// project code.
func FindMissingDependency(output string, exitCode int, projectFiles ...string) (reason string, ok bool) {
	if exitCode == 0 {
		return "", false
	}
	// The message may be escaped inside a JSON or XML report.
	unescaper := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, "&apos;", "'", "&#39;", "'", "&quot;", `"`, "\r", "")
	run := failedRun{unescaper.Replace(colorCodePattern().ReplaceAllString(output, "")), projectFiles}
	projectNames, errorLines := map[string]bool{}, filterErrorLines(run.output)
	for _, rule := range missingDependencyRules {
		for _, match := range rule.pattern().FindAllStringSubmatch(errorLines, -1) {
			name := match[1]
			if !projectNames[name] && (rule.isProjectCode == nil || !rule.isProjectCode(run, name)) {
				return fmt.Sprintf("the %s %s is missing", rule.kind, name), true
			}
			projectNames[name] = true
		}
	}
	if line := resolutionFailurePattern().FindString(errorLines); line != "" {
		return truncateOutput(strings.TrimSpace(line)), true
	}
	switch {
	case exitCode == proc.ExitCannotExecute:
		return fmt.Sprintf("a program could not be executed (exit %d)", exitCode), true
	case exitCode == proc.ExitNotFound && len(projectNames) == 0:
		return fmt.Sprintf("a program was not found (exit %d)", exitCode), true
	}
	return "", false
}

// filterErrorLines returns the lines of output that could match a rule, since the patterns are slow on a long log.
func filterErrorLines(output string) string {
	keywords := []string{"not ", "no ", "No ", "n't ", "missing ", "ailed to ", "@v", "npm "}
	var retained strings.Builder
	for line := range strings.Lines(output) {
		if slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(line, keyword) }) {
			retained.WriteString(line)
		}
	}
	return retained.String()
}

// findRoots returns the directories that contain name, as a directory or as a file without its extension.
func (f failedRun) findRoots(name string) []string {
	var roots []string
	for _, file := range f.files {
		stem := "/" + strings.TrimSuffix(file, path.Ext(file)) + "/"
		if root, _, found := strings.Cut(stem, "/"+name+"/"); found {
			roots = append(roots, strings.TrimPrefix(root, "/"))
		}
	}
	return slices.Compact(roots)
}

func (f failedRun) isProjectProgram(name string) bool {
	return strings.Contains(name, "/") && slices.Contains(f.files, path.Clean(name))
}

func (f failedRun) isProjectJSModule(name string) bool {
	if strings.Contains(name, "node_modules") {
		return false
	}
	if strings.ContainsAny(name[:1], "./~#$") || strings.HasPrefix(name, "@/") || absolutePathPattern().MatchString(name) {
		return true
	}
	if slices.Contains(f.files, name) { // Parse made the report's paths relative
		return true
	}
	// A path from a base directory or an alias, such as src/orders or @lib/orders.
	name = scriptFilePattern().ReplaceAllString(strings.TrimPrefix(name, "@"), "")
	return strings.Contains(name, "/") && len(f.findRoots(name)) > 0
}

// isProjectPythonModule does not match app/cache/redis.py with the top-level module redis.
func (f failedRun) isProjectPythonModule(name string) bool {
	sources := failedRun{files: slices.DeleteFunc(slices.Clone(f.files), func(file string) bool { return path.Ext(file) != ".py" })}
	return slices.ContainsFunc(sources.findRoots(strings.ReplaceAll(name, ".", "/")), func(root string) bool {
		return root == "" || !slices.Contains(f.files, root+"/__init__.py")
	})
}

// isProjectGoPackage reports whether the import path name is the module under test followed by a project directory.
func (f failedRun) isProjectGoPackage(name string) bool {
	for i := range len(name) {
		module := name[:i]
		isHostOnly := strings.Contains(module, ".") && !strings.Contains(module, "/")
		if name[i] != '/' || isHostOnly {
			continue
		}
		isUnderTest := strings.Contains(f.output, "FAIL\t"+module) || strings.Contains(f.output, "# "+module)
		if isUnderTest && len(f.findRoots(name[i+1:])) > 0 {
			return true
		}
	}
	return false
}
