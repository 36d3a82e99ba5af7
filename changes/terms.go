package changes

import (
	"slices"
	"strings"

	"clp/glossary"
	"clp/internal/finding"
	"clp/internal/text"
)

// TermDecisions records the decisions on a change's proposed terms.
type TermDecisions struct {
	Decisions []TermDecision `json:"decisions"`
}

// A TermDecision is one approval or rejection.
type TermDecision struct {
	glossary.Term
	Approved bool `json:"approved"`
	Attribution
}

// Approved returns the terms that a person approved.
func (d TermDecisions) Approved() []glossary.Term { return d.appendApproved(nil) }

// appendApproved returns a copy of terms with the approved terms that it lacks.
func (d TermDecisions) appendApproved(terms []glossary.Term) []glossary.Term {
	terms = slices.Clone(terms)
	for _, decision := range d.Decisions {
		if decision.Approved && !slices.ContainsFunc(terms, func(t glossary.Term) bool { return text.Same(t.Term, decision.Term.Term) }) {
			terms = append(terms, decision.Term)
		}
	}
	return terms
}

// A ProposedTerm is a term that awaits a decision.
type ProposedTerm struct {
	glossary.Term
	Change string `json:"change"`
}

// CheckPendingTerms returns an error with outcome Waiting if a proposed term is undecided, and nil otherwise.
func (c *Change) CheckPendingTerms() error {
	if len(c.ProposedTerms.Entries) == 0 {
		return nil
	}
	first := c.ProposedTerms.Entries[0]
	return finding.New("terms-open", "the proposed term %q waits for a person", first.Term.Term).At(c.ProposedTerms.File(), first.Line).
		WithFix("run clp glossary review, then clp approve %s", c.Name).Wait()
}

// ReadTerms returns the glossary's terms and its parse errors.
func (t *Tree) ReadTerms() ([]glossary.Term, finding.List) {
	approved, err := t.Glossary()
	if err != nil {
		return nil, finding.Of(err)
	}
	return approved.Terms(), slices.Clone(approved.Findings)
}

// ListEffectiveTerms returns the glossary's terms with those approved for a change.
func (t *Tree) ListEffectiveTerms(c *Change) ([]glossary.Term, error) {
	terms, findings := t.ReadTerms()
	return c.Terms.appendApproved(terms), findings.Refuse()
}

// checkAvoidedWords finds avoided words in the lines that the deltas of c add to canon.
func checkAvoidedWords(c *Change, merge *Merge, matcher *glossary.Matcher) finding.List {
	old := map[string]bool{}
	for _, base := range merge.Bases {
		for line := range strings.Lines(base.Text) {
			old[text.Key(line)] = true
		}
	}
	var findings finding.List
	for _, delta := range c.Deltas {
		for _, rename := range delta.Renamed {
			findings.Add(matcher.Check(delta.Doc.File, rename.Line, rename.To)...)
		}
		for _, block := range delta.Blocks() {
			for i, line := range strings.Split(block.Text(), "\n") {
				if found := matcher.Check(block.File, block.Line+i, line); len(found) > 0 && !old[text.Key(line)] {
					findings.Add(found...)
				}
			}
		}
	}
	return findings
}
