package txn

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/git"
)

// An indexEntry is the update of one path in the checkout's index.
type indexEntry struct {
	Path   string    `json:"path"`
	Before git.Entry `json:"before"`
	After  git.Entry `json:"after"`
}

// A checkoutPlanner adds to the journal the updates of a worktree whose branch moves.
type checkoutPlanner struct {
	Writer
	journal   *journal
	swap      *RefUpdate
	repo      git.Repo
	objects   *git.Objects
	changed   map[string]git.Change
	exported  []string
	conflicts []string
}

func (w Writer) prepareCheckout(j *journal, plan *Plan) error {
	c := &checkoutPlanner{Writer: w, journal: j, swap: plan.RefUpdate, repo: w.Git.In(plan.RefUpdate.Checkout), changed: map[string]git.Change{}}
	c.objects = c.repo.OpenObjects()
	defer c.objects.Close()
	if err := c.requireUnlockedIndex(); err != nil {
		return err
	}
	changes, err := c.repo.Diff(c.swap.Old, c.swap.New, git.NoRenames)
	if err != nil {
		return err
	}
	for _, change := range changes {
		c.changed[change.Path()] = change
	}
	staged, err := c.repo.ReadIndex()
	if err != nil {
		return err
	}
	workingIDs, err := c.hashWorkingFiles(changes)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if err := c.planIndex(change, staged[change.Path()]); err != nil {
			return err
		}
		if change.New.IsSubmodule() {
			j.Directories = append(j.Directories, c.toAbsolute(change.NewPath))
		}
		if _, planned := plan.Files[c.toAbsolute(change.Path())]; planned || change.Old.IsSubmodule() || change.New.IsSubmodule() {
			continue
		}
		if err := c.planFile(change, workingIDs[change.Path()]); err != nil {
			return err
		}
	}
	if len(c.conflicts) > 0 {
		return finding.New("in-the-way", "uncommitted or staged changes in %s would be overwritten; nothing was changed", c.swap.Checkout).
			WithDetail(strings.Join(slices.Compact(c.conflicts), "\n")).WithFix("commit, stash or move those files, and run the command again").Refuse()
	}
	return c.exportFiles()
}

func (c *checkoutPlanner) toAbsolute(name string) string {
	return filepath.Join(c.swap.Checkout, filepath.FromSlash(name))
}

func (c *checkoutPlanner) requireUnlockedIndex() error {
	directories, err := c.repo.GetDirectories()
	if lock := filepath.Join(directories.Git, "index.lock"); err == nil && !waitForUnlock(lock) {
		return finding.New("git-busy", "cannot update %s: another git process has locked the index of %s", c.swap.Branch, c.swap.Checkout).
			WithFix("wait for it, or delete %s if it was killed, and run the command again", lock).Refuse()
	}
	return err
}

// hashWorkingFiles returns the blob id of each changed path that exists on disk.
func (c *checkoutPlanner) hashWorkingFiles(changes []git.Change) (map[string]string, error) {
	ids := map[string]string{}
	var regular []string
	for _, change := range changes {
		name := change.Path()
		if target, linkErr := os.Readlink(c.toAbsolute(name)); linkErr == nil {
			id, err := c.repo.WriteBlob([]byte(target))
			if err != nil {
				return nil, err
			}
			ids[name] = id
		} else if info, statErr := os.Lstat(c.toAbsolute(name)); statErr == nil && !info.IsDir() {
			regular = append(regular, name)
		}
	}
	hashes, err := c.repo.HashFiles(regular)
	for i, id := range hashes {
		ids[regular[i]] = id
	}
	return ids, err
}

func (c *checkoutPlanner) planIndex(change git.Change, staged git.Entry) error {
	entry := indexEntry{change.Path(), staged, change.New}
	switch merge := c.swap.Shared[change.Path()]; {
	case staged == change.Old || staged == change.New:
	case merge == nil || staged.ID == "" || staged.ID == "unmerged":
		c.conflicts = append(c.conflicts, change.Path())
	default:
		local, err := c.objects.ReadBlob(staged.ID)
		if err != nil {
			return err
		}
		merged, err := c.mergeShared(change, local)
		if err != nil {
			return err
		}
		entry.After.ID, err = c.repo.WriteBlob(merged)
		if err != nil {
			return err
		}
	}
	c.journal.Index = append(c.journal.Index, entry)
	return nil
}

func (c *checkoutPlanner) planFile(change git.Change, workingID string) error {
	name, absolute := change.Path(), c.toAbsolute(change.Path())
	hasContent := func(entry git.Entry) bool { // git does not normalize CRLF in a file that was committed with it
		if workingID == entry.ID || workingID == "" || entry.ID == "" {
			return workingID == entry.ID
		}
		if workingID == change.Old.ID {
			return false
		}
		committed, _ := c.objects.ReadBlob(entry.ID)
		content, err := os.ReadFile(absolute)
		return err == nil && committed != nil && string(content) == string(committed)
	}
	switch {
	case hasContent(change.New) && (change.Old.Mode == change.New.Mode || change.Old.ID == "" || change.New.ID == ""):
	case hasContent(change.Old) && change.New.ID == "":
		return c.stageFile(c.journal, absolute, nil)
	case hasContent(change.Old) && !c.isObstructed(name):
		c.exported = append(c.exported, name)
	case c.swap.Shared[name] != nil && workingID != "":
		local, err := os.ReadFile(absolute)
		if err != nil {
			return err
		}
		merged, err := c.mergeShared(change, local)
		if err != nil {
			return err
		}
		return c.stageFile(c.journal, absolute, merged)
	default:
		c.conflicts = append(c.conflicts, name)
	}
	return nil
}

// isObstructed reports whether a file that the swap does not delete is an ancestor of name or is below it.
func (c *checkoutPlanner) isObstructed(name string) bool {
	remains := func(name string) bool { return c.changed[name].OldPath == "" || c.changed[name].NewPath != "" }
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(c.toAbsolute(dir)); err == nil && !info.IsDir() && remains(dir) {
			return true
		}
	}
	found := false
	_ = filepath.WalkDir(c.toAbsolute(name), func(absolute string, entry os.DirEntry, err error) error {
		relative, _ := filepath.Rel(c.swap.Checkout, absolute)
		found = found || err == nil && !entry.IsDir() && absolute != c.toAbsolute(name) && remains(filepath.ToSlash(relative))
		return nil
	})
	return found
}

func (c *checkoutPlanner) mergeShared(change git.Change, local []byte) (merged []byte, err error) {
	var versions [2][]byte
	for i, id := range []string{change.Old.ID, change.New.ID} {
		if id != "" && err == nil {
			versions[i], err = c.objects.ReadBlob(id)
		}
	}
	if err != nil {
		return nil, err
	}
	return c.swap.Shared[change.Path()](versions[0], versions[1], local)
}

// exportFiles stages the new files now, so that a full disk stops the write before the swap.
func (c *checkoutPlanner) exportFiles() error {
	dir, err := os.MkdirTemp(c.getJournalDir().Path(), "files-") // a git that outlived an earlier clp may still be writing to its own
	if err != nil {
		return err
	}
	if err := c.repo.ExportFiles(c.swap.New, c.exported, dir); err != nil {
		return err
	}
	for _, name := range c.exported {
		staged := filepath.Join(dir, filepath.FromSlash(name))
		if file, err := os.Open(staged); err == nil {
			_ = file.Sync() // a symlink cannot be synced, and git has the content in any case
			_ = file.Close()
		}
		c.journal.Moves = append(c.journal.Moves, move{c.toAbsolute(name), staged, computeFingerprint(c.toAbsolute(name))})
	}
	return nil
}
