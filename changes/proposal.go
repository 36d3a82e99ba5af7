package changes

import (
	"cmp"
	"slices"
	"strings"

	"clp/glossary"
	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// A Field is a labelled line or a section of a proposal.
type Field string

// The fields. Those in lineFields are written as lines such as "Kind: M", and the others as sections.
const (
	FieldKind      Field = "Kind"
	FieldProof     Field = "Proof"
	FieldAfter     Field = "After"
	FieldScope     Field = "Scope"
	FieldWhy       Field = "Why"
	FieldQuestion  Field = "Question"
	FieldCause     Field = "Cause"
	FieldDirection Field = "Direction"
	FieldImpact    Field = "Impact"
	FieldAnswers   Field = "Questions and answers"
)

// The values of FieldProof, for a change of kind S.
const (
	ProofBug         = "reproduction test"
	ProofRefactoring = "refactoring"
)

var koreanTitles = map[Field]string{
	FieldKind: "종류", FieldProof: "증명", FieldAfter: "선행", FieldScope: "범위", FieldWhy: "이유", FieldQuestion: "질문",
	FieldCause: "원인", FieldDirection: "방향", FieldImpact: "영향", FieldAnswers: "질문과 답",
}

// lineFields are the fields that are written as "Label: value".
var lineFields = []Field{FieldKind, FieldProof, FieldAfter}

func parseField(title string) Field {
	key := text.Key(title)
	for field, korean := range koreanTitles {
		if key == text.Key(string(field)) || key == text.Key(korean) {
			return field
		}
	}
	return ""
}

// A Proposal states a change's reason, kind and scope.
type Proposal struct {
	// Kind is empty if the proposal omits it; it is then derived from the deltas.
	Kind Kind
	// Bug is set for a fix that a reproduction test must prove.
	Bug bool
	// After names the changes that must land first.
	After []string
	// Scope contains the globs that the change may modify. If it is empty, any file may change.
	Scope []string

	doc      *markdown.Document
	lines    map[Field]markdown.Line
	sections map[Field]proposalSection
	findings finding.List
	// unenforced contains the parts of a Scope that verify cannot apply.
	unenforced finding.List
}

type proposalSection struct{ span, body markdown.Span }

func parseProposal(file string, raw []byte) (Proposal, error) {
	doc, err := markdown.Parse(file, raw)
	if err != nil {
		return Proposal{}, err
	}
	p := Proposal{doc: doc, lines: map[Field]markdown.Line{}, sections: map[Field]proposalSection{}, findings: doc.FindConflictMarkers()}
	preamble := doc.All()
	for i, heading := range doc.Headings {
		if heading.Level > 1 {
			preamble.End = min(preamble.End, heading.Start)
		}
		field := parseField(heading.Title)
		if isScopeTitle(heading.Title) {
			field = FieldScope
		}
		if field != "" && heading.Level > 1 && !p.Has(field) {
			span, _ := doc.Section(i, heading.Level)
			p.sections[field] = proposalSection{span, markdown.Span{Start: heading.End, End: span.End}}
		}
	}
	for line := range doc.ProseLines(preamble) {
		content, _ := markdown.CutListMarker(line.Text)
		if label, value, found := markdown.SplitLabel(content); found && parseField(label) != "" {
			p.lines[parseField(label)] = line
			p.readValue(parseField(label), value, line.Number)
		}
	}
	for _, field := range lineFields {
		for line := range doc.ProseLines(p.sections[field].body) {
			if content, _ := markdown.CutListMarker(line.Text); !strings.Contains(content, " ") || field == FieldProof && content == ProofBug {
				p.readValue(field, content, line.Number)
			}
		}
	}
	p.readScope()
	return p, nil
}

func (p *Proposal) readValue(field Field, value string, line int) {
	value = strings.Trim(markdown.Unwrap(value), `"'`)
	switch field {
	case FieldKind:
		kind, err := ParseKind(value)
		for _, f := range finding.Of(err) {
			p.findings.Add(f.At(p.doc.File, line))
		}
		p.Kind = kind
	case FieldProof:
		p.Bug = text.Same(value, ProofBug)
		if !p.Bug && !text.Same(value, ProofRefactoring) {
			p.findings.Add(finding.New("proposal", "%q is not a kind of proof", value).At(p.doc.File, line).WithFix("write %s or %s", ProofBug, ProofRefactoring))
		}
	case FieldAfter:
		p.After = append(p.After, glossary.SplitWords(strings.Trim(value, "[]"))...)
	}
}

// Has reports whether the proposal has a section for field.
func (p Proposal) Has(field Field) bool { return p.sections[field].span.End > 0 }

// Text returns the content of field's section without comments, or else the value of its labelled line.
func (p Proposal) Text(field Field) string {
	if !p.Has(field) {
		_, value, _ := markdown.SplitLabel(p.lines[field].Text)
		return value
	}
	return strings.TrimSpace(markdown.ToLF(p.doc.Uncommented(p.sections[field].body)))
}

// WithoutInterview returns the proposal's text without the questions and answers.
func (p Proposal) WithoutInterview() string {
	if p.doc == nil {
		return ""
	}
	return strings.TrimSpace(markdown.ToLF(p.doc.Without([]markdown.Span{p.sections[FieldAnswers].span})))
}

// hasProse reports whether the proposal has text besides headings, labels and comments.
func hasProse(doc *markdown.Document) bool {
	if doc == nil {
		return false
	}
	for line := range doc.ProseLines(markdown.Span{Start: doc.BodyStart, End: len(doc.Text)}) {
		label, _, _ := markdown.SplitLabel(line.Text)
		if !strings.HasPrefix(line.Text, "#") && !slices.Contains(lineFields, parseField(label)) {
			return true
		}
	}
	return false
}

// withField returns the file with a field set. Text for FieldAnswers is appended.
func (p Proposal) withField(field Field, value, language string) []byte {
	if slices.Contains(lineFields, field) {
		return p.withLine(field, value)
	}
	section, title := p.sections[field], string(field)
	if language == "ko" {
		title = koreanTitles[field]
	}
	switch {
	case p.Has(field) && field == FieldAnswers:
		return p.doc.Splice(p.doc.Append(section.span, value))
	case p.Has(field):
		return p.doc.Splice(markdown.Edit{Span: p.doc.Trim(section.body), Text: "\n\n" + value})
	case p.Has(FieldAnswers): // the interview stays last
		return p.doc.Splice(markdown.Insert(p.sections[FieldAnswers].span.Start, "## "+title+"\n\n"+value+"\n\n"))
	}
	return p.doc.Splice(p.doc.Append(p.doc.All(), "## "+title+"\n\n"+value))
}

func (p Proposal) withLine(field Field, value string) []byte {
	line := string(field) + ": " + value
	if existing, found := p.lines[field]; found {
		return p.doc.Splice(markdown.Edit{Span: existing.Span, Text: line})
	}
	for _, heading := range p.doc.Headings {
		if heading.Level > 1 {
			return p.doc.Splice(markdown.Insert(heading.Start, line+"\n\n"))
		}
	}
	return p.doc.Splice(p.doc.Append(p.doc.All(), line))
}

// Reason returns the first non-empty field of Why, Cause and Question.
func (p Proposal) Reason() string {
	return cmp.Or(p.Text(FieldWhy), p.Text(FieldCause), p.Text(FieldQuestion))
}
