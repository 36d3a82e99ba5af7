package report

import (
	"bytes"
	"io"

	"clp/internal/text"
)

// A jsonFilter passes on one JSON object with its long strings truncated, since a decoder buffers each string whole.
type jsonFilter struct {
	*source
	depth   int
	started bool
}

func (f *jsonFilter) readToken() (string, error) {
	if !f.started {
		f.started = true
		f.readUntilString("{")
	} else if f.depth == 0 {
		return "", io.EOF
	}
	window := f.peek(1)
	if len(window) == 0 {
		return "", io.EOF
	}
	switch window[0] {
	case '"':
		return f.skipPrefix(`"`) + f.readString() + f.skipPrefix(`"`), nil
	case '{':
		f.depth++
	case '}':
		f.depth--
	case ',':
	default:
		return f.readUntilAny(`"{},`), nil
	}
	return f.skipPrefix(string(window[:1])), nil
}

var jsonEscape = text.Pattern(`\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|["\\\n]`)

// readString reads up to the closing quote. Truncation can split an escape sequence, whose remains are removed.
func (f *jsonFilter) readString() string {
	content := f.readUntil(findClosingQuote)
	if !f.truncated {
		return content
	}
	return jsonEscape().ReplaceAllStringFunc(content, func(match string) string {
		switch match {
		case "\n":
			return `\n`
		case `"`, `\`:
			return ""
		}
		return match
	})
}

// findClosingQuote never returns a length that ends between a backslash and the character that it escapes.
func findClosingQuote(window []byte) (length int, found bool) {
	for length < len(window) {
		index := bytes.IndexAny(window[length:], `"\`)
		if index < 0 {
			return len(window), false
		}
		length += index
		if window[length] == '"' || length == len(window)-1 {
			return length, window[length] == '"'
		}
		length += 2
	}
	return length, false
}
