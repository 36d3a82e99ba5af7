package lifecycle

import (
	"cmp"
	"slices"

	"clp/changes"
	"clp/internal/codec"
	"clp/review"
)

// An Offer records which review package a person was last given to read.
type Offer struct {
	Digest string `json:"digest"`
	changes.Attribution
}

// RecordOffer records that the package with this digest is being shown to a person.
func (r Records) RecordOffer(digest string) error {
	return r.Offer().Update(func(offer *Offer) error {
		if offer.Digest != digest {
			*offer = Offer{Digest: digest, At: codec.Now()}
		}
		return nil
	})
}

type verdictHistory struct {
	Verdicts []review.Verdict `json:"verdicts"`
}

// ListVerdicts returns all of the change's verdicts, oldest first.
func (r Records) ListVerdicts() ([]review.Verdict, error) {
	history, err := r.verdicts().Load()
	return cmp.Or(history, &verdictHistory{}).Verdicts, err
}

// AddVerdict records a verdict, and sets its FailedBefore.
func (r Records) AddVerdict(verdict *review.Verdict) error {
	verdict.Findings = append([]review.Remark{}, verdict.Findings...)
	return r.verdicts().Update(func(history *verdictHistory) error {
		verdict.FailedBefore = slices.ContainsFunc(history.Verdicts, func(v review.Verdict) bool { return v.Digest == verdict.Digest && !v.Passed() })
		history.Verdicts = append(history.Verdicts, *verdict)
		return nil
	})
}
