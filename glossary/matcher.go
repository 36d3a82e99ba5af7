package glossary

import (
	"slices"
	"strings"
	"unicode/utf8"

	"clp/internal/finding"
	"clp/internal/text"
)

// A Matcher finds terms and avoided words in prose and in code.
type Matcher struct {
	phrases map[string][]phrase
	// prefixes contains every proper prefix of a key in phrases, so that a search can stop early.
	prefixes     map[string]bool
	maxKeyLength int
}

type phrase struct {
	term    Term
	avoided bool
	// breaks are the offsets in its key where it has a word break.
	breaks []int
}

// A Match is an occurrence of a term, or of one of its avoided words, in a line.
type Match struct {
	Term Term
	// Word is the matched text, and Start and End are its offsets in the line's NFC form.
	Word       string
	Start, End int
	Avoided    bool
}

// NewMatcher returns the matcher of a glossary's terms.
func NewMatcher(terms []Term) *Matcher {
	m := &Matcher{phrases: map[string][]phrase{}, prefixes: map[string]bool{}}
	for _, term := range terms {
		for i, word := range append([]string{term.Term, term.CodeName}, term.Avoid...) {
			p, key := phrase{term: term, avoided: i >= 2}, ""
			for _, t := range tokenize(text.Normalize(word)) {
				key += t.text
				p.breaks = append(p.breaks, len(key))
			}
			for end := range len(key) {
				m.prefixes[key[:end]] = true
			}
			m.phrases[key], m.maxKeyLength = append(m.phrases[key], p), max(m.maxKeyLength, len(key))
		}
	}
	return m
}

// Find returns the matches in line. An avoided word inside a term does not match.
func (m *Matcher) Find(line string) []Match {
	if m.maxKeyLength == 0 {
		return nil
	}
	line = strings.ToValidUTF8(text.Normalize(line), "?")
	tokens := tokenize(line)
	var matches []Match
	covered := 0 // the end of the furthest term that starts at or before this token
	for i := range tokens {
		found := m.matchPrefix(line, tokens[i:])
		for _, match := range found {
			if !match.Avoided {
				matches, covered = append(matches, match), max(covered, match.End)
			}
		}
		for _, match := range found {
			if match.Avoided && match.End > covered {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

func (m *Matcher) matchPrefix(line string, tokens []token) []Match {
	const maxSuffixBytes = 36
	var matches []Match
	var spaces []int
	key := ""
	for i, t := range tokens {
		if i > 0 && !t.joined || !m.prefixes[key] || len(t.text) > m.maxKeyLength+maxSuffixBytes {
			break
		}
		// Spaces are optional in Korean, but "check out" is not "checkout".
		first, _ := utf8.DecodeRuneInString(t.text)
		if i > 0 && t.spaced && scriptOf(first) == alphabet {
			spaces = append(spaces, len(key))
		}
		if m.prefixes[key+string(first)] || m.phrases[key+string(first)] != nil {
			for _, stem := range listStems(t.text) {
				for _, p := range m.phrases[key+stem] {
					if !slices.ContainsFunc(spaces, func(offset int) bool { return !slices.Contains(p.breaks, offset) }) {
						matches = append(matches, Match{p.term, line[tokens[0].start:t.end], tokens[0].start, t.end, p.avoided})
					}
				}
			}
		}
		key += t.text
	}
	return matches
}

// CodeAvoided is the code of the finding for an avoided word.
const CodeAvoided = "avoided-word"

// Check returns a finding for each avoided word in a line of a file.
func (m *Matcher) Check(file string, number int, line string) finding.List {
	var findings finding.List
	for _, match := range m.Find(line) {
		if match.Avoided {
			findings.Add(finding.New(CodeAvoided, "%q is a word to avoid; the term is %q", match.Word, match.Term.Term).At(file, number).
				WithFix("write %q, or %s in code", match.Term.Term, match.Term.CodeName))
		}
	}
	return slices.Compact(findings)
}

// FindUsedTerms returns the terms whose name, code name or avoided word occurs in any of texts.
func FindUsedTerms(terms []Term, texts ...string) []Term {
	matcher, used := NewMatcher(terms), map[string]bool{}
	for _, content := range texts {
		for line := range strings.Lines(content) {
			for _, match := range matcher.Find(line) {
				used[match.Term.Term] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return !used[t.Term] })
}
