// Package evaluation runs a screen evaluator, which receives only the contract and the app's URL.
package evaluation

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/runner/services"
	"clp/internal/runner/steps"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/spec"
	"clp/templates"
)

// A request is the evaluator's only input.
type request struct {
	// Instructions is the evaluator's skill, so that an agent can take the request as its prompt.
	Instructions string            `json:"instructions"`
	URL          string            `json:"url"`
	Contract     string            `json:"contract"`
	Scenarios    []scenarioRequest `json:"scenarios"`
}

type scenarioRequest struct {
	ID    string      `json:"id"`
	Title string      `json:"title"`
	Text  string      `json:"text"`
	Steps []spec.Step `json:"steps"`
}

func newRequest(s *lifecycle.Snapshot) request {
	skill, _ := templates.Skills.ReadFile("skills/evaluator/SKILL.md")
	r := request{Instructions: string(skill)}
	for _, delta := range s.Change.Deltas {
		r.Contract += text.Normalize(delta.Doc.Text) + "\n"
	}
	if r.Contract == "" {
		r.Contract = s.Change.Proposal.WithoutInterview()
	}
	for _, task := range s.Tasks() {
		behavior := text.Normalize(task.Behavior)
		r.Scenarios = append(r.Scenarios, scenarioRequest{task.ID, text.Normalize(task.Title), behavior, s.Spec.Keywords.ParseSteps(behavior)})
	}
	if len(r.Scenarios) == 0 { // a change that only removes or renames has no scenarios, but is still evaluated
		r.Scenarios = []scenarioRequest{{spec.ID("", "", s.Name), s.Name, strings.Join(s.Merge().Summary(), "\n"), []spec.Step{}}}
	}
	return r
}

// Run evaluates the screens of the commit s.Head, and records the result.
func Run(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, progress func(string)) (*lifecycle.Evaluation, error) {
	digest, err := s.DigestReview()
	if err != nil {
		return nil, err
	}
	ui := s.Settings.UI
	record := &lifecycle.Evaluation{Status: lifecycle.EvaluationPassed, Digest: digest, Threshold: ui.Threshold, By: ui.Evaluator, At: codec.Now()}
	progress("starting the app in a fresh checkout")
	err = withApp(ctx, w, s, func(address string) (err error) {
		progress("running the evaluator")
		record.Scenarios, err = runEvaluator(ctx, w, s, address)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(record.ListFailed()) > 0 {
		record.Status = lifecycle.EvaluationFailed
	}
	return record, lifecycle.OpenRecords(w, s.Name).AddEvaluation(record)
}

// withApp serves the change's commit on the change's ports while callback runs.
func withApp(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, callback func(address string) error) error {
	ui, appServices := s.Settings.UI, slices.Clone(s.Settings.Services)
	if strings.TrimSpace(ui.Run) != "" {
		appServices = append(appServices, config.Service{Name: "ui.run", Run: ui.Run, URL: ui.URL})
	}
	if len(appServices) == 0 {
		return finding.New("no-app", "cannot start the app: neither ui.run nor services is set").At(config.FileName, 0).
			WithFix("set ui.run to a command that serves it on $CLP_PORT, and commit that on %s", s.Settings.Base).Invalid()
	}
	unlock, err := lifecycle.OpenRecords(w, s.Name).LockRuns()
	if err != nil {
		return err
	}
	defer unlock()
	return w.WithScratchCheckout(ctx, s.Name, s.Head, func(scratch project.Checkout, vars []string) error {
		address, err := steps.Expand(ui.URL, vars)
		if err != nil {
			return finding.New("settings", "ui.url is invalid: %s", err).At(config.FileName, 0).WithFix("write it as in http://127.0.0.1:${CLP_PORT}/").Invalid()
		}
		stop, err := services.Start(ctx, appServices, scratch.Dir, vars)
		if err != nil {
			return err
		}
		defer stop()
		return callback(address)
	})
}

// runEvaluator runs ui.evaluator in an empty directory, and stores the screenshots that it writes there.
func runEvaluator(ctx context.Context, w *workspace.Workspace, s *lifecycle.Snapshot, address string) ([]lifecycle.ScenarioScore, error) {
	command, release, err := w.ResolveCommand(s.Settings.UI.Evaluator)
	defer release()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "clp-evaluator-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	evaluatorRequest := newRequest(s)
	evaluatorRequest.URL = address
	input, _ := json.MarshalIndent(evaluatorRequest, "", "  ")
	result, err := proc.Run(ctx, proc.Command{Args: proc.ShellArgs(command), Dir: dir, Stdin: bytes.NewReader(input), Timeout: s.Settings.UI.Timeout,
		Env: []string{"CLP_URL=" + address, actor.StartedByClp + "=evaluator"}, Unset: []string{"OLDPWD", "CLP_CHANGE"}})
	if err != nil {
		return nil, err
	}
	if !result.OK() {
		return nil, newResponseError(s, "it "+result.DescribeExit()+"\n"+text.Tail(result.Output(), 15))
	}
	scenarios, screenshots, err := parseResponse(result.Stdout, dir, evaluatorRequest.Scenarios)
	if err != nil {
		return nil, newResponseError(s, err.Error())
	}
	return scenarios, screenshots.Write(lifecycle.OpenRecords(w, s.Name).Directory())
}

func newResponseError(s *lifecycle.Snapshot, problem string) error {
	return finding.New("evaluator-answer", "the evaluator %s returned no valid response", s.Settings.UI.Evaluator).WithDetail(strings.TrimSpace(problem)).
		WithFix(`it must print {"scenarios":[{"id","score","note","screenshots"}]}; fix it and run clp land %s`, s.Name).Refuse()
}
