package draft

import (
	"slices"

	"clp/changes"
	"clp/glossary"
	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// listExistingTerms returns every term that a new one must not conflict with, except the proposal named replaces.
func listExistingTerms(w *workspace.Workspace, t *changes.Tree, c *changes.Change, replaces string) ([]glossary.Term, error) {
	terms, err := t.ListEffectiveTerms(c)
	if w.BaseTip != "" {
		committed, _ := w.TreeAt(w.BaseTip).ReadTerms()
		terms = append(terms, slices.DeleteFunc(committed, func(term glossary.Term) bool { return slices.ContainsFunc(terms, term.Equal) })...)
	}
	others := slices.DeleteFunc(c.ProposedTerms.Terms(), func(term glossary.Term) bool { return text.Same(term.Term, replaces) })
	return append(terms, others...), err
}

// ProposeTerm adds a term to a change's proposals, or rewrites its proposal of that term.
func ProposeTerm(w *workspace.Workspace, change string, term glossary.Term) error {
	return write.EditChange(w, change, "the proposal of "+term.Term, func(t *changes.Tree, c *changes.Change) (files.Edits, error) {
		existing, err := listExistingTerms(w, t, c, term.Term)
		if err != nil {
			return nil, err
		}
		if err := glossary.FindConflicts(term, existing).Refuse(); err != nil {
			return nil, err
		}
		content, err := c.ProposedTerms.Apply([]glossary.Term{term})
		return files.Edits{c.ProposedTerms.File(): content}, err
	})
}

// DecideTerm records a person's decision on a proposal. term is the proposal as they edited it.
func DecideTerm(w *workspace.Workspace, decider actor.Actor, proposed changes.ProposedTerm, term glossary.Term, approve bool) error {
	attribution, err := workspace.AttributeDecision(w.Repo, decider)
	if err != nil {
		return err
	}
	name := proposed.Term.Term
	return write.EditChange(w, proposed.Change, "the decision on "+name, func(t *changes.Tree, c *changes.Change) (edits files.Edits, err error) {
		if !c.ProposedTerms.Has(proposed.Term) {
			return nil, finding.New("term-changed", "the proposal of %q changed while you were reading it", name).WithFix("run clp glossary review").Refuse()
		}
		decisions := changes.TermDecisions{Decisions: append(slices.Clone(c.Terms.Decisions), changes.TermDecision{Term: term, Approved: approve, Attribution: attribution})}
		edits = files.Edits{c.File(changes.TermsFile): codec.Encode(decisions), c.ProposedTerms.File(): nil}
		if len(c.ProposedTerms.Entries) > 1 || c.ProposedTerms.HasProse() {
			if edits[c.ProposedTerms.File()], err = c.ProposedTerms.Apply(nil, name); err != nil {
				return nil, err
			}
		}
		if !approve {
			return edits, nil
		}
		existing, err := listExistingTerms(w, t, c, name)
		if err != nil {
			return nil, err
		}
		if err := glossary.FindConflicts(term, slices.DeleteFunc(existing, term.Equal)).Refuse(); err != nil {
			return nil, err
		}
		approved, _ := t.Glossary() // listExistingTerms has read it
		edits[t.GlossaryFile()], err = approved.Apply([]glossary.Term{term})
		return edits, err
	})
}

// FindProposal returns the one proposal of term. change may be "" if only one change proposes it.
func FindProposal(w *workspace.Workspace, change, term string) (changes.ProposedTerm, error) {
	all, err := w.ListProposedTerms(change)
	matches := slices.DeleteFunc(all, func(p changes.ProposedTerm) bool { return !text.Same(p.Term.Term, term) })
	switch {
	case err != nil:
		return changes.ProposedTerm{}, err
	case len(matches) == 0:
		return changes.ProposedTerm{}, finding.New("no-proposal", "%q is not proposed", term).WithFix("run clp glossary list").Invalid()
	case len(matches) > 1:
		return changes.ProposedTerm{}, finding.New("usage", "%q is proposed by %s and by %s", term, matches[0].Change, matches[1].Change).
			WithFix("choose one with --change").Invalid()
	default:
		return matches[0], nil
	}
}
