package weakening

import (
	"math"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// additions indexes what the change adds to test code, in order to find the destination of removed code.
type additions struct {
	codeCounts   map[string]int     // assertions and rows that are new in their unit
	destinations map[string]*unit   // a unit that added the assertion, row or token
	recipients   map[string][]*unit // every unit that added the assertion or row
	tokens       map[string]bool    // identifiers and literals whose count grew in some unit
	tokenCounts  map[string]int     // all identifiers and literals of test code at the head
	testsByBody  map[string]*unit   // all tests at the head

	baseFeatures map[*unit]map[string]bool // cache for hasSameInputs

	helperRowCount int // rows in new helpers, which may supply a test's table
}

func (c *change) findAdditions() *additions {
	d := &additions{
		codeCounts: map[string]int{}, destinations: map[string]*unit{}, recipients: map[string][]*unit{}, tokens: map[string]bool{},
		tokenCounts: map[string]int{}, testsByBody: map[string]*unit{}, baseFeatures: map[*unit]map[string]bool{},
	}
	for _, head := range c.head.units {
		base := head.counterpart
		if base == nil {
			base = &unit{src: head.src}
			if head.role == helper {
				d.helperRowCount += len(head.rows)
			}
		}
		if head.role == test && head.hidden == "" {
			d.testsByBody[head.src.Render(head.body)] = head
		}
		words := head.listTokens()
		for _, w := range words {
			d.tokenCounts[w]++
		}
		if head.role == test && head.counterpart == nil && head.isDisabled() {
			continue
		}
		_, addedTokens := diffMultisets(base.listTokens(), words, identity)
		for _, w := range addedTokens {
			d.tokens[w], d.destinations[w] = true, head
		}
		_, added := diffMultisets(base.listCheckCodes(), head.listCheckCodes(), identity)
		for _, code := range added {
			d.codeCounts[code]++
			d.destinations[code], d.recipients[code] = head, append(d.recipients[code], head)
			if head.role != test {
				d.codeCounts[code] = math.MaxInt32 // a helper can replace any number of copies
			}
		}
	}
	return d
}

// isDisabled reports whether a test never runs.
func (u *unit) isDisabled() bool {
	return u.parent != nil && slices.ContainsFunc(u.effectiveSuppressions(), func(m suppression) bool { return m.rule == skipAdded && m.when.isAlways() })
}

func (u *unit) listCheckCodes() []string {
	var codes []string
	for _, a := range u.assertions {
		codes = append(codes, a.code)
	}
	for _, r := range u.rows {
		codes = append(codes, r.code)
	}
	return codes
}

// listTokens returns the identifiers and literals of u, excluding those of nested units.
func (u *unit) listTokens() []string {
	var words []string
	for i := u.From; i < u.To; i++ {
		if t := u.src.Tokens[i]; u.src.owners[i] == u && t.Kind != syntax.Punctuation {
			words = append(words, t.Text)
		}
	}
	return words
}

// consume reports whether an unconsumed addition of code remains, and decrements its count.
func (d *additions) consume(code string) bool {
	d.codeCounts[code]--
	return d.codeCounts[code] >= 0
}

// isAssertionMoved reports whether the change adds the removed assertion a to another unit.
func (c *change) isAssertionMoved(a *assertion) bool {
	recipients := c.additions.recipients[a.code]
	return (len(recipients) > maxComparisons || slices.ContainsFunc(recipients, func(destination *unit) bool { return c.hasSameInputs(destination, a) })) && c.additions.consume(a.code)
}

// hasSameInputs distinguishes a test that was split off from a new test that copies a and uses other inputs.
func (c *change) hasSameInputs(destination *unit, a *assertion) bool {
	if destination.role != test || destination.counterpart != nil || destination.Len() > maxConditionTokens {
		return true
	}
	if c.additions.baseFeatures[a.owner] == nil {
		c.additions.baseFeatures[a.owner] = a.owner.src.extractFeatures(a.owner.Span)
	}
	s, read, seen := destination.src, a.owner.src.extractFeatures(a.checkedSpan()), c.additions.baseFeatures[a.owner]
	for i := destination.body.From; i < destination.body.To; i++ {
		if !s.IsOneOf(i, "= :=") || s.Text(s.Parent(i)) != "{" || !slices.ContainsFunc(s.Tokens[s.Tokens[i].StatementStart:i], func(t syntax.Token) bool { return read[t.Text] }) {
			continue
		}
		for _, t := range s.Tokens[i:s.Statement(i).To] {
			introduced := t.Kind == syntax.Identifier && c.production().introduces(t.Text)
			if !seen[t.Text] && (t.Kind == syntax.String || t.Kind == syntax.Number || introduced) {
				return false
			}
		}
	}
	return true
}

// isRowMoved reports whether the change adds row r in another form. A new test counts only if it calls one of the same functions.
func (c *change) isRowMoved(base *unit, r row) bool {
	destination := c.additions.findDestination(base.src, r.Span, nil)
	if destination == nil || destination.role != test || destination.counterpart != nil || base.role != test || len(base.uses)*len(destination.uses) > maxConditionTokens {
		return destination != nil
	}
	local, others := base.listCalls(), destination.listCalls()
	return len(local) == 0 || slices.ContainsFunc(local, func(name string) bool { return slices.Contains(others, name) })
}

// listCalls returns the names of the functions that u calls, excluding assertions.
func (u *unit) listCalls() (names []string) {
	for _, call := range u.uses {
		if _, open := u.src.QualifiedName(call.index); u.src.Text(open) == "(" && call.index >= u.body.From && u.src.classifyName(call.index) == "" {
			names = append(names, u.src.Text(open-1))
		}
	}
	return names
}

// findDestination returns the unit that adds at least 70% of the literals of r, or else of its identifiers, or nil.
func (d *additions) findDestination(s *source, r syntax.Span, except *unit) *unit {
	for _, k := range []syntax.Kind{syntax.String, syntax.Identifier} {
		var destination *unit
		all, found := map[string]bool{}, 0
		for i := r.From; i < r.To; i++ {
			if t := s.Tokens[i]; (t.Kind == k || t.Kind == syntax.Number) && !all[t.Text] && !strings.Contains(t.Text, "%") && !syntax.InList(t.Text, "0 1") {
				all[t.Text] = true
				if d.tokens[t.Text] && (k == syntax.String || d.destinations[t.Text] != except) {
					found++
					if destination == nil || t.Kind == syntax.String {
						destination = d.destinations[t.Text]
					}
				}
			}
		}
		if found > 0 && 10*found >= 7*len(all) {
			return destination
		}
		if len(all) > 1 {
			break
		}
	}
	return nil
}
