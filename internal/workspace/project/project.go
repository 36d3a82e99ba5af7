// Package project finds a project, its repository, its base branch and its checkouts.
package project

import (
	"context"
	"path/filepath"

	"clp/internal/config"
	"clp/internal/discovery"
	"clp/internal/files"
	"clp/internal/finding"
)

// A Project is the directory that contains a clp.yaml, in one checkout.
type Project struct {
	Dir   string
	Files files.Source
	// Settings are those in the working file. Gates use Repo.Settings.
	Settings *config.Settings
}

// Nearest returns the nearest directory, from dir upward, that holds a clp.yaml.
// The search ends at the top of the checkout.
func Nearest(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	if found := discovery.Search(dir).ProjectDir; found != "" {
		return found, nil
	}
	return "", finding.New("no-project", "no %s in %s or above it", config.FileName, dir).WithFix("run clp init").Invalid()
}

// Find opens the project that dir is in. It starts no process.
func Find(dir string) (*Project, error) {
	dir, err := Nearest(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir, Files: files.NewDir(dir)}
	raw, err := p.Files.Read(config.FileName)
	if err != nil {
		return nil, err
	}
	p.Settings, err = config.Parse(raw)
	return p, err
}

// Open opens the project that dir is in, and its repository. The caller closes it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := Nearest(dir)
	if err != nil {
		return nil, err
	}
	return open(ctx, dir)
}
