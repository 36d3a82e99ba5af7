package runner

import (
	"slices"
	"sync"

	"clp/changes"
	"clp/internal/lifecycle"
	"clp/internal/runner/report"
	"clp/internal/text"
	"clp/spec"
)

// FindTests returns the tests that carry one of the names.
func FindTests(names lifecycle.Names, index report.Index) []report.Case {
	var found []report.Case
	collected := map[string]bool{}
	collect := func(cases []report.Case) {
		added := slices.DeleteFunc(slices.Clone(cases), func(c report.Case) bool { return collected[c.Identity()] })
		for _, c := range added {
			found, collected[c.Identity()] = append(found, c), true
		}
	}
	for _, id := range names.IDs {
		collect(index.FindByID(id))
	}
	for _, title := range names.Titles {
		collect(index.FindByTitle(title))
	}
	return found
}

// A Catalog indexes the scenarios of canon as it will be after a change.
type Catalog struct {
	after  *changes.Tree
	ledger lifecycle.Ledger
	// canonID gives a task's id in canon, which differs if its requirement was renamed meanwhile.
	canonID map[string]string
	// formerID gives the id that a scenario had before this change renamed it or its requirement.
	formerID map[string]string
	// superseded lists the scenarios whose behaviour the change alters or removes.
	superseded []supersededScenario
	// countTitles returns the number of scenarios in canon for each normalized title.
	countTitles func() map[string]int
}

type supersededScenario struct {
	id, title string
	// remainingCount is how often the scenario itself is in canon afterwards: 1 if altered, 0 if removed.
	remainingCount int
}

// NewCatalog returns the catalog of before with merge applied.
func NewCatalog(before *changes.Tree, merge *changes.Merge, ledger lifecycle.Ledger) *Catalog {
	c := &Catalog{after: before.WithEdits(merge.Edits()), ledger: ledger, canonID: map[string]string{}, formerID: map[string]string{}}
	for _, merged := range merge.Specs {
		for _, effect := range merged.Effects {
			c.indexEffect(merged.Boundary, effect, before.Keywords.ParseRequirement(effect.After))
		}
	}
	c.countTitles = sync.OnceValue(func() map[string]int {
		found, _, _ := changes.MapCanon(c.after, func(s *spec.Spec) (keys []string) { // Check reports what cannot be read
			for _, requirement := range s.Requirements {
				for _, scenario := range requirement.Scenarios() {
					keys = append(keys, text.Key(scenario.Title))
				}
			}
			return keys
		})
		counts := map[string]int{}
		for _, key := range slices.Concat(found...) {
			counts[key]++
		}
		return counts
	})
	return c
}

func (c *Catalog) indexEffect(boundary string, effect spec.Effect, after *spec.Requirement) {
	for _, scenario := range after.Scenarios() {
		id := spec.ID(boundary, effect.Name, scenario.Title)
		c.canonID[spec.ID(boundary, effect.NameInDelta, scenario.Title)] = id
		if effect.OldName != "" {
			c.formerID[id] = spec.ID(boundary, effect.OldName, scenario.Title)
		}
	}
	for _, scenario := range effect.Scenarios {
		switch scenario.Kind {
		case spec.ScenarioRenamed:
			c.formerID[spec.ID(boundary, effect.Name, scenario.Title)] = spec.ID(boundary, effect.OldName, scenario.OldTitle)
		case spec.ScenarioAltered:
			c.superseded = append(c.superseded, supersededScenario{spec.ID(boundary, effect.OldName, scenario.Title), scenario.Title, 1})
		case spec.ScenarioDropped:
			c.superseded = append(c.superseded, supersededScenario{spec.ID(boundary, effect.OldName, scenario.Title), scenario.Title, 0})
		}
	}
}

// GetNames returns what a scenario's tests may be called. Its title counts only where it is unique.
func (c *Catalog) GetNames(task changes.Task, index report.Index) lifecycle.Names {
	id := c.GetCanonID(task.ID)
	names := lifecycle.Names{IDs: []string{task.ID, id}}.Join(c.ledger[id]).Join(c.ledger[c.formerID[id]])
	if task.Boundary != "" && len(index.FindByTitle(task.Title)) > 0 && c.countTitles()[text.Key(task.Title)] <= 1 {
		names = names.Join(lifecycle.Names{Titles: []string{task.Title}})
	}
	return names
}

// GetCanonID returns the id that the task with id will have in canon.
func (c *Catalog) GetCanonID(id string) string {
	if inCanon, found := c.canonID[id]; found {
		return inCanon
	}
	return id
}

// hasLandedProven reports whether a scenario must stay proven.
func (c *Catalog) hasLandedProven(id string) bool {
	return len(c.ledger[id].IDs)+len(c.ledger[c.formerID[id]].IDs) > 0
}

// ListScenarios returns the scenarios of canon whose id satisfies include.
func (c *Catalog) ListScenarios(include func(id string) bool) ([]changes.Task, error) {
	found, _, err := changes.MapCanon(c.after, func(s *spec.Spec) (tasks []changes.Task) {
		for _, requirement := range s.Requirements {
			for _, scenario := range requirement.Scenarios() {
				if include(spec.ID(s.Boundary, requirement.Name, scenario.Title)) {
					tasks = append(tasks, changes.NewScenarioTask(s.Boundary, requirement.Name, scenario))
				}
			}
		}
		return tasks
	})
	return slices.Concat(found...), err
}

// IsSuperseded reports whether a test belongs to behaviour that the approved delta alters or removes.
func (c *Catalog) IsSuperseded(test report.Case) bool {
	index := report.NewIndex([]report.Case{test})
	return slices.ContainsFunc(c.superseded, func(r supersededScenario) bool {
		if len(FindTests(c.ledger[r.id].Join(lifecycle.Names{IDs: []string{r.id}}), index)) > 0 {
			return true
		}
		return len(index.FindByTitle(r.title)) > 0 && c.countTitles()[text.Key(r.title)] == r.remainingCount
	})
}

// ListRetained returns the scenarios that landed proven and that are not among the change's tasks.
func (c *Catalog) ListRetained(tasks []changes.Task) ([]changes.Task, error) {
	if len(c.ledger) == 0 {
		return nil, nil
	}
	isTask := map[string]bool{}
	for _, task := range tasks {
		isTask[c.GetCanonID(task.ID)] = true
	}
	return c.ListScenarios(func(id string) bool { return !isTask[id] && c.hasLandedProven(id) })
}

// NewSourceCase returns a passed case for a test declared in source, to match against the names of a scenario.
func NewSourceCase(enclosing []string, name string) report.Case {
	return report.Case{Path: append(slices.Clone(enclosing), name), Status: report.Passed}
}
