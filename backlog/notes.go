package backlog

import (
	"slices"
	"strings"

	"clp/internal/markdown"
	"clp/internal/text"
)

const noteIndent = "  "

// readNotes parses the list in notes. A note consists of an item's lines and the fences directly below it.
func (b *Backlog) readNotes(notes section) {
	b.notes = notes
	blocks, offset := b.doc.VerbatimsIn(notes.preamble), notes.preamble.Start
	var inNote, indented bool
	var gap string
	for raw := range strings.Lines(b.doc.Slice(notes.preamble)) {
		line := strings.TrimRight(raw, "\r\n")
		span := markdown.Span{Start: offset, End: offset + len(line)}
		offset += len(raw)
		for len(blocks) > 0 && blocks[0].End <= span.Start {
			blocks = blocks[1:]
		}
		inBlock := len(blocks) > 0 && blocks[0].Start < span.Start
		opensBlock := len(blocks) > 0 && blocks[0].Start == span.Start
		content, listed := markdown.CutListMarker(line)
		atMargin := strings.TrimLeft(line, " \t") == line
		if !inBlock { // a block's lines keep their indents relative to its first
			indented = strings.HasPrefix(line, noteIndent)
		}
		switch {
		case !inBlock && content == "":
			gap += "\n"
			continue
		case !inBlock && listed && (atMargin || !inNote):
			b.Notes, b.noteSpans = append(b.Notes, content), append(b.noteSpans, span)
			inNote, indented = true, true
		case inNote && (inBlock || !atMargin || opensBlock && !blocks[0].Comment || gap == "" && continuesParagraph(line)):
			if indented {
				line = strings.TrimPrefix(line, noteIndent)
			}
			last := len(b.Notes) - 1
			b.Notes[last], b.noteSpans[last].End = b.Notes[last]+gap+"\n"+line, span.End
		default:
			inNote = false
		}
		gap = ""
	}
}

// continuesParagraph distinguishes a wrapped line from a heading, a comment or a table row.
func continuesParagraph(line string) bool {
	return !strings.ContainsAny(line[:1], "#<") && !strings.ContainsAny(line, "|｜")
}

func (b *Backlog) addNotes(notes []string) markdown.Edit {
	var lines []string
	for _, note := range notes {
		for i, line := range strings.Split(note, "\n") {
			if i == 0 {
				line = "- " + line
			} else if line != "" {
				line = noteIndent + line
			}
			lines = append(lines, line)
		}
	}
	list := strings.Join(lines, "\n")
	switch {
	case b.notes.span.End == 0:
		return b.doc.Append(b.doc.All(), "## Notes\n\n"+list)
	case len(b.noteSpans) > 0 && b.noteSpans[len(b.noteSpans)-1].Start > b.notes.span.Start:
		return markdown.Insert(b.noteSpans[len(b.noteSpans)-1].End, "\n"+list)
	}
	return b.doc.Append(b.notes.preamble, list)
}

// NotesExcept returns the backlog's notes that are not in excluded.
func (b *Backlog) NotesExcept(excluded []string) []string {
	seen := map[string]bool{}
	for _, note := range excluded {
		seen[text.Key(note)] = true
	}
	return slices.DeleteFunc(slices.Clone(b.Notes), func(note string) bool { return seen[text.Key(note)] })
}
