// Package parts lists the system's parts with what each assumes of the model,
// and finds by trial those that are no longer needed.
package parts

import (
	"cmp"
	"slices"

	"clp/changes"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/loop/taskprompt"
	"clp/internal/retro"
	"clp/internal/text"
	"clp/internal/workspace"
)

// A Kind is a category of part.
type Kind string

// The kinds.
const (
	Judge    Kind = "judge"
	Check    Kind = "check"
	Hook     Kind = "hook"
	Prompt   Kind = "prompt"
	Reviewer Kind = "reviewer"
)

// A Part is a component that compensates for an assumed limitation of the model.
type Part struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind,omitempty"`
	// Assumes completes "the model cannot ...".
	Assumes   string `json:"assumes,omitempty"`
	Permanent bool   `json:"permanent"`
	BuiltIn   bool   `json:"built_in,omitempty"`
	// File contains a custom part. Text is the passage or the hook's command in it; without Text the part is the whole file.
	File string `json:"file,omitempty"`
	Text string `json:"text,omitempty"`
	// Since is when the part was added or last decided on.
	Since Assessment `json:"since,omitzero"`
	// Due is the reason that a temporary part needs a new decision, or is empty.
	Due string `json:"due,omitempty"`
}

// A Assessment records when, and for which model, a part was last considered necessary.
type Assessment struct {
	changes.Attribution
	Model string `json:"model"`
	// Decision and Why are set once a person has decided.
	Decision Decision `json:"decision,omitempty"`
	Why      string   `json:"why,omitempty"`
}

// A Decision is a person's answer to a part that is due.
type Decision string

// The decisions.
const (
	Keep   Decision = "keep"
	Remove Decision = "remove"
)

// A registry stores the custom parts, and a person's entries for the others.
type registry struct {
	Parts []Part `json:"parts"`
}

// GetRegistryPath returns the path of the registry.
func GetRegistryPath(w *workspace.Workspace) string { return w.Root + "/parts.json" }

// List returns every part: the built-in ones, the checks, and the custom ones.
func List(w *workspace.Workspace) ([]Part, error) {
	checkout, err := retro.FindCheckout(w)
	if err != nil {
		return nil, err
	}
	stored, err := codec.Read[registry](checkout.Files(), GetRegistryPath(w))
	if err != nil {
		return nil, err
	}
	origins, err := readOrigins(w)
	if err != nil {
		return nil, err
	}
	prompt, err := taskprompt.Read(checkout.Files(), w.Root)
	if err != nil {
		return nil, err
	}
	parts := listConfiguredParts(w.Settings, prompt)
	for i := range parts {
		parts[i].Since = origins.lookupSince(parts[i])
	}
	for _, entry := range cmp.Or(stored, &registry{}).Parts {
		if i := indexOf(parts, entry.Name); i >= 0 {
			parts[i].applyEntry(entry)
		} else if entry.File != "" && !entry.isRemovedFrom(checkout.Files()) {
			parts = append(parts, entry)
		}
	}
	for i := range parts {
		parts[i].Due = parts[i].getDueReason(DescribeModel(w.Settings), codec.Now())
	}
	return parts, nil
}

func (p Part) isRemovedFrom(source files.Source) bool {
	_, readErr := p.readFile(source)
	return p.Since.Decision == Remove && readErr != nil
}

// applyEntry applies the registry's entry to a check or a built-in part.
func (p *Part) applyEntry(entry Part) {
	p.Since = entry.Since
	if !p.BuiltIn && entry.Assumes != "" {
		p.Assumes, p.Permanent = entry.Assumes, entry.Permanent
	}
}

// ListDue returns the temporary parts that need a person's decision.
func ListDue(w *workspace.Workspace) ([]Part, error) {
	parts, err := List(w)
	return slices.DeleteFunc(parts, func(p Part) bool { return p.Due == "" }), err
}

func indexOf(parts []Part, name string) int {
	return slices.IndexFunc(parts, func(p Part) bool { return text.Same(p.Name, name) })
}

// findPart returns the part of that name.
func findPart(parts []Part, name string) (Part, error) {
	if i := indexOf(parts, name); i >= 0 {
		return parts[i], nil
	}
	var names []string
	for _, part := range parts {
		names = append(names, part.Name)
	}
	return Part{}, finding.New("no-part", "there is no part named %q", name).WithFix("%s", text.Suggest(name, names, "clp parts lists them")).Invalid()
}
