package spec

import "clp/internal/markdown"

// A Merged is a boundary's canon after a delta is applied.
type Merged struct {
	Boundary string `json:"boundary"`
	// IsNew is set if the boundary is new.
	IsNew   bool     `json:"opens"`
	Effects []Effect `json:"effects"`
	// Retired is set if the spec's file is deleted.
	Retired bool `json:"retired"`

	doc   *markdown.Document
	edits []markdown.Edit
}

// HasEdits reports whether the merge changes the spec's file.
func (m *Merged) HasEdits() bool { return m.IsNew || len(m.edits) > 0 }

// Content returns the spec's file, or nil if it is retired.
func (m *Merged) Content() []byte {
	if m.Retired || m.doc == nil {
		return nil
	}
	return m.doc.Splice(m.edits...)
}

// An Effect is what happens to one requirement.
type Effect struct {
	Operation Operation `json:"operation"`
	// Name is the requirement's name in canon afterwards, and OldName the one before.
	Name    string `json:"name"`
	OldName string `json:"old_name,omitempty"`
	// NameInDelta is the name in the delta, which differs if another change renamed the requirement.
	NameInDelta string           `json:"-"`
	Before      string           `json:"before"`
	After       string           `json:"after"`
	Scenarios   []ScenarioChange `json:"scenarios,omitempty"`
}

func (e Effect) String() string {
	switch {
	case e.OldName == "" || e.OldName == e.Name:
		return string(e.Operation) + " " + e.Name
	case e.Operation == Modified:
		return "modified " + e.OldName + " and renamed it to " + e.Name
	}
	return "renamed " + e.OldName + " to " + e.Name
}
