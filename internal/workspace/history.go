package workspace

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/workspace/project"
	"clp/spec"
)

// A History finds in git the canon that a delta without a record was written against.
type History struct {
	repo    git.Repo
	objects *git.Objects
	tip     string
	once    sync.Once
	// added maps each file of an open change to the commit that added it.
	added map[string]string
	specs changes.Cache[*spec.Spec]
}

// NewHistory returns the history of the revision tip. repo must run in the project's directory. No process starts until a delta
// needs one. The caller closes the history.
func NewHistory(repo git.Repo, tip string) *History {
	return &History{repo: repo, objects: repo.OpenObjects(), tip: tip}
}

// Close releases the history.
func (h *History) Close() { h.objects.Close() }

// findAddingCommit returns the commit that added a file of an open change, or "" if none did.
func (h *History) findAddingCommit(t *changes.Tree, file string) string {
	h.once.Do(func() {
		// Outside a repository, or before its first commit, nothing was added.
		commits, _ := h.repo.ListAdditionsAndDeletions(h.tip, t.ChangesDir(), t.ArchiveDir())
		h.added = map[string]string{}
		for _, commit := range slices.Backward(commits) {
			h.indexCommit(t, commit)
		}
	})
	return h.added[file]
}

// indexCommit records the files that commit adds. A file that only moves with a renamed change retains its first commit.
func (h *History) indexCommit(t *changes.Tree, commit git.Commit) {
	trimChangeDir := func(name string) string {
		below, _ := files.CutDir(t.ChangesDir(), name)
		_, inside, _ := strings.Cut(below, "/")
		return inside
	}
	deleted := map[string]string{}
	var added []string
	for _, name := range commit.Files {
		if first, existed := h.added[name]; existed {
			deleted[trimChangeDir(name)] = first
			delete(h.added, name)
		} else {
			added = append(added, name)
		}
	}
	for _, name := range added {
		h.added[name] = cmp.Or(deleted[trimChangeDir(name)], commit.ID)
	}
}

// FindBaseSpec returns a boundary's canon as it was when a delta was written, or nil if that is not known.
func (h *History) FindBaseSpec(t *changes.Tree, c *changes.Change, delta *spec.Delta, current *spec.Spec) *spec.Spec {
	commit, boundary := "", t.CanonicalBoundary(delta.Boundary)
	if c.Base != nil {
		commit = c.Base.Commit
	}
	if commit == "" || !isObjectID(commit) {
		commit = h.findAddingCommit(t, delta.Doc.File)
	}
	if commit == "" {
		return nil
	}
	old, _ := h.specs.Get(commit+boundary, func() (*spec.Spec, error) {
		raw, err := h.objects.AtWorkingDir(commit).Read(t.SpecFile(boundary))
		if raw == nil {
			return nil, err
		}
		if current != nil && current.Doc.Text == string(raw) {
			return current, nil
		}
		return t.Keywords.ParseSpec(boundary, t.SpecFile(boundary), raw)
	})
	return old
}

func isObjectID(s string) bool {
	return strings.Trim(s, "0123456789abcdef") == ""
}

// RequireCurrentCanon refuses, in pull request mode, a checkout whose canon differs from the base's. A contract written there
// would be checked against outdated requirements.
func (w *Workspace) RequireCurrentCanon(checkout project.Checkout) error {
	if !w.UsesPullRequests() || w.BaseTip == "" {
		return nil
	}
	head, err := w.Git.In(checkout.Top).ResolveCommit("HEAD")
	if err != nil || head == w.BaseTip {
		return err
	}
	localID, localErr := w.At(head).ID(w.SpecsDir())
	baseID, baseErr := w.At(w.BaseTip).ID(w.SpecsDir())
	if err := cmp.Or(localErr, baseErr); err != nil || localID == baseID {
		return err
	}
	return finding.New("behind", "canon has changed on %s since this checkout was updated", w.Settings.Base).WithFix("run git pull --autostash in %s", checkout.Top).Refuse()
}
