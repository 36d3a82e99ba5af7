package verify

import (
	"encoding/json"
	"testing"

	"clp/internal/lifecycle"
)

func TestOnlyAnotherChangesWaiverIsInherited(t *testing.T) {
	for stored, inherited := range map[string]bool{
		`{"id": "w1", "everywhere": true, "change": "earlier"}`: true,
		`{"id": "w1", "everywhere": true, "change": "this"}`:    false,
		`{"id": "w1", "everywhere": true}`:                      false,
		`{"id": "w1", "change": "earlier"}`:                     false,
	} {
		var waiver lifecycle.Waiver
		if err := json.Unmarshal([]byte(stored), &waiver); err != nil {
			t.Fatal(err)
		}
		needed := lifecycle.ListNeededWaivers(&lifecycle.VerifyResult{Change: "this", Waivable: []lifecycle.Waivable{{Waiver: &waiver}}})
		if len(needed.Inherited)+len(needed.Waivers) != 1 || (len(needed.Inherited) == 1) != inherited {
			t.Errorf("%s: got %+v", stored, needed)
		}
	}
}
