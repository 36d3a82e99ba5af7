// Package workspace reads a project's changes across its branches and checkouts. The operations that write are in its subpackages.
package workspace

import (
	"clp/changes"
	"clp/internal/codediff"
	"clp/internal/files"
	"clp/internal/workspace/project"
	"clp/spec"
)

// A Workspace is a repository's changes, across its branches and checkouts.
type Workspace struct {
	*project.Repo
	changes.Layout
	keywords  *spec.Keywords
	histories []*History
}

// New returns a workspace that owns repo. The caller closes the workspace.
func New(repo *project.Repo) (*Workspace, error) {
	keywords, err := spec.NewKeywords(repo.Settings.Keywords)
	// A checkout may lack a root that the base has, which verify reports as an edit.
	rootErr := changes.CheckRoot(repo.CurrentCheckout.Files(), repo.Settings.Root)
	if rootErr != nil && (repo.BaseTip == "" || changes.CheckRoot(repo.At(repo.BaseTip), repo.Settings.Root) != nil) {
		err = rootErr
	}
	return &Workspace{Repo: repo, Root: repo.Settings.Root, keywords: keywords}, err
}

// Close releases the workspace.
func (w *Workspace) Close() {
	for _, history := range w.histories {
		history.Close()
	}
	w.Repo.Close()
}

// Tree returns the spec tree in a source. An approved change carries its own
// base, so the tree needs no history.
func (w *Workspace) Tree(source files.Source) *changes.Tree {
	return changes.NewTreeWithKeywords(source, w.Layout, w.keywords, nil)
}

// TreeAt returns the spec tree in a commit or git tree.
func (w *Workspace) TreeAt(id string) *changes.Tree { return w.Tree(w.At(id)) }

// TreeIn returns a checkout's working spec tree, with its history.
func (w *Workspace) TreeIn(checkout project.Checkout) *changes.Tree {
	history := NewHistory(w.Git.In(checkout.Dir), "HEAD")
	w.histories = append(w.histories, history)
	return changes.NewTreeWithKeywords(checkout.Files(), w.Layout, w.keywords, history)
}

// ReadCodeDiff returns what differs between two commits or trees, apart from the spec tree's own files.
func (w *Workspace) ReadCodeDiff(from, to string) (codediff.Diff, error) {
	return codediff.Read(w.Git, w.Objects, from, to, w.GetDiffOptions())
}

// GetDiffOptions returns the options with which ReadCodeDiff reads a diff.
func (w *Workspace) GetDiffOptions() codediff.Options {
	return codediff.Options{InProject: w.ToProjectPath, Skip: w.ContainsPath, Generated: w.Settings.Review.Generated}
}
