package changes

import (
	"slices"

	"clp/glossary"
	"clp/internal/finding"
	"clp/spec"
	"clp/spec/stepblock"
)

// A scopedFinding is a finding and the changes that it applies to. If changes is empty, it applies to all.
type scopedFinding struct {
	finding.Finding
	changes []string
}

// A Report is the result of checking a whole tree.
type Report struct {
	Specs    int          `json:"specs"`
	Changes  int          `json:"changes"`
	Findings finding.List `json:"findings"`
}

// CheckAll applies the tree's rules to canon and to every open change.
func (t *Tree) CheckAll() (Report, error) {
	open, err := t.Changes()
	if err != nil {
		return Report{}, err
	}
	terms, findings := t.ReadTerms()
	for _, found := range MapParallel(open, func(c *Change) finding.List { return downgradeDraftFindings(c, t.checkChange(c, terms)) }) {
		findings.Add(found...)
	}
	scoped, canon, err := t.checkLocations(open, (*spec.Spec).Warnings)
	for _, f := range append(scoped, checkOverlaps(open)...) {
		findings.Add(f.Finding)
	}
	for _, f := range canon {
		if f.Code == "conflict-marker" { // an unfinished merge, not a pre-existing defect
			f.Severity = finding.SeverityError
		}
		findings.Add(f)
	}
	boundaries, _ := t.Boundaries()
	return Report{len(boundaries), len(open), findings.Sorted()}, err
}

// downgradeDraftFindings turns incompleteness errors into warnings for a draft that clp created.
// Check reports them as errors when it is run on that draft.
func downgradeDraftFindings(c *Change, findings finding.List) finding.List {
	for i, f := range findings {
		if c.Base != nil && c.Approval == nil && slices.Contains([]string{spec.CodePlaceholder, spec.CodeNoScenario, spec.CodeEmpty}, f.Code) {
			findings[i] = f.AsWarning()
		}
	}
	return findings
}

// Check applies the tree's rules to c. Pre-existing errors in canon and errors in other
// changes are not reported as errors. rules is the tree whose glossary applies.
func (t *Tree) Check(c *Change, rules *Tree) finding.List {
	terms, findings := rules.ReadTerms()
	findings.Add(t.checkChange(c, terms)...)
	open, listErr := t.Changes()
	scoped, unreadable, err := t.checkLocations(open, func(*spec.Spec) finding.List { return nil })
	findings.Add(t.CheckOverlaps(c)...)
	for _, f := range scoped {
		if len(f.changes) == 0 || slices.Contains(f.changes, c.Name) {
			findings.Add(f.Finding)
		}
	}
	unreadable = slices.DeleteFunc(unreadable, func(f finding.Finding) bool { return slices.Contains(findings, f) })
	return slices.Concat(findings, unreadable.AsWarnings(), finding.Of(listErr), finding.Of(err)).Sorted()
}

func (t *Tree) checkChange(c *Change, terms []glossary.Term) finding.List {
	merge := t.Merge(c)
	findings := slices.Concat(merge.Findings, c.Proposal.findings, t.FindUnenforced(c).AsWarnings())
	terms = c.Terms.appendApproved(terms)
	if len(terms) > 0 {
		findings.Add(checkAvoidedWords(c, merge, glossary.NewMatcher(terms))...)
	}
	for _, entry := range c.ProposedTerms.Entries {
		for _, clash := range glossary.FindConflicts(entry.Term, terms) {
			findings.Add(clash.At(c.ProposedTerms.File(), entry.Line))
		}
		terms = append(terms, entry.Term)
	}
	for _, task := range merge.Tasks(c) {
		for _, block := range task.Blocks {
			_, stepFindings := stepblock.Parse(block.Source, task.File, block.Line)
			findings.Add(stepFindings...)
		}
	}
	if c.Stage() == Edited {
		findings.Add(c.DescribeEdit(c.Approval))
	}
	return findings
}

// FindApprovalErrors returns the errors in c itself that block its approval. It does not compare c with other changes.
func (t *Tree) FindApprovalErrors(c *Change) finding.List {
	terms, _ := t.ReadTerms() // errors in the glossary are not errors in c
	findings := slices.DeleteFunc(t.checkChange(c, terms).Errors(), func(f finding.Finding) bool { return f.Code == CodeEdited })
	if len(findings) > 0 {
		return findings
	}
	if c.Stage() == Approved {
		return c.CheckKind()
	}
	return append(c.CheckKind(), t.FindUnenforced(c)...)
}
