package closing

import (
	"cmp"
	"slices"
	"strings"

	"clp/backlog"
	"clp/changes"
	"clp/internal/files"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/spec"
)

// leftoversFile is the file, in a closed change's directory, for the backlog text that could not be restored.
const leftoversFile = "backlog-leftovers.md"

// RestoredRequirements lists the requirements whose bodies were written to the backlog.
type RestoredRequirements struct {
	// Returned were taken from the backlog, Updated already had a body there, and Added are the rest.
	Returned []string `json:"returned"`
	Added    []string `json:"added"`
	Updated  []string `json:"updated"`
}

// A backlogRestorePlan plans which rows and bodies a closed change restores to the backlog of tree. It never overwrites the edits of
// others.
type backlogRestorePlan struct {
	tree   *changes.Tree
	change *changes.Change
	// target is the backlog of tree, branch the change's backlog, and ancestor the backlog at their merge-base.
	target, branch, ancestor *backlog.Backlog
	started                  bool

	moves []backlog.Move
	// planned is the set of rows that already have a move.
	planned map[backlog.Key]bool
	summary RestoredRequirements
}

func newBacklogRestorePlan(tree, source, ancestor *changes.Tree, name string) (*backlogRestorePlan, error) {
	target, targetErr := tree.Backlog()
	branch, branchErr := source.Backlog()
	old, oldErr := cmp.Or(ancestor, source).Backlog()
	c, err := tree.RequireChange(name)
	p := &backlogRestorePlan{tree: tree, change: c, target: target, branch: branch, ancestor: old, started: ancestor != nil, planned: map[backlog.Key]bool{}}
	p.summary = RestoredRequirements{[]string{}, []string{}, []string{}}
	return p, cmp.Or(targetErr, branchErr, oldErr, err)
}

// addEdits adds the edits to the deltas and the backlog, and the file of leftovers.
func (p *backlogRestorePlan) addEdits(edits files.Edits) (err error) {
	for _, delta := range p.change.Deltas {
		if err := p.restoreAdded(delta, edits); err != nil {
			return err
		}
	}
	p.releaseRows()
	p.moves = changes.PairRename(p.moves, p.target)
	p.copyBranchRows()
	p.mergeCells()
	if notes := p.branch.NotesExcept(slices.Concat(p.ancestor.Notes, p.target.Notes)); len(p.moves)+len(notes) > 0 {
		if edits[p.target.File()], err = p.target.Apply(p.moves, notes...); err != nil {
			return err
		}
	}
	p.saveLeftovers(edits)
	return nil
}

// canOverwrite reports whether the row key can be overwritten without losing another author's edit.
func (p *backlogRestorePlan) canOverwrite(key backlog.Key) bool {
	entry := p.target.Find(key)
	return !p.planned[key] && (entry == nil || entry.Change == p.change.Name || p.started && entry.State == backlog.Todo && entry.Equal(p.ancestor.Find(key)))
}

func (p *backlogRestorePlan) addMove(move backlog.Move) {
	p.moves, p.planned[cmp.Or(move.From, move.To.Key())] = append(p.moves, move), true
}

func (p *backlogRestorePlan) restoreBody(row backlog.Row, body string) {
	p.addMove(backlog.Move{To: row, Body: body})
	names := &p.summary.Added
	if entry := p.target.Find(row.Key()); entry != nil && entry.Body != nil {
		names = &p.summary.Updated
	} else if p.change.TakenKeys()[row.Key()] {
		names = &p.summary.Returned
	}
	*names = append(*names, row.Name)
}

// restoreAdded moves a delta's new requirements to the backlog.
func (p *backlogRestorePlan) restoreAdded(delta *spec.Delta, edits files.Edits) (err error) {
	canon, _ := p.tree.Spec(delta.Boundary)
	var removed []*spec.Requirement
	for _, block := range delta.Added {
		row := backlog.Row{Name: block.Name, Boundary: delta.Boundary, State: backlog.Todo}
		if canon.Find(block.Name) == nil && p.canOverwrite(row.Key()) {
			p.restoreBody(row, block.Text())
			removed = append(removed, block)
		}
	}
	if len(removed) == 0 {
		return nil
	}
	if err := delta.Doc.CheckSyntax().Refuse(); err != nil { // the syntax error would move into the backlog
		return err
	}
	edits[delta.Doc.File], err = delta.WithoutBlocks(removed)
	return err
}

// releaseRows unassigns the change's rows whose body is not restored, and deletes those whose body is restored under another
// name.
func (p *backlogRestorePlan) releaseRows() {
	restoredStatements := map[string]bool{}
	for _, move := range p.moves {
		restoredStatements[p.tree.Keywords.ParseRequirement(move.Body).StatementKey()] = true
	}
	for _, entry := range p.branch.Entries {
		if entry.Body != nil && p.ancestor.Find(entry.Key()) == nil && p.canOverwrite(entry.Key()) {
			restoredStatements[entry.Body.StatementKey()] = true
		}
	}
	for _, entry := range p.target.Entries {
		if !p.canOverwrite(entry.Key()) {
			continue
		}
		row := backlog.Row{Name: entry.Name, Boundary: entry.Boundary, State: backlog.Todo}
		switch canon, _ := p.tree.Spec(entry.Boundary); {
		case entry.Change == "":
			if p.branch.Find(entry.Key()) == nil && entry.Body != nil && restoredStatements[entry.Body.StatementKey()] {
				p.addMove(backlog.Move{From: entry.Key()})
			}
		case entry.Body != nil:
			p.addMove(backlog.Move{To: row, Body: entry.Body.Text()})
		case canon.Find(entry.Name) != nil:
			row.State = backlog.Done
			p.addMove(backlog.Move{To: row})
		default:
			p.addMove(backlog.Move{From: entry.Key()})
		}
	}
}

// copyBranchRows copies the todo requirements and the custom cells that the branch wrote.
func (p *backlogRestorePlan) copyBranchRows() {
	for _, entry := range p.branch.Entries {
		key := entry.Key()
		switch ours, original := p.target.Find(key), p.ancestor.Find(key); {
		case entry.State == backlog.Todo && entry.Body != nil && !entry.Equal(original) && p.canOverwrite(key):
			p.restoreBody(entry.Row, entry.Body.Text())
		case ours != nil && !p.planned[key] && len(entry.CustomCells().ChangedSince(original.CustomCells())) > 0:
			p.addMove(ours.ToMove())
		}
	}
}

// mergeCells gives each row the cells that the branch edited and the base did not.
func (p *backlogRestorePlan) mergeCells() {
	for i, move := range p.moves {
		key, cells := cmp.Or(move.From, move.To.Key()), p.branch.Find(move.To.Key()).CustomCells()
		if ours, original := p.target.Find(key), p.ancestor.Find(key); ours != nil {
			cells = cells.ChangedSince(original.CustomCells())
			for column := range ours.CustomCells().ChangedSince(original.CustomCells()) {
				delete(cells, column)
			}
		}
		p.moves[i].CustomCells = cells
	}
}

// saveLeftovers writes to leftoversFile each text of either side that the resulting backlog lacks.
func (p *backlogRestorePlan) saveLeftovers(edits files.Edits) {
	result, err := p.tree.WithEdits(edits).Backlog()
	if err != nil {
		result = p.target
	}
	var retained []string
	for _, entry := range p.branch.Entries {
		original, restored := p.ancestor.Find(entry.Key()), result.Find(entry.Key())
		if entry.Body != nil && !entry.Equal(original) && !entry.Equal(restored) || entry.CustomCells().ChangedSince(original.CustomCells()).ChangedSince(restored.CustomCells()).HasText() {
			retained = append(retained, p.branch.Source(entry))
		}
	}
	for _, move := range p.moves {
		if deleted := p.target.Find(move.From); deleted != nil && p.dropsContent(move, deleted) {
			retained = append(retained, p.target.Source(deleted))
		}
	}
	if prose := p.branch.ProseKey(); len(retained) > 0 || prose != p.ancestor.ProseKey() && prose != p.target.ProseKey() {
		edits[p.change.File(leftoversFile)] = []byte(markdown.ToLF(strings.Join(append([]string{strings.TrimSpace(p.branch.ProseText())}, retained...), "\n\n")) + "\n")
	}
}

// dropsContent reports whether move, which deletes or renames the row deleted, drops custom cells or scenarios. The statement is
// always restored.
func (p *backlogRestorePlan) dropsContent(move backlog.Move, deleted *backlog.Entry) bool {
	if move.To == (backlog.Row{}) && deleted.CustomCells().HasText() {
		return true
	}
	_, body, _ := strings.Cut(deleted.Body.Text(), "\n")
	return body != "" && !slices.ContainsFunc(p.moves, func(m backlog.Move) bool { return strings.Contains(text.Key(m.Body), text.Key(body)) })
}
