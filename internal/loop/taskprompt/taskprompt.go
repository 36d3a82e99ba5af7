// Package taskprompt reads and renders the prompt that gives an agent its task.
package taskprompt

import (
	"slices"
	"strings"
	"text/template"

	"clp/changes"
	"clp/internal/agent"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/templates"
)

// GetOverridePath returns the path at which a project overrides the prompt or some of its passages.
func GetOverridePath(root string) string { return root + "/prompts/task.md" }

// A Prompt is the built-in template with a project's overrides applied.
type Prompt struct {
	file     string
	template *template.Template
}

// Data is the input of the template.
type Data struct {
	Change, Root                           string
	Intent, Terms, Contract, Plan, Failure string
	Checks                                 []config.Check
	// Task is nil when only a failure is left. It is the Number-th of Count.
	Task          *changes.Task
	Number, Count int
}

// Read reads the prompt from a project's files, which for a run are the base's.
func Read(source files.Source, root string) (*Prompt, error) {
	p := &Prompt{file: GetOverridePath(root)}
	fenced := func(content string) string { return markdown.WrapInFence("", strings.TrimSpace(content)) }
	p.template = template.Must(template.New(p.file).Funcs(template.FuncMap{"fenced": fenced}).Parse(templates.TaskPrompt))
	overrides, err := ReadText(source, p.file)
	if err != nil {
		return nil, err
	}
	if _, err := p.template.Parse(overrides); err != nil {
		return nil, p.newTemplateError(err)
	}
	return p, nil
}

// ReadText returns the decoded, normalized content of the file name in source.
func ReadText(source files.Source, name string) (string, error) {
	raw, err := source.Read(name)
	if err != nil {
		return "", err
	}
	content, err := text.Decode(name, raw)
	return text.Normalize(content), err
}

var templateAction = text.Pattern(`(?s)\{\{.*?\}\}`)

// FindSignature returns the longest literal text of passage, which identifies it in a rendered prompt, or "" if it has none.
func (p *Prompt) FindSignature(passage string) (signature string) {
	for _, literal := range templateAction().Split(p.template.Lookup(passage).Root.String(), -1) {
		literal = strings.TrimSpace(literal)
		if len(literal) > len(signature) {
			signature = literal
		}
	}
	return signature
}

func (p *Prompt) newTemplateError(err error) error {
	return finding.New("prompt-template", "%v", err).At(p.file, 0).WithFix("fix the template, and commit it on the base branch").Invalid()
}

// Passages returns the names of the passages that can be switched off, in order of name.
func (p *Prompt) Passages() []string {
	var names []string
	for _, passage := range p.template.Templates() {
		if passage.Name() != p.file {
			names = append(names, passage.Name())
		}
	}
	slices.Sort(names)
	return names
}

// Size returns the total size of the template's passages.
func (p *Prompt) Size() (size int) {
	for _, passage := range p.template.Templates() {
		size += len(passage.Root.String())
	}
	return size
}

// ClearDisabledPassages empties the passages that a trial has disabled.
func (p *Prompt) ClearDisabledPassages() {
	for _, name := range p.Passages() {
		if agent.IsPartDisabled(name) {
			template.Must(p.template.New(name).Parse(`{{""}}`)) // an empty body would replace nothing
		}
	}
}

// Render executes the template with data.
func (p *Prompt) Render(data Data) (string, error) {
	var out strings.Builder
	if err := p.template.Execute(&out, data); err != nil {
		return "", p.newTemplateError(err)
	}
	return out.String(), nil
}
