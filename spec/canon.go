package spec

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// FileName is the name of every spec and delta file.
const FileName = "spec.md"

// A Spec is one boundary's canon.
type Spec struct {
	Boundary     string
	Doc          *markdown.Document
	Purpose      string
	Requirements []*Requirement

	keywords *Keywords
	// section is the Requirements section, or empty if there is none.
	section markdown.Span
}

// ParseSpec parses a canon file. Structural defects are not errors; Warnings reports them.
func (v *Keywords) ParseSpec(boundary, file string, raw []byte) (*Spec, error) {
	doc, err := markdown.Parse(file, raw)
	if err != nil {
		return nil, err
	}
	s := &Spec{Boundary: boundary, Doc: doc, keywords: v}
	for i, heading := range doc.Headings {
		if requirement := v.RequirementAt(doc, i); requirement != nil {
			s.Requirements = append(s.Requirements, requirement)
		}
		switch {
		case heading.Level != sectionLevel:
		case v.hasRole(heading.Title, rolePurpose):
			s.Purpose = readSectionBody(doc, i, requirementLevel)
		case s.section.End == 0 && (v.hasRole(heading.Title, roleRequirements) || v.hasRole(heading.Title, roleRequirement)):
			s.section, _ = doc.Section(i, sectionLevel)
		}
	}
	return s, nil
}

func readSectionBody(doc *markdown.Document, i, level int) string {
	span, _ := doc.Section(i, level)
	return strings.TrimSpace(markdown.ToLF(doc.Text[doc.Headings[i].End:span.End]))
}

// Find returns the first requirement of that name, or nil. A nil spec has none.
func (s *Spec) Find(name string) *Requirement {
	if s == nil {
		return nil
	}
	key := text.Key(name)
	if i := slices.IndexFunc(s.Requirements, func(r *Requirement) bool { return text.Key(r.Name) == key }); i >= 0 {
		return s.Requirements[i]
	}
	return nil
}

// Names returns the names of the requirements in order.
func (s *Spec) Names() []string {
	names := make([]string, len(s.Requirements))
	for i, requirement := range s.Requirements {
		names[i] = requirement.Name
	}
	return names
}

// Warnings returns the spec's pre-existing defects. They block only a change that depends on the defective part.
func (s *Spec) Warnings() finding.List {
	findings, file := s.Doc.CheckSyntax(), s.Doc.File
	if s.Purpose == "" {
		findings.Add(finding.New("canon-no-purpose", "the spec has no Purpose").At(file, 1).WithFix("add a ## Purpose section"))
	}
	if len(s.Requirements) == 0 {
		findings.Add(finding.New("canon-no-requirement", "the spec has no requirement that clp can read").At(file, 1).
			WithFix("head each one with ### Requirement: <name>"))
	}
	seen := make(map[string]int, len(s.Requirements))
	for _, r := range s.Requirements {
		key := text.Key(r.Name)
		if first, repeated := seen[key]; repeated {
			findings.Add(finding.New("canon-duplicate", "requirement %q is also at line %d", r.Name, first).At(file, r.Line).
				WithFix("give one of them another name"))
		}
		seen[key] = r.Line
		if !slices.ContainsFunc(r.subheadings, func(h markdown.Heading) bool { return h.Level == scenarioLevel }) {
			findings.Add(finding.New("canon-no-scenario", "requirement %q has no scenario", r.Name).At(file, r.Line).
				WithFix("add one in the next change that modifies it"))
		}
	}
	return findings.AsWarnings()
}

// appendRequirements returns the edit that appends blocks to the spec's requirements.
func (s *Spec) appendRequirements(blocks []string) markdown.Edit {
	added, within := strings.Join(blocks, "\n\n"), s.section
	switch {
	case within.End > 0:
	case len(s.Requirements) > 0:
		within = s.Requirements[len(s.Requirements)-1].Span
	default:
		within, added = s.Doc.All(), "## Requirements\n\n"+added
	}
	return s.Doc.Append(within, added)
}

// formatHeading returns a requirement's heading with the keyword that the spec already
// uses, so that a spec that OpenSpec can parse remains parsable.
func (s *Spec) formatHeading(name string) string {
	keyword := "Requirement"
	if len(s.Requirements) > 0 && !strings.EqualFold(s.Requirements[0].keyword, keyword) {
		keyword = s.Requirements[0].keyword
	}
	return "### " + keyword + ": " + name
}

// findExtraText returns the number of the first line that is not the title, the Purpose or a requirement, or 0.
func (s *Spec) findExtraText() int {
	recognized := []markdown.Span{}
	for i, heading := range s.Doc.Headings {
		switch requirement := s.keywords.RequirementAt(s.Doc, i); {
		case requirement != nil:
			recognized = append(recognized, requirement.Span)
		case heading.Level == 1, heading.Start == s.section.Start && s.section.End > 0:
			recognized = append(recognized, heading.Span)
		case s.keywords.hasRole(heading.Title, rolePurpose):
			span, _ := s.Doc.Section(i, scenarioLevel+2)
			recognized = append(recognized, span)
		}
	}
	offset := 0
	for _, span := range append(recognized, markdown.Span{Start: len(s.Doc.Text)}) {
		if between := s.Doc.Text[offset:max(offset, span.Start)]; strings.TrimSpace(between) != "" {
			return s.Doc.Line(offset + len(between) - len(strings.TrimLeft(between, " \t\r\n")))
		}
		offset = max(offset, span.End)
	}
	return 0
}
