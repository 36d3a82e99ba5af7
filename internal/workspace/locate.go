package workspace

import (
	"cmp"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace/project"
)

// A Location identifies the branch and checkout that contain a change's contract.
type Location struct {
	Name string
	// Head is the commit of the change's branch, or "" if the change has not started.
	Head string
	// Worktree is the checkout to edit it in. It is zero for a branch without a worktree.
	Worktree project.Checkout
	Tree     *changes.Tree
}

// IsStarted reports whether the change has a branch.
func (l *Location) IsStarted() bool { return l.Head != "" }

// LoadChange loads the change from l.Tree.
func (l *Location) LoadChange() (*changes.Change, error) { return l.Tree.RequireChange(l.Name) }

// RequireWorktree refuses a change that has a branch but no worktree.
func (l *Location) RequireWorktree() error {
	if l.Worktree.Dir == "" {
		return finding.New("no-worktree", "%s has a branch but no worktree", l.Name).WithFix("run clp start %s", l.Name).Refuse()
	}
	return nil
}

// Locate finds the change name from any checkout. An empty name selects the current branch's change. The location of an unknown
// name is the checkout in which its draft would be created.
func (w *Workspace) Locate(name string) (location *Location, err error) {
	name = cmp.Or(name, w.CurrentCheckout.Change())
	if name == "" {
		if name, err = w.inferChangeName(); err != nil {
			return nil, err
		}
	}
	// A CI workflow passes the branch's name without its prefix, which may be qualified.
	name = text.Normalize(cmp.Or(w.ParseBranch(config.BranchPrefix+name), name))
	if err := changes.CheckName(name); err != nil {
		return nil, err
	}
	branch, err := w.FindBranch(name)
	if err != nil {
		return nil, err
	}
	location = &Location{Name: name, Head: branch.Commit}
	if location.IsStarted() {
		location.Worktree, err = w.FindCheckout(branch.Name)
		return w.attachTree(location), err
	}
	location.Worktree, location.Tree = w.CurrentCheckout, w.TreeIn(w.CurrentCheckout)
	// Another change's worktree has only an outdated copy of this one.
	if w.CurrentCheckout.OnChangeBranch() || location.Tree.FindChange(name) == nil {
		base, err := w.FindCheckout(w.Settings.Base)
		tree := w.TreeIn(base)
		if base.Dir != "" && (w.CurrentCheckout.OnChangeBranch() || tree.FindChange(name) != nil) {
			location.Worktree, location.Tree = base, tree
		}
		return location, err
	}
	return location, nil
}

// attachTree sets the tree of a started change from its worktree, or from its branch if it has no worktree.
func (w *Workspace) attachTree(location *Location) *Location {
	location.Tree = w.TreeAt(location.Head)
	if location.Worktree.Dir != "" {
		location.Tree = w.TreeIn(location.Worktree)
	}
	return location
}

// inferChangeName returns the name of the change at HEAD on a detached or renamed branch, as CI checks one out.
func (w *Workspace) inferChangeName() (string, error) {
	var names []string
	if w.BaseTip != "" && w.CurrentCheckout.Branch != w.Settings.Base && !w.CurrentCheckout.OnChangeBranch() {
		commits, err := w.Git.SearchCommits(w.BaseTip, "HEAD", "^Clp-A")
		if err != nil {
			return "", err
		}
		for _, commit := range commits {
			for _, value := range append(commit.Trailers(changes.TrailerApproval), commit.Trailers(changes.TrailerArchive)...) {
				if name, _, _ := strings.Cut(value, " "); !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	if len(names) == 0 && w.BaseTip != "" && w.CurrentCheckout.Branch != w.Settings.Base { // a squash drops the trailers
		commits, err := w.Git.ListPathCommits(w.BaseTip+"..HEAD", w.ToRepositoryPath(w.ChangesDir()))
		if err != nil {
			return "", err
		}
		for _, commit := range commits {
			for _, file := range commit.Files {
				if !strings.HasSuffix(file, "/"+changes.ApprovalFile) {
					continue
				}
				approval, _ := codec.Read[changes.Approval](w.At(commit.ID), w.ToProjectPath(file))
				if approval != nil && !slices.Contains(names, approval.Change) {
					names = append(names, approval.Change)
				}
			}
		}
	}
	if len(names) != 1 {
		return "", finding.New("which-change", "this checkout is on no change's branch").WithFix("name the change; clp list shows them").Invalid()
	}
	return names[0], nil
}

// ListStartedLocations returns the location of each change that has a branch.
func (w *Workspace) ListStartedLocations() ([]*Location, error) {
	branches, err := w.ListBranches()
	if len(branches) == 0 || err != nil {
		return nil, err
	}
	checkouts, err := w.ListCheckouts()
	var locations []*Location
	for name, branch := range branches {
		location := &Location{Name: name, Head: branch.Commit}
		if i := slices.IndexFunc(checkouts, func(c project.Checkout) bool { return c.Branch == branch.Name }); i >= 0 {
			location.Worktree = checkouts[i]
		}
		locations = append(locations, w.attachTree(location))
	}
	return locations, err
}

// ListLocations returns the location of every open change, in order of name.
func (w *Workspace) ListLocations() ([]*Location, error) {
	checkout, err := w.FindDraftCheckout()
	if err != nil {
		return nil, err
	}
	tree := w.TreeIn(checkout)
	names, err := tree.ChangeNames()
	if err != nil {
		return nil, err
	}
	started, err := w.ListStartedLocations()
	if err != nil {
		return nil, err
	}
	locations := slices.DeleteFunc(started, func(location *Location) bool { // a branch that contains no such change, or one that has landed
		return location.Tree.FindChange(location.Name) == nil && len(location.Tree.FindArchives(location.Name)) <= len(tree.FindArchives(location.Name))
	})
	for _, name := range names {
		if !slices.ContainsFunc(locations, func(location *Location) bool { return location.Name == name }) {
			locations = append(locations, &Location{Name: name, Worktree: checkout, Tree: tree})
		}
	}
	slices.SortFunc(locations, func(a, b *Location) int { return strings.Compare(a.Name, b.Name) })
	return locations, nil
}

// LocateStarted is Locate for a change that must have a branch.
func (w *Workspace) LocateStarted(name string) (*Location, error) {
	location, err := w.Locate(name)
	if err != nil || location.IsStarted() {
		return location, cmp.Or(err, w.RequireAdopted())
	}
	if _, err := location.LoadChange(); err != nil {
		return nil, err
	}
	return nil, NewNotStartedError(location.Name)
}

// NewNotStartedError refuses work on a change that has no branch.
func NewNotStartedError(name string) error {
	return finding.New("not-started", "%s has not been started", name).WithFix("run clp start %s, and write the code in its worktree", name).Refuse()
}

// LocateCheckedOut is Locate for a started change whose files are checked out.
// A checkout that is on no change's branch substitutes for the worktree, as in CI.
func (w *Workspace) LocateCheckedOut(name string) (*Location, error) {
	location, err := w.Locate(name)
	if err != nil {
		return nil, err
	}
	if (!location.IsStarted() || location.Worktree.Dir == "") && w.CurrentCheckout.Branch != w.Settings.Base && !w.CurrentCheckout.OnChangeBranch() {
		head, err := w.Git.ResolveCommit("HEAD")
		containsBranch := true
		if err == nil && location.IsStarted() {
			containsBranch, err = w.Git.HasAncestor(head, location.Head)
		}
		if err != nil {
			return nil, err
		}
		if containsBranch {
			location.Head, location.Worktree = head, w.CurrentCheckout
		}
	}
	if !location.IsStarted() {
		_, err = location.LoadChange()
		return nil, cmp.Or(err, NewNotStartedError(location.Name))
	}
	location.Tree = w.Tree(location.Worktree.Files())
	return location, location.RequireWorktree()
}

// FindDraftCheckout returns the checkout that has the drafts: the current one, or from a change's worktree the base's.
func (w *Workspace) FindDraftCheckout() (project.Checkout, error) {
	if !w.CurrentCheckout.OnChangeBranch() {
		return w.CurrentCheckout, nil
	}
	base, err := w.FindCheckout(w.Settings.Base)
	return cmp.Or(base, w.CurrentCheckout), err
}
