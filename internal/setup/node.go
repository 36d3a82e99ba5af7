package setup

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"clp/internal/config"
	"clp/internal/text"
)

// A nodePackage is a directory's package.json.
type nodePackage struct {
	Scripts, Dependencies, DevDependencies map[string]string
	Name, PackageManager                   string
	// Workspaces is a list of globs, or an object with such a list under packages.
	Workspaces, Jest json.RawMessage

	dir, manifest string
}

// A nodeProject is the root package and its workspace members.
type nodeProject struct {
	*toolchain
	manager packageManager
	root    *nodePackage
	members []*nodePackage
}

func (t *toolchain) detectNode() {
	root := t.readPackage(".")
	if root == nil {
		return
	}
	p := &nodeProject{t, t.detectManager(root.PackageManager), root, t.findMembers(root)}
	p.addTypeChecks(p.addTestChecks())
	if len(root.Dependencies)+len(root.DevDependencies)+len(p.members) == 0 {
		return
	}
	if !t.hasAnyPath(".pnp.cjs") {
		t.outputDirectories = append(t.outputDirectories, "node_modules")
	}
	if t.hasAnyPath(p.manager.lockFiles...) {
		t.setupCommands = append(t.setupCommands, p.manager.install)
	} else {
		t.copyPaths = append(t.copyPaths, "node_modules")
	}
}

// readPackage returns nil if dir has no valid package.json.
func (t *toolchain) readPackage(dir string) *nodePackage {
	pkg := &nodePackage{dir: dir, manifest: t.readFile(path.Join(dir, "package.json"))}
	if json.Unmarshal([]byte(pkg.manifest), pkg) != nil {
		return nil
	}
	if strings.Contains(pkg.Scripts["test"], "no test specified") { // the placeholder of npm init
		delete(pkg.Scripts, "test")
	}
	return pkg
}

func (p *nodePackage) dependsOn(name string) bool {
	return p.Dependencies[name]+p.DevDependencies[name] != ""
}

// matchScripts returns the scripts that match a pattern of npm-run-all, in the order of package.json.
func (p *nodePackage) matchScripts(pattern string) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(p.Scripts)), func(name string) bool {
		return !doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/"))
	})
	_, scripts, _ := strings.Cut(p.manifest, `"scripts"`)
	slices.SortFunc(names, func(a, b string) int {
		return strings.Index(scripts, strconv.Quote(a)) - strings.Index(scripts, strconv.Quote(b))
	})
	return names
}

func (t *toolchain) findMembers(root *nodePackage) (members []*nodePackage) {
	var workspace struct{ Packages []string }
	if json.Unmarshal(root.Workspaces, &workspace.Packages) != nil {
		_ = json.Unmarshal(root.Workspaces, &workspace) // an absent or invalid field names no member
	}
	_ = yaml.Unmarshal([]byte(t.readFile("pnpm-workspace.yaml")), &workspace)
	if len(workspace.Packages) == 0 {
		return nil
	}
	for _, dir := range t.findSubdirectories("package.json") {
		isIncluded, isExcluded := false, false
		for _, pattern := range workspace.Packages {
			pattern, isNegated := strings.CutPrefix(pattern, "!")
			if doublestar.MatchUnvalidated(path.Clean(pattern), dir) {
				isIncluded, isExcluded = true, isExcluded || isNegated
			}
		}
		if !isIncluded || isExcluded {
			continue
		}
		if pkg := t.readPackage(dir); pkg != nil {
			members = append(members, pkg)
		}
	}
	return members
}

func (p *nodeProject) formatRun(script string) string {
	return p.manager.name + " run " + text.ShellQuote(script)
}

// addTestChecks returns the packages whose test script runs the TypeScript compiler.
func (p *nodeProject) addTestChecks() (compiled []*nodePackage) {
	members := slices.DeleteFunc(slices.Clone(p.members), func(m *nodePackage) bool { return m.Scripts["test"] == "" })
	for _, pkg := range append([]*nodePackage{p.root}, members...) {
		_, instrumentation := p.proposeScriptCheck(pkg)
		if instrumentation.runsCompiler {
			compiled = append(compiled, pkg)
		}
	}
	_, instrumentation := p.proposeScriptCheck(p.root)
	switch {
	case p.root.Scripts["test"] == "" && len(members) == 0:
		p.addCheck("node", ".", p.proposeDefaultCheck())
	case p.root.Scripts["test"] == "":
		p.addMemberChecks("test", members, true)
	case instrumentation.runsMembers:
		p.addDependencyBuilds(members, map[*nodePackage]bool{})
		p.addScriptChecks(p.root)
	default:
		check := p.addScriptChecks(p.root)
		remaining := slices.DeleteFunc(slices.Clone(members), func(m *nodePackage) bool { return check.Report != "" && p.isInRootConfig(m) })
		p.addMemberChecks("test workspaces", remaining, len(remaining) == len(members))
	}
	return compiled
}

// addMemberChecks prefers one recursive check with the given name, which also covers members that are added later.
// isEveryMember is set if no other member has a test script.
func (p *nodeProject) addMemberChecks(name string, members []*nodePackage, isEveryMember bool) {
	p.addDependencyBuilds(members, map[*nodePackage]bool{})
	instrumentation := &instrumenter{nodeProject: p}
	result, ok := instrumentation.instrumentMembers(scriptCall{script: "test"}, "")
	if ok && isEveryMember && p.manager.recursiveRun != "" {
		p.addCheck("node", ".", config.Check{Name: name, Run: p.manager.formatCall(p.manager.recursiveRun+" test", result), Report: instrumentation.formatReport()})
		return
	}
	for _, member := range members {
		p.addScriptChecks(member)
	}
}

// addDependencyBuilds builds the workspace packages that dependents depend on, dependencies first.
// Otherwise the tests would import their output from before the change, or find none.
func (p *nodeProject) addDependencyBuilds(dependents []*nodePackage, visited map[*nodePackage]bool) {
	for _, dependency := range append([]*nodePackage{p.root}, p.members...) {
		if visited[dependency] || !slices.ContainsFunc(dependents, func(d *nodePackage) bool { return d.dependsOn(dependency.Name) }) {
			continue
		}
		visited[dependency] = true
		p.addDependencyBuilds([]*nodePackage{dependency}, visited)
		if dependency.Scripts["build"] != "" {
			p.addCheck("node", dependency.dir, config.Check{Name: "build", Run: p.formatRun("build")})
		}
	}
}

// addScriptChecks adds and returns the check for a package's test script. If that has a copy of a script,
// a second check runs the script itself once it differs from the copy, so that a later edit is never ignored.
func (p *nodeProject) addScriptChecks(pkg *nodePackage) config.Check {
	check, instrumentation := p.proposeScriptCheck(pkg)
	p.addCheck("node", pkg.dir, check)
	if len(instrumentation.copyTests) > 0 {
		name, run := "edited test script", p.formatRun("test")
		if pkg.dir != "." {
			name, run = name+" "+pkg.dir, "("+formatInDirectory(pkg.dir, run)+")"
		}
		p.addCheck("node", ".", config.Check{Name: name, Run: strings.Join(instrumentation.copyTests, " && ") + " || " + run})
	}
	return check
}

func (p *nodeProject) proposeScriptCheck(pkg *nodePackage) (config.Check, *instrumenter) {
	instrumentation := &instrumenter{nodeProject: p}
	result, _ := instrumentation.instrumentScript(pkg, "test", nil, "")
	return config.Check{Name: "test", Run: p.manager.formatCall(p.formatRun("test"), result), Report: instrumentation.formatReport()}, instrumentation
}

// proposeDefaultCheck returns the test check for a project without a test script.
func (p *nodeProject) proposeDefaultCheck() config.Check {
	instrumentation := &instrumenter{nodeProject: p}
	command, runner := p.manager.exec, bunRunner
	switch {
	case p.root.dependsOn("vitest"):
		command, runner = command+" vitest run", vitestRunner
		instrumentation.changesDirectory = p.setsVitestRoot(".", nil)
	case p.root.dependsOn("jest"):
		command, runner = command+" jest", jestRunner
	case p.root.dependsOn("mocha"):
		command, runner = command+" mocha", mochaRunner
	case p.manager.name == "bun":
		command = "bun test"
	default:
		return config.Check{Name: "test", Run: "node --test --test-reporter=tap", Report: config.Stdout}
	}
	command += instrumentation.allocateReport(runner)
	return config.Check{Name: "test", Run: command, Report: instrumentation.formatReport()}
}

var (
	runnerConfigPattern = text.Pattern(`^(vite|vitest|jest)\.(config|workspace)\.|^\.mocharc\.`)
	rootPropertyPattern = text.Pattern(`\broot\s*:`)
)

func (t *toolchain) readRunnerConfigs(dir string) (content string) {
	for _, name := range t.listFiles(dir, 0) {
		if runnerConfigPattern().MatchString(path.Base(name)) {
			content += t.readFile(name)
		}
	}
	return content
}

// setsVitestRoot reports whether Vitest may resolve its output file against a directory other than dir.
func (t *toolchain) setsVitestRoot(dir string, arguments []token) bool {
	return rootPropertyPattern().MatchString(t.readRunnerConfigs(dir)) || slices.ContainsFunc(arguments, func(argument token) bool {
		name, _, _ := strings.Cut(argument.value, "=")
		return slices.Contains([]string{"--root", "-r", "--config", "-c"}, name)
	})
}

// isInRootConfig reports whether the root's test script or runner configuration names a member, or a glob over it.
func (p *nodeProject) isInRootConfig(member *nodePackage) bool {
	settings := p.root.Scripts["test"] + string(p.root.Jest) + p.readRunnerConfigs(".")
	return strings.Contains(settings, path.Dir(member.dir)+"/*") && path.Dir(member.dir) != "." || strings.Contains(settings, member.dir+"/")
}
