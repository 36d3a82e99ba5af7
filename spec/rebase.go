package spec

import (
	"fmt"
	"strings"

	"clp/internal/markdown"
	"clp/internal/text"
)

// A deltaRewriter collects edits to a delta, some of which move a block to another section.
type deltaRewriter struct {
	delta   *Delta
	edits   []markdown.Edit
	removed []markdown.Span
	moved   map[Operation][]string
}

func (r *deltaRewriter) moveBlock(block *Requirement, to Operation, content string) {
	r.removed = append(r.removed, block.Span)
	if content != "" {
		r.moved[to] = append(r.moved[to], content)
	}
}

// render returns the rewritten file, or nil if it is empty.
func (r *deltaRewriter) render() ([]byte, error) {
	content := r.delta.Doc.Splice(append(r.edits, r.delta.removeBlocks(r.removed)...)...)
	for _, operation := range operations {
		if blocks := r.moved[operation]; len(blocks) > 0 {
			delta, err := r.delta.keywords.ParseDelta(r.delta.Boundary, r.delta.Doc.File, content)
			if err != nil {
				return nil, err
			}
			content = delta.WithBlock(operation, strings.Join(blocks, "\n\n"))
		}
	}
	if text.Key(string(content)) == "" {
		return nil, nil
	}
	return content, nil
}

// WithoutBlocks returns the delta's file without blocks, or nil if it is then empty.
func (d *Delta) WithoutBlocks(blocks []*Requirement) ([]byte, error) {
	r := deltaRewriter{delta: d}
	for _, block := range blocks {
		r.removed = append(r.removed, block.Span)
	}
	return r.render()
}

// RepairDelta moves each ADDED block that canon already contains to MODIFIED, where a delta may repeat canon.
// It returns the rewritten file, and canon's requirement for each moved block.
func RepairDelta(canon *Spec, delta *Delta) (content []byte, duplicates []*Requirement, err error) {
	r := deltaRewriter{delta: delta, moved: map[Operation][]string{}}
	for _, block := range delta.Added {
		if existing := canon.Find(block.Name); existing != nil && existing.SameBody(block) {
			r.moveBlock(block, Modified, block.Text())
			duplicates = append(duplicates, existing)
		}
	}
	content, err = r.render()
	return content, duplicates, err
}

// Rebase rewrites delta as if it had been written against canon, and calls resolve for
// each conflict. It returns nil if the result is empty.
func Rebase(canon *Spec, delta *Delta, context Context, resolve Resolver) ([]byte, error) {
	m := newMerger(canon, delta, context)
	if err := m.indexCanon(); err != nil {
		return nil, err
	}
	r := &deltaRewriter{delta: delta, moved: map[Operation][]string{}}
	prefersDelta := func(name, canonSide, deltaSide string) bool {
		return resolve(Conflict{fmt.Sprintf("requirement %q", name), canonSide, deltaSide, true}) != canonSide
	}
	renamed, freed := map[*Requirement]string{}, map[*Requirement]bool{}
	for _, rename := range delta.Renamed {
		switch current, base := m.resolveTarget(rename.From, rename.Line); {
		case base == nil:
		case current != nil && text.Same(current.Name, rename.From):
			renamed[current], freed[current] = rename.To, true
		case current != nil && !text.Same(current.Name, rename.To) && prefersDelta(rename.From, "renamed to "+current.Name, "renamed to "+rename.To):
			renamed[current] = rename.To
			r.edits = append(r.edits, markdown.Edit{Span: rename.span,
				Text: fmt.Sprintf("- FROM: `%s`\n- TO: `%s`", FormatRequirement(current.Name, ""), FormatRequirement(rename.To, ""))})
		default:
			r.removed = append(r.removed, rename.span)
		}
	}
	for _, removal := range delta.Removed {
		switch current, base := m.resolveTarget(removal.Name, removal.Line); {
		case base == nil:
		case current == nil, !current.SameBody(base) && !prefersDelta(removal.Name, current.Text(), ""):
			r.removed = append(r.removed, removal.span)
		case current.Name != removal.Name:
			r.edits = append(r.edits, markdown.Edit{Span: removal.span, Text: strings.Replace(delta.Doc.Slice(removal.span), removal.Name, current.Name, 1)})
		}
	}
	for _, block := range delta.Modified {
		switch current, base := m.resolveModified(block); {
		case base == nil:
		case current == nil && prefersDelta(block.Name, "", block.Text()):
			r.moveBlock(block, Added, block.Text())
		case current == nil:
			r.moveBlock(block, Added, "")
		case !current.SameBody(base) || renamed[current] == "" && !text.Same(current.Name, block.Name):
			name := current.Name
			if renamed[current] != "" {
				name = renamed[current]
			}
			r.edits = append(r.edits, markdown.Edit{Span: block.Span, Text: FormatRequirement(name, "") + MergeRequirement(base, current, block, resolve)})
		}
	}
	for _, block := range delta.Added {
		switch existing := m.canon.Find(block.Name); {
		case existing == nil || freed[existing]:
		case existing.SameBody(block) || prefersDelta(block.Name, existing.Text(), block.Text()):
			r.moveBlock(block, Modified, block.Text())
		default:
			r.moveBlock(block, Modified, "")
		}
	}
	return r.render()
}
