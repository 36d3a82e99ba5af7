package report

import (
	"slices"
	"strings"

	"clp/internal/text"
)

// Failures returns the failed cases, without those that only stand above another one.
func Failures(cases []Case) []Case {
	return Leaves(slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return c.Status != Failed }))
}

// Leaves drops each case that only stands above another one of the list.
func Leaves(cases []Case) []Case {
	parents := map[string]bool{}
	for _, c := range cases {
		for depth := 1; depth < len(c.Path); depth++ {
			parents[Case{Suite: c.Suite, Path: c.Path[:depth]}.Identity()] = true
		}
	}
	return slices.DeleteFunc(cases, func(c Case) bool { return parents[c.Identity()] })
}

// Excerpt quotes both ends of a failed test's output, since runners put the reason at either.
func Excerpt(c Case) string {
	const half = excerptLines / 2
	lines := strings.Split(strings.TrimRight(c.Output, "\n"), "\n")
	if len(lines) > excerptLines {
		lines = slices.Concat(lines[:half], []string{"(" + text.Count(len(lines)-excerptLines, "line") + " left out)"}, lines[len(lines)-half:])
	}
	return strings.Join(lines, "\n")
}

const excerptLines = 20
