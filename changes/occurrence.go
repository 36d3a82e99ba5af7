package changes

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/text"
	"clp/spec"
)

// A Occurrence is one location that defines or refers to a requirement.
type Occurrence struct {
	Name     string `json:"name"`
	Boundary string `json:"boundary"`
	// Location is "backlog", "change" or "canon".
	Location  string         `json:"place"`
	Change    string         `json:"change,omitempty"`
	Operation spec.Operation `json:"operation,omitempty"`
	File      string         `json:"file"`
	Line      int            `json:"line"`
	Text      string         `json:"text,omitempty"`
}

// The values of Occurrence.Location.
const (
	InBacklog = "backlog"
	InChange  = "change"
	InCanon   = "canon"
)

// FindOccurrences returns every occurrence of each requirement for which matches returns true.
func (t *Tree) FindOccurrences(matches func(boundary, name string) bool) ([]Occurrence, error) {
	index, err := t.Backlog()
	if err != nil {
		return nil, err
	}
	open, err := t.Changes()
	if err != nil {
		return nil, err
	}
	collect := func(into *[]Occurrence, occurrence Occurrence, blocks ...*spec.Requirement) {
		for _, r := range blocks {
			if r != nil && matches(occurrence.Boundary, r.Name) {
				// Cloning lets the spec's text be garbage collected.
				occurrence.Name, occurrence.Text = strings.Clone(r.Name), strings.Clone(r.Text())
				occurrence.File, occurrence.Line = r.File, r.Line
				*into = append(*into, occurrence)
			}
		}
	}
	var found []Occurrence
	for _, entry := range index.Entries {
		collect(&found, Occurrence{Boundary: entry.Boundary, Location: InBacklog}, entry.Body)
	}
	for _, c := range open {
		for _, delta := range c.Deltas {
			inDelta := func(operation spec.Operation, name string, line int) Occurrence {
				return Occurrence{name, delta.Boundary, InChange, c.Name, operation, delta.Doc.File, line, ""}
			}
			collect(&found, inDelta(spec.Added, "", 0), delta.Added...)
			collect(&found, inDelta(spec.Modified, "", 0), delta.Modified...)
			for _, removal := range delta.Removed {
				if matches(delta.Boundary, removal.Name) {
					found = append(found, inDelta(spec.Removed, removal.Name, removal.Line))
				}
			}
			for _, rename := range delta.Renamed {
				if matches(delta.Boundary, rename.From) || matches(delta.Boundary, rename.To) {
					found = append(found, inDelta(spec.Renamed, rename.To, rename.Line))
				}
			}
		}
	}
	inCanon, _, err := MapCanon(t, func(s *spec.Spec) (occurrences []Occurrence) {
		collect(&occurrences, Occurrence{Boundary: s.Boundary, Location: InCanon}, s.Requirements...)
		return occurrences
	})
	return append(found, slices.Concat(inCanon...)...), err
}

// LocateRequirement returns the occurrences of the requirement that matches query ("name" or "boundary/name").
func (t *Tree) LocateRequirement(query string) ([]Occurrence, error) {
	key := text.Key(query)
	found, err := t.FindOccurrences(func(boundary, name string) bool {
		rest, matches := strings.CutSuffix(key, text.Key(name))
		return matches && (rest == "" || rest == text.Key(boundary)+"/")
	})
	if len(found) > 0 || err != nil {
		return found, err
	}
	all, err := t.ListOccurrences()
	if err != nil {
		return nil, err
	}
	names := make([]string, len(all))
	for i, occurrence := range all {
		names[i] = occurrence.Name
	}
	return nil, finding.New("no-requirement", "no requirement is named %q", query).WithFix("%s", text.Suggest(query, names, "run clp backlog list, or clp list --specs")).Refuse()
}

// LocateRequirementIn returns the single occurrence of query in location, which is InBacklog or InCanon.
func (t *Tree) LocateRequirementIn(location, query string) (Occurrence, error) {
	found, err := t.LocateRequirement(query)
	if err != nil {
		return Occurrence{}, err
	}
	candidates := slices.DeleteFunc(slices.Clone(found), func(s Occurrence) bool { return s.Location != location })
	switch len(candidates) {
	case 1:
		return candidates[0], nil
	case 0:
		return Occurrence{}, finding.New("wrong-place", "%q is not in the %s", query, location).At(found[0].File, found[0].Line).
			WithFix("its body is here; --from takes a requirement from the backlog, and --modify one in canon").Refuse()
	default:
		return Occurrence{}, finding.New("ambiguous", "%q is in %s and in %s", query, candidates[0].Boundary, candidates[1].Boundary).
			WithFix("name it with its boundary, as in %s", text.ShellQuote(candidates[0].Boundary+"/"+candidates[0].Name)).Invalid()
	}
}

// ListOccurrences returns every occurrence of every requirement.
func (t *Tree) ListOccurrences() ([]Occurrence, error) {
	return t.FindOccurrences(func(string, string) bool { return true })
}
