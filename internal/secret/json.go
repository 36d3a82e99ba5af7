package secret

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
)

// MaskJSON masks every string value of a JSON document, except the identifiers that a consumer passes back to git or clp.
func MaskJSON(document []byte) []byte {
	identifierKeys := []string{"id", "code", "change", "commit", "head", "base", "tree", "digest", "branch", "worktree"}
	return maskStrings(document, func(_, key string) bool { return !slices.Contains(identifierKeys, key) })
}

// MaskRecord masks the free-text fields of a JSON record. Other fields are
// compared or restored when the record is read, so they must remain exact.
func MaskRecord(document []byte) []byte {
	textKeys := []string{
		"message", "detail", "fix", "output", "problem", "mismatch", "could_not_run", "result",
		"reason", "failure", "said", "blocker", "diff", "note", "summary", "evidence", "what", "why",
	}
	return maskStrings(document, func(parent, key string) bool {
		return slices.Contains(textKeys, key) || parent == "tests" && key == "name"
	})
}

// maskStrings masks the string values that isSelected accepts, given the two innermost object keys. All other bytes are preserved.
func maskStrings(document []byte, isSelected func(parent, key string) bool) []byte {
	var masked []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	keys := []string{"", ""} // the current key of each open object
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if err != nil {
			return append(masked, document[copied:]...)
		}
		container, index := decoder.StackIndex(decoder.StackDepth())
		last := len(keys) - 1
		switch {
		case token.Kind() == '{':
			keys = append(keys, "")
		case token.Kind() == '}':
			keys = keys[:last]
		case token.Kind() != '"':
		case container == '{' && index%2 == 1:
			keys[last] = token.String()
		case isSelected(keys[last-1], keys[last]):
			value := token.String()
			if replacement := Mask(value); replacement != value {
				start += bytes.IndexByte(document[start:], '"')
				masked, _ = jsontext.AppendQuote(append(masked, document[copied:start]...), replacement) // invalid UTF-8 is replaced
				copied = int(decoder.InputOffset())
			}
		}
	}
}
