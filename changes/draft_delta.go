package changes

import (
	"cmp"

	"clp/backlog"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/spec"
	"clp/templates"
)

// FindRequirement returns the change's requirement that matches query ("name" or "boundary/name") and its delta, or nil.
func (d *Drafter) FindRequirement(query string) (*spec.Requirement, *spec.Delta) {
	for _, delta := range d.Change.Deltas {
		for _, block := range delta.Blocks() {
			if text.Same(block.Name, query) || text.Same(delta.Boundary+"/"+block.Name, query) {
				return block, delta
			}
		}
	}
	return nil, nil
}

// TakeFromBacklog moves a requirement's body from the backlog into the delta.
func (d *Drafter) TakeFromBacklog(query string) error {
	if block, _ := d.FindRequirement(query); block != nil {
		return nil
	}
	found, err := d.Tree.LocateRequirementIn(InBacklog, query)
	if err != nil {
		return err
	}
	d.editBase(func(base *Base) {
		base.Taken = append(base.Taken, BaseText{Boundary: found.Boundary, Name: found.Name})
	})
	return d.addBlock(found.Boundary, found.Name, found.Text)
}

// AddRequirement puts a new requirement in the delta.
func (d *Drafter) AddRequirement(boundary, name, body string) error {
	if block, _ := d.FindRequirement(boundary + "/" + name); block != nil {
		return nil
	}
	block, err := d.Tree.NewRequirement(boundary, name, body)
	if err != nil {
		return err
	}
	return d.addBlock(d.Tree.CanonicalBoundary(boundary), block.Name, block.Text())
}

func (d *Drafter) addBlock(boundary, name, block string) error {
	if err := d.appendBlock(boundary, spec.Added, block); err != nil {
		return err
	}
	return d.moveRows(backlog.Move{To: backlog.Row{Name: name, Boundary: boundary, State: backlog.Aligning, Change: d.Name}})
}

func (d *Drafter) moveRows(moves ...backlog.Move) error {
	index, err := d.Tree.Backlog()
	if err != nil {
		return err
	}
	content, err := index.Apply(moves)
	if err == nil {
		d.ApplyEdits(files.Edits{index.File(): content})
	}
	return err
}

// ModifyRequirement copies the requirement that matches query from canon into the delta's MODIFIED section.
func (d *Drafter) ModifyRequirement(query string) error {
	if block, _ := d.FindRequirement(query); block != nil {
		return nil
	}
	before, _ := d.Tree.WithPredecessors(d.Change) // check reports an invalid After line
	found, err := before.LocateRequirementIn(InCanon, query)
	if err != nil {
		return err
	}
	d.editBase(func(base *Base) { base.SetRequirement(found.Boundary, found.Name, found.Text) })
	return d.appendBlock(found.Boundary, spec.Modified, found.Text)
}

func (d *Drafter) editBase(edit func(*Base)) {
	base := *cmp.Or(d.Change.Base, &Base{})
	edit(&base)
	d.WriteFile(BaseFile, codec.Encode(base))
}

func (d *Drafter) appendBlock(boundary string, operation spec.Operation, block string) (err error) {
	if err := CheckBoundary(boundary); err != nil {
		return err
	}
	delta := d.Change.Delta(boundary)
	if delta == nil || delta.Doc.Text == string(templates.Scaffold(d.Language, "delta.md")) {
		if delta, err = d.Tree.Keywords.ParseDelta(boundary, d.Tree.DeltaFile(d.Name, d.Tree.CanonicalBoundary(boundary)), nil); err != nil {
			return err
		}
	}
	if err := delta.Doc.CheckSyntax().Refuse(); err != nil {
		return err
	}
	d.ApplyEdits(files.Edits{delta.Doc.File: delta.WithBlock(operation, block)})
	return nil
}

// PutScenario adds a scenario to one of the change's requirements, or rewrites the one with that title.
func (d *Drafter) PutScenario(query, title, when, then string) error {
	block, delta := d.FindRequirement(query)
	if block == nil {
		return finding.New("no-requirement", "the change contains no requirement %q", query).WithFix("give one with --from, --requirement or --modify").Invalid()
	}
	d.ApplyEdits(files.Edits{delta.Doc.File: delta.Doc.Splice(block.PutScenario(title, when, then)...)})
	return nil
}

// FollowRename renames a backlog row after a manual rename in the delta. It applies only if
// exactly one of the change's rows has no requirement, and exactly one added requirement has no row.
func (d *Drafter) FollowRename() error {
	index, err := d.Tree.Backlog()
	if err != nil {
		return err
	}
	var orphans, unlisted []backlog.Row
	for _, entry := range index.Entries {
		if block, _ := d.FindRequirement(entry.Boundary + "/" + entry.Name); entry.Change == d.Name && block == nil {
			orphans = append(orphans, entry.Row)
		}
	}
	for _, delta := range d.Change.Deltas {
		for _, block := range delta.Added {
			if index.Find(backlog.KeyOf(delta.Boundary, block.Name)) == nil {
				unlisted = append(unlisted, backlog.Row{Name: block.Name, Boundary: delta.Boundary, State: backlog.Aligning, Change: d.Name})
			}
		}
	}
	if len(orphans) != 1 || len(unlisted) != 1 {
		return nil
	}
	return d.moveRows(backlog.Move{From: orphans[0].Key(), To: unlisted[0]})
}
