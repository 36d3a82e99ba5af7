package glossary

import (
	"clp/internal/finding"
	"clp/internal/markdown"
)

// HasStructuralEdits reports whether g differs from old in more than its rows' cells.
func (g *Glossary) HasStructuralEdits(old *Glossary) bool {
	lines := make([]int, len(g.Entries))
	for i, entry := range g.Entries {
		previous, _ := old.Find(entry.Term.Term)
		lines[i] = previous.Line
	}
	return g.ProseKey() != old.ProseKey() || markdown.IsReordered(lines)
}

// Merge returns this file with the edits from old to next applied row by row.
// It returns an error if g and next define a term differently.
func (g *Glossary) Merge(old, next *Glossary) ([]byte, error) {
	var edits []markdown.Edit
	for _, entry := range next.Entries {
		previous, _ := old.Find(entry.Term.Term)
		local, found := g.Find(entry.Term.Term)
		extra := entry.row.CustomCells().ChangedSince(previous.row.CustomCells())
		if err := g.table.CheckColumns(extra); err != nil {
			return nil, err
		}
		switch {
		case found && (extra.ConflictsWith(local.row.CustomCells().ChangedSince(previous.row.CustomCells())) || !old.Has(entry.Term) && !old.Has(local.Term) && !local.Equal(entry.Term)):
			return nil, finding.New("term-clash", "%q is defined in two ways", entry.Term.Term).At(g.doc.File, local.Line).
				WithDetail(g.doc.Slice(local.row.Span) + "\n" + next.doc.Slice(entry.row.Span)).WithFix("make the two rows the same").Refuse()
		case !old.Has(entry.Term):
			edits = append(edits, g.putTerm(entry.Term, extra)...)
		case found:
			edits = append(edits, g.putTerm(local.Term, extra)...)
		}
	}
	for _, term := range old.Terms() {
		if _, retained := next.Find(term.Term); !retained && g.Has(term) {
			local, _ := g.Find(term.Term)
			edits = append(edits, g.doc.CutLines(local.row.Span))
		}
	}
	return g.doc.Splice(edits...), g.Findings.Refuse()
}
