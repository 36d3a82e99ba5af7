package changes

import (
	"cmp"
	"slices"
	"sync"

	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/text"
	"clp/spec"
)

// Base records the canon that a change's deltas were written against.
type Base struct {
	// Commit is the commit to read an unlisted requirement from.
	Commit       string     `json:"commit,omitempty"`
	Requirements []BaseText `json:"requirements,omitempty"`
	// Taken names the requirements that the change took from the backlog.
	Taken []BaseText `json:"taken,omitempty"`
}

// BaseText is the text of one requirement when the delta was written.
type BaseText struct {
	Boundary string `json:"boundary"`
	Name     string `json:"name"`
	Text     string `json:"text,omitempty"`
}

// SetRequirement records block as the base text of a requirement, replacing any earlier record.
func (b *Base) SetRequirement(boundary, name, block string) {
	b.Requirements = slices.DeleteFunc(slices.Clone(b.Requirements), func(r BaseText) bool {
		return text.Same(r.Boundary, boundary) && text.Same(r.Name, name)
	})
	b.Requirements = append(b.Requirements, BaseText{boundary, name, block})
}

// A History finds the canon that a delta with no recorded base was written against.
type History interface {
	// FindBaseSpec returns nil if the base is unknown. current is the boundary's current canon.
	FindBaseSpec(t *Tree, c *Change, delta *spec.Delta, current *spec.Spec) *spec.Spec
}

// newBaseLookup returns a function from a requirement's name to the text that delta was written against.
// canon is the boundary's spec with the predecessors of c merged in.
func (t *Tree) newBaseLookup(c *Change, delta *spec.Delta, canon *spec.Spec, hasPredecessors bool) func(string) *spec.Requirement {
	recorded := map[string]string{}
	for _, requirement := range cmp.Or(c.Base, &Base{}).Requirements {
		if text.Same(requirement.Boundary, delta.Boundary) {
			recorded[text.Key(requirement.Name)] = requirement.Text
		}
	}
	historicalSpec := sync.OnceValue(func() *spec.Spec {
		if t.history == nil {
			return nil
		}
		return t.history.FindBaseSpec(t, c, delta, canon)
	})
	return func(name string) *spec.Requirement {
		var base *spec.Requirement
		if block, found := recorded[text.Key(name)]; found {
			base = t.Keywords.ParseRequirement(block)
		} else {
			base = historicalSpec().Find(name)
		}
		if hasPredecessors && c.Approval == nil && base != nil && overridesPredecessor(delta, name, base, canon.Find(name)) {
			return canon.Find(name)
		}
		return base
	}
}

// overridesPredecessor reports whether delta's edit of name conflicts with a predecessor's edit from base to earlier.
// The After field declares such an override as intended.
func overridesPredecessor(delta *spec.Delta, name string, base, earlier *spec.Requirement) bool {
	if earlier == nil {
		return false
	}
	conflicts := slices.ContainsFunc(delta.Removed, func(r spec.Removal) bool { return text.Same(r.Name, name) })
	for _, block := range delta.Modified {
		if text.Same(delta.NameBefore(block.Name), name) {
			spec.MergeRequirement(base, earlier, block, func(spec.Conflict) string { conflicts = true; return "" })
		}
	}
	return conflicts
}

// Rebase returns the edits that rewrite the deltas of c against current canon, and record head as their base.
// It calls resolve for each conflict, and stops at the first error.
func (t *Tree) Rebase(c *Change, head string, resolve func(spec.Conflict) (string, error)) (files.Edits, error) {
	before, findings := t.WithPredecessors(c)
	if err := append(findings, c.Findings...).Refuse(); err != nil {
		return nil, err
	}
	edits := files.Edits{}
	for _, delta := range c.Deltas {
		canon, err := before.Spec(delta.Boundary)
		if err := cmp.Or(err, delta.Findings.Refuse()); err != nil {
			return nil, err
		}
		var resolveErr error
		edits[delta.Doc.File], err = spec.Rebase(canon, delta, before.newMergeContext(c, delta, canon, before != t), func(conflict spec.Conflict) (resolution string) {
			if resolveErr == nil {
				resolution, resolveErr = resolve(conflict)
			}
			return resolution
		})
		if err := cmp.Or(resolveErr, err); err != nil {
			return nil, err
		}
	}
	base := Base{Commit: head, Taken: cmp.Or(c.Base, &Base{}).Taken}
	for _, delta := range t.WithEdits(edits).FindChange(c.Name).Deltas {
		canon, _ := before.Spec(delta.Boundary)
		for _, name := range delta.Targets() {
			if current := canon.Find(name); current != nil {
				base.SetRequirement(delta.Boundary, name, current.Text())
			}
		}
	}
	edits[c.File(BaseFile)] = codec.Encode(base)
	return edits, nil
}
