// Package decision is the one model of what a person sees before a decision. The terminal and the board both render all of it.
package decision

import (
	"fmt"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/internal/workspace/approve"
	"clp/spec"
)

// A Section is a titled part of what a decision shows.
type Section struct {
	Title string
	Items []Item
}

// An Item is one text, or one difference between two texts.
type Item struct {
	// Tag is a word such as "added" or "proposed". It and Title may be empty.
	Tag, Title string
	// Text is Markdown. If IsDiff is set, it is shown against Before.
	Text, Before string
	IsDiff       bool
	// IsWarning is set for an item that needs a confirmation of its own.
	IsWarning bool
}

// DescribeContract returns all that an approval of request covers. An amendment starts with its edits.
func DescribeContract(request *approve.Request) []Section {
	change := request.Change
	var sections []Section
	for _, revision := range request.Revisions {
		sections = append(sections, Section{fmt.Sprintf("Changed since %s approved it: %s", request.Amends.By, revision.File),
			[]Item{{Before: revision.Before, Text: revision.After, IsDiff: true}}})
	}
	sections = append(sections,
		newTextSection(fmt.Sprintf("The contract of %s (kind %s)", change.Name, change.Kind()), strings.TrimPrefix(change.Proposal.WithoutInterview()+"\n", "# "+change.Name+"\n")),
		newTextSection("Interview", change.Proposal.Text(changes.FieldAnswers)),
		newTextSection("Design", strings.TrimPrefix(change.Contract[changes.DesignFile], "# Design\n")),
		newTextSection("Options", fenceText(change.Contract[changes.OptionsFile])),
	)
	sections = append(sections, DescribeMerge(change, request.Merge)...)
	terms := Section{Title: "New terms"}
	for _, term := range change.ProposedTerms.Terms() {
		terms.Items = append(terms.Items, Item{Tag: "proposed", Title: term.String()})
	}
	for _, term := range request.Terms {
		terms.Items = append(terms.Items, Item{Title: term.String()})
	}
	done := Section{Title: "Done means"}
	for _, task := range request.Tasks {
		done.Items = append(done.Items, Item{Title: task.Title + " · " + task.Verification})
	}
	if scope := change.Proposal.Scope; len(scope) > 0 {
		done.Items = append(done.Items, Item{Title: "no file changes outside " + strings.Join(scope, ", ")})
	}
	sections = append(sections, terms, done)
	return slices.DeleteFunc(append(sections, DescribeLosses(request.Losses)), func(s Section) bool { return len(s.Items) == 0 })
}

// DescribeMerge returns a section for each boundary: what the change does to canon, and every other text of its delta.
func DescribeMerge(change *changes.Change, merge *changes.Merge) (sections []Section) {
	if len(change.Deltas) == 0 {
		return []Section{newTextSection("Canon", "Canon stays as it is.")}
	}
	for _, delta := range change.Deltas {
		merged := &spec.Merged{Boundary: delta.Boundary}
		if i := slices.IndexFunc(merge.Specs, func(m *spec.Merged) bool { return text.Same(m.Boundary, delta.Boundary) }); i >= 0 {
			merged = merge.Specs[i]
		}
		sections = append(sections, describeBoundary(delta, merged))
	}
	return sections
}

func describeBoundary(delta *spec.Delta, merged *spec.Merged) Section {
	section := newTextSection(merged.Boundary, delta.GetProse())
	switch {
	case merged.IsNew:
		section.Title += " (a new boundary)"
	case merged.Retired:
		section.Title += " (retired: its spec is deleted)"
	}
	shown := map[string]bool{}
	for _, effect := range merged.Effects {
		shown[text.Key(effect.NameInDelta)] = true
		item := Item{IsDiff: true}
		item.Tag, item.Title, _ = strings.Cut(effect.String(), " ")
		if effect.Operation != spec.Renamed {
			item.Before, item.Text = trimHeading(effect.Before), trimHeading(effect.After)
		}
		section.Items = append(section.Items, item)
	}
	for _, removal := range delta.Removed {
		if reason := trimHeading(delta.GetRemovalText(removal)); reason != "" {
			section.Items = append(section.Items, Item{Title: "Why " + removal.Name + " is removed", Text: reason})
		}
	}
	for _, block := range delta.Blocks() {
		if !shown[text.Key(block.Name)] { // it could not be merged
			section.Items = append(section.Items, Item{Tag: "as written", Title: block.Name, Text: trimHeading(block.Text())})
		}
	}
	return section
}

// DescribeLosses returns the scenarios that a change drops, renames or reverts.
func DescribeLosses(losses []changes.Loss) Section {
	section := Section{Title: "Needs a confirmation of its own"}
	for _, loss := range losses {
		section.Items = append(section.Items, Item{Title: loss.String(), IsWarning: true})
	}
	return section
}

func newTextSection(title, content string) Section {
	content = strings.TrimSpace(content)
	if content != "" {
		return Section{title, []Item{{Text: content}}}
	}
	return Section{Title: title}
}

func fenceText(content string) string {
	if content == "" {
		return ""
	}
	return markdown.WrapInFence("", strings.TrimSpace(content))
}

func trimHeading(block string) string {
	_, body, _ := strings.Cut(block, "\n")
	return strings.TrimSpace(body)
}
