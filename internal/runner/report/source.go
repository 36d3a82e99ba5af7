package report

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"clp/internal/secret"
	"clp/internal/text"
)

// A source splits a report into lines or tokens of at most about maxTokenSize bytes.
type source struct {
	*bufio.Reader
	// err is the first read error other than io.EOF.
	err error
	// truncated is set if the middle of the last line or token was omitted.
	truncated bool
}

var colorCodePattern = text.Pattern(`\x1b(\[[0-9;]*[A-Za-z]|\(B)`)

// cleanText removes color codes and normalizes content. Tests print any bytes, so invalid UTF-8 is replaced and not refused.
func cleanText(content string) string {
	content = text.Normalize(strings.ToValidUTF8(content, "\ufffd"))
	if strings.Contains(content, "\x1b") {
		return colorCodePattern().ReplaceAllString(content, "")
	}
	return content
}

// peek returns all buffered bytes, which are at least minLength unless the input ends.
func (s *source) peek(minLength int) []byte {
	window, err := s.Peek(max(minLength, s.Buffered()))
	if err != nil && !errors.Is(err, io.EOF) && s.err == nil {
		s.err = err
	}
	return window
}

// peekLength is how much of a line decides whether it starts a document.
const peekLength = 4 << 10

// peekDocumentStart returns the next bytes without leading space and color codes, or "" if this line cannot start XML or JSON.
func (s *source) peekDocumentStart() string {
	const jsonLength = 100
	window := bytes.TrimLeft(s.peek(peekLength), " \t\r")
	if len(window) == 0 || window[0] != '<' && window[0] != '{' && window[0] != '\x1b' {
		return ""
	}
	line, _, _ := bytes.Cut(window[:min(len(window), peekLength)], []byte("\n"))
	if !bytes.Contains(line, []byte("<testsuite")) {
		line = window[:min(len(window), jsonLength)]
	}
	return strings.TrimLeft(cleanText(string(line)), " \t")
}

// readUntil reads up to a delimiter, and leaves that unread. findDelimiter returns the number of bytes in
// its window that precede the delimiter, and whether it saw one. It gets 3 bytes or more, except at the end.
func (s *source) readUntil(findDelimiter func(window []byte) (length int, found bool)) string {
	buffer := secret.Buffer{Limit: maxTokenSize}
	for {
		window := s.peek(3)
		length, found := findDelimiter(window)
		isLast := !found && len(window) < 3
		if isLast {
			length = len(window)
		}
		_, _ = s.Discard(length) // these bytes are buffered, and window stays valid
		if found && buffer.Len() == 0 {
			s.truncated = false
			return cleanText(string(window[:length]))
		}
		_, _ = buffer.Write(window[:length])
		if found || isLast {
			s.truncated = buffer.Truncated()
			return cleanText(buffer.Unmasked())
		}
	}
}

// readUntilString is readUntil for a delimiter of at most 3 bytes.
func (s *source) readUntilString(delimiter string) string {
	return s.readUntil(func(window []byte) (int, bool) {
		if index := bytes.Index(window, []byte(delimiter)); index >= 0 {
			return index, true
		}
		return len(window) - len(delimiter) + 1, false
	})
}

// readUntilAny is readUntil for any of the ASCII characters in delimiters.
func (s *source) readUntilAny(delimiters string) string {
	return s.readUntil(func(window []byte) (int, bool) {
		if index := bytes.IndexAny(window, delimiters); index >= 0 {
			return index, true
		}
		return len(window), false
	})
}

// skipPrefix consumes prefix and returns it, or returns "" if the input continues otherwise.
func (s *source) skipPrefix(prefix string) string {
	if !bytes.HasPrefix(s.peek(len(prefix)), []byte(prefix)) {
		return ""
	}
	_, _ = s.Discard(len(prefix)) // these bytes are buffered
	return prefix
}

// readLine returns the next line without its ending, and false at the end of the input.
func (s *source) readLine() (string, bool) {
	if len(s.peek(1)) == 0 {
		return "", false
	}
	line := s.readUntilString("\n")
	s.skipPrefix("\n")
	if s.truncated {
		line = strings.ReplaceAll(line, "\n", "")
	}
	return strings.TrimSuffix(line, "\r"), true
}

// A tokenStream is an io.Reader and io.ByteReader over the results of readToken.
type tokenStream struct {
	readToken func() (string, error)
	pending   string
}

func (t *tokenStream) fill() (err error) {
	for t.pending == "" && err == nil {
		t.pending, err = t.readToken()
	}
	return err
}

func (t *tokenStream) Read(destination []byte) (int, error) {
	err := t.fill()
	length := copy(destination, t.pending)
	t.pending = t.pending[length:]
	return length, err
}

func (t *tokenStream) ReadByte() (byte, error) {
	if err := t.fill(); err != nil {
		return 0, err
	}
	next := t.pending[0]
	t.pending = t.pending[1:]
	return next, nil
}
