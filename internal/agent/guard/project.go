package guard

import (
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"clp/internal/config"
	"clp/internal/discovery"
	"clp/internal/files"
	"clp/internal/git/layout"
)

const settingsFile = config.FileName

// A Project is what the guard needs to know. Paths are absolute with links
// resolved, and empty where there is no project or no repository.
type Project struct {
	// Dir contains clp.yaml.
	Dir string
	// Root is the spec tree.
	Root string
	// Checkout is the top of the working tree.
	Checkout     string
	GitCommonDir string
}

// Locate finds the project around dir, which need not exist.
func Locate(dir string) Project {
	found := discovery.Search(resolveSymlinks(dir))
	p := Project{Dir: found.ProjectDir, Checkout: found.CheckoutDir}
	if p.Dir != "" {
		p.Root = resolveSymlinks(filepath.Join(p.Dir, readRoot(p.Dir)))
	}
	if found.GitDir != "" {
		p.GitCommonDir = resolveSymlinks(layout.ReadCommonDir(found.GitDir))
	}
	return p
}

// readRoot reads the root as config does, whose keys take any letter case. Only
// broken settings make it guess, so that they leave an OpenSpec tree guarded.
func readRoot(dir string) string {
	var settings map[string]yaml.Node
	raw, _ := os.ReadFile(filepath.Join(dir, settingsFile))
	broken := yaml.Unmarshal(raw, &settings) != nil
	for key, value := range settings {
		if strings.EqualFold(key, "root") && value.Tag == "!!str" {
			return value.Value
		}
	}
	if broken && !files.IsDir(filepath.Join(dir, "clp")) && files.IsDir(filepath.Join(dir, "openspec")) {
		return "openspec"
	}
	return "clp"
}

func (p Project) formatPath(path string) string {
	if below, inside := relativizePath(p.Dir, path); inside {
		return strings.Join(below, "/")
	}
	return path
}
