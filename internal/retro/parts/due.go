package parts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"clp/internal/config"
	"clp/internal/storage"
	"clp/internal/workspace"
)

// DescribeModel names the configured model, or is empty if there is no agent.
func DescribeModel(settings *config.Settings) string {
	agent := settings.Agent
	tokens := []string{cmp.Or(agent.Client, agent.Command), agent.Model}
	for i, arg := range agent.Args {
		if model, given := strings.CutPrefix(arg, "--model="); given {
			tokens = append(tokens, model)
		} else if i > 0 && (agent.Args[i-1] == "--model" || agent.Args[i-1] == "-m") {
			tokens = append(tokens, arg)
		}
	}
	return strings.Join(strings.Fields(strings.Join(tokens, " ")), " ")
}

const monthsInQuarter = 3

func (p Part) getDueReason(model string, now time.Time) string {
	switch since := p.Since; {
	case p.Permanent:
		return ""
	case since.Model != "" && model != "" && since.Model != model:
		return "the model changed from " + since.Model + " to " + model
	case !since.At.IsZero() && !now.Before(since.At.AddDate(0, monthsInQuarter, 0)):
		return "a quarter has passed since " + since.At.Format(time.DateOnly)
	}
	return ""
}

// origins records when clp was adopted and each check was added, and for which model.
type origins struct {
	// Settings is the id of the clp.yaml whose history this is.
	Settings string                `json:"settings"`
	Adopted  Assessment            `json:"adopted"`
	Checks   map[string]Assessment `json:"checks"`
}

func (o *origins) lookupSince(p Part) Assessment {
	since := o.Adopted
	if added, found := o.Checks[p.Name]; found {
		since = added
	}
	since.Model = cmp.Or(since.Model, o.Adopted.Model)
	return since
}

const originsFile = "part-origins.json"

// readOrigins walks the history of the settings only when they have changed.
func readOrigins(w *workspace.Workspace) (*origins, error) {
	found := &origins{Checks: map[string]Assessment{}}
	if !w.Adopted {
		return found, nil
	}
	var err error
	if found.Settings, err = w.At(w.BaseTip).ID(config.FileName); err != nil {
		return nil, err
	}
	if cached, _ := storage.Load[origins](w.Cache(), originsFile); cached != nil && cached.Settings == found.Settings {
		return cached, nil
	}
	commits, err := w.Git.ListPathCommits(w.BaseTip, w.ToRepositoryPath(config.FileName))
	if err != nil {
		return nil, err
	}
	for _, commit := range slices.Backward(commits) {
		if raw, _ := w.At(commit.ID).Read(config.FileName); raw != nil {
			if settings, err := config.Parse(raw); err == nil {
				found.recordSettings(settings, commit.Time.UTC())
			}
		}
	}
	_ = storage.Save(w.Cache(), originsFile, found) // the cache only saves time
	return found, nil
}

func (o *origins) recordSettings(settings *config.Settings, at time.Time) {
	since := Assessment{At: at, Model: DescribeModel(settings)}
	if o.Adopted.At.IsZero() {
		o.Adopted = since
	}
	o.Adopted.Model = cmp.Or(o.Adopted.Model, since.Model)
	for _, check := range settings.Checks {
		if _, existing := o.Checks[getCheckPartName(check)]; !existing {
			o.Checks[getCheckPartName(check)] = since
		}
	}
}
