package board

import (
	"strings"

	"clp/internal/markdown"
	"clp/internal/text"
)

// A block is a paragraph, a heading, a list item or verbatim text. Its class names its style.
type block struct{ class, text string }

const (
	paragraph = "para"
	heading   = "head"
	item      = "item"
	subitem   = "item sub"
	verbatim  = "verbatim"
	comment   = "verbatim muted"
)

// parseBlocks splits Markdown for display. Wrapped lines are joined, so that rewrapping is no difference.
// Nothing is dropped, not even a comment: an agent reads those too.
func parseBlocks(source string) []block {
	doc, err := markdown.Parse("", []byte("\n"+text.Normalize(source))) // after a blank line, a rule opens no front matter
	if err != nil {
		return []block{{verbatim, source}}
	}
	var blocks []block
	offset := 0
	for _, v := range doc.Verbatims {
		if v.Start < offset {
			continue
		}
		blocks, offset = appendProse(blocks, doc.Text[offset:v.Start]), v.End
		if v.Comment {
			blocks = append(blocks, block{comment, strings.TrimSpace(doc.Slice(v.Span))})
		} else {
			blocks = append(blocks, block{verbatim, strings.Trim(v.Info+"\n"+v.Content, "\n")})
		}
	}
	return appendProse(blocks, doc.Text[offset:])
}

func appendProse(blocks []block, source string) []block {
	var class string
	var lines []string
	beginBlock := func(nextClass string) {
		if len(lines) > 0 {
			blocks = append(blocks, block{class, strings.Join(lines, " ")})
		}
		class, lines = nextClass, nil
	}
	for line := range strings.Lines(source) {
		content, isListItem := markdown.CutListMarker(line)
		title := strings.TrimLeft(content, "#")
		switch {
		case content == "" && !isListItem:
			beginBlock("")
		case isListItem:
			beginBlock(item)
			if strings.HasPrefix(line, "  ") || line[0] == '\t' {
				class = subitem
			}
			if withMarker := strings.TrimSpace(line); !strings.ContainsAny(withMarker[:1], "-*+") {
				class, content = class+" numbered", withMarker
			}
			lines = append(lines, content)
		case title != content && strings.HasPrefix(title, " "):
			beginBlock(heading)
			lines = append(lines, title[1:])
			beginBlock("")
		case content[0] == '|':
			beginBlock("")
			blocks = append(blocks, block{"row", content})
		default:
			if _, _, isLabelled := markdown.SplitLabel(content); isLabelled && strings.HasPrefix(content, "**") { // such as Reason, then Migration
				beginBlock("")
			}
			if class == "" {
				class = paragraph
			}
			lines = append(lines, content)
		}
	}
	beginBlock("")
	return blocks
}

// A span is a range of inline text, with its HTML tag or "".
type span struct{ tag, text string }

// parseSpans finds `code` and **bold**. Links, images and HTML stay as they were typed.
func (b block) parseSpans() []span {
	if b.class == verbatim || b.class == comment {
		return []span{{"", b.text}}
	}
	var spans []span
	for _, piece := range splitDelimited(b.text, "`", "code") {
		if piece.tag != "" {
			spans = append(spans, piece)
		} else {
			spans = append(spans, splitDelimited(piece.text, "**", "b")...)
		}
	}
	return spans
}

// splitDelimited splits s into spans, and sets tag on those between a pair of delimiter.
func splitDelimited(s, delimiter, tag string) (spans []span) {
	for {
		before, rest, _ := strings.Cut(s, delimiter)
		inside, after, closed := strings.Cut(rest, delimiter)
		if !closed || inside == "" {
			return append(spans, span{"", s})
		}
		spans, s = append(spans, span{"", before}, span{tag, inside}), after
	}
}
