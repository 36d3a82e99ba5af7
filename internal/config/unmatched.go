package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clp/internal/files"
	"clp/internal/finding"
)

// FindUnmatchedGlobs warns of each risk or ui.paths glob that is anchored at a directory which
// source lacks. That is no error, since a rule may be written before the code that it protects.
func (s *Settings) FindUnmatchedGlobs(source files.Source) (warnings finding.List) {
	for key, globs := range map[string][]string{"risk.high": s.Risk.High, "risk.medium": s.Risk.Medium, "ui.paths": s.UI.Paths} {
		for _, glob := range globs {
			if !slices.ContainsFunc(expandGlob(glob), func(pattern string) bool { return hasBaseDirectory(source, pattern) }) {
				warnings.Add(finding.New("glob-unmatched", "%s has %q, which starts at a directory that the project does not have", key, glob).At(FileName, 0).
					WithFix("a glob with a slash inside starts at the directory of %s; correct it, or start it with **/ for any depth", FileName).AsWarning())
			}
		}
	}
	return warnings.Sorted()
}

// hasBaseDirectory reports whether the literal directories that start a case-folded pattern exist.
func hasBaseDirectory(source files.Source, pattern string) bool {
	base, _ := doublestar.SplitPattern(pattern)
	directory := "."
	for segment := range strings.SplitSeq(base, "/") {
		entries, err := source.List(directory)
		if err != nil || segment == "." || segment == ".." {
			return true
		}
		index := slices.IndexFunc(entries, func(entry files.Entry) bool { return foldPath(entry.Name) == segment })
		if index < 0 {
			return false
		}
		directory = path.Join(directory, entries[index].Name)
	}
	return true
}
