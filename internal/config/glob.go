package config

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clp/internal/text"
)

// Match returns the first glob that covers a path. Globs start at the
// project's directory, one that names a directory covers all below it, and neither
// letter case nor Unicode form matters.
func Match(globs []string, name string) (glob string, found bool) {
	name = foldPath(name)
	for _, glob := range globs {
		pattern := strings.Trim(strings.TrimPrefix(foldPath(glob), "./"), "/")
		if name == pattern || strings.HasPrefix(name, pattern+"/") ||
			doublestar.MatchUnvalidated(pattern, name) || strings.HasSuffix(glob, "/") && doublestar.MatchUnvalidated(pattern+"/**", name) {
			return glob, true
		}
	}
	return "", false
}

func foldPath(name string) string { return strings.ToLower(text.Normalize(name)) }
