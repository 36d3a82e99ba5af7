package workspace

import (
	"clp/changes"
	"clp/internal/files"
	"clp/internal/git"
)

// ReadArchiveFromDiff returns a tree that contains only the files in changed that are below the archive directory dir. Reading them from
// the commit would list the whole archive for each landing.
func (w *Workspace) ReadArchiveFromDiff(changed []git.Change, dir string) (*changes.Tree, error) {
	added, repositoryDir := files.Edits{}, w.ToRepositoryPath(dir)
	for _, change := range changed {
		if name, inside := files.CutDir(repositoryDir, change.NewPath); inside && !change.New.IsSubmodule() {
			content, err := w.Objects.ReadBlob(change.New.ID)
			if err != nil {
				return nil, err
			}
			added[dir+"/"+name] = content
		}
	}
	return w.Tree(added.Overlay(emptySource{})), nil
}

type emptySource struct{}

func (emptySource) Read(string) ([]byte, error)        { return nil, nil }
func (emptySource) List(string) ([]files.Entry, error) { return nil, nil }
