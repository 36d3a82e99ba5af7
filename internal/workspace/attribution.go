package workspace

import (
	"strings"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/workspace/project"
)

// NewAttribution returns git's user and the current time, for a record that an agent may also write.
func NewAttribution(r *project.Repo) (changes.Attribution, error) {
	author, err := r.Git.GetIdentity()
	return changes.Attribution{By: author, At: codec.Now()}, err
}

// AttributeDecision is NewAttribution for a decision that only a person may make. It refuses any other decider.
func AttributeDecision(r *project.Repo, decider actor.Actor) (changes.Attribution, error) {
	if err := decider.RequirePerson("make this decision"); err != nil {
		return changes.Attribution{}, err
	}
	return NewAttribution(r)
}

// AttributeReason is AttributeDecision for a decision with a reason, which must not be blank.
func AttributeReason(r *project.Repo, decider actor.Actor, reason string) (changes.Justification, error) {
	if strings.TrimSpace(reason) == "" {
		return changes.Justification{}, finding.New("no-reason", "the record needs a reason").WithFix("give it with --why TEXT").Invalid()
	}
	attribution, err := AttributeDecision(r, decider)
	return changes.Justification{Why: reason, Attribution: attribution}, err
}
