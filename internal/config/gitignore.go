package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MatchGitignore returns the first glob that covers a path by the rules of gitignore(5): a glob with no slash
// before its end matches at any depth, and a glob that matches a directory covers every path below it.
//
// It is for rules that protect, so it also accepts whatever Match accepts, reads a backslash as a separator too,
// and ignores a trailing slash, since a diff does not tell a submodule from a file. Globs that permit use Match.
func MatchGitignore(globs []string, name string) (glob string, found bool) {
	folded := foldPath(name)
	for _, glob := range globs {
		if _, found := Match([]string{glob}, name); found {
			return glob, true
		}
		if strings.HasPrefix(name, "../") { // only a glob that leaves the project's directory applies
			continue
		}
		if slices.ContainsFunc(expandGlob(glob), func(pattern string) bool { return matchPathOrAncestor(pattern, folded) }) {
			return glob, true
		}
	}
	return "", false
}

// WithAnchoredGlobs returns a copy whose risk and ui.paths globs match as Match does.
// The audit uses it for landings that were rated that way.
func (s Settings) WithAnchoredGlobs() *Settings {
	s.Risk.anchored, s.UI.anchored = true, true
	return &s
}

// Match returns the first of globs, which is r.High or r.Medium, that covers a path.
func (r Risk) Match(globs []string, name string) (glob string, found bool) {
	return matchProtected(globs, name, r.anchored)
}

func matchProtected(globs []string, name string, anchored bool) (glob string, found bool) {
	if anchored {
		return Match(globs, name)
	}
	return MatchGitignore(globs, name)
}

// expandGlob translates a glob into doublestar patterns that are relative to the project's directory.
func expandGlob(glob string) []string {
	glob = posixClasses.Replace(foldPath(strings.TrimSpace(glob)))
	var patterns []string
	for _, spelling := range slices.Compact([]string{glob, strings.ReplaceAll(glob, `\`, "/")}) {
		for _, pattern := range expandBraces(spelling) {
			pattern = strings.TrimRight(pattern, "/")
			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			patterns = append(patterns, strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"))
		}
	}
	return patterns
}

// posixClasses spells out the character classes that git knows and doublestar does not, for case-folded paths.
var posixClasses = strings.NewReplacer("[:alnum:]", "a-z0-9", "[:alpha:]", "a-z", "[:lower:]", "a-z", "[:upper:]", "a-z",
	"[:digit:]", "0-9", "[:xdigit:]", "0-9a-f", "[:space:]", " \t", "[:blank:]", " \t")

// expandBraces returns each alternative of a glob, since a slash in one does not anchor the others.
func expandBraces(glob string) []string {
	var delimiters []int // offsets of the innermost opening brace and its commas
	for i := 0; i < len(glob); i++ {
		switch {
		case glob[i] == '\\':
			i++
		case glob[i] == '{':
			delimiters = []int{i}
		case glob[i] == ',' && delimiters != nil:
			delimiters = append(delimiters, i)
		case glob[i] == '}' && delimiters != nil:
			var expanded []string
			for n, end := range append(delimiters[1:], i) {
				expanded = append(expanded, expandBraces(glob[:delimiters[0]]+glob[delimiters[n]+1:end]+glob[i+1:])...)
			}
			slices.Sort(expanded)
			return slices.Compact(expanded)
		}
	}
	return []string{glob}
}

func matchPathOrAncestor(pattern, name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return false
}
