package changes

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/text"
	"clp/spec"
)

// A Kind is the size class of a change, which determines what its approval requires.
type Kind string

// The kinds, in ascending order of size.
const (
	Explore Kind = "explore"
	Small   Kind = "S"
	Medium  Kind = "M"
	Large   Kind = "L"
)

var kinds = []Kind{Explore, Small, Medium, Large}

// ParseKind reads a kind in any letter case.
func ParseKind(s string) (Kind, error) {
	for _, kind := range kinds {
		if strings.EqualFold(s, string(kind)) {
			return kind, nil
		}
	}
	return "", finding.New("kind", "%q is not a kind of change", s).WithFix("use explore, S, M or L").Invalid()
}

// MinimumKind is the smallest kind that the number of deltas permits.
func (c *Change) MinimumKind() Kind { return []Kind{Small, Medium, Large}[min(len(c.Deltas), 2)] }

// Kind is the kind that the proposal names, or else the minimum.
func (c *Change) Kind() Kind {
	if c.Proposal.Kind != "" {
		return c.Proposal.Kind
	}
	return c.MinimumKind()
}

// IsKindTooSmall reports whether the proposal names a smaller kind than the deltas allow.
func (c *Change) IsKindTooSmall() bool {
	return len(c.Deltas) > 0 && slices.Index(kinds, c.Kind()) < slices.Index(kinds, c.MinimumKind())
}

// NeedsDesign reports whether the change is large and has no finished design.
func (c *Change) NeedsDesign() bool {
	return c.Kind() == Large && (!hasProse(c.parseDesign()) || len(spec.FindPlaceholders(c.parseDesign())) > 0)
}

// CheckKind returns a finding for each part that the change's kind requires and the change lacks.
func (c *Change) CheckKind() finding.List {
	var findings finding.List
	p := c.Proposal
	require := func(satisfied bool, file, part, fix string) {
		if !satisfied {
			findings.Add(finding.New("kind-needs", "a change of kind %s needs %s", c.Kind(), part).At(c.File(file), 0).WithFix("%s, or run clp align %s", fix, c.Name))
		}
	}
	if c.IsKindTooSmall() {
		return finding.List{finding.New("kind-too-light", "a delta for %s makes this change at least %s, not %s", text.Count(len(c.Deltas), "boundary"), c.MinimumKind(), c.Kind()).
			At(c.File(ProposalFile), p.lines[FieldKind].Number).WithFix("write Kind: %s", c.MinimumKind())}
	}
	switch c.Kind() {
	case Explore:
		require(p.Text(FieldQuestion)+p.Text(FieldWhy) != "", ProposalFile, "its question", "write it under ## Question")
	case Small:
		require(hasProse(p.doc), ProposalFile, "a few lines: cause, direction and impact", "write them, or add a delta")
		for _, field := range []Field{FieldCause, FieldDirection, FieldImpact} { // required only if the proposal uses these sections
			require(!p.Has(FieldCause) && !p.Has(FieldDirection) || p.Text(field) != "", ProposalFile, "its "+strings.ToLower(string(field)), "write it under ## "+string(field))
		}
	default:
		require(len(c.Deltas) > 0, "specs", "a delta with scenarios", "write specs/<boundary>/spec.md")
		require(!c.NeedsDesign(), DesignFile, "a design with no placeholder", "write the decisions and the files in it")
	}
	return findings
}
