// Package text decodes files, compares names, and formats text for a terminal or a shell.
package text

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"clp/internal/finding"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\ufeff"

// Decode returns a file's text, without its byte order mark. It accepts UTF-8,
// and UTF-16 with a byte order mark; any other encoding is an error.
// The text shares raw's memory, so the caller must not write to raw afterwards.
func Decode(file string, raw []byte) (string, error) {
	valid := utf8.Valid(raw)
	if !valid && !bytes.HasPrefix(raw, []byte(BOM)) {
		raw, _, _ = transform.Bytes(xunicode.BOMOverride(encoding.Nop.NewDecoder()), raw)
		valid = utf8.Valid(raw)
	}
	content := strings.TrimPrefix(unsafeString(raw), BOM)
	if valid && strings.IndexByte(content, 0) < 0 {
		return content, nil
	}
	invalidOffset := strings.IndexFunc(content, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	return "", finding.New("encoding", "the file is not UTF-8").
		At(file, 1+strings.Count(content[:invalidOffset], "\n")).
		WithFix("save it as UTF-8; for a Korean Windows file: iconv -f CP949 -t UTF-8").Invalid()
}

// Normalize converts s to LF line endings and NFC. Neither conversion invalidates a decision.
func Normalize(s string) string {
	return norm.NFC.String(strings.ReplaceAll(s, "\r\n", "\n"))
}

// Equivalent reports whether two texts differ at most in what Normalize removes.
func Equivalent[T string | []byte](a, b T) bool { return Normalize(string(a)) == Normalize(string(b)) }

// Digest returns the hexadecimal SHA-256 of the normalized, length-prefixed parts.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		part = Normalize(part)
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Key is the form in which names are compared: NFC, lower case, no spacing.
func Key(s string) string {
	key, composed := make([]byte, 0, len(s)), true
	for _, r := range s {
		switch {
		case r <= ' ':
		case 'A' <= r && r <= 'Z':
			key = append(key, byte(r)+'a'-'A')
		case r < utf8.RuneSelf:
			key = append(key, byte(r))
		case '가' <= r && r <= '힣': // has no case, and is composed already
			key = utf8.AppendRune(key, r)
		case !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r):
			key, composed = utf8.AppendRune(key, unicode.ToLower(r)), false
		}
	}
	if !composed {
		key = norm.NFC.Bytes(key)
	}
	return unsafeString(key)
}

// unsafeString returns b as a string without copying it. b must not be modified afterwards.
func unsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Same reports whether a and b have the same Key.
func Same(a, b string) bool { return a == b || Key(a) == Key(b) }

// OneLine joins the words of s with single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Count returns "1 task" or "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Tail returns the last n lines of s, preceded by the number of omitted lines.
func Tail(s string, n int) string {
	s = strings.TrimRight(s, "\r\n")
	omitted := strings.Count(s, "\n") + 1 - n
	if omitted <= 0 {
		return s
	}
	for range omitted {
		_, s, _ = strings.Cut(s, "\n")
	}
	return fmt.Sprintf("(%s above)\n%s", Count(omitted, "line"), s)
}

// Indent puts a prefix before every line.
func Indent(s, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(s, "\r\n"), "\n", "\n"+prefix)
}
