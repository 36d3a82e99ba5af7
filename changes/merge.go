package changes

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/spec"
)

// A Merge is the effect that archiving a change would have on canon. check, diff, verify
// and archive all use it, so a merge that passes check also lands.
type Merge struct {
	Specs    []*spec.Merged
	Findings finding.List

	// Bases contains the text that each delta was written against.
	Bases  []BaseText
	layout Layout
}

// Edits returns the edits to canon. They must not be written if Findings contains an error.
func (m *Merge) Edits() files.Edits {
	edits := files.Edits{}
	for _, merged := range m.Specs {
		if merged.HasEdits() {
			edits[m.layout.SpecFile(merged.Boundary)] = merged.Content()
		}
	}
	return edits
}

// Merge merges c, which may be from another tree, into this tree's canon after the predecessors of c.
// The result is cached.
func (t *Tree) Merge(c *Change) *Merge {
	once, _ := t.merges.LoadOrStore(c, sync.OnceValue(func() *Merge {
		before, findings := t.WithPredecessors(c)
		m := before.mergeDeltas(c, before != t)
		m.Findings = append(findings, m.Findings...)
		return m
	}))
	return once.(func() *Merge)()
}

// WithPredecessors returns the tree with the predecessors of c, the open changes in its After field, merged into canon.
func (t *Tree) WithPredecessors(c *Change) (*Tree, finding.List) {
	order, findings := t.sortPredecessors(c, []string{c.Name}, map[string]bool{})
	tree, edits := t, files.Edits{}
	for _, earlier := range order {
		maps.Copy(edits, tree.mergeDeltas(earlier, tree != t).Edits())
		tree = t.WithEdits(edits)
	}
	return tree, findings
}

// sortPredecessors returns the transitive predecessors of c in topological order.
// stack is the current search path, for cycle detection.
func (t *Tree) sortPredecessors(c *Change, stack []string, seen map[string]bool) (order []*Change, findings finding.List) {
	for _, name := range c.Proposal.After {
		newFinding := func(format string, args ...any) finding.Finding {
			return finding.New("after", format, args...).At(c.File(ProposalFile), c.Proposal.lines[FieldAfter].Number)
		}
		earlier := t.FindChange(name)
		switch {
		case slices.Contains(stack, name):
			findings.Add(newFinding("changes wait for each other: %s, %s", strings.Join(stack, ", "), name).WithFix("remove one After line"))
		case earlier == nil && !t.HasLanded(name):
			names, _ := t.ChangeNames()
			findings.Add(newFinding("it comes after %s, which is neither open nor landed", name).WithFix("%s", text.Suggest(name, names, "correct or remove the After line")))
		case earlier != nil && !seen[name]:
			seen[name] = true
			transitive, nestedFindings := t.sortPredecessors(earlier, append(slices.Clone(stack), name), seen)
			order, findings = append(append(order, transitive...), earlier), append(findings, nestedFindings...)
		}
	}
	return order, findings
}

func (t *Tree) mergeDeltas(c *Change, hasPredecessors bool) *Merge {
	m := &Merge{Specs: []*spec.Merged{}, layout: t.Layout, Findings: slices.Clone(c.Findings)}
	if c.options.SkipSpecs && len(c.Deltas) > 0 {
		m.Findings.Add(finding.New("skip-specs", "skip_specs is set, but the change has a delta, which would be dropped").
			At(c.File(OptionsFile), 0).WithFix("remove skip_specs, or delete the delta"))
	}
	for _, delta := range c.Deltas {
		canon, err := t.Spec(delta.Boundary)
		if err != nil {
			m.Findings.Add(finding.Of(err)...)
			continue
		}
		context := t.newMergeContext(c, delta, canon, hasPredecessors)
		merged, findings := spec.Merge(canon, delta, context)
		if canon != nil {
			merged.Boundary = canon.Boundary
		}
		m.Specs, m.Findings = append(m.Specs, merged), append(m.Findings, findings...)
		for _, name := range delta.Targets() {
			base := context.Base(name)
			if base == nil {
				base = canon.Find(name)
			}
			if base != nil {
				m.Bases = append(m.Bases, BaseText{delta.Boundary, name, base.Text()})
			}
		}
	}
	return m
}

func (t *Tree) newMergeContext(c *Change, delta *spec.Delta, canon *spec.Spec, hasPredecessors bool) spec.Context {
	return spec.Context{
		Change: c.Name, Retire: c.options.Retire, Base: t.newBaseLookup(c, delta, canon, hasPredecessors),
		Renames: func() []spec.Rename { return t.listArchivedRenames(delta.Boundary) },
	}
}

// Summary returns one line for each effect on a requirement.
func (m *Merge) Summary() []string {
	var lines []string
	for _, merged := range m.Specs {
		for _, effect := range merged.Effects {
			lines = append(lines, merged.Boundary+": "+effect.String())
		}
	}
	return lines
}
