package markdown

import "strings"

// CutListMarker returns a line's text without its indent and list marker, and whether it had a marker.
func CutListMarker(line string) (content string, listed bool) {
	line = strings.TrimSpace(line)
	rest := strings.TrimLeft(line, "0123456789")
	markers := "-*+"
	if len(rest) < len(line) {
		markers = ".)"
	}
	if len(rest) > 1 && strings.IndexByte(markers, rest[0]) >= 0 && (rest[1] == ' ' || rest[1] == '\t') {
		return strings.TrimSpace(rest[1:]), true
	}
	return line, false
}

// SplitLabel splits "**Key**: value", with either colon and any emphasis on the key.
func SplitLabel(s string) (key, value string, found bool) {
	key, value, found = strings.Cut(s, ":")
	if strings.Contains(key, "：") {
		key, value, found = strings.Cut(s, "：")
	}
	if !found {
		return "", "", false
	}
	for _, delimiter := range []string{"**", "__"} {
		if strings.Count(key, delimiter) == 1 {
			if rest, closed := strings.CutPrefix(value, delimiter); closed {
				value = rest
			} else {
				value = strings.TrimSuffix(strings.TrimSpace(value), delimiter)
			}
		}
	}
	return strings.Trim(key, "*_` \t"), strings.TrimSpace(value), true
}

// Unwrap removes the bold delimiters or backticks that enclose the whole of s.
func Unwrap(s string) string {
	s = strings.TrimSpace(s)
	for _, delimiter := range []string{"**", "`"} {
		inner, opened := strings.CutPrefix(s, delimiter)
		inner, closed := strings.CutSuffix(inner, delimiter)
		if opened && closed && (!strings.Contains(inner, delimiter) || strings.HasPrefix(inner, "#")) {
			s = strings.TrimSpace(inner)
		}
	}
	return s
}

// ToLF returns s with Unix line endings.
func ToLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// Escape escapes the user input s, so that it cannot start a heading, a
// fence, a comment or a conflict marker when it is inserted into a document.
func Escape(s string) string {
	lines := strings.Split(strings.ReplaceAll(ToLF(strings.TrimSpace(s)), "\r", "\n"), "\n")
	for i, line := range lines {
		content := strings.TrimSpace(line)
		for listed := true; listed; {
			content, listed = CutListMarker(content)
		}
		for _, opener := range []string{"#", "```", "~~~", "<<<<<<<", ">>>>>>>"} {
			if strings.HasPrefix(content, opener) {
				lines[i] = strings.Replace(line, opener, `\`+opener, 1)
			}
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "<!--", `<\!--`)
}

// WrapInFence returns content inside a fence that nothing in it can close.
func WrapInFence(language, content string) string {
	longest, run := 2, 0
	for i := range len(content) {
		run++
		if content[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(content, "\n") + "\n" + fence
}
