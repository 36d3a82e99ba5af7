package report

import (
	"strconv"
	"strings"

	"clp/internal/text"
)

var (
	escapePattern       = text.Pattern(`\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8}|[\\nrt])`)
	scriptFilePattern   = text.Pattern(`\.[cm]?[jt]sx?$`)
	absolutePathPattern = text.Pattern(`^(/|[A-Za-z]:[\\/])`)
	// A pytest function and its parameter id.
	parametrizedTestPattern = text.Pattern(`(?s)^(test[^\s\[]*)\[(.*)\]$`)
)

// unescapeName decodes the backslash escapes in name whose character isEscaped accepts.
func unescapeName(name string, isEscaped func(rune) bool) string {
	return escapePattern().ReplaceAllStringFunc(name, func(sequence string) string {
		if r, _, _, err := strconv.UnquoteChar(sequence, 0); err == nil && isEscaped(r) {
			return string(r)
		}
		return sequence
	})
}

// normalizeNodeCase converts the case that node reports for a file in which no test ran, and removes the parent that Node 18 adds
// around a file's tests.
func normalizeNodeCase(c Case) Case {
	name := c.Path[0]
	if !scriptFilePattern().MatchString(name) {
		return c
	}
	switch {
	case c.File != "" && len(c.Path) == 1 && strings.HasSuffix(c.File, name):
		return c.toFileCase(c.File)
	case c.File == "" && len(c.Path) == 1 && (absolutePathPattern().MatchString(name) || !strings.Contains(name, " ")):
		return c.toFileCase(name)
	case c.File == "" && absolutePathPattern().MatchString(name):
		c.Suite, c.File, c.Path = name, name, c.Path[1:]
	}
	return c
}
