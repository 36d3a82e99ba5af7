// Package relocate makes installed dependencies and inherited variables refer to one checkout of a
// repository instead of its others, so that the commands that run there load that checkout's code.
package relocate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/finding"
)

// A Relocator maps paths from other checkouts to the target checkout. It caches file metadata, so it serves one operation.
type Relocator struct {
	target    string
	checkouts []checkout
	isTracked func(top, name string) bool
	// topOf caches, for each directory seen, the checkout that it is the top of, or "".
	topOf map[string]string
}

type checkout struct {
	top  string
	info fs.FileInfo
}

// New returns a Relocator to the checkout target from the checkouts at tops, which may include target.
// isTracked reports whether git tracks name, or a file below it, in the checkout at top.
func New(target string, tops []string, isTracked func(top, name string) bool) *Relocator {
	r := &Relocator{target: target, isTracked: isTracked, topOf: map[string]string{}}
	for _, top := range append([]string{target}, tops...) {
		if info, err := os.Stat(top); err == nil {
			r.checkouts = append(r.checkouts, checkout{top, info})
		}
	}
	return r
}

// locate returns the innermost checkout that contains the absolute path name, and the path below its top.
// It compares files and not names, since a checkout may be reached through a symlink.
func (r *Relocator) locate(name string) (top, relative string) {
	for dir := filepath.Clean(name); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		top, cached := r.topOf[dir]
		if !cached {
			info, err := os.Stat(dir)
			if index := slices.IndexFunc(r.checkouts, func(c checkout) bool { return err == nil && os.SameFile(info, c.info) }); index >= 0 {
				top = r.checkouts[index].top
			}
			r.topOf[dir] = top
		}
		if top != "" {
			relative, _ = filepath.Rel(dir, name)
			return top, relative
		}
	}
	return "", ""
}

// mapPath returns the counterpart of name in the target checkout. foreign is false, and name is returned, unless name is in another checkout.
func (r *Relocator) mapPath(name string) (mapped string, foreign bool) {
	top, relative := r.locate(name)
	if top == "" || top == r.target {
		return name, false
	}
	return filepath.Join(r.target, relative), true
}

// mapSource is mapPath, except that it retains an untracked path that the target checkout lacks, such as a downloaded tool.
// A tracked path is mapped even then, since the change has deleted it.
func (r *Relocator) mapSource(name string) (mapped string, foreign bool) {
	mapped, foreign = r.mapPath(name)
	if foreign && !files.Exists(mapped) && !r.isTracked(r.locate(name)) {
		return name, false
	}
	return mapped, foreign
}

// A Project is what Apply inspects in the target checkout.
type Project struct {
	Dir string
	// DependencyDirs are node_modules directories and virtual environments. They need not exist.
	DependencyDirs []string
	// Writable permits edits to DependencyDirs. What a symlink leads to outside the checkout is never edited.
	Writable bool
	// Commands are the shell command lines of the checks.
	Commands []string
	// SupportDir receives the generated files that the returned variables refer to.
	SupportDir string
}

// A reference is a file or symlink of a dependency that names a path in another checkout.
type reference struct {
	file, destination string
	// rewrite makes it name the target checkout.
	rewrite func() error
}

// Apply rewrites the project's dependencies, and returns the variables to set over environ.
// unresolved names each dependency that would still load another checkout's code.
func (r *Relocator) Apply(project Project, environ []string) (vars []string, unresolved finding.List, err error) {
	env := r.newEnvironment(environ)
	for _, dir := range slices.Concat(project.DependencyDirs, r.listInheritedModules(project, env)) {
		resolved, resolveErr := filepath.EvalSymlinks(dir)
		if resolveErr != nil {
			continue
		}
		top, _ := r.locate(resolved)
		var references []reference
		switch {
		case filepath.Base(dir) == nodeModules:
			references = r.findNodeReferences(resolved, top == r.target)
		case top == r.target:
			references = slices.Concat(r.findEditableInstalls(resolved), r.findVirtualenvPaths(resolved))
		default:
			references = r.findEditableInstalls(resolved)
		}
		if top == r.target && project.Writable {
			for _, reference := range references {
				err = errors.Join(err, reference.rewrite())
			}
		} else if len(references) > 0 {
			unresolved.Add(finding.New(codeOtherCheckout, "%s loads code from another checkout: %s refers to %s", dir, references[0].file, references[0].destination).
				WithFix("install the dependencies in %s itself, and not through a symlink; worktree.copy or worktree.setup does that for each new checkout", project.Dir))
		}
	}
	pythonFindings, pythonErr := r.redirectPython(project, env)
	err = cmp.Or(err, pythonErr, r.redirectGoWorkspace(project, env))
	return env.listChanges(), append(unresolved, pythonFindings...), err
}

const codeOtherCheckout = "other-checkout"

// CopyIfMissing copies the file or directory source to target atomically. It does nothing if source is missing or
// target exists. source is dereferenced. Symlinks inside it are relocated, so none dangles or leads to another checkout's code.
func (r *Relocator) CopyIfMissing(source, target string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil || files.Exists(target) {
		return nil
	}
	partial := target + ".clp-partial"
	defer os.RemoveAll(partial)
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(filepath.Dir(target), 0o777)); err != nil {
		return err
	}
	if files.IsDir(source) {
		err = os.CopyFS(partial, relocatingFS{os.DirFS(source), r, source, target})
	} else {
		err = files.CopyFile(source, partial)
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, target)
}

// A relocatingFS is the directory source with its symlinks as they must be in the copy at target.
type relocatingFS struct {
	fs.FS
	relocator      *Relocator
	source, target string
}

func (f relocatingFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(f.FS, name) }

func (f relocatingFS) ReadLink(name string) (string, error) {
	destination, err := fs.ReadLink(f.FS, name)
	if err != nil {
		return "", err
	}
	mapDestination := f.relocator.mapSource
	if !filepath.IsAbs(destination) {
		destination, mapDestination = filepath.Join(f.source, filepath.Dir(name), destination), f.relocator.mapPath
	}
	if inside, _ := filepath.Rel(f.source, destination); filepath.IsLocal(inside) {
		destination = filepath.Join(f.target, inside)
	} else {
		destination, _ = mapDestination(destination)
	}
	link := filepath.Join(f.target, name)
	if top, _ := f.relocator.locate(destination); top != f.relocator.target {
		return destination, nil
	}
	return filepath.Rel(filepath.Dir(link), destination)
}

// glob returns the matches of the slash-separated patterns below dir, whose own name may contain any character.
func glob(dir string, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are constants
		for _, match := range matches {
			names = append(names, filepath.Join(dir, match))
		}
	}
	return names
}

func hasComponent(name, component string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(name), "/"), component)
}
