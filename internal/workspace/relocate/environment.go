package relocate

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"clp/internal/files"
	"clp/internal/text"
)

// An environment is the inherited variables and their current values.
type environment struct{ inherited, current map[string]string }

// sessionVariables match the variables that describe the user's session or agent client, and that select no code of the project.
var sessionVariables = text.Pattern(`^(_|PWD|OLDPWD|HOME|TMPDIR|GOWORK|(CLP|GIT|XDG|DIRENV)_.*|(CLAUDE|CODEX|GEMINI|COPILOT|OPENCODE).*)$`)

// newEnvironment maps each path into another checkout that environ contains, alone or in a list.
func (r *Relocator) newEnvironment(environ []string) *environment {
	env := &environment{map[string]string{}, map[string]string{}}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if strings.EqualFold(name, "PATH") && os.PathSeparator == '\\' {
			name = "PATH"
		}
		env.inherited[name], env.current[name] = value, value
		if sessionVariables().MatchString(name) || strings.Contains(value, "://") {
			continue
		}
		var entries []string
		for entry := range strings.SplitSeq(value, string(os.PathListSeparator)) {
			if filepath.Base(entry) == pythonSupportDir { // set by the clp that started this one
				continue
			}
			mapped, replaced := r.mapSource(entry)
			// The checks may yet build a program in the directory's counterpart.
			if counterpart, foreign := r.mapPath(entry); name == "PATH" && foreign && !replaced {
				entries = append(entries, counterpart)
			}
			entries = append(entries, mapped)
		}
		env.current[name] = strings.Join(entries, string(os.PathListSeparator))
	}
	return env
}

func (e *environment) getList(name string) []string { return filepath.SplitList(e.current[name]) }

func (e *environment) prepend(name, entry string) {
	e.current[name] = strings.Join(append([]string{entry}, e.getList(name)...), string(os.PathListSeparator))
}

func (e *environment) listChanges() (vars []string) {
	for _, name := range slices.Sorted(maps.Keys(e.current)) {
		if e.current[name] != e.inherited[name] {
			vars = append(vars, name+"="+e.current[name])
		}
	}
	return vars
}

// redirectGoWorkspace sets GOWORK to the target checkout's counterpart of the inherited
// file. If that has none, it generates one whose modules are the target checkout's.
func (r *Relocator) redirectGoWorkspace(project Project, env *environment) error {
	name := env.current["GOWORK"]
	if mapped, foreign := r.mapPath(name); foreign && files.Exists(mapped) {
		env.current["GOWORK"] = mapped
		return nil
	}
	if !filepath.IsAbs(name) || !files.Exists(name) {
		return nil
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	workspace, err := modfile.ParseWork(name, content, nil)
	if err != nil {
		return err
	}
	changed := false
	mapDirectory := func(dir string, line *modfile.Line) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(name), dir)
		}
		mapped, foreign := r.mapSource(dir)
		line.Token[len(line.Token)-1], changed = modfile.AutoQuote(mapped), changed || foreign
	}
	for _, use := range workspace.Use {
		mapDirectory(use.Path, use.Syntax)
	}
	for _, replace := range workspace.Replace {
		if replace.New.Version == "" {
			mapDirectory(replace.New.Path, replace.Syntax)
		}
	}
	if !changed {
		return nil
	}
	env.current["GOWORK"] = filepath.Join(project.SupportDir, "go.work")
	return files.WriteAtomically(env.current["GOWORK"], modfile.Format(workspace.Syntax))
}
