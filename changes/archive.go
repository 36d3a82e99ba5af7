package changes

import (
	"fmt"
	"path"
	"slices"
	"time"

	"clp/internal/files"
	"clp/internal/finding"
)

// An ArchivePlan is the set of edits that archives a change.
type ArchivePlan struct {
	Edits files.Edits
	// Dir is the change's directory in the archive.
	Dir   string
	Merge *Merge
}

// PlanArchive plans the edits to canon and the backlog, and the move of the change's directory.
func (t *Tree) PlanArchive(c *Change, date time.Time) (*ArchivePlan, error) {
	for _, name := range c.Proposal.After {
		if t.FindChange(name) != nil {
			return nil, finding.New("after", "%s comes after %s, which has not landed", c.Name, name).WithFix("run clp land %s", name).Refuse()
		}
	}
	merge := t.Merge(c)
	if err := merge.Findings.Refuse(); err != nil {
		return nil, err
	}
	a := &ArchivePlan{Edits: merge.Edits(), Dir: t.ChooseArchiveDir(c.Name, date), Merge: merge}
	index, err := t.Backlog()
	if err != nil {
		return nil, err
	}
	if moves := planLandedRows(index, c, merge); len(moves) > 0 {
		if a.Edits[t.BacklogFile()], err = index.Apply(moves); err != nil {
			return nil, err
		}
	}
	return a, a.Edits.Move(t.Source, c.Dir, a.Dir)
}

// ChooseArchiveDir returns an unused archive directory for a change, prefixed with date unless name has a date.
func (t *Tree) ChooseArchiveDir(name string, date time.Time) string {
	if trimDatePrefix(name) == name {
		name = date.Format(time.DateOnly) + "-" + name
	}
	existing := t.ArchiveDirs()
	dir := path.Join(t.ArchiveDir(), name)
	for n := 2; slices.Contains(existing, dir); n++ {
		dir = fmt.Sprintf("%s/%s-%d", t.ArchiveDir(), name, n)
	}
	return dir
}
