// Package glossary reads and edits a project's terms, and finds the words that they forbid.
package glossary

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// A Term is a business word, its meaning, its name in code, and the words not to use for it.
type Term struct {
	Term     string   `json:"term"`
	Meaning  string   `json:"meaning"`
	CodeName string   `json:"code_name"`
	Avoid    []string `json:"avoid"`
}

// Equal reports whether all fields of two terms are equal under text.Equal.
func (t Term) Equal(other Term) bool { return slices.EqualFunc(t.cells(), other.cells(), text.Same) }

func (t Term) cells() []string {
	return []string{t.Term, t.Meaning, t.CodeName, strings.Join(t.Avoid, ", ")}
}

// SplitWords splits list at commas, semicolons and newlines, and removes quotes and placeholder dashes.
func SplitWords(list string) []string {
	words := []string{}
	for _, word := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",，、;\n", r) }) {
		word = strings.Trim(markdown.Unwrap(word), `"“” `)
		if strings.Trim(word, "-—–") != "" {
			words = append(words, word)
		}
	}
	return words
}

// An Entry is a term and its location in a file.
type Entry struct {
	Term
	Line int

	row markdown.Row
}

// A Glossary is a table of terms: the project's glossary, or a change's proposals.
type Glossary struct {
	Entries []Entry
	// Findings contains the parse errors. Apply refuses to edit a glossary that has any.
	Findings finding.List

	doc   *markdown.Document
	table *markdown.Table
	byKey map[string]int
}

const emptyGlossary = "| Term | Meaning | Code name | Avoid |\n|---|---|---|---|\n"

// Parse reads a table of terms. A missing or blank file is an empty one.
func Parse(file string, raw []byte) (*Glossary, error) {
	doc, err := markdown.Parse(file, raw)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(doc.Text) == "" {
		return Parse(file, []byte(emptyGlossary))
	}
	table, findings := doc.ParseTable(
		markdown.Column{"Term", "Terms", "용어", "用語", "术语"},
		markdown.Column{"Meaning", "Definition", "뜻", "의미", "意味", "含义"},
		markdown.Column{"Code name", "코드 이름", "코드명", "コード名", "代码名"},
		markdown.Column{"Avoid", "Words to avoid", "피할 말", "피할 표현", "금지어", "避ける語", "避免"})
	g := &Glossary{doc: doc, table: table, byKey: map[string]int{}, Findings: append(doc.CheckSyntax(), findings...)}
	for _, row := range table.Rows {
		term := Term{markdown.Unwrap(text.OneLine(row.Cells[0])), row.Cells[1], markdown.Unwrap(row.Cells[2]), SplitWords(row.Cells[3])}
		if earlier, found := g.Find(term.Term); found {
			g.Findings.Add(finding.New("term-clash", "%q is also defined at line %d", term.Term, earlier.Line).At(file, row.Line).WithFix("keep one of the two rows"))
		} else if term.Term == "" {
			g.Findings.Add(finding.New("term-incomplete", "the row has no term").At(file, row.Line).WithFix("fill it in, or delete the row"))
		} else {
			g.byKey[text.Key(term.Term)] = len(g.Entries)
			g.Entries = append(g.Entries, Entry{term, row.Line, row})
		}
	}
	return g, nil
}

// File is the glossary's path.
func (g *Glossary) File() string { return g.doc.File }

// Terms returns the terms in order.
func (g *Glossary) Terms() []Term {
	terms := make([]Term, len(g.Entries))
	for i, entry := range g.Entries {
		terms[i] = entry.Term
	}
	return terms
}

// Find returns the entry of a term.
func (g *Glossary) Find(term string) (Entry, bool) {
	i, found := g.byKey[text.Key(term)]
	if !found {
		return Entry{}, false
	}
	return g.Entries[i], true
}

// Has reports whether the glossary contains exactly this term.
func (g *Glossary) Has(term Term) bool {
	entry, found := g.Find(term.Term)
	return found && entry.Equal(term)
}

// ProseKey returns the text.Key of the text outside the rows.
func (g *Glossary) ProseKey() string {
	rows := make([]markdown.Span, len(g.Entries))
	for i, entry := range g.Entries {
		rows[i] = entry.row.Span
	}
	return text.Key(g.doc.Without(rows))
}

// Apply returns the file with the terms in put added or replaced, and those named in drop removed.
func (g *Glossary) Apply(put []Term, drop ...string) ([]byte, error) {
	var edits []markdown.Edit
	for _, term := range put {
		edits = append(edits, g.putTerm(term, nil)...)
	}
	for _, name := range drop {
		if entry, found := g.Find(name); found {
			edits = append(edits, g.doc.CutLines(entry.row.Span))
		}
	}
	return g.doc.Splice(edits...), g.Findings.Refuse()
}

func (g *Glossary) putTerm(term Term, extra markdown.CustomCells) []markdown.Edit {
	switch entry, found := g.Find(term.Term); {
	case !found:
		return []markdown.Edit{g.table.AppendRow(term.cells(), extra)}
	case !entry.Equal(term) || len(extra.ChangedSince(entry.row.CustomCells())) > 0:
		return []markdown.Edit{entry.row.ReplaceCells(term.cells(), extra)}
	}
	return nil
}

// FindConflicts returns the reasons why term cannot be added to others, as findings without a location.
func FindConflicts(term Term, others []Term) finding.List {
	var findings finding.List
	if term.Term == "" || strings.TrimSpace(term.Meaning) == "" || wordKey(term.CodeName) == "" {
		findings.Add(finding.New("term-incomplete", "a term needs a name, a meaning and a code name").WithFix("give all three"))
	}
	reportIf := func(condition bool, format string, args ...any) {
		if condition {
			findings.Add(finding.New("term-clash", format, args...).WithFix("use the existing term, or choose other words"))
		}
	}
	for _, word := range term.Avoid {
		reportIf(term.hasName(word), "%q cannot avoid its own name, %q", term.Term, word)
	}
	for _, other := range others {
		if text.Same(term.Term, other.Term) {
			reportIf(true, "%q is already a term: %s", other.Term, other.Meaning)
			continue
		}
		reportIf(other.hasName(term.CodeName), "the code name %s already belongs to %q", term.CodeName, other.Term)
		reportIf(other.hasName(term.Term) && !other.hasName(term.CodeName), "%q is already a name of %q", term.Term, other.Term)
		for _, word := range other.Avoid {
			reportIf(term.hasName(word), "%q is a word to avoid; the glossary says %q", word, other.Term)
		}
		for _, word := range term.Avoid {
			reportIf(other.hasName(word), "%q cannot be avoided: it names the term %q", word, other.Term)
		}
	}
	return findings
}

func (t Term) hasName(word string) bool {
	key := wordKey(word)
	return key != "" && (key == wordKey(t.Term) || key == wordKey(t.CodeName))
}

// HasProse reports whether the file contains anything besides the table.
func (g *Glossary) HasProse() bool { return g.ProseKey() != text.Key(emptyGlossary) }

// String formats the term on one line.
func (t Term) String() string {
	line := t.Term + " (" + t.CodeName + "): " + text.OneLine(t.Meaning)
	if len(t.Avoid) > 0 {
		line += "; avoid: " + strings.Join(t.Avoid, ", ")
	}
	return line
}
