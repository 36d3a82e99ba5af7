package changes

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"clp/internal/files"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/spec"
	"clp/templates"
)

// A Drafter edits one change in memory, and accumulates the edits for its caller to write in one transaction.
type Drafter struct {
	// Tree and Change reflect the edits so far.
	Tree   *Tree
	Change *Change

	Name, Language string
	// Original is the tree before any edit.
	Original *Tree
	// Edits is the accumulated result.
	Edits files.Edits
}

// ApplyEdits adds edits to d.Edits, and reloads d.Tree and d.Change.
func (d *Drafter) ApplyEdits(edits files.Edits) {
	maps.Copy(d.Edits, edits)
	d.Tree = d.Original.WithEdits(d.Edits)
	d.Change = d.Tree.FindChange(d.Name)
}

// WriteFile replaces one file of the change's directory.
func (d *Drafter) WriteFile(name string, content []byte) {
	d.ApplyEdits(files.Edits{d.Change.File(name): content})
}

// SetField writes value to a field of the proposal, escaping Markdown structure. An empty value is ignored.
func (d *Drafter) SetField(field Field, value string) { d.setMarkdown(field, markdown.Escape(value)) }

func (d *Drafter) setMarkdown(field Field, value string) {
	if value == "" {
		return
	}
	if d.Change.Proposal.doc == nil {
		d.WriteFile(ProposalFile, []byte("# "+d.Name+"\n"))
	}
	d.WriteFile(ProposalFile, d.Change.Proposal.withField(field, value, d.Language))
}

// SetKind sets the change's kind, and creates the files that the kind requires.
func (d *Drafter) SetKind(kind Kind) {
	d.SetField(FieldKind, string(kind))
	_, hasOptions := d.Change.Contract[OptionsFile]
	if (kind == Small || kind == Explore) && len(d.Change.Deltas) == 0 && !hasOptions && path.Base(d.Tree.Root) == "openspec" {
		d.WriteFile(OptionsFile, []byte("schema: spec-driven\nskip_specs: true\n")) // OpenSpec otherwise rejects a change without deltas
	}
	if _, hasDesign := d.Change.Contract[DesignFile]; kind == Large && !hasDesign {
		d.WriteFile(DesignFile, templates.Scaffold(d.Language, DesignFile))
	}
}

// SetBug sets the proof of a small change: a reproduction test if bug is true, and refactoring otherwise.
func (d *Drafter) SetBug(bug bool) {
	if bug {
		d.SetField(FieldProof, ProofBug)
	} else {
		d.SetField(FieldProof, ProofRefactoring)
	}
}

// SetScope sets the globs of the paths that the change may modify.
func (d *Drafter) SetScope(globs []string) {
	items := make([]string, len(globs))
	for i, glob := range globs {
		items[i] = "- `" + text.OneLine(glob) + "`"
	}
	d.setMarkdown(FieldScope, strings.Join(items, "\n"))
}

// RecordAnswer adds a question and its answer to the proposal.
func (d *Drafter) RecordAnswer(question, answer string) {
	d.setMarkdown(FieldAnswers, "- **"+markdown.Escape(text.OneLine(question))+"**\n"+text.Indent(markdown.Escape(cmp.Or(answer, "(none)")), "  "))
}

// FillDesign replaces the design's first placeholder.
func (d *Drafter) FillDesign(content string) {
	doc := d.Change.parseDesign()
	for _, comment := range doc.Verbatims {
		if strings.Contains(doc.Slice(comment.Span), spec.PlaceholderMarker) {
			d.WriteFile(DesignFile, doc.Splice(markdown.Edit{Span: comment.Span, Text: markdown.Escape(content)}))
			return
		}
	}
	d.WriteFile(DesignFile, doc.Splice(doc.Append(doc.All(), markdown.Escape(content))))
}

// ScaffoldDelta creates a template delta for boundary, unless the change has one.
func (d *Drafter) ScaffoldDelta(boundary string) error {
	if err := CheckBoundary(boundary); err != nil || d.Change.Delta(boundary) != nil {
		return err
	}
	d.ApplyEdits(files.Edits{d.Tree.DeltaFile(d.Name, d.Tree.CanonicalBoundary(boundary)): templates.Scaffold(d.Language, "delta.md")})
	return nil
}
