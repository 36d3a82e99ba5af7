package text

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Printable escapes the control characters in s, so that no text can move
// the cursor, recolour the terminal or reorder what a person reads.
func Printable(s string) string {
	s = strings.ToValidUTF8(strings.ReplaceAll(s, "\r\n", "\n"), "\ufffd")
	if !strings.ContainsFunc(s, isTerminalControl) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if isTerminalControl(r) {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isTerminalControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r))
}

// Width is the number of terminal columns that s takes.
func Width(s string) int {
	columns := 0
	for _, r := range s {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	const firstJamoVowel, lastJamo = 0x1160, 0x11ff // these join the syllable before them
	switch kind := width.LookupRune(r).Kind(); {
	case r < unicode.MaxASCII:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Cf), firstJamoVowel <= r && r <= lastJamo:
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// Truncate shortens s to at most columns, ending in "…" if it was longer.
func Truncate(s string, columns int) string {
	if Width(s) <= columns {
		return s
	}
	used := 0
	for i, r := range s {
		used += runeWidth(r)
		if used >= columns {
			return s[:i] + "…"
		}
	}
	return s
}

// ShellQuote returns s as one word of a POSIX shell command.
func ShellQuote(s string) string {
	isSafe := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:@+=,", r)
	}
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isSafe(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
