package changes

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"clp/glossary"
	"clp/internal/codec"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/spec"
)

// IsContractFile reports whether an approval covers the file name, which is relative to a change's directory.
func IsContractFile(name string) bool {
	return slices.Contains([]string{ProposalFile, DesignFile, OptionsFile, BaseFile, TermsFile}, name) ||
		strings.HasPrefix(name, "specs/") && path.Base(name) == spec.FileName
}

// IsEditorFile reports whether name is an editor's backup or swap file, or a file manager's metadata.
func IsEditorFile(name string) bool {
	base := path.Base(name)
	return base == ".DS_Store" || base == "Thumbs.db" || strings.HasSuffix(base, "~") || strings.HasPrefix(base, ".#") ||
		strings.HasPrefix(base, ".") && strings.HasPrefix(path.Ext(base), ".sw")
}

func (t *Tree) readChange(changeName, dir string) *Change {
	c := &Change{Name: changeName, Dir: dir, Contract: map[string]string{}, byBoundary: map[string]*spec.Delta{}}
	c.ProposedTerms, _ = glossary.Parse(c.File(ProposedFile), nil)
	paths, err := files.Walk(t.Source, dir)
	c.Findings.Add(finding.Of(err)...)
	for _, file := range paths {
		name, _ := files.CutDir(dir, file)
		mayBeDelta := strings.HasPrefix(name, "specs/") || strings.HasPrefix(name, "spec/") || strings.EqualFold(path.Base(name), spec.FileName)
		if IsEditorFile(name) || !IsContractFile(name) && !mayBeDelta && name != ProposedFile && name != ApprovalFile {
			continue
		}
		raw, err := t.Source.Read(file)
		if err == nil {
			err = c.parseFile(t.Keywords, name, raw)
		}
		c.Findings.Add(finding.Of(err)...)
	}
	return c
}

func (c *Change) parseFile(keywords *spec.Keywords, name string, raw []byte) (err error) {
	file := c.File(name)
	switch {
	case name == ApprovalFile:
		c.Approval, err = codec.Decode[Approval](file, raw)
		return err
	case name == ProposedFile:
		proposed, err := glossary.Parse(file, raw)
		if err != nil {
			return err
		}
		c.ProposedTerms = proposed
		return proposed.Findings.Refuse()
	case !IsContractFile(name) || name == "specs/"+spec.FileName:
		return c.checkMisplaced(keywords, name, raw)
	case strings.HasPrefix(name, "specs/"):
		return c.parseDelta(keywords, name, raw)
	}
	if c.Contract[name], err = text.Decode(file, raw); err != nil {
		return err
	}
	switch name {
	case ProposalFile:
		c.Proposal, err = parseProposal(file, raw)
	case BaseFile:
		c.Base, err = codec.Decode[Base](file, raw)
	case TermsFile:
		decisions, err := codec.Decode[TermDecisions](file, raw)
		if err != nil {
			return err
		}
		c.Terms = *decisions
	case OptionsFile:
		if yamlErr := yaml.Unmarshal([]byte(c.Contract[name]), &c.options); yamlErr != nil {
			err = finding.New("options", "%s", text.OneLine(yamlErr.Error())).At(file, 0).WithFix("skip_specs and retire_capabilities take true or false").Invalid()
		}
	}
	return err
}

func (c *Change) parseDelta(keywords *spec.Keywords, name string, raw []byte) error {
	boundary := path.Dir(strings.TrimPrefix(name, "specs/"))
	if err := CheckBoundary(boundary); err != nil {
		return finding.Of(err)[0].At(c.File(name), 0).Refuse()
	}
	delta, err := keywords.ParseDelta(boundary, c.File(name), raw)
	if err != nil {
		return err
	}
	c.Contract[name] = delta.Doc.Text
	if duplicate := c.Delta(boundary); duplicate != nil {
		return finding.New("delta-repeat", "%s is for the same boundary", duplicate.Doc.File).At(c.File(name), 0).WithFix("merge the two files").Refuse()
	}
	c.Deltas, c.byBoundary[text.Key(boundary)] = append(c.Deltas, delta), delta
	return nil
}

// checkMisplaced refuses a file that parses as a delta but is not at specs/<boundary>/spec.md.
func (c *Change) checkMisplaced(keywords *spec.Keywords, name string, raw []byte) error {
	delta, err := keywords.ParseDelta("", c.File(name), raw)
	if err != nil && !strings.EqualFold(path.Ext(name), ".md") {
		return nil // a binary file, such as an image
	} else if err != nil || !delta.HasRequirements() {
		return err
	}
	boundary := strings.TrimPrefix(strings.TrimPrefix(path.Dir(name)+"/", "specs/"), "spec/")
	if stem := strings.TrimSuffix(path.Base(name), path.Ext(name)); boundary == "" && !strings.EqualFold(stem, "spec") {
		boundary = stem
	} else if boundary == "" || boundary == "./" {
		boundary = "<boundary>"
	}
	expectedPath := c.File(path.Join("specs", boundary, spec.FileName))
	return finding.New("misplaced-delta", "this delta would never be merged: it belongs at %s", expectedPath).At(c.File(name), 0).
		WithFix("move its text to %s", expectedPath).Refuse()
}
