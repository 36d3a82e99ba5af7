package steps

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"clp/spec/stepblock"
)

// variables contains the values of ${name} references.
type variables struct {
	vars     map[string]string
	captured map[string]any // JSON values
	// unset lists the names that were referenced but have no value.
	unset []string
}

func newVariables(vars []string) *variables {
	v := &variables{vars: map[string]string{}, captured: map[string]any{}}
	for _, pair := range vars {
		name, value, _ := strings.Cut(pair, "=")
		v.vars[name] = value
	}
	return v
}

// Expand replaces each ${NAME} in s with its value among the NAME=value pairs.
func Expand(s string, vars []string) (string, error) {
	v := newVariables(vars)
	s = v.expand(s, verbatim)
	return s, v.err()
}

func (v *variables) err() error {
	if len(v.unset) > 0 {
		return fmt.Errorf("${%s} is not set", v.unset[0])
	}
	return nil
}

// expand replaces references in one pass, so a value is never expanded again.
func (v *variables) expand(s string, escape func(string) string) string {
	return stepblock.ReferencePattern().ReplaceAllStringFunc(s, func(ref string) string {
		if strings.HasPrefix(ref, "$$") {
			return ref[1:]
		}
		name := ref[2 : len(ref)-1]
		if value, found := v.captured[name]; found {
			return escape(formatText(value))
		}
		value, found := v.vars[name]
		if !found {
			v.unset = append(v.unset, name)
		}
		return escape(value)
	})
}

func verbatim(s string) string { return s }

// escapeURL escapes s for a path segment, a query or a form.
func escapeURL(s string) string {
	if s == "." || s == ".." {
		return strings.Repeat("%2E", len(s))
	}
	return strings.ReplaceAll(url.QueryEscape(s), "+", "%20")
}

// expandJSON expands the strings in value. A string that is a single reference gets the captured value's type.
func (v *variables) expandJSON(value any) any {
	switch value := value.(type) {
	case string:
		if names := stepblock.FindReferences(value); len(names) == 1 && value == "${"+names[0]+"}" && v.captured[names[0]] != nil {
			return v.captured[names[0]]
		}
		return v.expand(value, verbatim)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = v.expandJSON(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, item := range value {
			object[key] = v.expandJSON(item)
		}
		return object
	}
	return value
}

func (v *variables) compileRegexp(expr string) (*regexp.Regexp, error) {
	return regexp.Compile(v.expand(expr, regexp.QuoteMeta))
}

func (v *variables) formatEnvironment() []string {
	var pairs []string
	for name, value := range v.captured {
		pairs = append(pairs, name+"="+formatText(value))
	}
	return pairs
}

// maxJSONTokens bounds the memory of a decoded output, which is many times its size.
const maxJSONTokens = 1_000_000

func exceedsTokenLimit(document string) bool {
	decoder := jsontext.NewDecoder(strings.NewReader(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxJSONTokens + 1 {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

func decodeJSON(s string) (value any, err error) {
	s = strings.TrimPrefix(s, "\ufeff")
	if exceedsTokenLimit(s) {
		return nil, fmt.Errorf("the output has more than %d JSON tokens", maxJSONTokens)
	}
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("the output is not JSON: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("the output is not JSON: it has data after the first value")
	}
	return value, nil
}

func encodeJSON(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // value contains only JSON types
	return trimNewlines(out.String())
}

func formatText(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	return encodeJSON(value)
}

func trimNewlines(s string) string { return strings.TrimRight(s, "\r\n") }
