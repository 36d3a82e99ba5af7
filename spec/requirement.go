// Package spec parses, edits and merges specs and deltas in OpenSpec's format.
// It does not depend on git or a terminal.
package spec

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"

	"clp/internal/markdown"
	"clp/internal/text"
)

// Heading levels of the format.
const (
	sectionLevel     = 2
	requirementLevel = 3
	scenarioLevel    = 4
)

// A Requirement is one block of a spec, a delta or the backlog.
type Requirement struct {
	Name string
	File string
	Line int
	// Span runs from the heading to the last text of the block.
	Span markdown.Span

	doc         *markdown.Document
	keywords    *Keywords
	keyword     string
	heading     markdown.Span
	subheadings []markdown.Heading
}

// A Scenario is one fourth-level block of a requirement.
type Scenario struct {
	Title string
	Line  int

	requirement   *Requirement
	heading, span markdown.Span
}

// RequirementAt returns the requirement whose heading is the document's i-th, or nil.
func (v *Keywords) RequirementAt(doc *markdown.Document, i int) *Requirement {
	heading := doc.Headings[i]
	if heading.Level != requirementLevel {
		return nil
	}
	keyword, name, found := v.parseTitle(heading.Title, roleRequirement)
	if !found {
		return nil
	}
	span, subheadings := doc.Section(i, requirementLevel)
	span = doc.Trim(span)
	// A trailing comment that contains a heading is a commented-out block, and not part of this requirement.
	for _, last := range slices.Backward(doc.VerbatimsIn(span)) {
		if !last.Comment || strings.TrimSpace(doc.Text[min(last.End, span.End):span.End]) != "" || !strings.Contains(doc.Slice(last.Span), "## ") {
			break
		}
		span = doc.Trim(markdown.Span{Start: span.Start, End: last.Start})
	}
	return &Requirement{Name: name, File: doc.File, Line: heading.Line, Span: span,
		doc: doc, keywords: v, keyword: keyword, heading: heading.Span, subheadings: subheadings}
}

// ParseRequirement reads text that is exactly one requirement block, and returns nil for anything else.
func (v *Keywords) ParseRequirement(block string) *Requirement {
	doc, err := markdown.Parse("", []byte(block))
	if err != nil || len(doc.Headings) == 0 || doc.Headings[0].Start > 0 || len(doc.CheckSyntax()) > 0 {
		return nil
	}
	if requirement := v.RequirementAt(doc, 0); requirement != nil && len(requirement.subheadings) == len(doc.Headings)-1 {
		return requirement
	}
	return nil
}

// FormatRequirement returns a requirement's text from its name and body.
func FormatRequirement(name, body string) string {
	return strings.TrimSpace("### Requirement: " + name + "\n" + strings.TrimSpace(body))
}

func (r *Requirement) slice(start, end int) string {
	return markdown.ToLF(r.doc.Slice(markdown.Span{Start: start, End: max(start, end)}))
}

// Text is the whole block, with LF line endings. A nil requirement has none.
func (r *Requirement) Text() string {
	if r == nil {
		return ""
	}
	return r.slice(r.Span.Start, r.Span.End)
}

// body is the block after its heading, from the heading's line ending.
func (r *Requirement) body() string { return r.slice(r.heading.End, r.Span.End) }

func (r *Requirement) statementSpan() markdown.Span {
	span := markdown.Span{Start: min(r.heading.End, r.Span.End), End: r.Span.End}
	for _, heading := range r.subheadings {
		if heading.Level == scenarioLevel {
			span.End = heading.Start
			break
		}
	}
	return r.doc.Trim(span)
}

// Statement is the text above the first scenario.
func (r *Requirement) Statement() string {
	return strings.TrimSpace(markdown.ToLF(r.doc.Slice(r.statementSpan())))
}

// StatementKey is the statement as the one-location rule compares it: without
// comments, letter case, spacing or the final full stop.
func (r *Requirement) StatementKey() string {
	return strings.TrimRight(text.Key(r.doc.Uncommented(r.statementSpan())), ".。")
}

// Scenarios returns the requirement's scenarios in order. A nil requirement has none.
func (r *Requirement) Scenarios() []Scenario {
	if r == nil {
		return nil
	}
	var scenarios []Scenario
	for _, heading := range r.subheadings {
		if heading.Level != scenarioLevel {
			continue
		}
		if n := len(scenarios); n > 0 {
			scenarios[n-1].span = r.doc.Trim(markdown.Span{Start: scenarios[n-1].span.Start, End: heading.Start})
		}
		title := heading.Title
		if _, name, found := r.keywords.parseTitle(title, roleScenario); found {
			title = name
		}
		scenarios = append(scenarios, Scenario{title, heading.Line, r, heading.Span, markdown.Span{Start: heading.Start, End: r.Span.End}})
	}
	return scenarios
}

// File is the file that contains the scenario.
func (s Scenario) File() string { return s.requirement.File }

// Text is the whole block, with LF line endings.
func (s Scenario) Text() string { return s.requirement.slice(s.span.Start, s.span.End) }

func (s Scenario) headingText() string { return s.requirement.slice(s.heading.Start, s.heading.End) }

func (s Scenario) body() string { return s.requirement.slice(s.heading.End, s.span.End) }

// A VerifyBlock is a fenced block of steps that prove a scenario.
type VerifyBlock struct {
	Source string
	// Line is the line of its first step.
	Line int
}

// VerifyBlocks returns the scenario's fenced `verify` blocks.
func (s Scenario) VerifyBlocks() []VerifyBlock {
	var blocks []VerifyBlock
	for _, fence := range s.requirement.doc.VerbatimsIn(s.span) {
		if slices.Contains(strings.Fields(strings.ToLower(fence.Info)), "verify") {
			blocks = append(blocks, VerifyBlock{markdown.ToLF(fence.Content), s.requirement.doc.Line(fence.Start) + 1})
		}
	}
	return blocks
}

// ID returns the short identifier that links a scenario to its tests. It is valid in a function name
// in any language, and is derived from content, so that branches need no shared counter.
func ID(boundary, requirement, title string) string {
	sum := sha256.Sum256([]byte(text.Key(boundary) + "\n" + text.Key(requirement) + "\n" + text.Key(title)))
	return "s" + strings.ToLower(base32.HexEncoding.EncodeToString(sum[:5]))
}

// sameText compares two texts without regard to line endings, Unicode form, blank lines or trailing spaces.
func sameText(a, b string) bool { return a == b || normalizeLines(a) == normalizeLines(b) }

func normalizeLines(s string) string {
	var lines []string
	for line := range strings.Lines(text.Normalize(s)) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// SameBody reports whether two requirements have the same body, ignoring their names.
func (r *Requirement) SameBody(other *Requirement) bool { return sameText(r.body(), other.body()) }
