package interview

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"clp/changes"
	"clp/internal/agent"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/internal/ui/terminal"
	"clp/internal/workspace/draft"
	"clp/spec"
	"clp/templates"
)

// An agentResponse is the result of one turn: a request for files, a question, or a draft.
type agentResponse struct {
	Read        []string    `json:"read"`
	Question    string      `json:"question"`
	Recommended string      `json:"recommended"`
	Draft       *agentDraft `json:"draft"`
}

// errAgentFailed distinguishes a failure of the agent from a terminal or file error.
var errAgentFailed = errors.New("the agent cannot run the interview")

// RunWithAgent has the project's agent ask the questions and write the draft. The agent has no tools: clp prompts, saves each
// answer and applies the draft. If the agent fails, it prints a warning and returns nil, so that Run can continue.
func (iv *Interview) RunWithAgent(ctx context.Context) error {
	iv.loadState()
	_, c, err := iv.loadChange()
	if err != nil || !needsDraft(c) || iv.hasAnswer(draftedKey) && c != nil {
		return err
	}
	if c == nil {
		if err := iv.promptAgentQuestion("What do you want to change, and why?", ""); err != nil {
			return err
		}
	}
	err = iv.runAgentTurns(ctx)
	if !errors.Is(err, errAgentFailed) || ctx.Err() != nil {
		return err
	}
	iv.Out.Findings(finding.Of(err).AsWarnings())
	iv.Out.Line("%s", terminal.Dim.Of("Continuing without the agent."))
	return nil
}

const draftedKey = "agent/drafted"

func needsDraft(c *changes.Change) bool {
	if !hasSubject(c) {
		return true
	}
	unspecified := slices.ContainsFunc(c.Deltas, func(d *spec.Delta) bool {
		return len(d.Modified) > 0 && c.Proposal.Reason() == "" ||
			slices.ContainsFunc(d.Added, func(r *spec.Requirement) bool { return len(r.Scenarios()) == 0 })
	})
	return c.Approval == nil && (unspecified || c.CheckKind() != nil)
}

func (iv *Interview) runAgentTurns(ctx context.Context) error {
	const maxTurns, maxRejections = 30, 2
	var requestedFiles []string
	var draftErr error
	for turnCount, rejectionCount := 0, 0; turnCount < maxTurns; turnCount++ {
		response, err := iv.queryAgent(ctx, requestedFiles, draftErr)
		switch {
		case err != nil:
			return errors.Join(err, errAgentFailed)
		case response.Draft != nil:
			draftErr = iv.editDraft(response.Draft.apply)
			if draftErr == nil {
				return iv.proposeDraftTerms(response.Draft)
			}
			rejectionCount++
			if rejectionCount > maxRejections {
				return errors.Join(draftErr, errAgentFailed)
			}
		case text.OneLine(response.Question) != "":
			if err := iv.promptAgentQuestion(text.OneLine(response.Question), text.OneLine(response.Recommended)); err != nil {
				return err
			}
		case slices.ContainsFunc(response.Read, func(name string) bool { return !slices.Contains(requestedFiles, name) }):
			requestedFiles = slices.Compact(slices.Sorted(slices.Values(append(requestedFiles, response.Read...))))
		default:
			return errors.Join(finding.New("agent-answer", "the agent gave neither a question nor a draft").Invalid(), errAgentFailed)
		}
	}
	return errors.Join(finding.New("agent-answer", "the agent has no draft after %d turns", maxTurns).Invalid(), errAgentFailed)
}

func (iv *Interview) queryAgent(ctx context.Context, requestedFiles []string, draftErr error) (response agentResponse, err error) {
	w := iv.Workspace
	iv.Out.Line("%s", terminal.Dim.Of("… the agent is thinking"))
	prompt, err := iv.buildAgentPrompt(requestedFiles, draftErr)
	if err != nil {
		return response, err
	}
	// The agent's arguments are meant for clp run, and would enable tools here.
	program := config.AgentProgram{Client: w.Settings.Agent.Client, Model: w.Settings.Agent.Model}
	command, release, err := w.ResolveCommand(w.Settings.Agent.Command)
	defer release()
	program.Command = command
	if command != "" {
		program.Args = w.Settings.Agent.Args
	}
	if err != nil {
		return response, err
	}
	raw, err := agent.Query(ctx, program, agent.Request{System: templates.AlignPrompt, Prompt: prompt, Schema: templates.AlignSchema, Timeout: w.Settings.Review.Timeout})
	if err == nil {
		err = json.Unmarshal(raw, &response)
	}
	return response, err
}

// promptAgentQuestion asks one question, and saves the answer in the proposal, where the agent reads it.
func (iv *Interview) promptAgentQuestion(questionText, recommended string) (err error) {
	answer, hint := "", ""
	if recommended != "" {
		hint = "Enter for: " + recommended
	}
	for answer == "" {
		if answer, err = iv.Prompter.Input(questionText, hint, ""); err != nil {
			return err
		}
		answer = cmp.Or(answer, recommended)
	}
	return iv.editDraft(func(d *changes.Drafter) error {
		d.RecordAnswer(questionText, answer)
		return nil
	})
}

// proposeDraftTerms proposes the terms of proposal. One that conflicts with the glossary is skipped with a warning.
func (iv *Interview) proposeDraftTerms(proposal *agentDraft) error {
	for _, term := range proposal.Terms {
		iv.Out.Findings(finding.Of(draft.ProposeTerm(iv.Workspace, iv.Name, term)).AsWarnings())
	}
	iv.Out.Line("%s the agent has drafted the contract", terminal.StatusIcon(true))
	return iv.saveAnswer(draftedKey, "")
}
