// Package backlog reads and edits the index of requirements: one row each,
// the bodies of those not yet started, and notes.
package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/spec"
)

// A State indicates where a requirement's body is.
type State string

// The states.
const (
	Todo       State = "todo"
	Aligning   State = "aligning"
	InProgress State = "in progress"
	Done       State = "done"
)

// A Row is one requirement in the index.
type Row struct {
	Name     string `json:"name"`
	Boundary string `json:"boundary"`
	State    State  `json:"status"`
	// Change is the change that contains the body while State is Aligning or InProgress.
	Change string `json:"change,omitempty"`
}

// Status is the row's third cell.
func (r Row) Status() string {
	if r.Change == "" {
		return string(r.State)
	}
	return fmt.Sprintf("%s (%s)", r.State, r.Change)
}

// A Key identifies a requirement.
type Key struct{ boundary, name string }

// KeyOf returns the key of a requirement.
func KeyOf(boundary, name string) Key { return Key{text.Key(boundary), text.Key(name)} }

// An Entry is a requirement's row, with its body if the backlog contains it.
type Entry struct {
	Row
	Line int
	Body *spec.Requirement

	cells markdown.Row
}

// Key identifies the row's requirement.
func (r Row) Key() Key { return KeyOf(r.Boundary, r.Name) }

// A Backlog is a parsed backlog file.
type Backlog struct {
	Entries []*Entry
	Notes   []string
	// Findings contains the parse errors. Apply refuses to edit a backlog that has any.
	Findings finding.List

	doc       *markdown.Document
	keywords  *spec.Keywords
	table     *markdown.Table
	byKey     map[Key]*Entry
	sections  map[string]section
	notes     section
	noteSpans []markdown.Span
}

type section struct {
	heading, span markdown.Span
	// preamble is the text before the first body.
	preamble markdown.Span
}

const emptyBacklog = "# Backlog\n\n| Requirement | Boundary | Status |\n|---|---|---|\n"

// Parse reads a backlog. A missing or blank file is an empty backlog.
func Parse(keywords *spec.Keywords, file string, raw []byte) (*Backlog, error) {
	doc, err := markdown.Parse(file, raw)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(doc.Text) == "" {
		return Parse(keywords, file, []byte(emptyBacklog))
	}
	b := &Backlog{doc: doc, keywords: keywords, byKey: map[Key]*Entry{}, sections: map[string]section{}, Findings: doc.CheckSyntax()}
	table, findings := doc.ParseTable(
		markdown.Column{"Requirement", "Requirements", "요구사항", "要件", "需求"},
		markdown.Column{"Boundary", "경계", "境界", "边界"},
		markdown.Column{"Status", "상태", "状態", "状态"})
	b.table, b.Findings = table, append(b.Findings, findings...)
	for _, row := range table.Rows {
		b.readRow(row)
	}
	b.readSections()
	return b, nil
}

// File is the backlog's path.
func (b *Backlog) File() string { return b.doc.File }

// Find returns a requirement's entry, or nil.
func (b *Backlog) Find(key Key) *Entry { return b.byKey[key] }

func (b *Backlog) reportError(line int, code, fix, format string, args ...any) {
	b.Findings.Add(finding.New(code, format, args...).At(b.doc.File, line).WithFix("%s", fix))
}

func (b *Backlog) readRow(cells markdown.Row) {
	entry := &Entry{Line: cells.Line, cells: cells}
	entry.Name, entry.Boundary = text.OneLine(cells.Cells[0]), markdown.Unwrap(cells.Cells[1])
	entry.State, entry.Change = parseStatus(cells.Cells[2])
	switch earlier := b.byKey[entry.Key()]; {
	case entry.Name == "" || entry.Boundary == "":
		b.reportError(cells.Line, "backlog-row", "fill in both, or delete the row", "the row needs a requirement and a boundary")
	case entry.State == "":
		b.reportError(cells.Line, "backlog-status", "write todo, aligning (<change>), in progress (<change>) or done", "%q is not a status", cells.Cells[2])
	case earlier != nil:
		b.reportError(cells.Line, "backlog-repeat", "keep one of the two rows", "%q also has a row at line %d", entry.Name, earlier.Line)
	default:
		b.Entries, b.byKey[entry.Key()] = append(b.Entries, entry), entry
	}
}

func parseStatus(cell string) (state State, change string) {
	word, change, _ := strings.Cut(strings.NewReplacer("（", "(", "）", ")", "`", "", "*", "").Replace(cell), "(")
	change = strings.Trim(change, " )")
	switch key := strings.NewReplacer("-", "", "_", "").Replace(text.Key(word)); {
	case change == "" && slices.Contains([]string{"todo", "할일", "예정"}, key):
		return Todo, ""
	case slices.Contains([]string{"done", "완료"}, key):
		return Done, ""
	case change != "" && slices.Contains([]string{"aligning", "정렬중"}, key):
		return Aligning, change
	case change != "" && slices.Contains([]string{"inprogress", "진행중"}, key):
		return InProgress, change
	}
	return "", ""
}

func (b *Backlog) readSections() {
	boundary := ""
	for i, heading := range b.doc.Headings {
		if body := b.keywords.RequirementAt(b.doc, i); body != nil {
			b.attachBody(boundary, body)
		} else if heading.Level <= 2 {
			boundary = markdown.Unwrap(heading.Title)
			span, _ := b.doc.Section(i, 2)
			preamble, _ := b.doc.Section(i, 3)
			found := section{heading.Span, b.doc.Trim(span), b.doc.Trim(preamble)}
			if heading.Level == 2 {
				b.sections[text.Key(boundary)] = found
			}
			if slices.Contains([]string{"notes", "메모", "노트"}, text.Key(boundary)) {
				b.readNotes(found)
			}
		}
	}
}

// attachBody links body to its row: by the section's boundary, or else by its name alone.
func (b *Backlog) attachBody(boundary string, body *spec.Requirement) {
	entry := b.byKey[KeyOf(boundary, body.Name)]
	if _, isBoundary := b.sections[text.Key(boundary)]; entry == nil && !isBoundary {
		if i := slices.IndexFunc(b.Entries, func(e *Entry) bool { return e.Body == nil && text.Same(e.Name, body.Name) }); i >= 0 {
			entry = b.Entries[i]
		}
	}
	switch {
	case entry == nil:
		b.reportError(body.Line, "backlog-no-row", fmt.Sprintf("add the row | %s | %s | todo |, or move the body under its boundary's heading", body.Name, cmp.Or(boundary, "<boundary>")),
			"the body of %q has no row", body.Name)
	case entry.Body != nil:
		b.reportError(body.Line, "two-places", "keep one of the two", "%q also has a body at %s:%d", body.Name, b.doc.File, entry.Body.Line)
	default:
		entry.Body = body
	}
}

// ProseKey returns the text.Key of the free text.
func (b *Backlog) ProseKey() string { return text.Key(b.ProseText()) }

// ProseText returns the text that is not a row, a body, a note or a generated section heading.
func (b *Backlog) ProseText() string {
	structured := slices.Clone(b.noteSpans)
	for _, entry := range b.Entries {
		structured = append(structured, entry.cells.Span)
		if entry.Body != nil {
			structured = append(structured, entry.Body.Span)
		}
	}
	for _, section := range b.sections { // a heading with a preamble counts as free text
		if section == b.notes || section.preamble.End <= section.heading.End {
			structured = append(structured, section.heading)
		}
	}
	return b.doc.Without(structured)
}

// Source returns an entry's row and body as they were written.
func (b *Backlog) Source(e *Entry) string {
	return strings.TrimSpace(b.doc.Slice(e.cells.Span) + "\n\n" + e.Body.Text())
}
