package stopgate

import (
	"clp/internal/lifecycle"
	"clp/internal/text"
	"clp/internal/workspace"
)

// BlockTask marks the task that query names, or else the active one, as blocked, and hands the change over.
// If there is no such task, the whole change is blocked, and the returned task has no id.
func BlockTask(w *workspace.Workspace, s *lifecycle.Snapshot, query, blocker string) (*lifecycle.Feature, error) {
	task := &lifecycle.Feature{State: lifecycle.Active}
	if err := lifecycle.OpenRecords(w, s.Name).UpdateProgress(s.Tasks(), func(p *lifecycle.Progress) (err error) {
		if query != "" || p.First(lifecycle.Active) != nil {
			if task, err = p.Find(query, lifecycle.Active); err != nil {
				return err
			}
		}
		return p.Move(task, lifecycle.Blocked, nil, blocker)
	}); err != nil {
		return nil, err
	}
	record := lifecycle.Handoff{Change: s.Name, Task: task.ID, Cause: lifecycle.CauseBlocked, Blocker: blocker, Reason: "blocked: " + text.OneLine(blocker)}
	if last, _ := lifecycle.OpenRecords(w, s.Name).Verification(false).Load(); last != nil && last.Tree == s.Working.Tree {
		record.Failure = last.Findings.Errors()
	}
	_, err := HandOver(w, record)
	return task, err
}

// StartTask makes a task the active one. Work has resumed, so an earlier block no longer lets an agent stop.
func StartTask(w *workspace.Workspace, s *lifecycle.Snapshot, query string) (task *lifecycle.Feature, err error) {
	if err := lifecycle.OpenRecords(w, s.Name).UpdateProgress(s.Tasks(), func(p *lifecycle.Progress) (err error) {
		if task, err = p.Find(query, lifecycle.NotStarted); err != nil {
			return err
		}
		return p.Move(task, lifecycle.Active, nil, "")
	}); err != nil {
		return nil, err
	}
	return task, lifecycle.OpenRecords(w, s.Name).CloseHandoff()
}
