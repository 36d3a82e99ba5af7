package draft

import (
	"clp/backlog"
	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// AddToBacklog adds a todo requirement to the backlog, and returns its row.
func AddToBacklog(w *workspace.Workspace, boundary, name, body string) (row backlog.Row, err error) {
	err = editBacklog(w, func(t *changes.Tree, current *backlog.Backlog) ([]byte, error) {
		block, err := t.NewRequirement(boundary, name, body)
		if err != nil {
			return nil, err
		}
		row = backlog.Row{Name: block.Name, Boundary: t.CanonicalBoundary(boundary), State: backlog.Todo}
		return current.Apply([]backlog.Move{{To: row, Body: block.Text()}})
	})
	return row, err
}

// AddNote appends note to the backlog's notes. A note added in a change's worktree lands with that change.
func AddNote(w *workspace.Workspace, note string) error {
	note = markdown.Escape(text.OneLine(note))
	if note == "" {
		return finding.New("usage", "the note is empty").WithFix("run clp backlog note TEXT").Invalid()
	}
	if change := w.CurrentCheckout.Change(); change != "" {
		note += " (" + change + ")"
	}
	return editBacklog(w, func(_ *changes.Tree, current *backlog.Backlog) ([]byte, error) { return current.Apply(nil, note) })
}

func editBacklog(w *workspace.Workspace, edit func(*changes.Tree, *backlog.Backlog) ([]byte, error)) error {
	return write.EditFiles(w, w.CurrentCheckout, "an edit to the backlog", func(t *changes.Tree) (files.Edits, error) {
		current, err := t.Backlog()
		if err != nil {
			return nil, err
		}
		content, err := edit(t, current)
		if err == nil {
			_, err = backlog.Parse(t.Keywords, current.File(), content) // never write what could not be read back
		}
		return files.Edits{current.File(): content}, err
	})
}
