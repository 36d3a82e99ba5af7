package status

import (
	"slices"
	"strconv"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A Change is one open change's line.
type Change struct {
	Name    string                  `json:"name"`
	Kind    changes.Kind            `json:"kind"`
	Stage   lifecycle.Stage         `json:"stage"`
	Passing int                     `json:"tasks_passing"`
	Tasks   int                     `json:"tasks"`
	Verify  *lifecycle.VerifyStatus `json:"verify"`
	risk.Rating
	Loop     lifecycle.LoopState `json:"loop"`
	Worktree string              `json:"worktree,omitempty"`

	// The fields above are copied from these, which are what the gates act on.
	Snapshot *lifecycle.Snapshot `json:"-"`
	Records  lifecycle.RecordSet `json:"-"`
	State    lifecycle.State     `json:"-"`
}

// Progress is the tasks that pass, as in "2/3", or "" if there are none.
func (c *Change) Progress() string {
	if c.Tasks == 0 {
		return ""
	}
	return strconv.Itoa(c.Passing) + "/" + strconv.Itoa(c.Tasks)
}

// readChanges evaluates the open change with that name, or if name is empty all of them, on all cores.
// waits has the oldest first. A change that cannot be read is in unreadable, and does not hide the others.
func readChanges(w *workspace.Workspace, name string) (open []*Change, waits []lifecycle.Wait, unreadable finding.List, err error) {
	locations, err := w.ListLocations()
	if err != nil {
		return nil, nil, nil, err
	}
	locations = slices.DeleteFunc(locations, func(l *workspace.Location) bool { return name != "" && l.Name != name })
	loader := lifecycle.NewLoader(w)
	loader.HashWorktree = func(checkout project.Checkout, head string) (string, error) {
		if tree := w.WriteWorkingTreeCached(checkout, head); tree != "" {
			return tree, nil
		}
		return w.WriteWorkingTree(checkout)
	}
	waits, err = lifecycle.ListPullRequestWaits(w, name)
	open, waits, unreadable = []*Change{}, append([]lifecycle.Wait{}, waits...), finding.Of(err)
	for _, c := range changes.MapParallel(locations, func(l *workspace.Location) *Change { return readChange(w, loader, l) }) {
		unreadable.Add(c.State.Unreadable...)
		if c.Snapshot != nil {
			open, waits = append(open, c), append(waits, c.State.Waits...)
		}
	}
	slices.SortStableFunc(waits, func(a, b lifecycle.Wait) int { return a.Since.Compare(b.Since) })
	return open, waits, unreadable, nil
}

func readChange(w *workspace.Workspace, loader *lifecycle.Loader, location *workspace.Location) *Change {
	snapshot, err := loader.Load(location)
	if err != nil {
		return &Change{State: lifecycle.State{Unreadable: finding.List{finding.New("unreadable", "%s cannot be read: %v", location.Name, err)}}}
	}
	c := &Change{Name: snapshot.Name, Kind: snapshot.Change.Kind(), Snapshot: snapshot, Records: lifecycle.RecordSet{Loop: lifecycle.LoopNone}}
	if snapshot.IsStarted() {
		c.Worktree, c.Records = snapshot.Worktree.Top, lifecycle.OpenRecords(w, c.Name).ReadAll()
	}
	c.State = lifecycle.EvaluateState(snapshot, c.Records)
	c.Stage, c.Passing, c.Tasks, c.Verify, c.Rating, c.Loop = c.State.Stage, c.State.PassingCount, c.State.TaskCount, c.State.Verify, c.State.Rating, c.Records.Loop
	return c
}
