package secret

import (
	"slices"
	"strings"

	"clp/internal/text"
)

// ellipsis matches what a test runner prints for the omitted part of a value: 'ab...yz' in pytest,
// 'ab…' in Chai, 'ab'... in Node.js, and 'ab[20 chars]yz' in unittest.
var ellipsis = text.Pattern(`['"]?(\.{3,}|…|\[\d+ chars\])`)

// mayContainEllipsis is a prefilter for ellipsis, which is much slower.
func mayContainEllipsis(content string) bool {
	return strings.Contains(content, "...") || strings.Contains(content, "…") || strings.Contains(content, " chars]")
}

// An occurrence locates minSecretLength bytes in an encoding of a secret.
type occurrence struct {
	pattern, replacement string
	offset               int
}

// A fragmentIndex maps each substring of minSecretLength bytes to its occurrences, so that an ellipsis costs two lookups.
type fragmentIndex map[string][]occurrence

// newFragmentIndex takes pairs of pattern and replacement, as strings.NewReplacer does.
func newFragmentIndex(pairs []string) fragmentIndex {
	index := fragmentIndex{}
	for pair := range slices.Chunk(pairs, 2) {
		for offset := range len(pair[0]) - minSecretLength + 1 {
			key := pair[0][offset : offset+minSecretLength]
			index[key] = append(index[key], occurrence{pair[0], pair[1], offset})
		}
	}
	return index
}

// maskFragments masks each prefix of a secret that precedes an ellipsis, and each suffix that follows one.
func (m *matcher) maskFragments(content string) string {
	if len(m.patterns) == 0 || !mayContainEllipsis(content) {
		return content
	}
	var masked strings.Builder
	index := m.getFragmentIndex()
	for line := range strings.Lines(content) {
		if !mayContainEllipsis(line) {
			masked.WriteString(line)
			continue
		}
		copied := 0
		for _, span := range ellipsis().FindAllStringIndex(line, -1) {
			if span[0] < copied {
				continue
			}
			prefixLength, prefixReplacement := index.findPrefix(line[copied:span[0]])
			suffixLength, suffixReplacement := index.findSuffix(line[span[1]:])
			masked.WriteString(line[copied:span[0]-prefixLength] + prefixReplacement + line[span[0]:span[1]] + suffixReplacement)
			copied = span[1] + suffixLength
		}
		masked.WriteString(line[copied:])
	}
	return masked.String()
}

// findPrefix returns the length of the longest prefix of a secret that ends content, or 0.
func (index fragmentIndex) findPrefix(content string) (length int, replacement string) {
	for _, o := range index[content[max(0, len(content)-minSecretLength):]] {
		prefix := o.pattern[:o.offset+minSecretLength]
		if len(prefix) > length && strings.HasSuffix(content, prefix) && !isPlainURLPrefix(prefix) {
			length, replacement = len(prefix), o.replacement
		}
	}
	return length, replacement
}

// findSuffix returns the length of the longest suffix of a secret that starts content, or 0.
func (index fragmentIndex) findSuffix(content string) (length int, replacement string) {
	for _, o := range index[content[:min(len(content), minSecretLength)]] {
		suffix := o.pattern[o.offset:]
		if len(suffix) > length && strings.HasPrefix(content, suffix) {
			length, replacement = len(suffix), o.replacement
		}
	}
	return length, replacement
}

// isPlainURLPrefix reports whether prefix is the public part of a secret URL, which other URLs share.
func isPlainURLPrefix(prefix string) bool {
	return strings.Contains(prefix, "://") && plainValue().MatchString(prefix)
}
