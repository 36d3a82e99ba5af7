package relocate

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
)

const nodeModules = "node_modules"

// findNodeReferences returns the linked packages and the .bin entries of modulesDir that lead to another checkout.
// If local is not set, modulesDir is shared, and only links to source code count, not those to installed packages.
func (r *Relocator) findNodeReferences(modulesDir string, local bool) (references []reference) {
	for _, link := range listPackageLinks(modulesDir) {
		destination, err := filepath.EvalSymlinks(link)
		if err != nil {
			continue
		}
		mapped, foreign := r.mapSource(destination)
		if _, relative := r.locate(destination); foreign && hasComponent(relative, nodeModules) {
			// An installed package is retained unless this checkout has its own copy.
			counterpart, err := filepath.EvalSymlinks(mapped)
			foreign = local && err == nil && counterpart != destination
		}
		if foreign {
			references = append(references, reference{link, destination, func() error {
				relative, err := filepath.Rel(filepath.Dir(link), mapped)
				if err != nil {
					return err
				}
				return cmp.Or(os.Remove(link), os.Symlink(relative, link))
			}})
		}
	}
	if !local {
		return references
	}
	// pnpm's shims are scripts that contain an absolute NODE_PATH.
	return append(references, findTextReferences(glob(modulesDir, ".bin/*"), r.mapPath)...)
}

// listPackageLinks returns the symlinks where package managers put packages and programs. It does not enter a package.
func listPackageLinks(dir string) (links []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := filepath.Join(dir, entry.Name()); {
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a Windows junction is irregular
			links = append(links, name)
		case entry.Name() == ".pnpm":
			links = append(links, listPackageLinks(filepath.Join(name, nodeModules))...)
		case entry.Name() == ".bin" || strings.HasPrefix(entry.Name(), "@"):
			links = append(links, listPackageLinks(name)...)
		}
	}
	// A .bin entry leads through its package's link, so it needs no edit of its own.
	return slices.DeleteFunc(links, func(link string) bool {
		destination, _ := os.Readlink(link)
		return filepath.Base(dir) == ".bin" && !filepath.IsAbs(destination)
	})
}

// listInheritedModules returns the node_modules directories outside the checkout that Node.js falls back to:
// those in NODE_PATH and, if the checkout has none, those of its parent directories.
func (r *Relocator) listInheritedModules(project Project, env *environment) (dirs []string) {
	if !files.Exists(filepath.Join(project.Dir, "package.json")) {
		return nil
	}
	dirs = slices.DeleteFunc(env.getList("NODE_PATH"), func(dir string) bool {
		top, _ := r.locate(dir)
		return !filepath.IsAbs(dir) || filepath.Base(dir) != nodeModules || top == r.target
	})
	if slices.ContainsFunc(project.DependencyDirs, func(dir string) bool { return filepath.Base(dir) == nodeModules && files.Exists(dir) }) {
		return dirs
	}
	for dir := r.target; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Join(filepath.Dir(dir), nodeModules))
	}
	return dirs
}
