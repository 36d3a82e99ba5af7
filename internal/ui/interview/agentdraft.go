package interview

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clp/changes"
	"clp/glossary"
	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/spec"
)

// An agentDraft is a contract as the agent proposes it. templates.AlignSchema describes it.
type agentDraft struct {
	Kind, Why, Question      string
	Bug                      bool
	Cause, Direction, Impact string
	Decisions, Files         string
	Requirements             []draftedRequirement
	Terms                    []glossary.Term
}

type draftedRequirement struct {
	// Origin is "new", or its current location.
	Origin, Boundary, Name, Statement string
	Scenarios                         []struct{ Title, When, Then string }
}

func (a *agentDraft) apply(d *changes.Drafter) error {
	for _, requirement := range a.Requirements {
		if err := requirement.apply(d); err != nil {
			return err
		}
	}
	if err := (changes.Answers{Kind: a.Kind, Why: a.Why, Question: a.Question, Bug: a.Bug, Cause: a.Cause,
		Direction: a.Direction, Impact: a.Impact, Decisions: a.Decisions, Files: a.Files}).Apply(d); err != nil {
		return err
	}
	return d.Change.CheckKind().Refuse()
}

func (r draftedRequirement) apply(d *changes.Drafter) (err error) {
	query := r.Boundary + "/" + r.Name
	switch r.Origin {
	case changes.InBacklog:
		err = d.TakeFromBacklog(query)
	case changes.InCanon:
		err = d.ModifyRequirement(query)
	default:
		err = d.AddRequirement(r.Boundary, r.Name, r.Statement)
	}
	for _, s := range r.Scenarios {
		err = errors.Join(err, spec.CheckStep(s.When), spec.CheckStep(s.Then))
		if err == nil {
			err = d.PutScenario(query, text.OneLine(s.Title), text.OneLine(s.When), text.OneLine(s.Then))
		}
	}
	return err
}

// buildAgentPrompt returns the agent's whole input. It reads code only from the base's commit, so it includes no ignored file.
func (iv *Interview) buildAgentPrompt(requestedFiles []string, draftErr error) (string, error) {
	const maxSectionLength = 60_000
	w := iv.Workspace
	location, c, err := iv.loadChange()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	addSection := func(title, content string) {
		fmt.Fprintf(&out, "## %s\n\n%s\n\n", title, markdown.WrapInFence("", text.Truncate(strings.ToValidUTF8(secret.Mask(content), "\ufffd"), maxSectionLength)))
	}
	for _, name := range []string{w.IntentFile(), w.GlossaryFile(), w.BacklogFile()} {
		content, _ := location.Tree.Source.Read(name) // the interview reports one that cannot be read
		addSection(name, string(content))
	}
	names, _ := w.Git.In(w.CurrentCheckout.Dir).ListFilesInDir(w.BaseTip) // a new repository has no files yet
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, w.ChangesDir()+"/") })
	addSection("Files that you may read", strings.Join(names, "\n"))
	for _, name := range requestedFiles {
		content := []byte("There is no such file.")
		if slices.Contains(names, name) {
			content, _ = w.At(w.BaseTip).Read(name) // one that is too large or a broken link reads as empty
		}
		addSection("The file "+text.OneLine(name), string(content))
	}
	for _, delta := range c.Deltas {
		addSection("Drafted so far for "+delta.Boundary, delta.Doc.Text)
	}
	addSection("The proposal of "+iv.Name+", with the person's answers", c.Contract[changes.ProposalFile])
	for _, f := range finding.Of(draftErr) {
		addSection("Why your last draft was refused", f.String())
	}
	return out.String(), nil
}
