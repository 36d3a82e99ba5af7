package weakening

import (
	"cmp"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// pairUnits finds the counterpart of each base unit: by location and name, then by name or body alone, then by similarity.
func (c *change) pairUnits() {
	file := func(u *unit, base bool) string {
		if base {
			return c.byOldPath[u.src.Path].NewPath
		}
		return u.src.Path
	}
	body := func(u *unit) string { return u.src.Render(u.body) }
	nameKey := func(u *unit, key ...string) string {
		return strings.Join(append(key, u.name, string(rune('0'+u.role))), "\x00")
	}
	c.pairBy(func(u *unit, base bool) string { return nameKey(u, file(u, base), u.fullName(), body(u)) })
	c.pairBy(func(u *unit, _ bool) string { return nameKey(u, body(u)) })
	c.pairBy(func(u *unit, base bool) string { return nameKey(u, file(u, base), u.fullName()) })
	c.pairBy(func(u *unit, _ bool) string {
		if u.role != test || u.body.From >= u.body.To {
			return ""
		}
		return body(u)
	})
	c.pairBy(func(u *unit, _ bool) string { return nameKey(u, u.fullName()) })
	c.pairBy(func(u *unit, base bool) string { // a test that became a group of tests, or the other way round
		if u.role == test || u.role == group && len(u.children) > 0 {
			return file(u, base) + u.fullName()
		}
		return ""
	})
	c.pairSimilar(test)
	c.pairBy(func(u *unit, _ bool) string { return nameKey(u) })
	c.pairSimilar(helper)
	c.pairHidden()
}

func (c *change) pairBy(key func(u *unit, base bool) string) {
	candidates := map[string][]*unit{}
	for _, u := range c.head.units {
		if u.counterpart == nil && u.parent != nil {
			k := key(u, false)
			candidates[k] = append(candidates[k], u)
		}
	}
	for _, u := range c.base.units {
		if u.counterpart != nil || u.parent == nil {
			continue
		}
		if k := key(u, true); k != "" && len(candidates[k]) > 0 {
			u.counterpart, candidates[k][0].counterpart = candidates[k][0], u
			candidates[k] = candidates[k][1:]
		}
	}
}

func (d *side) listUnpaired(r role) []*unit {
	return filter(d.units, func(u *unit) bool { return u.counterpart == nil && u.role == r })
}

// extractFeatures returns the unigrams and bigrams of the identifiers and literals in r, which are independent of formatting.
func (s *source) extractFeatures(r syntax.Span) map[string]bool {
	set := map[string]bool{}
	before := ""
	for i := r.From; i < r.To; i++ {
		if t := s.Tokens[i]; t.Kind != syntax.Punctuation {
			set[t.Text], set[before+" "+t.Text] = true, true
			before = t.Text
		}
	}
	return set
}

const (
	replacementThreshold = 0.3 // the Dice coefficient from which a new test replaces an old one
	sameThreshold        = 0.5 // the Dice coefficient from which two tests are counterparts
	maxFeatureFrequency  = 40  // a feature of more tests selects no candidates, which keeps pairing linear
)

// pairSimilar pairs the remaining units of role r by their features, the most similar first.
func (c *change) pairSimilar(r role) {
	type candidate struct {
		base, head *unit
		score      float64
	}
	baseUnits, headUnits := c.base.listUnpaired(r), c.head.listUnpaired(r)
	if len(baseUnits) == 0 {
		return
	}
	unitsByFeature, features := map[string][]int{}, make([]map[string]bool, len(headUnits))
	for i, u := range headUnits {
		features[i] = u.extractSimilarityFeatures()
		for f := range features[i] {
			unitsByFeature[f] = append(unitsByFeature[f], i)
		}
	}
	var candidates []candidate
	for _, u := range baseUnits {
		local, hits := u.extractSimilarityFeatures(), map[int]int{}
		for f := range local {
			if len(unitsByFeature[f]) <= maxFeatureFrequency {
				for _, i := range unitsByFeature[f] {
					hits[i]++
				}
			}
		}
		for _, i := range selectTopCandidates(hits) {
			if score := 2 * float64(countShared(local, features[i])) / float64(len(local)+len(features[i])); score >= replacementThreshold {
				candidates = append(candidates, candidate{u, headUnits[i], score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, p := range candidates {
		switch {
		case p.base.counterpart != nil || p.head.counterpart != nil || p.base.replacement != nil || p.head.replacement != nil:
		case r == test && c.isAbandoned(p.base):
		case p.score >= sameThreshold:
			p.base.counterpart, p.head.counterpart = p.head, p.base
		default:
			p.base.replacement, p.head.replacement = p.head, p.base
		}
	}
}

// isAbandoned reports whether base must not be paired by similarity: it is commented out,
// or expects a message that production code still has and that no changed test expects.
func (c *change) isAbandoned(base *unit) bool {
	return c.isSpanCommentedOut(base, base.Span) || slices.ContainsFunc(base.assertions, func(a *assertion) bool {
		return slices.ContainsFunc(base.src.Tokens[a.From:a.To], func(t syntax.Token) bool {
			return c.untestedMessages()[t.Text]
		})
	})
}

func (u *unit) extractSimilarityFeatures() map[string]bool {
	set := u.src.extractFeatures(u.body)
	for _, w := range nameWords().FindAllString(u.name, -1) {
		set["\x00"+strings.ToLower(w)] = true
	}
	return set
}

var nameWords = text.Pattern(`\p{Lu}?[\p{Ll}\p{Lo}\d]+|\p{Lu}+`)

func selectTopCandidates(hits map[int]int) []int {
	best := make([]int, 0, len(hits))
	for i := range hits {
		best = append(best, i)
	}
	slices.SortFunc(best, func(a, b int) int { return cmp.Or(hits[b]-hits[a], a-b) })
	return best[:min(8, len(best))]
}

func countShared(a, b map[string]bool) int {
	n := 0
	for f := range a {
		if b[f] {
			n++
		}
	}
	return n
}

// pairHidden pairs a test with the plain function that it became, if nothing calls that function.
func (c *change) pairHidden() {
	isCalled := map[*unit]bool{}
	for _, u := range c.head.units {
		for _, call := range u.uses {
			name, _ := u.src.QualifiedName(call.index)
			if owner, _, qualified := strings.Cut(name, "."); !qualified || syntax.InList(owner, "self this") { // Cart.total() is no call of the test total
				isCalled[call.helper] = true
			}
		}
	}
	for _, key := range []func(*unit) string{
		func(u *unit) string { return u.src.Render(u.body) },
		func(u *unit) string { return strings.ToLower(strings.TrimLeft(u.name, "_xX")) },
	} {
		c.pairBy(func(u *unit, base bool) string {
			if base && u.role == test || !base && u.role == helper && !isCalled[u] {
				return key(u)
			}
			return ""
		})
	}
}
