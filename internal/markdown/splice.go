package markdown

import (
	"cmp"
	"slices"
	"strings"

	"clp/internal/text"
)

// An Edit replaces a span with new text.
type Edit struct {
	Span
	Text string
}

// Insert returns the edit that adds text at an offset.
func Insert(offset int, content string) Edit { return Edit{Span{offset, offset}, content} }

// Cut returns the edit that removes a block with the blank lines before it,
// so that cutting an appended block restores the file.
func (d *Document) Cut(block Span) Edit {
	return Edit{Span: Span{d.Trim(Span{0, block.Start}).End, block.End}}
}

// Append returns the edit that adds a block after the last text of a span.
func (d *Document) Append(within Span, block string) Edit {
	end := d.Trim(within).End
	if end > 0 {
		block = "\n\n" + block
	}
	return Insert(end, block)
}

// Splice returns the file with edits applied, using the file's predominant line ending. All other
// bytes are unchanged. Edits must not overlap; those at the same offset are applied in order.
func (d *Document) Splice(edits ...Edit) []byte {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	newline := "\n"
	if crlf := strings.Count(d.Text, "\r\n"); crlf > 0 && 2*crlf >= strings.Count(d.Text, "\n") {
		newline = "\r\n"
	}
	out := make([]byte, 0, len(d.Text)+1024)
	if d.hasBOM {
		out = append(out, text.BOM...)
	}
	offset := 0
	for _, edit := range edits {
		out = append(out, d.Text[offset:edit.Start]...)
		out = append(out, strings.ReplaceAll(ToLF(edit.Text), "\n", newline)...)
		offset = edit.End
	}
	if len(edits) > 0 && offset == len(d.Text) && len(out) > 0 && out[len(out)-1] != '\n' {
		return append(out, newline...)
	}
	return append(out, d.Text[offset:]...)
}

// Without returns the text that lies outside the spans.
func (d *Document) Without(spans []Span) string {
	var rest strings.Builder
	offset := 0
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return a.Start - b.Start }) {
		rest.WriteString(d.Text[offset:max(offset, span.Start)])
		offset = max(offset, span.End)
	}
	return rest.String() + d.Text[offset:]
}

// CutLines returns the edit that removes whole lines, with the line ending before them.
func (d *Document) CutLines(lines Span) Edit {
	before := strings.TrimSuffix(strings.TrimSuffix(d.Text[:lines.Start], "\n"), "\r")
	return Edit{Span: Span{len(before), lines.End}}
}

// CutFrom returns the edits that remove blocks from a section, and its heading if nothing else is under it.
func (d *Document) CutFrom(heading, section Span, blocks []Span) []Edit {
	var edits []Edit
	remaining := len(text.Key(d.Text[min(heading.End, section.End):section.End]))
	for _, block := range blocks {
		if section.Start < block.Start && block.End <= section.End {
			edits, remaining = append(edits, d.Cut(block)), remaining-len(text.Key(d.Slice(block)))
		}
	}
	if remaining == 0 && len(edits) > 0 {
		edits = append(edits, d.Cut(d.Trim(heading)))
	}
	return edits
}
