package interview

import (
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace"
)

// The choices of subject, besides the backlog's requirements.
const (
	chooseNew      = "A new requirement"
	chooseModify   = "A change to a requirement in canon"
	chooseBug      = "A bug fix that leaves the specs as they are"
	chooseRefactor = "A refactoring"
	chooseExplore  = "A prototype that answers a question"
	chooseBoundary = "A new boundary"
)

// ensureSubject prompts until the change has a requirement or needs none.
func (iv *Interview) ensureSubject(location *workspace.Location, c *changes.Change) (err error) {
	for !hasSubject(c) || iv.hasAnswer("subject/more") {
		err = iv.promptSubject(location, c)
		if finding.OutcomeOf(err) != finding.Refused && err != nil {
			return err
		}
		iv.printIfError(err)
		if err := iv.deleteAnswers("subject/"); err != nil {
			return err
		}
		if location, c, err = iv.loadChange(); err != nil {
			return err
		}
	}
	return nil
}

func hasSubject(c *changes.Change) bool {
	if c == nil {
		return false
	}
	if len(c.Deltas) > 0 {
		return len(c.Keys()) > 0
	}
	return c.Proposal.Kind == changes.Small || c.Proposal.Kind == changes.Explore || c.Base == nil && c.CheckKind() == nil
}

func (iv *Interview) promptSubject(location *workspace.Location, c *changes.Change) error {
	index, err := location.Tree.Backlog()
	if err != nil {
		return err
	}
	var items []string
	inBacklog := map[string]string{}
	for _, entry := range index.Entries {
		if entry.Body != nil {
			label := entry.Name + " (" + entry.Boundary + ", in the backlog)"
			items, inBacklog[label] = append(items, label), entry.Boundary+"/"+entry.Name
		}
	}
	items = append(items, chooseNew)
	if boundaries, _ := location.Tree.Boundaries(); len(boundaries) > 0 {
		items = append(items, chooseModify)
	}
	if c == nil || len(c.Deltas) == 0 && c.Proposal.Kind == "" {
		items = append(items, chooseBug, chooseRefactor, chooseExplore)
	}
	choice, err := iv.promptChoice("subject/choice", "What is this change about?", items...)
	switch {
	case err != nil:
		return err
	case choice == chooseNew:
		return iv.promptNewRequirement(location)
	case choice == chooseModify:
		return iv.promptCanonRequirement(location)
	}
	return iv.editDraft(func(d *changes.Drafter) error {
		switch choice {
		case chooseBug, chooseRefactor:
			d.SetKind(changes.Small)
			d.SetBug(choice == chooseBug)
		case chooseExplore:
			d.SetKind(changes.Explore)
		default:
			return d.TakeFromBacklog(inBacklog[choice])
		}
		return nil
	})
}

func (iv *Interview) promptNewRequirement(location *workspace.Location) error {
	name, err := iv.promptText(question{key: "subject/name", text: "What is the requirement called?", hint: "a few words", validate: iv.checkWording})
	if err != nil {
		return err
	}
	boundaries, _ := location.Tree.Boundaries()
	index, _ := location.Tree.Backlog() // askSubject has read it
	for _, entry := range index.Entries {
		boundaries = append(slices.Clip(boundaries), entry.Boundary)
	}
	boundary := chooseBoundary
	boundaries = slices.Compact(slices.Sorted(slices.Values(boundaries)))
	if len(boundaries) > 0 {
		if boundary, err = iv.promptFilteredChoice("subject/boundary", "Which boundary does it belong to?", boundaries, chooseBoundary); err != nil {
			return err
		}
	}
	if boundary == chooseBoundary {
		if boundary, err = iv.promptText(question{key: "subject/new-boundary", text: "What is its boundary called?", hint: "a business area, such as orders", validate: changes.CheckBoundary}); err != nil {
			return err
		}
	}
	statement, err := iv.promptText(question{key: "subject/statement", text: "What must hold?", hint: "one sentence", isBody: true, validate: iv.checkWording})
	if err != nil {
		return err
	}
	if err = iv.editDraft(func(d *changes.Drafter) error { return d.AddRequirement(boundary, name, statement) }); err != nil {
		return finding.Of(err).Refuse() // the person can answer differently
	}
	return nil
}

func (iv *Interview) promptCanonRequirement(location *workspace.Location) error {
	all, err := location.Tree.ListOccurrences()
	if err != nil {
		return err
	}
	var names []string
	for _, occurrence := range all {
		if occurrence.Location == changes.InCanon {
			names = append(names, occurrence.Boundary+"/"+occurrence.Name)
		}
	}
	if len(names) == 0 {
		return finding.New("no-requirement", "canon has no requirement yet").Refuse()
	}
	name, err := iv.promptFilteredChoice("subject/modified", "Which requirement changes?", names)
	if err != nil {
		return err
	}
	return iv.editDraft(func(d *changes.Drafter) error { return d.ModifyRequirement(name) })
}

// promptFilteredChoice is promptChoice, but first prompts for a filter if items is long. fixedItems are never filtered out.
func (iv *Interview) promptFilteredChoice(key, prompt string, items []string, fixedItems ...string) (string, error) {
	const maxUnfiltered = 20
	for len(items) > maxUnfiltered && !iv.hasAnswer(key) {
		filter, err := iv.Prompter.Input(prompt, "part of its name, or Enter for all", "")
		if err != nil {
			return "", err
		}
		matches := slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !strings.Contains(text.Key(item), text.Key(filter)) })
		if len(matches)+len(fixedItems) > 0 {
			items = matches
			break
		}
	}
	return iv.promptChoice(key, prompt, slices.Concat(items, fixedItems)...)
}
