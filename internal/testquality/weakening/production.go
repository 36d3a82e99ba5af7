package weakening

import (
	"maps"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// productionDiff summarizes what a change does to production code.
type productionDiff struct {
	before, after map[string]int   // the occurrences of each token in the changed files
	removedNames  map[string]bool  // the project's names and messages that neither production code nor a changed test still has
	reducedNames  map[string]bool  // those that no changed test has and production code uses less, if it shrinks
	shrunkNames   map[string]bool  // those that production code uses less, if it shrinks by largeRemoval
	obsolete      map[*source]bool // deleted test files that used a removed name
	changed       bool
}

// largeRemoval is the number of removed tokens from which production code is assumed to have dropped a behaviour, not just a check.
const largeRemoval = 60

// tokenCounts summarizes the production code in the changed files of one side.
type tokenCounts struct {
	total                     int
	occurrences, declarations map[string]int
	projectTokens             map[string]bool
}

func newTokenCounts() tokenCounts {
	return tokenCounts{occurrences: map[string]int{}, declarations: map[string]int{}, projectTokens: map[string]bool{}}
}

// addFile counts the tokens of a file that are not test code. s is the parsed file, or nil if it contains no tests.
func (counts *tokenCounts) addFile(path string, content []byte, s *source) {
	if !syntax.IsProduction(path) {
		return
	}
	if s == nil {
		s, _ = parseSource(path, content, nil)
	}
	for i, t := range s.Tokens {
		if t.Offset == t.End || s.owners != nil && s.inTestCode(s.owners[i]) {
			continue
		}
		counts.total++
		counts.occurrences[t.Text]++
		if s.isProjectToken(i) {
			counts.projectTokens[t.Text] = true
		}
		if declaration, _ := s.DeclarationAt(i); declaration.Kind == syntax.Function || declaration.Kind == syntax.Class || declaration.Kind == syntax.Type {
			counts.declarations[declaration.Name]++
			if s.isProjectName(declaration.NameIndex) {
				counts.projectTokens[declaration.Name] = true
			}
		}
	}
}

// countProductionTokens parses each production file once, and only if a rule needs it.
func (c *change) countProductionTokens() (base, head tokenCounts) {
	base, head = newTokenCounts(), newTokenCounts()
	for _, f := range c.files {
		base.addFile(f.OldPath, f.Old, c.base.byPath[f.OldPath])
		head.addFile(f.NewPath, f.New, c.head.byPath[f.NewPath])
		if f.NewPath == "" && syntax.IsProduction(f.OldPath) {
			base.projectTokens[syntax.Stem(f.OldPath)] = true
		}
	}
	return base, head
}

func (c *change) diffProduction() productionDiff {
	base, head := c.productionTokens()
	p := productionDiff{
		before: base.occurrences, after: head.occurrences, changed: !maps.Equal(base.occurrences, head.occurrences),
		removedNames: map[string]bool{}, reducedNames: map[string]bool{}, shrunkNames: map[string]bool{}, obsolete: map[*source]bool{},
	}
	growth := head.total - base.total
	for name := range base.projectTokens {
		p.shrunkNames[name] = growth <= -largeRemoval && p.after[name] < p.before[name]
		switch {
		case c.additions.tokenCounts[name] > 0:
		case p.after[name] == 0 || base.declarations[name] > head.declarations[name]:
			p.removedNames[name] = true
		case growth < 0 && p.after[name] < p.before[name]:
			p.reducedNames[name] = true
		}
	}
	for _, s := range c.base.sources {
		p.obsolete[s] = c.byOldPath[s.Path].NewPath == "" && s.referencesAny(s.root.Span, p.removedNames)
	}
	return p
}

// findUntestedMessages returns the strings with a space that production code has and no changed test has, both at the head.
func (c *change) findUntestedMessages() map[string]bool {
	_, head := c.productionTokens()
	messages := map[string]bool{}
	for token := range head.occurrences {
		messages[token] = strings.HasPrefix(token, `"`) && strings.Contains(token, " ")
	}
	for _, u := range c.head.units {
		for _, token := range u.listTokens() {
			delete(messages, token)
		}
	}
	return messages
}

const keywords = "for while else elif try catch except finally return break continue raise throw throws await async yield with assert lambda " +
	"switch case default select defer range match loop when var let const val new not and nil null None true false True False self this err " +
	"def func fun function class struct import from public private static final void int string String bool boolean error mut pub use pass"

func (s *source) isProjectName(i int) bool {
	return s.Is(i, syntax.Identifier) && len(s.Text(i)) >= 3 && !s.IsOneOf(i, keywords)
}

// isProjectToken reports whether token i is a name or message of the project, as opposed to a keyword or a name that it only uses.
func (s *source) isProjectToken(i int) bool {
	switch t := s.Tokens[i]; {
	case t.Kind == syntax.String:
		return len(t.Text) > len(`"four"`) && !s.IsOneOf(i-1, "import from") && !t.StartsLine
	case !s.isProjectName(i):
		return false
	case s.IsOneOf(i+1, "= :"):
		return true
	case s.Text(i+1) == "(": // a method, after its type, receiver or modifier
		return !t.StartsLine && (s.Is(i-1, syntax.Identifier) && !s.IsOneOf(i-1, "return new await if in not and or throw raise assert") || s.IsOneOf(i-1, "> ] )"))
	}
	return !s.IsDot(i-1) && !s.IsDot(i+1) && s.Text(i-1) != "import"
}

// referencesAny reports whether r uses one of names, other than as a variable of the test file.
func (s *source) referencesAny(r syntax.Span, names map[string]bool) bool {
	for i := r.From; i < r.To; i++ {
		if name := s.Text(i); names[name] && (s.IsDot(i-1) || !s.variables[name]) {
			return true
		}
	}
	return false
}

// sharesConstraint reports whether the change adds the same build tag or cfg to production code.
func (p productionDiff) sharesConstraint(m suppression) bool {
	names := []string{m.code}
	if s := m.owner.src; s.Language == syntax.Rust {
		names = nil
		for i := m.index; i < s.CallEnd(m.index); i++ {
			if !s.Is(i, syntax.Punctuation) && !s.IsOneOf(i+1, "( =") && s.Text(i) != "test" {
				names = append(names, s.Text(i))
			}
		}
	}
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return p.after[name] <= p.before[name] })
}

func (c *change) usesRemovedName(s *source, r syntax.Span) bool {
	return s.referencesAny(r, c.production().removedNames)
}

// introduces reports whether name is new in production code.
func (p productionDiff) introduces(name string) bool { return p.before[name] == 0 && p.after[name] > 0 }

// usesReducedName reports whether r uses one of removedNames or reducedNames.
func (c *change) usesReducedName(s *source, r syntax.Span) bool {
	return c.usesRemovedName(s, r) || s.referencesAny(r, c.production().reducedNames)
}
