package approve

import (
	"slices"

	"clp/internal/finding"
	"clp/internal/text"
)

// A Confirmation is a person's answers to an approval request.
type Confirmation struct {
	// Yes approves the contract without a prompt. It confirms no loss.
	Yes bool
	// Drops are the titles of the scenarios whose loss is confirmed.
	Drops []string
	// Prompt asks a yes/no question. It is nil without a terminal.
	Prompt func(question string) (bool, error)
}

// Confirm returns nil if the person confirms each loss and then the contract. Otherwise it returns a waiting finding.
func (r *Request) Confirm(answers Confirmation) error {
	name := r.Change.Name
	var unconfirmed finding.List
	for _, loss := range r.Losses {
		confirmed := slices.ContainsFunc(answers.Drops, func(title string) bool { return text.Same(title, loss.Scenario) })
		if !confirmed && answers.Prompt != nil && !answers.Yes {
			var err error
			confirmed, err = answers.Prompt("The " + loss.String() + ". Is that meant?")
			if err != nil {
				return err
			}
		}
		if !confirmed {
			unconfirmed.Add(finding.New("drop-unconfirmed", "%s, which needs a confirmation of its own", loss).
				WithFix("put it back, or run clp approve %s --drop %s", name, text.ShellQuote(loss.Scenario)))
		}
	}
	switch {
	case len(unconfirmed) > 0:
		return &finding.Error{Outcome: finding.Waiting, Findings: unconfirmed}
	case answers.Yes:
		return nil
	case answers.Prompt == nil:
		return finding.New("approval-waits", "the contract of %s waits for a person; piped input is never an approval", name).
			WithFix("run clp approve %s in a terminal, or with --yes", name).Wait()
	}
	approved, err := answers.Prompt("Approve this contract?")
	if approved || err != nil {
		return err
	}
	return finding.New("approval-waits", "%s is not approved; the draft is kept", name).WithFix("clp align %s", name).Wait()
}
