package text

import "github.com/agext/levenshtein"

// FindNearest returns the candidate that name is most likely a misspelling of.
func FindNearest(name string, candidates []string) (nearest string, found bool) {
	key, best := Key(name), 0.5
	for _, candidate := range candidates {
		if score := levenshtein.Similarity(key, Key(candidate), nil); score >= best {
			nearest, best, found = candidate, score, true
		}
	}
	return nearest, found
}

// Suggest returns `did you mean "x"?` for a near candidate, or else the fallback.
func Suggest(name string, candidates []string, fallback string) string {
	if nearest, found := FindNearest(name, candidates); found {
		return `did you mean "` + nearest + `"?`
	}
	return fallback
}
