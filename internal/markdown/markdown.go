// Package markdown finds the structure that clp needs in a Markdown file
// (headings, fences, comments, tables) and edits the file by splicing.
package markdown

import (
	"bytes"
	"iter"
	"slices"
	"sort"
	"strings"

	"clp/internal/finding"
	"clp/internal/text"
)

// Limits on one file. The largest real spec seen is 354 KB.
const (
	MaxBytes   = 8 << 20
	MaxLines   = 200_000
	MaxBlocks  = 50_000
	MaxNesting = 32
)

// A Span is a range of bytes in a document's text.
type Span struct{ Start, End int }

// A Heading is a "#" heading. Its span is its line, without the line ending.
type Heading struct {
	Span
	Level int
	Line  int
	Title string
}

// A Verbatim is a code fence or an HTML comment. Headings inside are text.
type Verbatim struct {
	Span
	Comment bool
	// Info is a fence's info string, and Content is the text between its delimiters.
	Info, Content string
	Closed        bool
}

// A Document is a parsed file.
type Document struct {
	File      string
	Text      string
	Headings  []Heading
	Verbatims []Verbatim
	// BodyStart is where the text starts, after any front matter.
	BodyStart int
	hasBOM    bool
}

// Parse reads a file's bytes.
func Parse(file string, raw []byte) (*Document, error) {
	content, err := text.Decode(file, raw)
	if len(raw) > MaxBytes || strings.Count(strings.TrimSuffix(content, "\n"), "\n") >= MaxLines {
		return nil, finding.New("too-large", "the file is over the limit of %d MiB or %d lines", MaxBytes>>20, MaxLines).
			At(file, 0).WithFix("split it into several files").Invalid()
	}
	if err != nil {
		return nil, err
	}
	doc := &Document{File: file, Text: content, BodyStart: findFrontMatterEnd(content), hasBOM: bytes.HasPrefix(raw, []byte(text.BOM))}
	if offset := findLoneCarriageReturn(content); offset >= 0 {
		return nil, finding.New("line-endings", "a line ends in a lone carriage return").
			At(file, doc.Line(offset)).WithFix("save the file with LF or CRLF line endings").Invalid()
	}
	return doc, buildOutline(doc)
}

func findLoneCarriageReturn(s string) int {
	for offset := 0; ; offset++ {
		next := strings.IndexByte(s[offset:], '\r')
		if next < 0 {
			return -1
		}
		offset += next
		if offset+1 < len(s) && s[offset+1] != '\n' && s[offset+1] != '\r' {
			return offset
		}
	}
}

// findFrontMatterEnd returns the offset after a leading block between "---" lines, or 0. A block that
// contains a section heading is ordinary text between two thematic breaks.
func findFrontMatterEnd(s string) int {
	end := 0
	for line := range strings.Lines(s) {
		isRule := strings.TrimSpace(line) == "---"
		if end == 0 && !isRule || strings.HasPrefix(line, "##") {
			return 0
		}
		end += len(line)
		if isRule && end > len(line) {
			return end
		}
	}
	return 0
}

// Slice returns the text of a span.
func (d *Document) Slice(s Span) string { return d.Text[s.Start:s.End] }

// All is the span of the whole text.
func (d *Document) All() Span { return Span{0, len(d.Text)} }

// Line returns the line number of an offset.
func (d *Document) Line(offset int) int {
	line, from := 1, 0
	if i := sort.Search(len(d.Headings), func(i int) bool { return d.Headings[i].Start > offset }); i > 0 {
		line, from = d.Headings[i-1].Line, d.Headings[i-1].Start
	}
	return line + strings.Count(d.Text[from:offset], "\n")
}

// Section returns the span from heading i to the next heading of that level
// or above, and the headings inside it.
func (d *Document) Section(i, level int) (Span, []Heading) {
	next := i + 1
	for next < len(d.Headings) && d.Headings[next].Level > level {
		next++
	}
	span := Span{d.Headings[i].Start, len(d.Text)}
	if next < len(d.Headings) {
		span.End = d.Headings[next].Start
	}
	return span, d.Headings[i+1 : next]
}

// Trim removes the blank lines and line ending at the end of s. Trailing spaces
// on its last line are retained, since they are significant in Markdown.
func (d *Document) Trim(s Span) Span {
	end := s.Start + len(strings.TrimRight(d.Slice(s), " \t\r\n"))
	for end > s.Start && end < s.End && (d.Text[end] == ' ' || d.Text[end] == '\t') {
		end++
	}
	return Span{s.Start, end}
}

// VerbatimsIn returns the fences and comments that start inside a span.
func (d *Document) VerbatimsIn(s Span) []Verbatim {
	first := func(offset int) int {
		return sort.Search(len(d.Verbatims), func(i int) bool { return d.Verbatims[i].Start >= offset })
	}
	return d.Verbatims[first(s.Start):first(s.End)]
}

// A Line is one line of text, without its ending.
type Line struct {
	Span
	Number int
	Text   string
}

// ProseLines yields the lines of a span that are not blank, fenced or commented out.
func (d *Document) ProseLines(s Span) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		hidden, offset, number := d.VerbatimsIn(s), s.Start, d.Line(s.Start)
		for raw := range strings.Lines(d.Slice(s)) {
			line := Line{Number: number, Text: strings.TrimRight(raw, "\r\n")}
			line.Span = Span{offset, offset + len(line.Text)}
			offset, number = offset+len(raw), number+1
			for len(hidden) > 0 && hidden[0].End <= line.Start {
				hidden = hidden[1:]
			}
			if len(hidden) > 0 && hidden[0].Start < line.End {
				line.Start = min(hidden[0].End, line.End) // text may follow a comment
				line.Text = d.Slice(line.Span)
			}
			if strings.TrimSpace(line.Text) != "" && !yield(line) {
				return
			}
		}
	}
}

// FindUnclosedBlocks returns a finding for each fence or comment that never ends, and so hides what follows.
func (d *Document) FindUnclosedBlocks() finding.List {
	var findings finding.List
	for _, v := range d.Verbatims {
		switch {
		case v.Closed:
		case v.Comment:
			findings.Add(finding.New("unclosed-comment", "this comment is never closed, so it hides the text after it").
				At(d.File, d.Line(v.Start)).WithFix("end it with -->"))
		default:
			findings.Add(finding.New("unclosed-fence", "this code fence is never closed, so it hides the text after it").
				At(d.File, d.Line(v.Start)).WithFix("end it with a line of the same fence characters, at the same indent"))
		}
	}
	return findings
}

// FindConflictMarkers returns a finding for the first git conflict marker outside a fence.
func (d *Document) FindConflictMarkers() finding.List {
	markers := []string{"<<<<<<<", ">>>>>>>"}
	if !slices.ContainsFunc(markers, func(m string) bool { return strings.Contains(d.Text, m) }) {
		return nil
	}
	for line := range d.ProseLines(d.All()) {
		if word, _, _ := strings.Cut(line.Text, " "); slices.Contains(markers, word) {
			return finding.List{finding.New("conflict-marker", "the file contains a git conflict marker").
				At(d.File, line.Number).WithFix("finish the merge: keep the right text and delete the markers")}
		}
	}
	return nil
}

// CheckSyntax returns the errors that make the document unsafe to read or edit.
func (d *Document) CheckSyntax() finding.List {
	return append(d.FindUnclosedBlocks(), d.FindConflictMarkers()...)
}

// Uncommented returns the text of a span without its comments.
func (d *Document) Uncommented(s Span) string {
	var parts []string
	for _, verbatim := range d.VerbatimsIn(s) {
		if verbatim.Comment {
			parts, s.Start = append(parts, d.Text[s.Start:verbatim.Start]), min(verbatim.End, s.End)
		}
	}
	return strings.Join(parts, "") + d.Slice(s)
}
