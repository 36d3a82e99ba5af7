//go:build e2e

package weakening_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"clp/internal/testquality/weakening"
)

// Code that is truncated at any offset must be read to the end, and equal itself.
func TestTruncatedCode(t *testing.T) {
	for path, sample := range samples {
		for offset := range len(sample) {
			weakening.Scan([]weakening.File{modified(path, sample[offset:], sample[:offset])})
			if actual := scanRules(weakening.File{OldPath: path, NewPath: path, Old: []byte(sample[:offset]), New: []byte("\n" + sample[:offset])}); actual != "" {
				t.Fatalf("%s cut at %d differs from itself: %s", path, offset, actual)
			}
		}
	}
}

// Code with its tokens in any order must be read to the end, and equal itself.
func TestShuffledCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := regexp.MustCompile(`\w+|\s+|.`)
	for path, sample := range samples {
		for range 300 {
			parts := pieces.FindAllString(sample+"\nif x { return } else { continue } case catch", -1)
			for range 1 + random.IntN(12) {
				parts[random.IntN(len(parts))] = parts[random.IntN(len(parts))]
			}
			shuffled := strings.Join(parts, "")
			weakening.Scan([]weakening.File{modified(path, sample, shuffled)})
			weakening.Scan([]weakening.File{modified(path, shuffled, sample)})
			if actual := scanRules(modified(path, shuffled, "\n"+shuffled)); actual != "" {
				t.Fatalf("%s differs from itself (%s):\n%s", path, actual, shuffled)
			}
		}
	}
}
