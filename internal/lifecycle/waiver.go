package lifecycle

import (
	"cmp"
	"slices"

	"clp/changes"
	"clp/internal/finding"
	"clp/internal/text"
)

const (
	// CodeOldFailure is the code of a test that also fails on the base.
	CodeOldFailure = "old-failure"
	// CodeCouldNotRun is the code of a test that fails because of its checkout or the machine.
	CodeCouldNotRun = "could-not-run"
	// CodeWaiverUnconfirmed is the code of the warning that a waived test may hide other failures of its check.
	CodeWaiverUnconfirmed = "waiver-unconfirmed"
)

// A Waivable is a finding that a person may accept.
type Waivable struct {
	// ID is a digest of the content that the finding rests on. Other content is another finding.
	ID      string          `json:"id"`
	Finding finding.Finding `json:"finding"`
	// Everywhere is set for a failure on the base, whose waiver applies to all changes.
	Everywhere bool    `json:"everywhere,omitempty"`
	Waiver     *Waiver `json:"waiver,omitempty"`
}

// A Waiver is a person's acceptance of one finding.
type Waiver struct {
	ID         string `json:"id"`
	What       string `json:"what"`
	Why        string `json:"why"`
	Everywhere bool   `json:"everywhere,omitempty"`
	// Change is the one in which it was given. A waiver that names none counts as every change's own.
	Change string `json:"change,omitempty"`
	changes.Attribution
}

// Waivers is the record of waivers.
type Waivers struct {
	Waivers []Waiver `json:"waivers"`
	// Inherited contains those that were given in another change, for all. They do not rule out an automatic merge.
	Inherited []Waiver `json:"inherited,omitempty"`
}

// GetWaiverID identifies a finding by its code and the content that it rests on.
func GetWaiverID(code string, content ...string) string {
	return "w" + text.Digest(append(content, code)...)[:10]
}

// ListWaivers returns the waivers that the result relies on.
func (r *VerifyResult) ListWaivers() []Waiver {
	waivers := []Waiver{}
	for _, item := range r.Waivable {
		if item.Waiver != nil && !slices.Contains(waivers, *item.Waiver) {
			waivers = append(waivers, *item.Waiver)
		}
	}
	return waivers
}

// ListNeededWaivers returns the waivers that results of one change rely on, with its own apart from the inherited.
func ListNeededWaivers(results ...*VerifyResult) Waivers {
	needed := Waivers{Waivers: []Waiver{}}
	for _, result := range results {
		for _, waiver := range result.ListWaivers() {
			list := &needed.Waivers
			if waiver.Everywhere && waiver.Change != "" && waiver.Change != result.Change {
				list = &needed.Inherited
			}
			if !slices.ContainsFunc(*list, func(w Waiver) bool { return w.ID == waiver.ID }) {
				*list = append(*list, waiver)
			}
		}
	}
	return needed
}

// ListOpenWaivable returns the findings of the latest verify, whole or partial, that a person may still waive.
func (r Records) ListOpenWaivable() ([]Waivable, error) {
	var latest *VerifyResult
	for _, partial := range []bool{false, true} {
		result, err := r.Verification(partial).Load()
		if err != nil {
			return nil, err
		}
		if result != nil && (latest == nil || result.At.After(latest.At) || result.At.Equal(latest.At) && len(latest.Waivable) == 0) {
			latest = result
		}
	}
	if latest == nil {
		return nil, nil
	}
	return slices.DeleteFunc(latest.Waivable, func(item Waivable) bool { return item.Waiver != nil }), nil
}

// ListWaivers returns the waivers that apply to the change in s.
func (r Records) ListWaivers(s *Snapshot) (all []Waiver, err error) {
	for _, everywhere := range []bool{false, true} {
		record, err := r.waivers(everywhere).Load()
		if err != nil {
			return nil, err
		}
		all = append(all, cmp.Or(record, &Waivers{}).Waivers...)
	}
	if s.ArchivedIn == "" {
		return all, nil
	}
	// A pull request carries its waivers to CI, which has no local records.
	archived, archivedErr := ArchivedWaivers.Read(s.SpecOnBranch.Source, s.ArchivedIn)
	approval, approvalErr := r.Approval().Load()
	if archived != nil && approval == nil {
		all = slices.Concat(all, archived.Waivers, archived.Inherited)
	}
	return all, cmp.Or(archivedErr, approvalErr)
}

// AddWaiver records a waiver, in place of any with the same id.
func (r Records) AddWaiver(waiver Waiver) error {
	return r.waivers(waiver.Everywhere).Update(func(record *Waivers) error {
		record.Waivers = append(slices.DeleteFunc(record.Waivers, func(old Waiver) bool { return old.ID == waiver.ID }), waiver)
		return nil
	})
}
