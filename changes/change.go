package changes

import (
	"maps"
	"slices"

	"clp/backlog"
	"clp/glossary"
	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
	"clp/spec"
)

// A Change is the parsed content of a change's directory.
type Change struct {
	Name, Dir string
	Proposal  Proposal
	Deltas    []*spec.Delta
	// ProposedTerms contains the terms that await a decision.
	ProposedTerms *glossary.Glossary
	Terms         TermDecisions
	// Base and Approval are nil until clp has written them.
	Base     *Base
	Approval *Approval
	// Contract maps each file that an approval covers, by its path relative to Dir, to its content.
	Contract map[string]string
	// Findings contains the read and parse errors, except those that each delta reports itself.
	Findings finding.List

	options    openSpecOptions
	byBoundary map[string]*spec.Delta
}

// openSpecOptions are the keys of OpenSpec's .openspec.yaml that affect a merge.
type openSpecOptions struct {
	SkipSpecs bool `yaml:"skip_specs"`
	Retire    bool `yaml:"retire_capabilities"`
}

// File returns the path of a file in the change's directory.
func (c *Change) File(name string) string { return c.Dir + "/" + name }

// Delta returns the change's delta for a boundary, or nil.
func (c *Change) Delta(boundary string) *spec.Delta {
	return c.byBoundary[text.Key(boundary)]
}

// Digest identifies the current content of the contract.
func (c *Change) Digest() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c.Contract)) {
		parts = append(parts, name, c.Contract[name])
	}
	return text.Digest(parts...)
}

// Boundaries returns the boundaries that the change has deltas for.
func (c *Change) Boundaries() []string {
	boundaries := make([]string, len(c.Deltas))
	for i, delta := range c.Deltas {
		boundaries[i] = delta.Boundary
	}
	return boundaries
}

func (c *Change) parseDesign() *markdown.Document {
	doc, _ := markdown.Parse(c.File(DesignFile), []byte(c.Contract[DesignFile]))
	return doc
}

// Keys returns the requirements that the change names or took from the backlog.
func (c *Change) Keys() map[backlog.Key]bool {
	keys := c.TakenKeys()
	for _, delta := range c.Deltas {
		for _, name := range delta.Names() {
			keys[backlog.KeyOf(delta.Boundary, name)] = true
		}
	}
	return keys
}

// TakenKeys returns the requirements that clp moved from the backlog into the change.
func (c *Change) TakenKeys() map[backlog.Key]bool {
	keys := map[backlog.Key]bool{}
	if c.Base != nil {
		for _, taken := range c.Base.Taken {
			keys[backlog.KeyOf(taken.Boundary, taken.Name)] = true
		}
	}
	return keys
}

// ReadContractFile returns the content of the contract file name, or nil if it does not exist.
func (c *Change) ReadContractFile(name string) []byte {
	if content, found := c.Contract[name]; found {
		return []byte(content)
	}
	return nil
}
