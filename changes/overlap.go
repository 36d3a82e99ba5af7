package changes

import (
	"slices"
	"strings"

	"clp/backlog"
	"clp/internal/finding"
)

// An Overlap is a requirement that several open changes refer to.
type Overlap struct {
	Boundary    string   `json:"boundary"`
	Requirement string   `json:"requirement"`
	Changes     []string `json:"changes"`
}

// FindOverlaps lists the requirements that more than one of the changes names.
func FindOverlaps(open []*Change) []Overlap {
	var all []*Overlap
	byKey := map[backlog.Key]*Overlap{}
	for _, c := range open {
		for _, delta := range c.Deltas {
			for _, name := range delta.Names() {
				key := backlog.KeyOf(delta.Boundary, name)
				if byKey[key] == nil {
					byKey[key] = &Overlap{Boundary: delta.Boundary, Requirement: name}
					all = append(all, byKey[key])
				}
				byKey[key].Changes = slices.Compact(append(byKey[key].Changes, c.Name))
			}
		}
	}
	shared := []Overlap{}
	for _, overlap := range all {
		if len(overlap.Changes) > 1 {
			shared = append(shared, *overlap)
		}
	}
	return shared
}

func checkOverlaps(open []*Change) []scopedFinding {
	var scoped []scopedFinding
	byName := map[string]*Change{}
	for _, c := range open {
		byName[c.Name] = c
	}
	for _, overlap := range FindOverlaps(open) {
		first, second := byName[overlap.Changes[0]], byName[overlap.Changes[1]]
		if len(overlap.Changes) == 2 && (slices.Contains(first.Proposal.After, second.Name) || slices.Contains(second.Proposal.After, first.Name)) {
			continue
		}
		warning := finding.New("overlap", "%q is touched by %s", overlap.Requirement, strings.Join(overlap.Changes, " and ")).
			At(second.Delta(overlap.Boundary).Doc.File, 0).WithFix("edits to different scenarios merge; if one builds on the other, write After: <change> in its proposal")
		scoped = append(scoped, scopedFinding{warning.AsWarning(), overlap.Changes})
	}
	return scoped
}

// CheckOverlaps returns a warning for each overlap between c, which may be from another tree, and this tree's open changes.
func (t *Tree) CheckOverlaps(c *Change) (warnings finding.List) {
	open, _ := t.Changes() // Check reports a directory that cannot be listed
	open = append(slices.DeleteFunc(open, func(other *Change) bool { return other.Name == c.Name }), c)
	slices.SortFunc(open, func(a, b *Change) int { return strings.Compare(a.Name, b.Name) })
	for _, f := range checkOverlaps(open) {
		if slices.Contains(f.changes, c.Name) {
			warnings.Add(f.Finding)
		}
	}
	return warnings
}
