// Package discovery finds the project and the checkout around a directory. It reads files only, because hooks call it.
package discovery

import (
	"cmp"
	"os"
	"path/filepath"

	"clp/internal/config"
	"clp/internal/git/layout"
)

// A Result has absolute paths. Each is "" if there is no such directory.
type Result struct {
	// ProjectDir is the nearest directory that has a clp.yaml, up to CheckoutDir.
	ProjectDir string
	// CheckoutDir is the top of the working tree, and GitDir its own git directory.
	CheckoutDir, GitDir string
}

// Search looks in dir, which is absolute and has its symlinks resolved, and then in each parent.
func Search(dir string) (result Result) {
	for ; ; dir = filepath.Dir(dir) {
		if result.ProjectDir == "" && hasEntry(dir, config.FileName) {
			result.ProjectDir = dir
		}
		if hasEntry(dir, ".git") {
			result.CheckoutDir, result.GitDir = dir, cmp.Or(layout.ReadGitFile(dir), filepath.Join(dir, ".git"))
			return result
		}
		if dir == filepath.Dir(dir) {
			return result
		}
	}
}

func hasEntry(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
