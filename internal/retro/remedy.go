package retro

import (
	"context"
	"path"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/git"
	"clp/internal/workspace"
)

// A Kind is a category of remedy.
type Kind string

// The kinds of remedy.
const (
	Check       Kind = "check"
	Glossary    Kind = "glossary"
	Spec        Kind = "spec"
	Instruction Kind = "instruction"
)

// RemedyOrder is the order in which remedies are considered. An instruction is last because it is read on every run.
var RemedyOrder = []Kind{Check, Glossary, Spec, Instruction}

// A Remedy is what made a case pass.
type Remedy struct {
	Kind Kind   `json:"kind"`
	What string `json:"what"`
	// WhyNot has the reason for rejecting each kind that precedes Kind.
	WhyNot map[Kind]string `json:"why_not"`
	// Files are those that changed since the case failed.
	Files []string `json:"files"`
	// Before and After are the bytes that the agent must read.
	Before int `json:"bytes_before"`
	After  int `json:"bytes_after"`
	changes.Attribution
}

// A ContextSize is the size in bytes of an agent's context, by source.
type ContextSize struct {
	Prompt       int `json:"prompt"`
	Instructions int `json:"instructions"`
	Skills       int `json:"skills"`
	Intent       int `json:"intent"`
	Glossary     int `json:"glossary"`
	Total        int `json:"total"`
}

func (r ContextSize) countInstructionBytes() int { return r.Prompt + r.Instructions + r.Skills }

// A MeasureFunc computes the context size of a project's files.
type MeasureFunc func(files.Source, changes.Layout) (ContextSize, error)

// SetRemedy closes a retro with a remedy that is in the working files. Its case must now pass every run.
func SetRemedy(ctx context.Context, w *workspace.Workspace, name string, remedy Remedy, measure MeasureFunc) (*Retro, error) {
	r, sandbox, err := openSandbox(w, name)
	if err != nil {
		return nil, err
	}
	defer sandbox.Close()
	if r.Case == nil {
		return nil, finding.New("no-case", "%s has no case that reproduces the failure, and a remedy needs one", r.Name).WithFix("run %s", r.NextCommand()).Refuse()
	}
	if err := remedy.checkReasons(); err != nil {
		return nil, err
	}
	if remedy.Files, err = listChangedFiles(w, r, sandbox.Tree); err != nil {
		return nil, err
	}
	if err := remedy.checkKind(w, w.At(r.Case.Tree), sandbox.Files(), measure); err != nil {
		return nil, err
	}
	stats, err := r.Case.runRepeatedly(ctx, sandbox)
	if err != nil {
		return nil, err
	}
	if stats.Passed < stats.Runs {
		return nil, finding.New("case-fails", "with the remedy the case still fails, in %d of %d runs", stats.Runs-stats.Passed, stats.Runs).
			WithDetail(stats.Output).WithFix("make the remedy work, or undo it and try another").Refuse()
	}
	if err := requirePassingChecks(ctx, sandbox, remedy.Kind, *r.Case); err != nil {
		return nil, err
	}
	if remedy.Attribution, err = workspace.NewAttribution(w.Repo); err != nil {
		return nil, err
	}
	return updateRetro(w, r.Name, func(r *Retro) { r.Remedy = &remedy })
}

// requirePassingChecks refuses checks that fail without an injected fault, since they would detect any fault. Services are not
// available in the sandbox, so with services it applies only to a case that runs the checks itself.
func requirePassingChecks(ctx context.Context, sandbox *Sandbox, kind Kind, c Case) error {
	const runChecks = "clp parts checks"
	if !strings.Contains(c.Run, runChecks) && (kind != Check || len(sandbox.Settings.Services) > 0) {
		return nil
	}
	stats, err := Case{Run: runChecks}.runRepeatedly(ctx, sandbox)
	if err != nil || stats.Passed > 0 {
		return err
	}
	return finding.New("checks-broken", "the checks fail even without the case's fault, so its pass shows nothing").
		WithDetail(stats.Output).WithFix("fix the check or the code, until %s passes", runChecks).Refuse()
}

func (r Remedy) checkReasons() error {
	var findings finding.List
	for _, higher := range RemedyOrder[:slices.Index(RemedyOrder, r.Kind)] {
		if strings.TrimSpace(r.WhyNot[higher]) == "" {
			findings.Add(finding.New("ladder", "%s comes before %s, and no reason is given against it", higher, r.Kind).WithFix("give --not-%s TEXT", higher))
		}
	}
	return findings.Refuse()
}

// listChangedFiles lists the files that differ between r.Case.Tree and tree. It refuses if an existing case file changed.
func listChangedFiles(w *workspace.Workspace, r *Retro, tree string) (names []string, err error) {
	retryHint := "undo the remedy, and run clp retro case " + r.Name + " again"
	if id, _ := w.Git.ResolveTree(r.Case.Tree); id == "" {
		return nil, finding.New("case-stale", "this clone lacks the files with which the case failed").WithFix("%s", retryHint).Refuse()
	}
	edits, err := w.Git.Diff(r.Case.Tree, tree, git.NoRenames)
	for _, edit := range edits {
		switch name := w.ToProjectPath(edit.Path()); {
		case strings.HasPrefix(name, getCasesDir(w)+"/") && edit.OldPath != "":
			return nil, finding.New("case-edited", "a case's file has changed since the case failed, so a pass would show nothing").At(name, 0).
				WithFix("restore it, or %s", retryHint).Refuse()
		case !strings.HasPrefix(name, GetDirectory(w)+"/") && !strings.HasPrefix(name, getCasesDir(w)+"/"):
			names = append(names, name)
		}
	}
	return names, err
}

// checkKind refuses a remedy whose changed files do not match r.Kind, and sets r.Before and r.After.
func (r *Remedy) checkKind(w *workspace.Workspace, before, after files.Source, measure MeasureFunc) error {
	old, err := measure(before, w.Layout)
	if err != nil {
		return err
	}
	current, err := measure(after, w.Layout)
	if err != nil {
		return err
	}
	r.Before, r.After = old.Total, current.Total
	if added := current.countInstructionBytes() - old.countInstructionBytes(); added > 0 && r.Kind != Instruction {
		return finding.New("remedy-kind", "instructions have grown by %d bytes since the case failed", added).
			WithFix("undo that, or give --kind instruction with a reason for each step down").Refuse()
	}
	if !slices.ContainsFunc(r.Files, func(name string) bool { return r.Kind.includesFile(w.Layout, name) }) {
		return finding.New("remedy-kind", "no file of a remedy of the kind %s has changed since the case failed", r.Kind).
			WithFix("make the remedy in the base's working files first").Refuse()
	}
	return nil
}

// includesFile reports whether the file name can be part of a remedy of kind k.
func (k Kind) includesFile(layout changes.Layout, name string) bool {
	switch k {
	case Glossary:
		return name == layout.GlossaryFile()
	case Spec:
		return strings.HasPrefix(name, layout.SpecsDir()+"/") || strings.HasPrefix(name, layout.ChangesDir()+"/")
	case Check:
		return !layout.ContainsPath(name) && path.Ext(name) != ".md"
	}
	return true
}
