package retro

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"clp/internal/text"
)

// A Source is the kind of record that reported a failure.
type Source string

// The sources.
const (
	FromHandoff    Source = "handoff"
	FromReview     Source = "review"
	FromEvaluation Source = "evaluation"
	FromDefect     Source = "defect"
)

// A Failure is one recorded failure, with its evidence.
type Failure struct {
	ID       string    `json:"id"`
	Source   Source    `json:"source"`
	Change   string    `json:"change"`
	At       time.Time `json:"at"`
	Summary  string    `json:"summary"`
	Evidence []string  `json:"evidence"`
	// Screenshots are by path from the retros' directory, where they are copied when a retro opens.
	Screenshots []string `json:"screenshots,omitempty"`
}

// newFailure derives the failure's id from eventID, so that the same failure is collected only once.
func newFailure(source Source, change, eventID string, at time.Time, summary string, evidence ...string) Failure {
	evidence = slices.DeleteFunc(append([]string{}, evidence...), func(line string) bool { return strings.TrimSpace(line) == "" })
	return Failure{text.Digest(string(source), change, eventID, summary)[:8], source, change, at, text.OneLine(summary), evidence, nil}
}

// extractKeywords returns the keywords of f.Summary. It omits numbers, paths and the change's name, which only identify a
// location.
func (f Failure) extractKeywords() map[string]bool {
	keywords := map[string]bool{}
	for field := range strings.FieldsSeq(f.Summary) {
		keyword := strings.TrimFunc(text.Key(field), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if keyword != "" && keyword != text.Key(f.Change) && !strings.ContainsAny(keyword, "0123456789/") && !isStopWord(keyword) {
			keywords[keyword] = true
		}
	}
	return keywords
}

func isStopWord(keyword string) bool {
	return slices.Contains(strings.Fields("a an and are be by for in is it of on that the this to was with"), keyword)
}

// isSimilarTo reports whether f and other have the same source and share more than half of their keywords.
func (f Failure) isSimilarTo(other Failure) bool {
	if f.Source != other.Source {
		return false
	}
	keywords, otherKeywords, sharedCount := f.extractKeywords(), other.extractKeywords(), 0
	for keyword := range keywords {
		if otherKeywords[keyword] {
			sharedCount++
		}
	}
	return f.Summary == other.Summary || 2*sharedCount > len(keywords)+len(otherKeywords)-sharedCount
}

// GroupFailures groups similar failures, the largest group first.
func GroupFailures(failures []Failure) [][]Failure {
	groups := [][]Failure{}
	for _, failure := range failures {
		if i := slices.IndexFunc(groups, func(group []Failure) bool { return group[0].isSimilarTo(failure) }); i >= 0 {
			groups[i] = append(groups[i], failure)
		} else {
			groups = append(groups, []Failure{failure})
		}
	}
	slices.SortStableFunc(groups, func(a, b []Failure) int { return len(b) - len(a) })
	return groups
}
