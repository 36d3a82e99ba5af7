package setup

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"clp/internal/config"
)

// A tsconfig has the fields of tsconfig.json that select its inputs.
type tsconfig struct {
	Include, Files []string
	References     []struct{ Path string }
}

func (t *toolchain) readTSConfig(dir string) (settings tsconfig) {
	if content, err := hujson.Standardize([]byte(t.readFile(path.Join(dir, "tsconfig.json")))); err == nil {
		_ = json.Unmarshal(content, &settings) // tsc reports an invalid file
	}
	return settings
}

// addTypeChecks covers each package once. compiled lists those whose test script already does it.
func (p *nodeProject) addTypeChecks(compiled []*nodePackage) {
	root := p.readTSConfig(".")
	packages := []*nodePackage{p.root}
	if p.root.findTypeCheckScript() == "" && len(root.References) == 0 {
		members := slices.DeleteFunc(slices.Clone(p.members), func(m *nodePackage) bool { return !p.hasAnyPath(m.dir + "/tsconfig.json") })
		if len(members) > 0 && root.Include == nil && root.Files == nil {
			packages = nil // the root's file only has options for the members to extend
		}
		packages = append(packages, members...)
	}
	for _, pkg := range packages {
		if command := p.proposeTypeCommand(pkg, slices.Contains(compiled, pkg)); command != "" {
			p.addCheck("node", pkg.dir, config.Check{Name: "types", Run: command})
		}
	}
}

func (p *nodeProject) proposeTypeCommand(pkg *nodePackage, isCompiled bool) string {
	exec, compiler := p.manager.exec, "tsc"
	if pkg.dependsOn("vue-tsc") {
		compiler = "vue-tsc"
	}
	if p.manager.isBerry && !pkg.dependsOn("typescript") {
		exec += " --top-level" // Yarn 2 and later expose only a package's own dependencies
	}
	switch script := pkg.findTypeCheckScript(); {
	case isCompiled:
		return ""
	case script != "":
		return p.formatRun(script)
	case !p.hasAnyPath(path.Join(pkg.dir, "tsconfig.json")) || !pkg.dependsOn("typescript") && !p.root.dependsOn("typescript"):
		return ""
	case len(p.readTSConfig(pkg.dir).References) > 0:
		return exec + " " + compiler + " --build" // without --build, tsc reads no referenced project
	}
	return exec + " " + compiler + " --noEmit"
}

func hasWatchFlag(script string) bool {
	return slices.ContainsFunc(listCalls(script), func(call *syntax.CallExpr) bool {
		return slices.ContainsFunc(splitTokens(script, call), func(t token) bool { return t.value == "--watch" || t.value == "-w" })
	})
}

// findTypeCheckScript returns the name of the package's script that checks types and exits, or "".
func (p *nodePackage) findTypeCheckScript() string {
	for _, name := range []string{"typecheck", "type-check", "check-types", "check:types", "test:types", "lint:types"} {
		if script := p.Scripts[name]; script != "" && !hasWatchFlag(script) {
			return name
		}
	}
	return ""
}
