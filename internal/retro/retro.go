// Package retro records retrospectives: the cause of a failure, a case that
// reproduces it, and the cheapest remedy that makes the case pass.
package retro

import (
	"path"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/storage"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
	"clp/internal/workspace/write"
)

// A Retro is the retrospective of a group of similar failures.
type Retro struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Attribution records who opened the retro, and when.
	changes.Attribution
	Failures []Failure `json:"failures"`
	Cause    string    `json:"cause,omitempty"`
	Case     *Case     `json:"case,omitempty"`
	Remedy   *Remedy   `json:"remedy,omitempty"`
	// Dismissed is set if a person closed it with no remedy.
	Dismissed *Dismissal `json:"dismissed,omitempty"`
}

// A Dismissal is a person's decision to change nothing.
type Dismissal struct {
	changes.Attribution
	Why string `json:"why"`
}

// IsClosed reports whether r has a remedy or a dismissal.
func (r Retro) IsClosed() bool { return r.Remedy != nil || r.Dismissed != nil }

// Causes returns the recorded causes, one a line.
func (r Retro) Causes() []string {
	return strings.FieldsFunc(r.Cause, func(c rune) bool { return c == '\n' })
}

// NextCommand returns the next command for an open retro, or "".
func (r Retro) NextCommand() string {
	switch {
	case r.IsClosed():
		return ""
	case r.Cause == "":
		return "clp retro cause " + r.Name + " TEXT"
	case r.Case == nil:
		return "clp retro case " + r.Name + " --run COMMAND"
	}
	return "clp retro remedy " + r.Name + " --kind check --what TEXT"
}

// GetDirectory is the directory of the retros.
func GetDirectory(w *workspace.Workspace) string { return w.Root + "/retros" }

func getRecordPath(w *workspace.Workspace, name string) string {
	return GetDirectory(w) + "/" + name + ".json"
}

// FindCheckout returns the checkout that contains the retros and the parts registry. It avoids a change's worktree, where they would
// count as that change's edits.
func FindCheckout(w *workspace.Workspace) (project.Checkout, error) {
	if !w.CurrentCheckout.OnChangeBranch() {
		return w.CurrentCheckout, nil
	}
	checkouts, err := w.ListCheckouts()
	for _, matches := range []func(project.Checkout) bool{
		func(c project.Checkout) bool { return c.Branch == w.Settings.Base },
		func(c project.Checkout) bool { return !c.OnChangeBranch() },
	} {
		if i := slices.IndexFunc(checkouts, matches); i >= 0 {
			return checkouts[i], nil
		}
	}
	return w.CurrentCheckout, err
}

// ListAll returns every retro, oldest first.
func ListAll(w *workspace.Workspace) ([]Retro, error) {
	checkout, err := FindCheckout(w)
	if err != nil {
		return nil, err
	}
	return readRetros(checkout.Files(), GetDirectory(w))
}

func readRetros(source files.Source, dir string) ([]Retro, error) {
	entries, err := source.List(dir)
	retros := []Retro{}
	for _, entry := range entries {
		if name, isRecord := strings.CutSuffix(entry.Name, ".json"); isRecord && !entry.Dir && changes.CheckName(name) == nil {
			r, err := codec.Read[Retro](source, path.Join(dir, entry.Name))
			if r == nil {
				return nil, err
			}
			r.Name = name
			retros = append(retros, *r)
		}
	}
	slices.SortStableFunc(retros, func(a, b Retro) int { return a.At.Compare(b.At) })
	return retros, err
}

// ListOpen returns the retros that have neither a remedy nor a dismissal, oldest first.
func ListOpen(w *workspace.Workspace) ([]Retro, error) {
	retros, err := ListAll(w)
	return slices.DeleteFunc(retros, Retro.IsClosed), err
}

// Find returns the retro of that name.
func Find(w *workspace.Workspace, name string) (*Retro, error) {
	retros, err := ListAll(w)
	if err != nil {
		return nil, err
	}
	return findByName(retros, name)
}

func findByName(retros []Retro, name string) (*Retro, error) {
	var names []string
	for i, r := range retros {
		if text.Same(r.Name, name) {
			return &retros[i], nil
		}
		names = append(names, r.Name)
	}
	return nil, finding.New("no-retro", "there is no retro named %q", name).WithFix("%s", text.Suggest(name, names, "clp retro lists them")).Invalid()
}

// writeRetros saves the retros that plan returns. plan receives all retros, and runs under the write lock.
func writeRetros(w *workspace.Workspace, plan func([]Retro) ([]Retro, error)) error {
	checkout, err := FindCheckout(w)
	if err != nil {
		return err
	}
	return write.EditFiles(w, checkout, "a retro", func(tree *changes.Tree) (files.Edits, error) {
		retros, err := readRetros(tree.Source, GetDirectory(w))
		if err == nil {
			retros, err = plan(retros)
		}
		edits := files.Edits{}
		for _, r := range retros {
			edits[getRecordPath(w, r.Name)] = storage.EncodeMasked(r)
			r.copyScreenshots(w, edits)
		}
		return edits, err
	})
}

// copyScreenshots adds to edits the screenshots that still exist in the changes' local records, which a landing deletes.
func (r Retro) copyScreenshots(w *workspace.Workspace, edits files.Edits) {
	for _, failure := range r.Failures {
		for _, name := range failure.Screenshots {
			if image, _ := files.NewDir(lifecycle.OpenRecords(w, failure.Change).Directory()).Read(name); image != nil && path.Dir(name) == changes.ScreenshotsDir {
				edits[GetDirectory(w)+"/"+name] = image
			}
		}
	}
}

// updateRetro applies modify to the open retro name, and saves it.
func updateRetro(w *workspace.Workspace, name string, modify func(*Retro)) (r *Retro, err error) {
	err = writeRetros(w, func(retros []Retro) ([]Retro, error) {
		if r, err = findByName(retros, name); err != nil {
			return nil, err
		}
		if err := r.requireOpen(); err != nil {
			return nil, err
		}
		modify(r)
		return []Retro{*r}, nil
	})
	return r, err
}

func (r Retro) requireOpen() error {
	if r.IsClosed() {
		return finding.New("retro-closed", "the retro %s is closed", r.Name).WithFix("a new failure opens a new one: clp retro open CHANGE").Refuse()
	}
	return nil
}

// SetCause records why the failures happened. An earlier cause is kept.
func SetCause(w *workspace.Workspace, name, cause string) (*Retro, error) {
	return updateRetro(w, name, func(r *Retro) {
		if causes := r.Causes(); !slices.Contains(causes, cause) {
			r.Cause = strings.Join(append(causes, cause), "\n")
		}
	})
}

// Dismiss closes a retro with no remedy.
func Dismiss(w *workspace.Workspace, decider actor.Actor, name, reason string) (*Retro, error) {
	attribution, err := workspace.AttributeDecision(w.Repo, decider)
	if err != nil {
		return nil, err
	}
	return updateRetro(w, name, func(r *Retro) { r.Dismissed = &Dismissal{attribution, reason} })
}
