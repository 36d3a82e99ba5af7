package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/workspace/relocate"
)

const nodeModules = "node_modules"

var standardDependencyDirs = []string{nodeModules, ".venv", "venv"}

// ListDependencyDirs lists the untracked node_modules directories and Python virtual environments of a checkout,
// at any depth and inside submodules, as slash-separated paths from its root. An entry may be a symlink.
func (r *Repo) ListDependencyDirs(checkout Checkout) ([]string, error) {
	untracked, err := r.Git.In(checkout.Top).ListUntrackedRoots()
	return slices.DeleteFunc(untracked, func(name string) bool {
		marker := "pyvenv.cfg"
		if slices.Contains(standardDependencyDirs, path.Base(name)) {
			marker = "."
		}
		_, err := os.Stat(filepath.Join(checkout.Top, name) + string(filepath.Separator) + marker)
		return err != nil
	}), err
}

// listDependencies returns the dependency directories that the project uses, as paths from its directory. If one
// is in a parent directory, the project is a package of a workspace, and uses those of the other packages too.
func (r *Repo) listDependencies(checkout Checkout) ([]string, error) {
	names, err := r.ListDependencyDirs(checkout)
	inWorkspace := false
	for i, name := range names {
		names[i] = r.ToProjectPath(name)
		inWorkspace = inWorkspace || path.Base(path.Dir(names[i])) == ".."
	}
	return slices.DeleteFunc(names, func(name string) bool { return !inWorkspace && strings.HasPrefix(name, "../") }), err
}

// listCopies returns the paths, relative to the project's directory, that a new checkout gets from source: worktree.copy,
// and all dependency directories unless worktree.setup is set or worktree.copy is an explicit empty list.
// A configured node_modules includes the nested ones.
func (r *Repo) listCopies(source Checkout) ([]string, error) {
	configured := r.Settings.Worktree.Copy
	copiesAll := r.Settings.Worktree.Setup == "" && (configured == nil || len(configured) > 0)
	if !copiesAll && !slices.ContainsFunc(configured, func(name string) bool { return path.Clean(name) == nodeModules }) {
		return configured, nil
	}
	names, err := r.listDependencies(source)
	names = slices.DeleteFunc(slices.Concat(standardDependencyDirs, names), func(name string) bool { return !copiesAll && path.Base(name) != nodeModules })
	return slices.Concat(names, configured), err
}

func (r *Repo) newRelocator(target Checkout, checkouts []Checkout) *relocate.Relocator {
	return relocate.New(target.Top, listRoots(checkouts), func(top, name string) bool {
		tracked, err := r.Git.In(top).IsTracked(name)
		return tracked || err != nil // on an error, the other checkout's path is not used
	})
}

// relocateDependencies makes commands in checkout load its code and no other checkout's. It returns vars with the variables
// that this takes, and a finding for each reference that remains. It edits dependency directories only if writable is set.
func (r *Repo) relocateDependencies(checkout Checkout, checkouts []Checkout, vars []string, writable bool) ([]string, finding.List, error) {
	if len(checkouts) == 1 && checkouts[0].Top == checkout.Top {
		return vars, nil, nil
	}
	names, err := r.listDependencies(checkout)
	if err != nil {
		return nil, nil, err
	}
	project := relocate.Project{Dir: checkout.Dir, Writable: writable}
	for _, name := range slices.Concat(names, standardDependencyDirs) { // these may be tracked symlinks
		if dir := filepath.Join(checkout.Dir, name); !slices.Contains(project.DependencyDirs, dir) {
			project.DependencyDirs = append(project.DependencyDirs, dir)
		}
	}
	for _, check := range r.Settings.Checks {
		project.Commands = append(project.Commands, check.Run)
	}
	for _, variable := range vars {
		if dir, found := strings.CutPrefix(variable, "CLP_TMP_DIR="); found {
			project.SupportDir = filepath.Dir(dir)
		}
	}
	redirections, unresolved, err := r.newRelocator(checkout, checkouts).Apply(project, os.Environ())
	return slices.Concat(redirections, vars), unresolved, err
}
