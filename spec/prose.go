package spec

import (
	"slices"
	"strings"

	"clp/internal/markdown"
)

// GetRemovalText returns a removal as the delta has it, with any Reason and Migration.
func (d *Delta) GetRemovalText(removal Removal) string {
	return markdown.ToLF(d.Doc.Slice(removal.span))
}

// GetProse returns all of the delta's text outside its operations, such as a new boundary's Purpose.
func (d *Delta) GetProse() string {
	var spans []markdown.Span
	for _, section := range d.sections {
		spans = append(spans, section.heading)
	}
	for _, block := range d.Blocks() {
		spans = append(spans, block.Span)
	}
	for _, removal := range d.Removed {
		spans = append(spans, removal.span)
	}
	for _, rename := range d.Renamed {
		spans = append(spans, rename.span)
	}
	slices.SortFunc(spans, func(a, b markdown.Span) int { return a.Start - b.Start })
	var prose strings.Builder
	offset := 0
	for _, span := range append(spans, markdown.Span{Start: len(d.Doc.Text)}) {
		if span.Start > offset {
			if part := strings.TrimSpace(d.Doc.Text[offset:span.Start]); part != "" {
				prose.WriteString(part + "\n\n")
			}
		}
		offset = max(offset, span.End)
	}
	return markdown.ToLF(prose.String())
}
