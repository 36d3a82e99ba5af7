package review

import (
	"cmp"
	"context"
	"errors"

	"clp/internal/agent"
	"clp/internal/codec"
	"clp/internal/config"
	"clp/internal/finding"
)

// ResolveReviewer returns who reviews, and false if a person does.
func ResolveReviewer(settings *config.Settings) (config.AgentProgram, bool) {
	reviewer := settings.Review.AgentProgram
	if !reviewer.IsSet() { // the agent's arguments would give it tools
		reviewer.Client, reviewer.Model = settings.Agent.Client, cmp.Or(reviewer.Model, settings.Agent.Model)
	}
	return reviewer, reviewer.IsSet()
}

const (
	systemPrompt = "You review a change against its contract. You have only the package that follows. " +
		"Answer with one JSON object: the verdict, your findings, and for each scenario to judge whether it is met and why. " +
		"Pass only if every scenario is met."
	answerSchema = `{"type":"object","additionalProperties":false,"required":["verdict","findings","scenarios"],"properties":{` +
		`"verdict":{"type":"string","enum":["pass","fail"]},` +
		`"findings":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["file","line","message"],` +
		`"properties":{"file":{"type":"string"},"line":{"type":"integer"},"message":{"type":"string"}}}},` +
		`"scenarios":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["id","met","reason"],` +
		`"properties":{"id":{"type":"string"},"met":{"type":"boolean"},"reason":{"type":"string"}}}}}}`
)

// RunReviewer has the configured reviewer evaluate a package. command is review.command with its paths resolved.
// The error for prose, a crash or a timeout wraps agent.ErrTransient where a retry may help.
func RunReviewer(ctx context.Context, settings *config.Settings, command string, pkg *Package) (*Verdict, error) {
	reviewer, _ := ResolveReviewer(settings)
	name := cmp.Or(reviewer.Client, reviewer.Command)
	question := agent.Request{Prompt: pkg.Text, Timeout: settings.Review.Timeout}
	if reviewer.Command == "" {
		question.System, question.Schema = systemPrompt, answerSchema
	}
	reviewer.Command = command
	raw, err := agent.Query(ctx, reviewer, question)
	var answer Answer
	if err == nil {
		answer, err = parseAnswer(raw, pkg.tasks, command == "")
	}
	if err != nil {
		return nil, errors.Join(ctx.Err(), finding.New("no-verdict", "the reviewer %s gave no verdict", name).WithDetail(err.Error()).
			WithFix(`it must print {"verdict":"pass"|"fail","findings":[{"file","line","message"}]}; fix it and run clp land %s`, pkg.Change).Refuse(), err)
	}
	return &Verdict{Answer: answer, Digest: pkg.Digest, By: name, At: codec.Now()}, nil
}
