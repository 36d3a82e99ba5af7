package interview

import (
	"strings"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/lifecycle"
)

// savedState contains the answers that are not yet part of a file of the contract,
// and the questions that need not be asked again.
type savedState struct {
	Answers map[string]string `json:"answers"`
}

func (iv *Interview) loadState() {
	if saved, _ := lifecycle.OpenRecords(iv.Workspace, iv.Name).Interview[savedState]().Load(); saved != nil {
		iv.state = *saved
	}
}

func (iv *Interview) saveAnswer(key, answer string) error {
	if iv.state.Answers == nil {
		iv.state.Answers = map[string]string{}
	}
	iv.state.Answers[key] = answer
	return lifecycle.OpenRecords(iv.Workspace, iv.Name).Interview[savedState]().Save(iv.state)
}

func (iv *Interview) hasAnswer(key string) bool {
	_, ok := iv.state.Answers[key]
	return ok
}

// deleteAnswers deletes the saved answers whose keys start with prefix.
func (iv *Interview) deleteAnswers(prefix string) error {
	for key := range iv.state.Answers {
		if strings.HasPrefix(key, prefix) {
			delete(iv.state.Answers, key)
		}
	}
	return lifecycle.OpenRecords(iv.Workspace, iv.Name).Interview[savedState]().Save(iv.state)
}

// A question is asked once for its key.
type question struct {
	key, text, hint, initial string
	optional                 bool
	// isBody keeps the answer out of the proposal, since a body is in one place only.
	isBody bool
	// validate rejects an answer with an error, and the prompt is repeated.
	validate func(string) error
}

func (iv *Interview) promptText(q question) (string, error) {
	if iv.hasAnswer(q.key) {
		return iv.state.Answers[q.key], nil
	}
	for {
		answer, err := iv.Prompter.Input(q.text, q.hint, q.initial)
		if err != nil {
			return "", err
		}
		switch {
		case answer == "" && !q.optional:
		case answer != "" && q.validate != nil && iv.printIfError(q.validate(answer)):
			q.initial = answer
		case q.isBody:
			return answer, iv.saveAnswer(q.key, answer)
		default:
			return answer, iv.recordAnswer(q.key, q.text, answer)
		}
	}
}

// promptChoice asks the person to pick one item, once for its key.
func (iv *Interview) promptChoice(key, text string, items ...string) (string, error) {
	if iv.hasAnswer(key) {
		return iv.state.Answers[key], nil
	}
	i, err := iv.Prompter.Select(text, items...)
	if err != nil {
		return "", err
	}
	return items[i], iv.recordAnswer(key, text, items[i])
}

func (iv *Interview) recordAnswer(key, text, answer string) error {
	if err := iv.saveAnswer(key, answer); err != nil || answer == "" {
		return err
	}
	return iv.editDraft(func(d *changes.Drafter) error {
		d.RecordAnswer(text, answer)
		return nil
	})
}

// printIfError prints the findings of err, and reports whether err is non-nil.
func (iv *Interview) printIfError(err error) bool {
	iv.Out.Findings(finding.Of(err))
	return err != nil
}
