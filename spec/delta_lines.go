package spec

import (
	"strings"

	"clp/internal/markdown"
	"clp/internal/text"
)

// parseLabel parses a line such as "- **FROM:** name" or "- `### Requirement: name`".
func (v *Keywords) parseLabel(line string) (kind role, value string) {
	content, _ := markdown.CutListMarker(line)
	key, value, found := markdown.SplitLabel(strings.TrimLeft(markdown.Unwrap(content), "# "))
	if !found {
		return "", content
	}
	return v.roles[text.Key(key)], value
}

// isFiller reports whether line is a thematic break, or a word such as "None".
func (v *Keywords) isFiller(line string) bool {
	bare := strings.Trim(line, "-*_()（）.。 \t")
	return bare == "" || v.hasRole(bare, roleNone)
}

// parseReferencedName parses a requirement's name, with or without backticks and the heading's prefix.
func (v *Keywords) parseReferencedName(value string) string {
	if kind, name := v.parseLabel(value); kind == roleRequirement {
		return name
	}
	return markdown.Unwrap(value)
}

func (d *Delta) readRenames(span markdown.Span) {
	const fix = "write each rename as two lines, - FROM: `### Requirement: old` and then - TO: `### Requirement: new`"
	var pending *Rename
	inReason := false
	for line := range d.Doc.ProseLines(span) {
		kind, value := d.keywords.parseLabel(line.Text)
		_, listed := markdown.CutListMarker(line.Text)
		name := d.keywords.parseReferencedName(value)
		switch {
		case kind == roleFrom && pending == nil && name != "":
			pending, inReason = &Rename{From: name, Line: line.Number, span: line.Span}, false
		case kind == roleTo && pending != nil && name != "":
			pending.To, pending.span.End = name, line.End
			d.Renamed, pending = append(d.Renamed, *pending), nil
		case kind == roleFrom || kind == roleTo:
			d.reportError(line.Number, "rename-unpaired", fix, "FROM and TO do not pair up here")
			return
		case kind == roleReason:
			inReason = true
		case d.keywords.isFiller(line.Text), inReason && !listed && !strings.HasPrefix(line.Text, "#"):
		default:
			d.reportError(line.Number, "unread-line", fix, "clp cannot read this line as a rename")
		}
	}
	if pending != nil {
		d.reportError(pending.Line, "rename-unpaired", fix, "FROM has no TO")
	}
}

// readRemovals reads the bullets of a REMOVED section. From firstHeading on,
// other text is the body or reason of the requirement above it.
func (d *Delta) readRemovals(span markdown.Span, firstHeading int) {
	inReason := false
	for line := range d.Doc.ProseLines(span) {
		kind, name := d.keywords.parseLabel(line.Text)
		_, listed := markdown.CutListMarker(line.Text)
		isHeading := strings.HasPrefix(strings.TrimSpace(line.Text), "#")
		continues := inReason && (!listed || strings.TrimLeft(line.Text, " \t") != line.Text)
		switch {
		case kind == roleRequirement && !isHeading && name != "":
			d.Removed, inReason = append(d.Removed, Removal{name, line.Number, line.Span}), false
		case kind == roleReason:
			inReason = true
		case line.Start >= firstHeading, continues, d.keywords.isFiller(line.Text):
		default:
			d.reportError(line.Number, "unread-line", "name each one as ### Requirement: <name>, with **Reason**: below it",
				"clp cannot read this line as a requirement to remove")
		}
	}
}

// checkHiddenText reports fences and comments that the parser delimits differently than a reader would.
func (d *Delta) checkHiddenText() {
	for _, fence := range d.Doc.Verbatims {
		delimiter := strings.TrimSuffix(strings.TrimSpace(strings.SplitN(d.Doc.Slice(fence.Span), "\n", 2)[0]), fence.Info)
		if _, hidden, found := strings.Cut(fence.Content, "\n##"); found && strings.Contains(hidden, "\n"+strings.TrimSpace(delimiter)) {
			d.reportError(d.Doc.Line(fence.Start), "unclosed-fence", "close the fence before the next heading",
				"this code fence runs over a heading and into the next fence")
		}
	}
	if !strings.Contains(d.Doc.Text, "<!--") {
		return
	}
	commentLine := 0
	for line := range d.Doc.ProseLines(d.Doc.All()) {
		if commentLine > 0 && strings.HasPrefix(line.Text, "##") {
			d.reportError(commentLine, "inline-comment", "start the comment on a line of its own",
				"this comment starts inside a line, so it does not hide the heading at line %d", line.Number)
			return
		}
		start, end := strings.LastIndex(line.Text, "<!--"), strings.LastIndex(line.Text, "-->")
		if start > end && strings.Count(line.Text[:start], "`")%2 == 0 {
			commentLine = line.Number
		} else if end >= 0 {
			commentLine = 0
		}
	}
}

// checkDuplicates reports a requirement that is the subject of two conflicting operations.
func (d *Delta) checkDuplicates() {
	type reference struct {
		usage string
		line  int
	}
	references := map[string][]reference{}
	record := func(name, usage string, line int) {
		key := text.Key(name)
		for _, earlier := range references[key] {
			// A new name may be modified, and a freed name may be taken again.
			switch earlier.usage + "+" + usage {
			case "a new name+modified", "renamed+added", "renamed+a new name", "a new name+renamed":
			default:
				d.reportError(line, "delta-repeat", "keep one of the two", "%q is %s here and %s at line %d", name, usage, earlier.usage, earlier.line)
				return
			}
		}
		references[key] = append(references[key], reference{usage, line})
	}
	for _, rename := range d.Renamed {
		if !text.Same(rename.From, rename.To) {
			record(rename.From, "renamed", rename.Line)
		}
		record(rename.To, "a new name", rename.Line)
	}
	for _, removal := range d.Removed {
		record(removal.Name, "removed", removal.Line)
	}
	for _, requirement := range d.Modified {
		record(requirement.Name, "modified", requirement.Line)
	}
	for _, requirement := range d.Added {
		record(requirement.Name, "added", requirement.Line)
	}
}
