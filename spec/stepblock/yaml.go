package stepblock

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"clp/internal/finding"
	"clp/internal/text"
)

// A block that exceeds these limits is refused.
const (
	maxSourceBytes = 64 << 10
	maxDepth       = 32
)

const quoteFix = `put the whole value in quotes, or write it on the next line after "|"`

// A nodeReader decodes typed values from YAML nodes, and records a finding for each invalid one.
type nodeReader struct {
	file      string
	firstLine int
	findings  finding.List
}

func (r *nodeReader) lineOf(n *yaml.Node) int { return r.firstLine + n.Line - 1 }

func (r *nodeReader) report(n *yaml.Node, f finding.Finding) {
	r.findings.Add(f.At(r.file, r.lineOf(n)))
}

func (r *nodeReader) reportInvalid(n *yaml.Node, fix, format string, args ...any) {
	r.report(n, finding.New("step-invalid", format, args...).WithFix("%s", fix))
}

// parseYAML returns the root node of source, or records a finding and returns nil.
func (r *nodeReader) parseYAML(source string) *yaml.Node {
	top := &yaml.Node{Line: 1}
	if len(source) > maxSourceBytes {
		r.reportInvalid(top, "move the detail into a script or a test", "the verify block is larger than %d KiB", maxSourceBytes>>10)
		return nil
	}
	source = text.Normalize(strings.TrimPrefix(source, text.BOM))
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(source))
	err := decoder.Decode(&first)
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil:
		r.reportInvalid(&second, `remove the "---" line`, "the verify block contains more than one YAML document")
	case !errors.Is(err, io.EOF):
		r.reportSyntaxError(err)
	case len(first.Content) == 0:
		return top
	default:
		r.rejectMarkup(first.Content[0], strings.Split(source, "\n"), 0)
		if len(r.findings) == 0 {
			return first.Content[0]
		}
	}
	return nil
}

func (r *nodeReader) reportSyntaxError(err error) {
	offset, message := &yaml.Node{Line: 1}, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, hasLine := strings.CutPrefix(message, "line "); hasLine {
		var number string
		number, message, _ = strings.Cut(rest, ": ")
		offset.Line, _ = strconv.Atoi(number)
	}
	r.report(offset, finding.New("step-syntax", "the verify block is not valid YAML: %s", message).
		WithFix(`indent with spaces, and quote a value that contains ": " or "${"`))
}

// rejectMarkup reports anchors, aliases and tags. It inspects lines because the parser drops a lone "!",
// which would invert "run: ! grep x".
func (r *nodeReader) rejectMarkup(n *yaml.Node, lines []string, depth int) {
	if depth > maxDepth {
		r.reportInvalid(n, "compare less of the value", "the verify block nests more than %d levels deep", maxDepth)
		return
	}
	hasMarkup := n.Kind == yaml.AliasNode || n.Anchor != "" || n.Style&yaml.TaggedStyle != 0
	if n.Kind == yaml.ScalarNode && n.Line <= len(lines) {
		hasMarkup = hasMarkup || runeAt(lines[n.Line-1], n.Column) == '!'
	}
	if hasMarkup {
		r.reportInvalid(n, quoteFix, `YAML does not read a leading "!", "&" or "*" as text`)
		return
	}
	for _, child := range n.Content {
		r.rejectMarkup(child, lines, depth+1)
	}
}

func runeAt(line string, column int) rune {
	for _, r := range line {
		column--
		if column == 0 {
			return r
		}
	}
	return 0
}

type mappingEntry struct{ key, value *yaml.Node }

func (r *nodeReader) readEntries(n *yaml.Node, subject string) []mappingEntry {
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		r.reportInvalid(n, `write it as "key: value" lines`, "%s must contain keys and values", subject)
		return nil
	}
	var entries []mappingEntry
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := r.readString(pair[0], "a key")
		if seen[key] {
			r.reportInvalid(pair[0], `remove one, or begin a new step with "- "`, "%s has the key %q twice", subject, key)
		}
		seen[key], entries = true, append(entries, mappingEntry{pair[0], pair[1]})
	}
	return entries
}

// readFields returns the values of the mapping n, and reports each key that is not in allowedKeys.
func (r *nodeReader) readFields(n *yaml.Node, subject string, allowedKeys ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for _, e := range r.readEntries(n, subject) {
		if slices.Contains(allowedKeys, e.key.Value) {
			fields[e.key.Value] = e.value
			continue
		}
		r.report(e.key, finding.New("step-unknown-key", "%s has no key %q", subject, e.key.Value).
			WithFix("%s", text.Suggest(e.key.Value, allowedKeys, "its keys are "+strings.Join(allowedKeys, ", "))))
	}
	return fields
}

// readString returns a scalar as it was written, so "run: true" is the command true.
func (r *nodeReader) readString(n *yaml.Node, subject string) string {
	switch {
	case n == nil:
		return ""
	case n.Kind != yaml.ScalarNode:
		r.reportInvalid(n, quoteFix, "%s must be text", subject)
	case n.Value == "" && n.Style == 0:
		r.reportInvalid(n, "give it a value, or remove it", "%s has no value", subject)
	}
	return n.Value
}

// readNonBlank is readString that rejects a blank value, since a blank assertion cannot fail.
func (r *nodeReader) readNonBlank(n *yaml.Node, subject string) string {
	value := r.readString(n, subject)
	if n != nil && n.Kind == yaml.ScalarNode && n.Style != 0 && strings.TrimSpace(value) == "" {
		r.reportInvalid(n, "give it a value, or remove it", "%s is blank", subject)
	}
	return value
}

func (r *nodeReader) readInt(n *yaml.Node, subject string, minimum, maximum int) *int {
	if n == nil {
		return nil
	}
	value, err := strconv.Atoi(n.Value)
	if err != nil || value < minimum || value > maximum {
		r.reportInvalid(n, "write one whole number", "%s must be from %d to %d, not %q", subject, minimum, maximum, n.Value)
	}
	return &value
}

func (r *nodeReader) readDuration(n *yaml.Node, subject string) time.Duration {
	if n == nil {
		return 0
	}
	value, err := time.ParseDuration(n.Value)
	if err != nil || value <= 0 {
		r.reportInvalid(n, "write it with a unit, as in 500ms, 10s or 2m", "%s must be a positive duration, not %q", subject, n.Value)
	}
	return value
}

// readJSON converts n to a JSON value, and calls onText for each string in it.
func (r *nodeReader) readJSON(n *yaml.Node, onText func(*yaml.Node)) any {
	switch {
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = r.readJSON(item, onText)
		}
		return list
	case n.Kind == yaml.MappingNode:
		object := map[string]any{}
		if len(n.Content) > 0 {
			for _, e := range r.readEntries(n, "the object") {
				object[e.key.Value] = r.readJSON(e.value, onText)
			}
		}
		return object
	case n.Tag == "!!null":
		return nil
	case n.Tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case n.Tag == "!!int", n.Tag == "!!float":
		if !json.Valid([]byte(n.Value)) {
			r.reportInvalid(n, "write a plain decimal number, or put it in quotes", "%s is not a JSON number", n.Value)
		}
		return json.Number(n.Value)
	}
	onText(n)
	return n.Value
}
