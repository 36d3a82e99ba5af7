package relocate

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
)

//go:embed sitecustomize.py
var siteCustomize string

// pythonSupportDir is the directory below Project.SupportDir for sitecustomize.py and the launchers.
const pythonSupportDir = "clp-python"

func listSiteDirs(prefix string) (dirs []string) {
	var candidates []string
	for _, library := range glob(prefix, "lib/*py*") { // python3.14, pypy3.11; a longer pattern would list each directory
		candidates = append(candidates, filepath.Join(library, "site-packages"), filepath.Join(library, "dist-packages"))
	}
	for _, dir := range append(candidates, filepath.Join(prefix, "Lib", "site-packages")) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && !slices.Contains(dirs, resolved) {
			dirs = append(dirs, resolved)
		}
	}
	return dirs
}

// findEditableInstalls returns the files of the Python installation at prefix that make it import from another checkout.
func (r *Relocator) findEditableInstalls(prefix string) (references []reference) {
	for _, dir := range listSiteDirs(prefix) {
		names := glob(dir, "*.pth", "*.egg-link", "_*editable*.py")
		for _, install := range listLocalInstalls(dir) {
			if install.Directory.Editable {
				names = append(names, install.file)
			}
		}
		references = append(references, findTextReferences(names, func(name string) (string, bool) {
			// A shared environment may refer to its own directories, and a Windows path in a string literal is left to sitecustomize.py.
			if inside, err := filepath.Rel(prefix, name); err == nil && filepath.IsLocal(inside) || strings.Contains(name, `\\`) {
				return name, false
			}
			return r.mapPath(name)
		})...)
	}
	return references
}

// A localInstall is the direct_url.json of a distribution that was installed from a directory.
type localInstall struct {
	file      string
	Directory *struct{ Editable bool } `json:"dir_info"`
}

func listLocalInstalls(siteDir string) (installs []localInstall) {
	entries, _ := os.ReadDir(siteDir)
	for _, entry := range entries {
		install := localInstall{file: filepath.Join(siteDir, entry.Name(), "direct_url.json")}
		if strings.HasSuffix(entry.Name(), ".dist-info") && json.Unmarshal([]byte(readScript(install.file)), &install) == nil && install.Directory != nil {
			installs = append(installs, install)
		}
	}
	return installs
}

var activatedPath = text.Pattern(`(?m)^\s*(?:export )?VIRTUAL_ENV=["']?(/[^"'\r\n]+)`)

// findVirtualenvPaths returns the scripts of the virtual environment at prefix that name another checkout, or the environment that it is a copy of.
func (r *Relocator) findVirtualenvPaths(prefix string) []reference {
	activate, original := filepath.Join(prefix, "bin", "activate"), prefix
	if match := activatedPath().FindStringSubmatch(readScript(activate)); match != nil {
		if resolved, _ := filepath.EvalSymlinks(match[1]); resolved != prefix {
			original = match[1]
		}
	}
	// activate is rewritten last, so that an interrupted run is resumed.
	scripts := append(slices.DeleteFunc(glob(prefix, "bin/*"), func(name string) bool { return name == activate }), activate)
	return findTextReferences(scripts, func(name string) (string, bool) {
		if rest, found := strings.CutPrefix(name, original); found && original != prefix && (rest == "" || rest == ")" || rest[0] == '/') {
			return prefix + strings.TrimSuffix(rest, "/"), true
		}
		return r.mapSource(name)
	})
}

// listSharedPrefixes returns the Python installations outside the target checkout that a command may use.
func (r *Relocator) listSharedPrefixes(project Project, env *environment) (prefixes []string) {
	candidates := []string{env.current["VIRTUAL_ENV"], env.current["CONDA_PREFIX"], cmp.Or(env.current["PYTHONUSERBASE"], filepath.Join(env.current["HOME"], ".local"))}
	for _, dir := range env.getList("PATH") {
		if filepath.Base(dir) == "shims" {
			candidates = append(candidates, glob(filepath.Dir(dir), "versions/*", "installs/python/*")...) // pyenv, asdf and mise
		} else if files.Exists(filepath.Join(dir, "python3")) || files.Exists(filepath.Join(dir, "python")) {
			candidates = append(candidates, filepath.Dir(dir))
		}
	}
	for _, command := range project.Commands {
		candidates = append(candidates, listNamedPrefixes(command, env)...)
	}
	for _, prefix := range candidates {
		if top, _ := r.locate(prefix); filepath.IsAbs(prefix) && top != r.target && !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

var programPath = text.Pattern(`(?:^|[\s"'])(/[^\s"']*)/bin/`)

// listNamedPrefixes returns each directory whose bin directory command names by an absolute path.
func listNamedPrefixes(command string, env *environment) (prefixes []string) {
	expanded := os.Expand(strings.ReplaceAll(command, "~/", "${HOME}/"), func(name string) string { return env.current[name] })
	for _, match := range programPath().FindAllStringSubmatch(expanded, -1) {
		prefixes = append(prefixes, match[1])
	}
	return prefixes
}

// redirectPython handles the installations that clp must not edit. sitecustomize.py, found through PYTHONPATH,
// redirects their imports as the interpreter starts. Launchers on PATH restore that entry if a command replaces PYTHONPATH.
func (r *Relocator) redirectPython(project Project, env *environment) (unresolved finding.List, err error) {
	editables := map[string]reference{}
	for _, prefix := range r.listSharedPrefixes(project, env) {
		if references := r.findEditableInstalls(prefix); len(references) > 0 {
			editables[prefix] = references[0]
			unresolved.Add(checkCommands(project.Commands, prefix, references[0], env)...)
		}
	}
	unresolved.Add(r.checkCopiedInstalls(project, env)...)
	// A launcher such as conda run can select an installation that is not listed, so every Python package gets the hook.
	if len(editables) == 0 && len(glob(project.Dir, "pyproject.toml", "setup.py")) == 0 {
		return unresolved, nil
	}
	dir := filepath.Join(project.SupportDir, pythonSupportDir)
	generated := map[string]string{"sitecustomize.py": siteCustomize}
	if len(editables) > 0 && os.PathSeparator == '/' {
		for prefix := range editables {
			for _, program := range append(glob(prefix, "bin/*"), "python", "python3") {
				if name := filepath.Base(program); strings.HasPrefix(name, "python") || pythonScript().MatchString(readScript(program)) {
					generated[name] = formatLauncher(dir, name, env)
				}
			}
		}
		env.prepend("PATH", dir)
	}
	env.prepend("PYTHONPATH", dir)
	var tops []string
	for _, checkout := range r.checkouts {
		tops = append(tops, checkout.top)
	}
	env.current["CLP_CHECKOUTS"] = strings.Join(tops, "\n")
	return unresolved, syncPrograms(dir, generated)
}

var pythonScript = text.Pattern(`^#!(.*|/bin/sh\n'''exec'.*)python`)

// formatLauncher returns a script that runs the program name from PATH with supportDir on PYTHONPATH, or "" if PATH lacks it.
func formatLauncher(supportDir, name string, env *environment) string {
	for _, dir := range env.getList("PATH") {
		if program := filepath.Join(dir, name); files.Exists(program) {
			return fmt.Sprintf("#!/bin/sh\nPYTHONPATH=%s${PYTHONPATH:+:$PYTHONPATH} exec %s \"$@\"\n", text.ShellQuote(supportDir), text.ShellQuote(program))
		}
	}
	return ""
}

// syncPrograms makes dir contain the non-empty programs and no other file. It writes only what differs, since commands may be running.
func syncPrograms(dir string, programs map[string]string) (err error) {
	for _, name := range glob(dir, "[^._]*") {
		if programs[filepath.Base(name)] == "" {
			err = errors.Join(err, os.RemoveAll(name))
		}
	}
	for name, content := range programs {
		if file := filepath.Join(dir, name); readScript(file) != content {
			err = errors.Join(err, files.WriteAtomically(file, []byte(content)), os.Chmod(file, 0o755))
		}
	}
	return err
}

var (
	ignoresEnvironment = text.Pattern(`(?:^|[\s;&|(])(\S*python[\d.]*)["']?(?: +-[a-zA-Z]+)*? +-[a-lA-Z]*[EI]`)
	reinstalls         = text.Pattern(`\b(install|uv (run|sync)|tox|nox)\b`)
)

// checkCommands refuses a command that starts the installation at prefix, which has editable, without sitecustomize.py.
func checkCommands(commands []string, prefix string, editable reference, env *environment) (unresolved finding.List) {
	for _, command := range commands {
		named := slices.Contains(listNamedPrefixes(command, env), prefix)
		isolated := ignoresEnvironment().FindStringSubmatch(command)
		replacesPath := strings.Count(command, "PYTHONPATH") == 1 && strings.Contains(command, "PYTHONPATH=")
		if isolated != nil && (named || !strings.Contains(isolated[1], "/")) || named && replacesPath {
			unresolved.Add(finding.New(codeOtherCheckout, "%s imports %s, and clp cannot redirect that for the check %q", editable.file, editable.destination, command).
				WithFix("remove -I and -E from the command and keep $PYTHONPATH in it, or use a virtual environment inside the project"))
		}
	}
	return unresolved
}

// checkCopiedInstalls refuses a distribution that was built from another checkout and is not
// editable, since it is a copy of that checkout's code. A check that installs it again is exempt.
func (r *Relocator) checkCopiedInstalls(project Project, env *environment) (unresolved finding.List) {
	if slices.ContainsFunc(project.Commands, reinstalls().MatchString) {
		return nil
	}
	prefixes := slices.Concat(project.DependencyDirs, []string{cmp.Or(env.current["VIRTUAL_ENV"], env.current["CONDA_PREFIX"])})
	for _, dir := range env.getList("PATH") {
		if files.Exists(filepath.Join(dir, "python3")) {
			prefixes = append(prefixes, filepath.Dir(dir))
			break
		}
	}
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		for _, dir := range listSiteDirs(prefix) {
			for _, install := range listLocalInstalls(dir) {
				if _, source := replacePaths(readScript(install.file), r.mapSource); source != "" && !install.Directory.Editable {
					unresolved.Add(finding.New(codeOtherCheckout, "%s is a copy of the code in %s, so tests would not import this change", filepath.Dir(install.file), source).
						WithFix("install it there with pip install -e, or install it in worktree.setup"))
				}
			}
		}
	}
	return unresolved
}
