package spec

import (
	"cmp"
	"fmt"
	"strings"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// CodeConflict is the code of the finding for text that canon and a delta both changed.
const CodeConflict = "conflict"

// A Context is the input of a merge other than canon and the delta.
type Context struct {
	// Change names the change, for fixes and a new spec's Purpose.
	Change string
	// Base returns the text that the delta was written against, or nil if none is known.
	Base func(name string) *Requirement
	// Renames returns the boundary's archived renames, oldest first.
	Renames func() []Rename
	// Retire allows the delta to remove the last requirement, and with it the file.
	Retire bool
}

type merger struct {
	Context
	canon  *Spec
	delta  *Delta
	byName map[string][]*Requirement
	// effects maps each of canon's requirements to the accumulated effect on it.
	effects  map[*Requirement]*Effect
	order    []*Requirement
	findings finding.List
}

func newMerger(canon *Spec, delta *Delta, context Context) *merger {
	return &merger{Context: context, canon: canon, delta: delta, byName: map[string][]*Requirement{}, effects: map[*Requirement]*Effect{}}
}

// Merge applies a delta to canon, which is nil for a new boundary. The result
// contains what could be merged, and must not be written if the findings contain an error.
func Merge(canon *Spec, delta *Delta, context Context) (*Merged, finding.List) {
	merged := &Merged{Boundary: delta.Boundary, IsNew: canon == nil, Effects: []Effect{}}
	m := newMerger(canon, delta, context)
	m.findings.Add(delta.Findings...)
	m.findings.Add(FindPlaceholders(delta.Doc)...)
	if err := m.indexCanon(); err != nil {
		return merged, append(m.findings, finding.Of(err)...)
	}
	for _, rename := range delta.Renamed {
		m.applyRename(rename)
	}
	for _, removal := range delta.Removed {
		m.applyRemoval(removal)
	}
	for _, block := range delta.Modified {
		m.applyModification(block)
	}
	merged.doc, merged.edits = m.canon.Doc, m.collectEdits(merged)
	if len(delta.Added) == 0 && len(delta.Removed) > 0 && m.removesAllRequirements() {
		m.retireSpec(merged)
	}
	return merged, m.findings
}

func (m *merger) indexCanon() (err error) {
	if m.canon == nil {
		purpose := cmp.Or(m.delta.Purpose, fmt.Sprintf("The behaviour of %s, first specified by the change %s.", m.delta.Boundary, m.Change))
		scaffold := fmt.Sprintf("# %s Specification\n\n## Purpose\n%s\n\n## Requirements\n", m.delta.Boundary, purpose)
		m.canon, err = m.delta.keywords.ParseSpec(m.delta.Boundary, m.delta.Doc.File, []byte(scaffold))
		return err
	}
	m.findings.Add(m.canon.Doc.CheckSyntax()...)
	if m.delta.Purpose != "" && !sameText(m.delta.Purpose, m.canon.Purpose) {
		m.findings.Add(m.newFinding(0, "purpose-kept", "canon keeps its own Purpose; this one stays in the change").
			WithFix("only a new boundary takes its Purpose from a delta").AsWarning())
	}
	for _, requirement := range m.canon.Requirements {
		key := text.Key(requirement.Name)
		m.byName[key] = append(m.byName[key], requirement)
	}
	return nil
}

func (m *merger) newFinding(line int, code, format string, args ...any) finding.Finding {
	return finding.New(code, format, args...).At(m.delta.Doc.File, line)
}

func (m *merger) reportConflict(line int, c Conflict, format string, args ...any) {
	m.findings.Add(m.newFinding(line, CodeConflict, format, args...).WithDetail(c.FormatSides()).WithFix("run clp resolve %s", m.Change))
}

// followRenames finds the requirement name in canon, following the renames of later changes.
// base is its previous text, and must not be nil.
func (s *Spec) followRenames(name string, base *Requirement, renames func() []Rename) *Requirement {
	current := s.Find(name)
	if current != nil && current.StatementKey() == base.StatementKey() {
		return current
	}
	for _, rename := range renames() {
		if text.Same(rename.From, name) {
			name = rename.To
		}
	}
	// If the old name was reused, only the statement identifies the renamed requirement.
	if moved := s.Find(name); moved != nil && (current == nil || moved.StatementKey() == base.StatementKey()) {
		return moved
	}
	return current
}

// resolveTarget returns the requirement in canon that name refers to, and the text that the delta was written against.
func (m *merger) resolveTarget(name string, line int) (current, base *Requirement) {
	matches := m.byName[text.Key(name)]
	if len(matches) > 1 {
		m.findings.Add(m.newFinding(line, "canon-duplicate", "canon has two requirements named %q, at %s:%d and line %d", name, matches[0].File, matches[0].Line, matches[1].Line).
			WithFix("give one of them another name on the base branch"))
	}
	if len(matches) > 0 {
		current = matches[0]
	}
	base = m.Base(name)
	if base == nil {
		return current, current
	}
	if current == nil || !current.SameBody(base) {
		current = m.canon.followRenames(name, base, m.Renames)
	}
	return current, base
}

// resolveModified is resolveTarget for a MODIFIED block, which has its name after the delta's own renames.
func (m *merger) resolveModified(block *Requirement) (current, base *Requirement) {
	current, base = m.resolveTarget(m.delta.NameBefore(block.Name), block.Line)
	if base == nil {
		return m.resolveTarget(block.Name, block.Line)
	}
	return current, base
}

func (m *merger) reportMissing(operation Operation, name string, line int) {
	fix := "check the name and the boundary"
	if operation == Modified {
		fix = "if it is new, move it under " + Added.Heading()
	}
	m.findings.Add(m.newFinding(line, "not-in-canon", "%s names %q, which is not in canon of %s", strings.ToUpper(string(operation)), name, m.delta.Boundary).
		WithFix("%s", text.Suggest(name, m.canon.Names(), fix)))
}

func (m *merger) recordEffect(current *Requirement, operation Operation, written string) *Effect {
	effect := m.effects[current]
	if effect == nil {
		effect = &Effect{Name: current.Name, OldName: current.Name, Before: current.Text(), After: current.Text()}
		m.effects[current], m.order = effect, append(m.order, current)
	}
	effect.Operation, effect.NameInDelta = operation, written
	return effect
}

func (m *merger) applyRename(rename Rename) {
	current, base := m.resolveTarget(rename.From, rename.Line)
	switch {
	case current == nil && base == nil && len(m.byName[text.Key(rename.To)]) > 0:
		m.findings.Add(m.newFinding(rename.Line, "no-effect", "canon already calls it %q", rename.To).WithFix("delete the rename").AsWarning())
	case base == nil:
		m.reportMissing(Renamed, rename.From, rename.Line)
	case current == nil || !text.Same(current.Name, rename.From) && !text.Same(current.Name, rename.To):
		m.reportConflict(rename.Line, Conflict{Canon: current.Text(), Delta: "renamed to " + rename.To},
			"this change renames %q, which canon has since renamed or removed", rename.From)
	default:
		effect := m.recordEffect(current, Renamed, rename.To)
		effect.Name, effect.After = rename.To, m.canon.formatHeading(rename.To)+current.body()
	}
}

func (m *merger) applyRemoval(removal Removal) {
	current, base := m.resolveTarget(removal.Name, removal.Line)
	switch {
	case base == nil:
		m.reportMissing(Removed, removal.Name, removal.Line)
	case current == nil:
		m.findings.Add(m.newFinding(removal.Line, "no-effect", "another change has already removed %q", removal.Name).WithFix("delete the removal").AsWarning())
	case !current.SameBody(base):
		m.reportConflict(removal.Line, Conflict{Canon: current.Text()}, "this change removes %q, which canon has since modified", removal.Name)
	default:
		effect := m.recordEffect(current, Removed, removal.Name)
		effect.After, effect.Scenarios = "", CompareScenarios(current, nil)
	}
}

func (m *merger) applyModification(block *Requirement) {
	current, base := m.resolveModified(block)
	if base == nil {
		m.reportMissing(Modified, block.Name, block.Line)
		return
	}
	scenarios := CompareScenarios(base, block)
	m.findings.Add(checkContract(block, base, scenarios)...)
	if current == nil {
		m.reportConflict(block.Line, Conflict{Delta: block.Text()}, "this change modifies %q, which canon has since removed", block.Name)
		return
	}
	if earlier := m.effects[current]; earlier != nil && earlier.Operation != Renamed {
		m.findings.Add(m.newFinding(block.Line, "delta-repeat", "%q and %q are now one requirement", block.Name, earlier.NameInDelta).WithFix("keep one of the two"))
	}
	effect := m.recordEffect(current, Modified, block.Name)
	heading, _, _ := strings.Cut(effect.After, "\n")
	if text.Same(effect.Name, block.Name) && !sameText(effect.Name, block.Name) { // a change of case or spacing
		effect.Name, heading = block.Name, m.canon.formatHeading(block.Name)
	}
	effect.Scenarios = scenarios
	effect.After = heading + MergeRequirement(base, current, block, func(c Conflict) string {
		m.reportConflict(block.Line, c, "%s was changed both here and in canon", c.Part)
		return c.Delta
	})
	if !base.SameBody(current) && len(block.Scenarios()) > 0 && len(m.delta.keywords.ParseRequirement(effect.After).Scenarios()) == 0 {
		m.reportConflict(block.Line, Conflict{Canon: current.Text(), Delta: block.Text()}, "this change and canon together drop every scenario of %q", block.Name)
	}
	if effect.Name == effect.OldName && sameText(effect.After, effect.Before) {
		effect.After = effect.Before
		m.findings.Add(m.newFinding(block.Line, "no-effect", "canon already has this text of %q", block.Name).WithFix("edit it, or delete it from the delta").AsWarning())
	}
}

// collectEdits appends the effects to merged and returns their edits, with the added requirements last.
func (m *merger) collectEdits(merged *Merged) []markdown.Edit {
	var edits []markdown.Edit
	byName := map[string]*Requirement{}
	for _, requirement := range m.canon.Requirements {
		if m.effects[requirement] == nil {
			byName[text.Key(requirement.Name)] = requirement
		}
	}
	for _, current := range m.order {
		effect := m.effects[current]
		merged.Effects = append(merged.Effects, *effect)
		if effect.Operation == Removed {
			edits = append(edits, m.canon.Doc.Cut(current.Span))
			continue
		}
		if existing := byName[text.Key(effect.Name)]; existing != nil && !text.Same(effect.Name, effect.OldName) {
			m.findings.Add(m.newFinding(0, "name-taken", "%q cannot be renamed to %q, which is at %s:%d", current.Name, effect.Name, existing.File, existing.Line).WithFix("choose another name"))
		}
		byName[text.Key(effect.Name)] = current
		if effect.After != effect.Before {
			edits = append(edits, markdown.Edit{Span: current.Span, Text: effect.After})
		}
	}
	var blocks []string
	for _, block := range m.delta.Added {
		effect := m.applyAddition(block, byName[text.Key(block.Name)])
		merged.Effects, blocks = append(merged.Effects, effect), append(blocks, effect.After)
	}
	if len(blocks) > 0 {
		edits = append(edits, m.canon.appendRequirements(blocks))
	}
	return edits
}

func (m *merger) applyAddition(block, existing *Requirement) Effect {
	effect := Effect{Operation: Added, Name: block.Name, NameInDelta: block.Name,
		After: m.canon.formatHeading(block.Name) + block.body(), Scenarios: CompareScenarios(nil, block)}
	switch {
	case existing == nil:
		m.findings.Add(checkContract(block, nil, effect.Scenarios)...)
	case existing.SameBody(block):
		m.findings.Add(m.newFinding(block.Line, "already-in-canon", "%q is in this delta and already in canon, at %s:%d", block.Name, existing.File, existing.Line).
			WithFix("run clp mend %s", m.Change))
	default:
		m.reportConflict(block.Line, Conflict{Canon: existing.Text(), Delta: block.Text()},
			"this change adds %q, but canon has a requirement of that name at %s:%d", block.Name, existing.File, existing.Line)
	}
	return effect
}

func (m *merger) removesAllRequirements() bool {
	for _, requirement := range m.canon.Requirements {
		if effect := m.effects[requirement]; effect == nil || effect.Operation != Removed {
			return false
		}
	}
	return len(m.canon.Requirements) > 0
}

func (m *merger) retireSpec(merged *Merged) {
	switch line := m.canon.findExtraText(); {
	case !m.Retire:
		m.findings.Add(m.newFinding(m.delta.Removed[0].Line, "last-requirement", "this removes the last requirement of %s", m.delta.Boundary).
			WithFix("to retire the boundary, put schema: spec-driven and retire_capabilities: true in the change's .openspec.yaml"))
	case line > 0:
		m.findings.Add(finding.New("retire-loses-text", "retiring %s would delete this text, which is in no requirement", m.delta.Boundary).
			At(m.canon.Doc.File, line).WithFix("move or delete it on the base branch first"))
	default:
		merged.Retired = true
	}
}
