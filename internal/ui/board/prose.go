package board

import (
	"html/template"
	"strconv"
	"strings"

	"clp/glossary"
)

// A proseRenderer converts user Markdown to HTML. All user text passes through writeEscaped.
type proseRenderer struct {
	matcher *glossary.Matcher
	// anchors maps each term to its element id in the glossary.
	anchors map[string]string
}

func newProseRenderer(terms []glossary.Term) *proseRenderer {
	p := &proseRenderer{glossary.NewMatcher(terms), map[string]string{}}
	for i, term := range terms {
		p.anchors[term.Term] = "term-" + strconv.Itoa(i)
	}
	return p
}

// An htmlWriter collects HTML.
type htmlWriter struct {
	*proseRenderer
	strings.Builder
}

func (p *proseRenderer) render(source string) template.HTML {
	w := &htmlWriter{proseRenderer: p}
	for _, b := range parseBlocks(source) {
		w.writeBlock(b, "")
	}
	return template.HTML(w.String())
}

// writeElement calls content inside the element tag, which may have attributes. If tag is "", it only calls content.
func (w *htmlWriter) writeElement(tag string, content func()) {
	if tag == "" {
		content()
		return
	}
	w.WriteString("<" + tag + ">")
	content()
	name, _, _ := strings.Cut(tag, " ")
	w.WriteString("</" + name + ">")
}

// writeBlock writes b as a paragraph. diffTag is "ins", "del" or "".
func (w *htmlWriter) writeBlock(b block, diffTag string) {
	w.writeElement(`p class="`+strings.TrimSpace(b.class+" "+diffTag)+`"`, func() {
		w.writeElement(diffTag, func() { w.writeSpans(b.parseSpans()) })
	})
}

func (w *htmlWriter) writeSpans(spans []span) {
	for _, r := range spans {
		w.writeElement(r.tag, func() { w.writeTextWithTermLinks(r.text) })
	}
}

func (w *htmlWriter) writeTextWithTermLinks(s string) {
	offset := 0
	for _, match := range w.matcher.Find(s) {
		// The offsets refer to normalized text, and a span is not always normalized.
		if match.Avoided || match.Start < offset || match.End > len(s) || s[match.Start:match.End] != match.Word {
			continue
		}
		w.writeEscaped(s[offset:match.Start])
		w.writeElement(`a class="term" href="#`+w.anchors[match.Term.Term]+`"`, func() { w.writeEscaped(match.Word) })
		offset = match.End
	}
	w.writeEscaped(s[offset:])
}

func (w *htmlWriter) writeEscaped(s string) { w.WriteString(template.HTMLEscapeString(s)) }
