package changes

import (
	"maps"
	"slices"
	"strings"

	"clp/internal/codec"
	"clp/internal/finding"
	"clp/internal/text"
)

// An Approval records that a person approved one version of a contract.
type Approval struct {
	Change string `json:"change"`
	Attribution
	Digest string `json:"digest"`
	Kind   Kind   `json:"kind"`
	// Base is the branch that the change is to land on.
	Base string `json:"base"`
	// Files maps each contract file to its digest, so that a finding can name the edited file.
	Files map[string]string `json:"files"`
	// Confirmed contains the dropped and renamed scenarios that the person confirmed.
	Confirmed []Loss `json:"confirmed,omitempty"`
	// Supersedes contains the IDs of the approvals that this one amends, oldest first.
	Supersedes []string `json:"supersedes,omitempty"`
	// Checksum covers the other fields. It serves the purpose of the commit trailer, and survives a squash merge.
	Checksum string `json:"checksum,omitempty"`
}

// ComputeChecksum returns the digest of every field except Checksum.
func (a Approval) ComputeChecksum() string {
	a.Checksum = ""
	return text.Digest(string(codec.Encode(a)))
}

// CanReplace reports whether the checksum is valid and the approval supersedes previous, which may be nil.
func (a *Approval) CanReplace(previous *Approval) bool {
	return a.Checksum == a.ComputeChecksum() && (previous == nil || slices.Contains(a.Supersedes, previous.ID()))
}

// ID identifies the approval. The commit that adds the approval has it in a trailer.
func (a *Approval) ID() string { return text.Digest(string(codec.Encode(a)))[:20] }

// DigestFiles returns a short digest of each file in contract.
func DigestFiles(contract map[string]string) map[string]string {
	digests := map[string]string{}
	for name, content := range contract {
		digests[name] = text.Digest(content)[:16]
	}
	return digests
}

// CodeEdited is the code of the finding for a contract that changed after its approval.
const CodeEdited = "contract-edited"

// DescribeEdit returns the CodeEdited finding, located at a file whose digest differs from the one in approval.
func (c *Change) DescribeEdit(approval *Approval) finding.Finding {
	file, digests := c.Dir, DigestFiles(c.Contract)
	for _, name := range slices.Sorted(maps.Keys(approval.Files)) {
		if digests[name] != approval.Files[name] {
			file = c.File(name)
		}
	}
	return finding.New(CodeEdited, "the contract was edited after it was approved, so the approval is void").At(file, 0).
		WithFix("undo the edit, or have a person run clp approve %s", c.Name)
}

// A Revision is one file of a contract before and after an amendment.
type Revision struct {
	File   string `json:"file"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// CompareContracts returns the contract files that differ between before and after, excluding JSON records.
func CompareContracts(before, after *Change) []Revision {
	names := slices.Concat(slices.Collect(maps.Keys(before.Contract)), slices.Collect(maps.Keys(after.Contract)))
	slices.Sort(names)
	var changed []Revision
	for _, name := range slices.Compact(names) {
		old, current := text.Normalize(before.Contract[name]), text.Normalize(after.Contract[name])
		if old != current && !strings.HasSuffix(name, ".json") {
			changed = append(changed, Revision{after.File(name), old, current})
		}
	}
	return changed
}

// A Stage is the approval state of a change's contract.
type Stage string

// The stages.
const (
	Draft    Stage = "draft"
	Approved Stage = "approved"
	// Edited means that the contract changed after its approval, which invalidates the approval.
	Edited Stage = "edited"
)

// Stage compares the contract with the approval in the same directory.
func (c *Change) Stage() Stage {
	switch {
	case c.Approval == nil:
		return Draft
	case c.Approval.Digest == c.Digest():
		return Approved
	}
	return Edited
}
