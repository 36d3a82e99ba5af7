package backlog

import (
	"cmp"
	"slices"
	"strings"

	"clp/internal/markdown"
	"clp/internal/text"
)

// A Move sets the row and body of one requirement.
type Move struct {
	// From is the row to replace, if its key differs from that of To.
	From Key
	// To is the new row. The zero Row deletes From.
	To Row
	// Body is the requirement's block, or "" if the backlog no longer contains it.
	Body string
	// CustomCells contains the cells to set in custom columns.
	CustomCells markdown.CustomCells
}

// ToMove returns the move that recreates this entry's row and body.
func (e *Entry) ToMove() Move { return Move{To: e.Row, Body: e.Body.Text()} }

// CustomCells returns the entry's cells in custom columns. A nil entry has none.
func (e *Entry) CustomCells() markdown.CustomCells {
	if e == nil {
		return nil
	}
	return e.cells.CustomCells()
}

// Apply returns the file after the moves, with notes added.
func (b *Backlog) Apply(moves []Move, notes ...string) ([]byte, error) {
	if err := b.Findings.Refuse(); err != nil {
		return nil, err
	}
	var edits []markdown.Edit
	var cut []markdown.Span
	var boundaries []string
	added := map[string][]string{}
	for _, move := range moves {
		entry := cmp.Or(b.byKey[move.To.Key()], b.byKey[move.From])
		if from := b.byKey[move.From]; from != nil && (from != entry || move.To == Row{}) {
			edits = append(edits, b.doc.CutLines(from.cells.Span))
		}
		edits = append(edits, b.editRow(entry, move.To, move.CustomCells)...)
		key := text.Key(move.To.Boundary)
		hasBody := entry != nil && entry.Body != nil
		if hasBody && (move.Body == "" || key != text.Key(entry.Boundary)) {
			cut, hasBody = append(cut, entry.Body.Span), false
		}
		switch {
		case hasBody && move.Body != entry.Body.Text():
			edits = append(edits, markdown.Edit{Span: entry.Body.Span, Text: move.Body})
		case !hasBody && move.Body != "":
			if added[key] == nil {
				boundaries = append(boundaries, move.To.Boundary)
			}
			added[key] = append(added[key], move.Body)
		}
	}
	edits = append(edits, b.removeBodies(cut, added, len(notes) > 0)...)
	var sections []markdown.Edit
	for _, boundary := range boundaries {
		blocks := strings.Join(added[text.Key(boundary)], "\n\n")
		if section, found := b.sections[text.Key(boundary)]; found {
			edits = append(edits, b.doc.Append(section.span, blocks))
		} else {
			sections = append(sections, b.doc.Append(b.doc.All(), "## "+boundary+"\n\n"+blocks))
		}
	}
	if len(notes) > 0 && b.notes.span.End > 0 {
		return b.doc.Splice(slices.Concat([]markdown.Edit{b.addNotes(notes)}, edits, sections)...), nil
	} else if len(notes) > 0 {
		sections = append(sections, b.addNotes(notes))
	}
	return b.doc.Splice(append(edits, sections...)...), nil
}

func (b *Backlog) editRow(entry *Entry, row Row, extra markdown.CustomCells) []markdown.Edit {
	cells := []string{row.Name, row.Boundary, row.Status()}
	switch {
	case row == Row{}, entry != nil && entry.Row == row && len(extra.ChangedSince(entry.CustomCells())) == 0:
		return nil
	case entry == nil:
		return []markdown.Edit{b.table.AppendRow(cells, extra)}
	}
	return []markdown.Edit{entry.cells.ReplaceCells(cells, extra)}
}

// removeBodies removes bodies, and the heading of each section that becomes empty.
func (b *Backlog) removeBodies(bodies []markdown.Span, added map[string][]string, addsNotes bool) []markdown.Edit {
	var edits []markdown.Edit
	for _, body := range bodies {
		edits = append(edits, b.doc.Cut(body))
	}
	for key, section := range b.sections {
		if added[key] == nil && (section != b.notes || !addsNotes) {
			edits = append(edits, b.doc.CutFrom(section.heading, section.span, bodies)...)
		}
	}
	slices.SortFunc(edits, func(a, b markdown.Edit) int { return a.Start - b.Start })
	return slices.Compact(edits)
}
