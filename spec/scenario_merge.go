package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clp/internal/text"
)

// A ScenarioKind is what a delta does to a scenario.
type ScenarioKind string

// The kinds of ScenarioChange.
const (
	ScenarioAdded   ScenarioKind = "added"
	ScenarioAltered ScenarioKind = "altered"
	ScenarioRenamed ScenarioKind = "renamed"
	ScenarioDropped ScenarioKind = "dropped"
)

// NeedsProof reports whether the scenario specifies new behaviour.
func (k ScenarioKind) NeedsProof() bool { return k == ScenarioAdded || k == ScenarioAltered }

// A ScenarioChange is one scenario that differs from the text its delta was written against.
type ScenarioChange struct {
	Kind  ScenarioKind `json:"kind"`
	Title string       `json:"title"`
	// OldTitle is set for a rename.
	OldTitle string `json:"old_title,omitempty"`
	// Scenario is in the delta, or in the old text if it was dropped.
	Scenario Scenario `json:"-"`
}

// A scenarioIndex is a requirement's scenarios by identity. The identity is the scenario's
// title in the base, and its ordinal among the scenarios with that title.
type scenarioIndex struct {
	order []string
	byID  map[string]Scenario
}

// indexScenarios indexes the scenarios of r. One that has a new title and the body
// of a scenario that was removed from base is a rename, and takes that scenario's identity.
func indexScenarios(r *Requirement, base scenarioIndex) scenarioIndex {
	v := scenarioIndex{byID: map[string]Scenario{}}
	titleCounts := map[string]int{}
	for _, scenario := range r.Scenarios() {
		key := text.Key(scenario.Title)
		titleCounts[key]++
		id := key + "\n" + strconv.Itoa(titleCounts[key])
		v.order, v.byID[id] = append(v.order, id), scenario
	}
	removedByBody := map[string][]string{}
	for _, id := range base.order {
		if !v.has(id) {
			body := normalizeLines(base.byID[id].body())
			removedByBody[body] = append(removedByBody[body], id)
		}
	}
	for i, id := range v.order {
		if base.has(id) || len(removedByBody) == 0 {
			continue
		}
		if body := normalizeLines(v.byID[id].body()); len(removedByBody[body]) > 0 {
			v.order[i], removedByBody[body] = removedByBody[body][0], removedByBody[body][1:]
			v.byID[v.order[i]] = v.byID[id]
			delete(v.byID, id)
		}
	}
	return v
}

func (v scenarioIndex) has(id string) bool {
	_, found := v.byID[id]
	return found
}

// SameText reports whether two scenarios have the same title and body.
func (s Scenario) SameText(other Scenario) bool {
	return text.Same(s.Title, other.Title) && sameText(s.body(), other.body())
}

// CompareScenarios lists what differs between two texts of a requirement; either may be nil.
func CompareScenarios(before, after *Requirement) []ScenarioChange {
	old := indexScenarios(before, scenarioIndex{})
	current := indexScenarios(after, old)
	var changes []ScenarioChange
	for _, id := range current.order {
		s := current.byID[id]
		switch previous := old.byID[id]; {
		case !old.has(id):
			changes = append(changes, ScenarioChange{ScenarioAdded, s.Title, "", s})
		case !text.Same(previous.Title, s.Title):
			changes = append(changes, ScenarioChange{ScenarioRenamed, s.Title, previous.Title, s})
		case !sameText(previous.body(), s.body()):
			changes = append(changes, ScenarioChange{ScenarioAltered, s.Title, "", s})
		}
	}
	for _, id := range old.order {
		if !current.has(id) {
			changes = append(changes, ScenarioChange{ScenarioDropped, old.byID[id].Title, "", old.byID[id]})
		}
	}
	return changes
}

// A Conflict is one part of a requirement that canon and a delta changed in different ways.
// An empty text means that the side removed it.
type Conflict struct {
	// Part names what the two texts are, as in: scenario "late" of "Cancel".
	Part         string
	Canon, Delta string
	// IsWholeRequirement is set if the part is a whole requirement. The resolution must then be Canon or Delta.
	IsWholeRequirement bool
}

// FormatSides formats both texts for display.
func (c Conflict) FormatSides() string {
	side := func(s string) string { return text.Indent(cmp.Or(s, "(removed)"), "  ") }
	return "canon now:\n" + side(c.Canon) + "\nthis change:\n" + side(c.Delta)
}

// A Resolver returns the text that resolves a conflict.
type Resolver func(Conflict) string

// MergeRequirement performs a three-way merge of the statement and of each scenario, and returns
// the requirement's body. It calls resolve for each part that both canon and delta changed.
func MergeRequirement(base, canon, delta *Requirement, resolve Resolver) string {
	if base.SameBody(canon) {
		return delta.body()
	}
	statement := func(r *Requirement) string { return r.slice(r.statementSpan().Start, r.statementSpan().End) }
	body, clean := mergeText(statement(base), statement(canon), statement(delta))
	if !clean {
		body = "\n" + resolve(Conflict{fmt.Sprintf("the statement of %q", canon.Name), canon.Statement(), delta.Statement(), false})
	}
	old := indexScenarios(base, scenarioIndex{})
	theirs, ours := indexScenarios(canon, old), indexScenarios(delta, old)
	titles := map[string]string{}
	for _, id := range mergeOrder(theirs, ours) {
		heading, headingClean := mergeText(old.textOf(id, Scenario.headingText), theirs.textOf(id, Scenario.headingText), ours.textOf(id, Scenario.headingText))
		steps, stepsClean := mergeText(old.textOf(id, Scenario.body), theirs.textOf(id, Scenario.body), ours.textOf(id, Scenario.body))
		title := ours.byID[id].Title
		if !ours.has(id) || theirs.has(id) && heading == theirs.byID[id].headingText() {
			title = theirs.byID[id].Title
		}
		scenario, part := heading+steps, fmt.Sprintf("scenario %q of %q", title, canon.Name)
		earlier, titleInUse := titles[text.Key(title)]
		switch {
		case !headingClean && (!theirs.has(id) || !ours.has(id) || !text.Same(theirs.byID[id].Title, title)), !stepsClean:
			scenario = resolve(Conflict{part, theirs.textOf(id, Scenario.Text), ours.textOf(id, Scenario.Text), false})
		case titleInUse && heading != "" && strings.HasSuffix(id, "\n1"): // one side renamed a scenario to the title that the other added
			scenario = resolve(Conflict{part, earlier, scenario, false})
			if sameText(scenario, earlier) {
				continue
			}
		}
		if scenario != "" {
			body, titles[text.Key(title)] = body+"\n\n"+scenario, scenario
		}
	}
	return body
}

func (v scenarioIndex) textOf(id string, of func(Scenario) string) string {
	if !v.has(id) {
		return ""
	}
	return of(v.byID[id])
}

// mergeText returns the side that differs from base. If both differ from base and from each other, it returns delta and false.
func mergeText(base, canon, delta string) (string, bool) {
	if sameText(base, delta) {
		return canon, true
	}
	return delta, sameText(base, canon) || sameText(canon, delta)
}

// mergeOrder returns the order of theirs, with each scenario that only ours has
// inserted before its successor in ours.
func mergeOrder(theirs, ours scenarioIndex) []string {
	before := map[string][]string{}
	var pending []string
	for _, id := range ours.order {
		if theirs.has(id) {
			before[id], pending = pending, nil
		} else {
			pending = append(pending, id)
		}
	}
	var order []string
	for _, id := range theirs.order {
		order = append(append(order, before[id]...), id)
	}
	return slices.Concat(order, pending)
}

// FindRevertedParts returns the titles of the scenarios that the edit from before to after reverts to their text in older,
// and the requirement's name if it reverts the statement.
func FindRevertedParts(older, before, after *Requirement) (parts []string) {
	if older == nil || before == nil || after == nil {
		return nil
	}
	if !sameText(after.Statement(), before.Statement()) && sameText(after.Statement(), older.Statement()) {
		parts = append(parts, after.Name)
	}
	for _, change := range CompareScenarios(before, after) {
		if change.Kind == ScenarioAltered && slices.ContainsFunc(older.Scenarios(), func(s Scenario) bool { return sameText(s.Text(), change.Scenario.Text()) }) {
			parts = append(parts, change.Title)
		}
	}
	return parts
}
