package syntax

import (
	"path"
	"slices"
	"strings"
)

// InList reports whether word is an element of the space-separated list.
func InList(word, list string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		i += from
		if end := i + len(word); (i == 0 || list[i-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = i + 1
	}
	return false
}

// HasAnyPrefix reports whether s starts with one of prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// MatchesGlob reports whether name matches one of the whitespace-separated globs.
func MatchesGlob(name, globs string) bool {
	for glob := range strings.FieldsSeq(globs) {
		if matched, _ := path.Match(glob, name); matched {
			return true
		}
	}
	return false
}

// HasName reports whether the base name of file matches one of globs.
func HasName(file, globs string) bool { return MatchesGlob(path.Base(file), globs) }

// InDirectory reports whether any directory in the path of file matches one of globs.
func InDirectory(file, globs string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return MatchesGlob(name, globs) })
}

// HasExtension reports whether the extension of file, in lower case and without its dot, is in the space-separated list.
func HasExtension(file, list string) bool {
	return InList(strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")), list)
}

// Stem returns the base name of file without its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
