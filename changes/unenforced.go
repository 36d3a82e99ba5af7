package changes

import (
	"slices"
	"strings"
	"unicode"

	"clp/internal/finding"
	"clp/internal/markdown"
)

// FindUnenforced returns the rules that a proposal states and no gate would apply. They are
// errors at approval and warnings elsewhere, so that an OpenSpec tree and an approved contract still pass.
func (t *Tree) FindUnenforced(c *Change) finding.List {
	p := c.Proposal
	if p.doc == nil {
		return nil
	}
	findings := slices.Clone(p.unenforced)
	var section Field
	for _, line := range p.listLines() {
		content, _ := markdown.CutListMarker(line.text)
		field, value := section, content
		if label, rest, found := markdown.SplitLabel(content); found {
			field, value = parseField(label), rest
		}
		if line.heading != nil {
			section = field
			if value == content {
				section = parseField(content)
				continue
			}
		}
		if !line.fenced && t.isIgnoredValue(c, field, value) {
			findings.Add(finding.New("proposal", "%q has no effect, since clp does not read %s from this line", content, field).At(p.doc.File, line.number).
				WithFix("write one line, %s: <value>, above the first section, or reword this line", field))
		}
	}
	return findings
}

// isIgnoredValue reports whether value is valid for a labelled field, and is not the value that is in effect.
func (t *Tree) isIgnoredValue(c *Change, field Field, value string) bool {
	tokens := strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`*,()[]\"'", r) })
	if len(tokens) == 0 {
		return false
	}
	switch field {
	case FieldKind:
		kind, err := ParseKind(tokens[0])
		return err == nil && kind != c.Kind()
	case FieldProof:
		return !c.Proposal.Bug && strings.HasPrefix(keepLetters(value), keepLetters(ProofBug))
	case FieldAfter:
		return slices.ContainsFunc(tokens, func(name string) bool {
			names, _ := t.ChangeNames() // the caller's check reports a directory that cannot be listed
			name = strings.TrimSuffix(name, ".")
			return name != c.Name && slices.Contains(names, name) && !slices.Contains(c.Proposal.After, name)
		})
	}
	return false
}
