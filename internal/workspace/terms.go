package workspace

import "clp/changes"

// ListProposedTerms lists the undecided terms of change, or of all changes if change is "".
func (w *Workspace) ListProposedTerms(change string) ([]changes.ProposedTerm, error) {
	locations, err := w.ListLocations()
	proposed := []changes.ProposedTerm{}
	for _, location := range locations {
		if c := location.Tree.FindChange(location.Name); c != nil && (change == "" || change == c.Name) {
			for _, term := range c.ProposedTerms.Terms() {
				proposed = append(proposed, changes.ProposedTerm{Term: term, Change: c.Name})
			}
		}
	}
	return proposed, err
}
