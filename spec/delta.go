package spec

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// An Operation is what a delta does to a requirement.
type Operation string

// The operations.
const (
	Renamed  Operation = "renamed"
	Removed  Operation = "removed"
	Modified Operation = "modified"
	Added    Operation = "added"
)

var operations = []Operation{Renamed, Removed, Modified, Added}

// Heading is the operation's section heading.
func (o Operation) Heading() string { return "## " + strings.ToUpper(string(o)) + " Requirements" }

// A Delta is what one change does to one boundary.
type Delta struct {
	Boundary        string
	Doc             *markdown.Document
	Purpose         string
	Added, Modified []*Requirement
	Removed         []Removal
	Renamed         []Rename
	// Findings contains the parse errors and contradictions.
	Findings finding.List

	keywords *Keywords
	sections []section
}

type section struct {
	operation     Operation
	heading, span markdown.Span
}

// A Removal names a requirement to remove.
type Removal struct {
	Name string
	Line int

	span markdown.Span
}

// A Rename gives a requirement a new name.
type Rename struct {
	From, To string
	Line     int

	span markdown.Span
}

// ParseDelta parses a delta file. It returns an error only if raw is not valid text or exceeds a limit.
func (v *Keywords) ParseDelta(boundary, file string, raw []byte) (*Delta, error) {
	doc, err := markdown.Parse(file, raw)
	if err != nil {
		return nil, err
	}
	d := &Delta{Boundary: boundary, Doc: doc, keywords: v, Findings: doc.CheckSyntax()}
	var operation Operation
	sectionTitle := ""
	for i, heading := range doc.Headings {
		_, _, isRequirement := v.parseTitle(heading.Title, roleRequirement)
		switch {
		case isRequirement && heading.Level != requirementLevel:
			d.reportError(heading.Line, "heading-level", "write it as ### Requirement: <name>", "a requirement's heading needs exactly three #")
		case v.parseOperation(heading.Title) != "" && heading.Level != sectionLevel && heading.Level < scenarioLevel:
			d.reportError(heading.Line, "heading-level", "write it as "+v.parseOperation(heading.Title).Heading(), "a section's heading needs exactly two #")
		case heading.Level <= sectionLevel:
			operation, sectionTitle = v.parseOperation(heading.Title), heading.Title
			d.readSection(i, operation)
		case heading.Level == requirementLevel:
			d.readBlock(i, operation, sectionTitle)
		}
	}
	d.checkHiddenText()
	d.checkDuplicates()
	if len(d.Names()) == 0 && !d.Findings.Failed() {
		d.reportError(1, CodeEmpty, "put a requirement under "+Added.Heading()+", or delete the file", "the delta changes no requirement")
	}
	return d, nil
}

func (d *Delta) reportError(line int, code, fix, format string, args ...any) {
	d.Findings.Add(finding.New(code, format, args...).At(d.Doc.File, line).WithFix("%s", fix))
}

func (d *Delta) readSection(i int, operation Operation) {
	heading := d.Doc.Headings[i]
	span, subheadings := d.Doc.Section(i, sectionLevel)
	preamble := markdown.Span{Start: heading.End, End: span.End}
	if first := slices.IndexFunc(subheadings, func(h markdown.Heading) bool { return h.Level == requirementLevel }); first >= 0 && operation != Renamed {
		preamble.End = subheadings[first].Start
	}
	switch operation {
	case Renamed:
		d.readRenames(preamble)
	case Removed:
		d.readRemovals(markdown.Span{Start: heading.End, End: span.End}, preamble.End)
	default:
		d.readPreamble(i, preamble, operation)
	}
	if operation != "" {
		d.sections = append(d.sections, section{operation, heading.Span, d.Doc.Trim(span)})
	}
}

// readPreamble handles the text between heading i and the section's first requirement.
func (d *Delta) readPreamble(i int, preamble markdown.Span, operation Operation) {
	heading := d.Doc.Headings[i]
	if d.keywords.hasRole(heading.Title, rolePurpose) {
		d.Purpose = readSectionBody(d.Doc, i, requirementLevel)
		return
	}
	warned := false
	for line := range d.Doc.ProseLines(preamble) {
		switch kind, _ := d.keywords.parseLabel(line.Text); {
		case d.keywords.isFiller(line.Text):
		case kind == roleRequirement || kind == roleScenario || kind == roleFrom || kind == roleTo || strings.HasPrefix(line.Text, "####"):
			d.reportError(line.Number, "unread-line", suggestSectionFix(operation, heading.Title), "this line is in no requirement that clp can read, and would be dropped")
			return
		case !warned && heading.Level == sectionLevel:
			warned = true
			d.Findings.Add(finding.New("delta-note", "this text is in no requirement: it stays in the change and does not reach canon").
				At(d.Doc.File, line.Number).WithFix("move it into a requirement if canon should contain it").AsWarning())
		}
	}
}

func suggestSectionFix(operation Operation, title string) string {
	if operation != "" {
		return "put it under a heading ### Requirement: <name>"
	}
	var headings []string
	for _, candidate := range operations {
		headings = append(headings, candidate.Heading())
	}
	return text.Suggest("## "+title, headings, "use one of "+strings.Join(headings, ", "))
}

func (d *Delta) readBlock(i int, operation Operation, sectionTitle string) {
	heading, requirement := d.Doc.Headings[i], d.keywords.RequirementAt(d.Doc, i)
	_, subheadings := d.Doc.Section(i, requirementLevel)
	switch {
	case operation == Renamed, operation == "" && requirement == nil && len(subheadings) == 0:
	case requirement == nil:
		d.reportError(heading.Line, "unread-heading", "write ### Requirement: <name> or #### Scenario: <title>; for a note, use bold text",
			"%q is not a requirement's heading, and the text under it would be dropped", heading.Title)
	case requirement.Name == "":
		d.reportError(heading.Line, "no-name", "write ### Requirement: <name>", "the requirement has no name")
	case operation == "":
		d.reportError(heading.Line, "outside-section", suggestSectionFix("", sectionTitle),
			"requirement %q is in no ADDED, MODIFIED, REMOVED or RENAMED section, and would be dropped", requirement.Name)
	case operation == Added:
		d.Added = append(d.Added, requirement)
	case operation == Modified:
		d.Modified = append(d.Modified, requirement)
	case operation == Removed:
		d.Removed = append(d.Removed, Removal{requirement.Name, requirement.Line, requirement.Span})
	}
}

// Blocks returns the MODIFIED and ADDED requirements.
func (d *Delta) Blocks() []*Requirement { return slices.Concat(d.Modified, d.Added) }

// Names returns every requirement name that the delta refers to.
func (d *Delta) Names() []string {
	var names []string
	for _, rename := range d.Renamed {
		names = append(names, rename.From, rename.To)
	}
	for _, removal := range d.Removed {
		names = append(names, removal.Name)
	}
	for _, requirement := range d.Blocks() {
		names = append(names, requirement.Name)
	}
	return names
}

// Targets returns the names in canon of the requirements that the delta renames, removes or modifies.
func (d *Delta) Targets() []string {
	var names []string
	for _, rename := range d.Renamed {
		names = append(names, rename.From)
	}
	for _, removal := range d.Removed {
		names = append(names, removal.Name)
	}
	for _, requirement := range d.Modified {
		if d.NameBefore(requirement.Name) == requirement.Name {
			names = append(names, requirement.Name)
		}
	}
	return names
}

// NameBefore returns the name that a requirement had before this delta's renames.
func (d *Delta) NameBefore(name string) string {
	for _, rename := range d.Renamed {
		if text.Same(rename.To, name) {
			return rename.From
		}
	}
	return name
}

// WithBlock returns the delta's file with a block appended under an operation.
func (d *Delta) WithBlock(operation Operation, block string) []byte {
	edit := d.Doc.Append(d.Doc.All(), operation.Heading()+"\n\n"+block)
	for _, section := range d.sections {
		if section.operation == operation {
			edit = d.Doc.Append(section.span, block)
		}
	}
	return d.Doc.Splice(edit)
}

// removeBlocks returns the edits that remove blocks, and the heading of each section that becomes empty.
func (d *Delta) removeBlocks(blocks []markdown.Span) []markdown.Edit {
	var edits []markdown.Edit
	for _, section := range d.sections {
		edits = append(edits, d.Doc.CutFrom(section.heading, section.span, blocks)...)
	}
	return edits
}

// HasRequirements reports whether the file has an operation's section or a requirement's heading.
func (d *Delta) HasRequirements() bool {
	return len(d.sections) > 0 || slices.ContainsFunc(d.Doc.Headings, func(h markdown.Heading) bool {
		_, _, found := d.keywords.parseTitle(h.Title, roleRequirement)
		return found
	})
}
