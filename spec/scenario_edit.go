package spec

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clp/internal/markdown"
	"clp/internal/text"
)

// PutScenario returns the edits that add a scenario from user input. If a scenario
// has that title, they replace the text of its first WHEN and first THEN, and keep every other line.
func (r *Requirement) PutScenario(title, when, then string) []markdown.Edit {
	when, then = markdown.Escape(text.OneLine(when)), markdown.Escape(text.OneLine(then))
	whenLine, thenLine := "- **WHEN** "+when, "- **THEN** "+then
	scenarios := r.Scenarios()
	index := slices.IndexFunc(scenarios, func(s Scenario) bool { return text.Same(s.Title, title) })
	if index < 0 {
		return []markdown.Edit{r.doc.Append(r.Span, "#### Scenario: "+text.OneLine(title)+"\n"+whenLine+"\n"+thenLine)}
	}
	s := scenarios[index]
	whenEdit, hasWhen := s.replaceStep(roleWhen, when)
	thenEdit, hasThen := s.replaceStep(roleThen, then)
	switch {
	case !hasWhen && !hasThen:
		return []markdown.Edit{markdown.Insert(s.heading.End, "\n"+whenLine+"\n"+thenLine)}
	case !hasWhen:
		whenEdit = markdown.Insert(thenEdit.Start, whenLine+"\n")
	case !hasThen: // THEN is missing, or was on the same line as WHEN
		thenEdit = markdown.Insert(whenEdit.End, "\n"+thenLine)
	}
	return []markdown.Edit{whenEdit, thenEdit}
}

// replaceStep returns the edit that replaces the text of the first step of kind, including its wrapped lines, with content.
func (s Scenario) replaceStep(kind role, content string) (edit markdown.Edit, found bool) {
	doc, keywords := s.requirement.doc, s.requirement.keywords
	lines := slices.Collect(doc.ProseLines(markdown.Span{Start: min(s.heading.End, s.span.End), End: s.span.End}))
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		lineKind, keyword, current := keywords.parseStep(first.Text)
		for lineKind != "" && i+1 < len(lines) && keywords.continuesStep(first, lines[i], lines[i+1]) {
			i++
			current += " " + lines[i].Text
		}
		if lineKind != kind {
			continue
		}
		edit.Span = markdown.Span{Start: first.Start, End: lines[i].End}
		edit.Text = doc.Slice(edit.Span)
		if text.OneLine(current) != content {
			item, _ := markdown.CutListMarker(strings.TrimLeft(first.Text, "> \t"))
			marker := strings.TrimSuffix(strings.TrimRightFunc(first.Text, unicode.IsSpace), item)
			edit.Text = marker + "**" + keyword + "** " + content
		}
		return edit, true
	}
	return edit, false
}

// continuesStep reports whether next, which follows previous, is a wrapped line of the step that starts at first.
func (v *Keywords) continuesStep(first, previous, next markdown.Line) bool {
	content, listed := markdown.CutListMarker(next.Text)
	if listed || next.Number != previous.Number+1 || strings.ContainsAny(content[:1], "|>#<") || strings.HasSuffix(previous.Text, ".") {
		return false
	}
	initial, _ := utf8.DecodeRuneInString(content)
	_, inList := markdown.CutListMarker(first.Text)
	if kind, _ := v.classifyStep(content); kind != "" { // a sentence may wrap before "and", "or" or "when"
		return inList && unicode.IsLower(initial) && (kind != roleThen || strings.HasSuffix(previous.Text, ","))
	}
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	return unicode.IsLower(initial) || indent(next.Text) > indent(first.Text)
}
