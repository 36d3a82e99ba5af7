package lifecycle

import (
	"slices"
	"strings"
	"time"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
)

// A TaskState is a task's recorded state. It is never the proof.
type TaskState string

// The states.
const (
	NotStarted TaskState = "not_started"
	Active     TaskState = "active"
	Blocked    TaskState = "blocked"
	Passing    TaskState = "passing"
)

// TaskEvidence is what verify saw when a task came to pass.
type TaskEvidence struct {
	Commit string `json:"commit"`
	// Tree holds the files that were tested, committed or not.
	Tree   string    `json:"tree"`
	Result string    `json:"result"`
	At     time.Time `json:"at"`
}

// A Feature is a task with its state.
type Feature struct {
	changes.Task
	State    TaskState     `json:"state"`
	Evidence *TaskEvidence `json:"evidence"`
	Blocker  string        `json:"blocker"`
}

// Progress is a change's feature list.
type Progress struct {
	Tasks []Feature `json:"tasks"`
}

// Count returns how many tasks are in a state.
func (p *Progress) Count(state TaskState) int {
	n := 0
	for _, feature := range p.Tasks {
		if feature.State == state {
			n++
		}
	}
	return n
}

// Activated counts the tasks that were ever started.
func (p *Progress) Activated() int { return len(p.Tasks) - p.Count(NotStarted) }

// First returns the first task in a state, or nil.
func (p *Progress) First(state TaskState) *Feature {
	if i := slices.IndexFunc(p.Tasks, func(f Feature) bool { return f.State == state }); i >= 0 {
		return &p.Tasks[i]
	}
	return nil
}

// Find returns the task with that id or title. With neither it returns the first in the usual state.
func (p *Progress) Find(query string, usual TaskState) (*Feature, error) {
	if query == "" && p.First(usual) != nil {
		return p.First(usual), nil
	}
	var matches []*Feature
	for i, feature := range p.Tasks {
		if strings.EqualFold(feature.ID, query) || text.Same(feature.Title, query) {
			matches = append(matches, &p.Tasks[i])
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case query == "":
		return nil, finding.New("task-move", "no task is %s", usual).WithFix("run clp task list").Refuse()
	}
	return nil, finding.New("no-task", "%q does not name exactly one task", query).WithFix("use an id from clp task list").Invalid()
}

// Allow refuses a move that the task's state, or another active task, rules out.
func (p *Progress) Allow(f *Feature, to TaskState) error {
	from := map[TaskState][]TaskState{Active: {NotStarted, Blocked}, Passing: {Active}, Blocked: {Active}}[to]
	if !slices.Contains(from, f.State) {
		fix := "run clp task start " + f.ID + " first"
		if f.State == Passing || f.State == to {
			fix = "run clp task list; a passing task becomes active again only when its proof breaks"
		}
		return finding.New("task-move", "task %s is %s, and cannot become %s", f.ID, f.State, to).WithFix("%s", fix).Refuse()
	}
	if other := p.First(Active); to == Active && other != nil {
		return finding.New("task-active", "task %s (%s) is still active", other.ID, other.Title).
			WithFix("finish it with clp task done, or say what stops it with clp task block --blocker TEXT").Refuse()
	}
	return nil
}

// Move changes a task's state by the rules. Passing takes evidence, and Blocked a blocker.
func (p *Progress) Move(f *Feature, to TaskState, evidence *TaskEvidence, blocker string) error {
	if to == Blocked && strings.TrimSpace(blocker) == "" {
		return finding.New("no-blocker", "a blocked task needs a blocker").WithFix("say what stops it: clp task block --blocker TEXT").Invalid()
	}
	if err := p.Allow(f, to); err != nil {
		return err
	}
	f.State, f.Evidence, f.Blocker = to, evidence, blocker
	return nil
}

// ReadProgress returns the tasks with their recorded states. A record that was
// edited by hand counts for nothing, and comes back as a warning.
func (r Records) ReadProgress(tasks []changes.Task) (*Progress, finding.List) {
	recorded, err := r.progress().Load()
	return joinProgress(recorded, tasks), finding.Of(err).AsWarnings()
}

// joinProgress gives each task its state in recorded, which may be nil. An amended task starts again.
func joinProgress(recorded *Progress, tasks []changes.Task) *Progress {
	known := map[string]Feature{}
	if recorded != nil {
		for _, feature := range recorded.Tasks {
			known[feature.ID] = feature
		}
	}
	p := &Progress{Tasks: make([]Feature, len(tasks))}
	for i, task := range tasks {
		feature, found := known[task.ID]
		if !found || feature.Fingerprint() != task.Fingerprint() {
			feature = Feature{State: NotStarted}
		}
		feature.Task = task
		p.Tasks[i] = feature
	}
	return p
}

// UpdateProgress changes the recorded states under their lock.
func (r Records) UpdateProgress(tasks []changes.Task, change func(*Progress) error) error {
	unlock, err := r.progress().Lock()
	if err != nil {
		return err
	}
	defer unlock()
	p, _ := r.ReadProgress(tasks)
	if err := change(p); err != nil {
		return err
	}
	return r.progress().Save(*p)
}
