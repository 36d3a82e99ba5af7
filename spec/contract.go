package spec

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// PlaceholderMarker marks a placeholder in a scaffold.
const PlaceholderMarker = "clp:todo"

// Codes of the findings that indicate an incomplete draft.
const (
	CodePlaceholder = "placeholder"
	CodeNoScenario  = "no-scenario"
	CodeNoStatement = "no-statement"
	CodeEmpty       = "delta-empty"
)

// FindPlaceholders returns a finding for each scaffold marker in a document.
func FindPlaceholders(doc *markdown.Document) finding.List {
	var findings finding.List
	for offset := 0; ; offset += len(PlaceholderMarker) {
		next := strings.Index(doc.Text[offset:], "<!-- "+PlaceholderMarker)
		if next < 0 {
			return findings
		}
		offset += next
		findings.Add(finding.New(CodePlaceholder, "a placeholder is left").At(doc.File, doc.Line(offset)).
			WithFix("write the text, and delete the %s comment", PlaceholderMarker))
	}
}

// checkContract validates a delta's requirement r. Defects that before, its
// previous version, already had are not reported.
func checkContract(r, before *Requirement, scenarios []ScenarioChange) finding.List {
	var findings finding.List
	all := r.Scenarios()
	if r.StatementKey() == "" && (before == nil || before.StatementKey() != "") {
		findings.Add(finding.New(CodeNoStatement, "requirement %q has no statement above its scenarios", r.Name).At(r.File, r.Line).
			WithFix("state the requirement in a sentence under its heading"))
	}
	if len(all) == 0 && (before == nil || len(before.Scenarios()) > 0) {
		findings.Add(finding.New(CodeNoScenario, "requirement %q has no scenario", r.Name).At(r.File, r.Line).
			WithFix("add #### Scenario: <title> with a WHEN and a THEN"))
	}
	if isPlaceholder(r.Statement()) {
		findings.Add(finding.New(CodePlaceholder, "the statement of %q is a placeholder", r.Name).At(r.File, r.Line).WithFix("state the required behaviour"))
	}
	titles := map[string]int{}
	for _, scenario := range all {
		titles[text.Key(scenario.Title)]++
	}
	for _, change := range scenarios {
		if !change.Kind.NeedsProof() {
			continue
		}
		s := change.Scenario
		if s.Title == "" {
			findings.Add(finding.New("no-name", "the scenario has no title").At(r.File, s.Line).WithFix("write #### Scenario: <title>"))
		} else if titles[text.Key(s.Title)] > 1 {
			findings.Add(finding.New("scenario-repeat", "two scenarios of %q have the title %q", r.Name, s.Title).At(r.File, s.Line).
				WithFix("give each its own title"))
		}
		findings.Add(s.checkSteps()...)
	}
	for line := range r.doc.ProseLines(r.Span) {
		kind, _ := r.keywords.parseLabel(line.Text)
		isHeading := strings.HasPrefix(strings.TrimLeft(line.Text, " "), "#### ") || line.Start == r.Span.Start
		if !isHeading && (kind == roleScenario || kind == roleRequirement) && !strings.Contains(before.Text(), line.Text) &&
			!slices.ContainsFunc(all, func(s Scenario) bool { return s.Line == line.Number }) && looksLikeHeading(line.Text) {
			findings.Add(finding.New("unread-heading", "this line looks like a heading but is not one, so nothing would prove it").
				At(r.File, line.Number).WithFix("write ### Requirement: <name> or #### Scenario: <title> at the start of the line"))
		}
	}
	return findings
}

// looksLikeHeading distinguishes "**Scenario:** x" from a wrapped sentence that starts with the keyword.
func looksLikeHeading(line string) bool {
	content, _ := markdown.CutListMarker(line)
	return content[0] < 'a' && content[0] != '`' || content[0] > 'z'
}

func isPlaceholder(s string) bool {
	word := strings.Trim(text.Key(s), "*_`.:…()[]<>!-")
	return word == "tbd" || word == "todo"
}

type parsedStep struct {
	kind role
	line int
	text string
}

// parseSteps returns the scenario's steps, each with its wrapped lines and sub-bullets.
func (s Scenario) parseSteps() []parsedStep {
	var steps []parsedStep
	keywords := s.requirement.keywords
	for line := range s.requirement.doc.ProseLines(markdown.Span{Start: min(s.heading.End, s.span.End), End: s.span.End}) {
		kind, rest := keywords.classifyStep(line.Text)
		if kind == "" {
			if len(steps) > 0 {
				steps[len(steps)-1].text += rest
			}
			continue
		}
		steps = append(steps, parsedStep{kind, line.Number, rest})
		for _, then := range []string{" THEN ", "**THEN**", ", then ", "那么", "，则"} { // WHEN and THEN on one line
			if _, outcome, found := strings.Cut(rest, then); found && kind == roleWhen {
				steps = append(steps, parsedStep{roleThen, line.Number, outcome})
				break
			}
		}
	}
	return steps
}

func (s Scenario) checkSteps() finding.List {
	var findings finding.List
	present := map[role]bool{}
	for _, step := range s.parseSteps() {
		present[step.kind] = present[step.kind] || step.text != "" || len(s.requirement.doc.VerbatimsIn(s.span)) > 0
		if isPlaceholder(step.text) {
			findings.Add(finding.New(CodePlaceholder, "a step of %q is a placeholder", s.Title).At(s.File(), step.line).WithFix("say what happens"))
		}
	}
	for _, required := range []role{roleWhen, roleThen} {
		if keyword := strings.ToUpper(string(required)); !present[required] {
			findings.Add(finding.New("no-"+string(required), "scenario %q has no %s", s.Title, keyword).At(s.File(), s.Line).
				WithFix("add a line - **%s** <what happens>", keyword))
		}
	}
	return findings
}

// CheckStep returns an error if content, the text of a step, is only a placeholder.
func CheckStep(content string) error {
	if isPlaceholder(content) {
		return finding.New(CodePlaceholder, "%q is a placeholder, which a contract cannot contain", content).WithFix("say what happens").Refuse()
	}
	return nil
}
