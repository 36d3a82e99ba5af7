package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"clp/internal/finding"
)

// A document is a JSON file whose edits preserve all unrelated bytes.
type document struct {
	file            string
	root            hujson.Value
	indent, newline string
}

func parseDocument(file, content string, commentsAllowed bool) (*document, error) {
	d := &document{file: file, indent: "  ", newline: detectNewline(content)}
	if strings.TrimSpace(content) == "" {
		content = "{}\n"
	}
	var err error
	if d.root, err = hujson.Parse([]byte(content)); err != nil {
		line := 0
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
		return nil, d.newError(line, "this is not valid JSON: %v", cmp.Or(errors.Unwrap(err), err))
	}
	if !commentsAllowed {
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(content), new(json.RawMessage))); ok {
			return nil, d.newError(1+strings.Count(content[:syntax.Offset], "\n"), "the client allows no comments or trailing commas: %v", syntax)
		}
	}
	rootObject, isObject := d.root.Value.(*hujson.Object)
	if !isObject {
		return nil, d.newError(1, "the settings must be a JSON object")
	}
	if len(rootObject.Members) > 0 {
		whitespace := rootObject.Members[0].Name.BeforeExtra
		if indent := string(whitespace[bytes.LastIndexByte(whitespace, '\n')+1:]); indent != "" && strings.TrimSpace(indent) == "" {
			d.indent = indent
		}
	}
	return d, nil
}

func (d *document) newError(line int, format string, args ...any) error {
	return finding.New("client-settings", format, args...).At(d.file, line).WithFix("fix the file, then run the command again").Invalid()
}

func (d *document) String() string { return d.root.String() }

func (d *document) isEmpty() bool { return strings.Join(strings.Fields(d.String()), "") == "{}" }

// findMember returns the value of key in v, or nil. Like the clients, it uses the last of duplicate keys.
func findMember(v *hujson.Value, key string) *hujson.Value {
	if object, isObject := v.Value.(*hujson.Object); isObject {
		for i, m := range slices.Backward(object.Members) {
			if m.Name.Value.(hujson.Literal).String() == key {
				return &object.Members[i].Value
			}
		}
	}
	return nil
}

func (d *document) findValue(keys ...string) *hujson.Value {
	v := &d.root
	for _, key := range keys {
		v = findMember(v, key)
		if v == nil {
			break
		}
	}
	return v
}

// decodeValue decodes v into target, and reports whether v is non-nil and has a matching type.
func decodeValue(v *hujson.Value, target any) bool {
	if v == nil {
		return false
	}
	standard := v.Clone()
	standard.Standardize()
	return json.Unmarshal(standard.Pack(), target) == nil
}

// ensureValue returns the value at the path keys, and first sets it to initial if it is missing.
func (d *document) ensureValue(initial any, keys ...string) (*hujson.Value, error) {
	if found := d.findValue(keys...); found != nil {
		return found, nil
	}
	depth := len(keys)
	parent, err := d.ensureValue(struct{}{}, keys[:depth-1]...)
	if err != nil {
		return nil, err
	}
	object, isObject := parent.Value.(*hujson.Object)
	if !isObject {
		return nil, d.newError(0, "%s must be an object", strings.Join(keys[:depth-1], "."))
	}
	name, value := hujson.Value{Value: hujson.String(keys[depth-1])}, d.encodeValue(initial, depth)
	name.BeforeExtra, value.BeforeExtra = d.indentNewEntry(&object.AfterExtra, len(object.Members), depth), []byte(" ")
	object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: value})
	return d.findValue(keys...), nil
}

// appendElement appends element to the array at the path keys.
func (d *document) appendElement(element any, keys ...string) error {
	v, err := d.ensureValue([]any{}, keys...)
	if err != nil {
		return err
	}
	list, isList := v.Value.(*hujson.Array)
	if !isList {
		return d.newError(0, "%s must be a list", strings.Join(keys, "."))
	}
	value := d.encodeValue(element, len(keys)+1)
	value.BeforeExtra = d.indentNewEntry(&list.AfterExtra, len(list.Elements), len(keys)+1)
	list.Elements = append(list.Elements, value)
	return nil
}

// indentNewEntry returns the whitespace before a new last entry. If entryCount is 0, it moves the closing bracket to its own line.
func (d *document) indentNewEntry(closing *hujson.Extra, entryCount, depth int) hujson.Extra {
	if entryCount == 0 && len(bytes.TrimSpace(*closing)) == 0 {
		*closing = []byte(d.newline + strings.Repeat(d.indent, depth-1))
	}
	return []byte(d.newline + strings.Repeat(d.indent, depth))
}

func (d *document) encodeValue(source any, depth int) hujson.Value {
	encoded, _ := json.MarshalIndent(source, strings.Repeat(d.indent, depth), d.indent)
	value, _ := hujson.Parse(bytes.ReplaceAll(encoded, []byte("\n"), []byte(d.newline)))
	return value
}

// removeElements removes the elements of the array v that match, and reports whether it removed the last one.
func removeElements(v *hujson.Value, matches func(*hujson.Value) bool) (isEmptied bool) {
	if v == nil {
		return false
	}
	list, isList := v.Value.(*hujson.Array)
	if !isList || len(list.Elements) == 0 {
		return false
	}
	list.Elements = slices.DeleteFunc(list.Elements, func(element hujson.Value) bool { return matches(&element) })
	return len(list.Elements) == 0
}

// removeValue removes the value at the path keys, and each parent object that becomes empty.
func (d *document) removeValue(keys ...string) {
	parentKeys, key := keys[:len(keys)-1], keys[len(keys)-1]
	object := d.findValue(parentKeys...).Value.(*hujson.Object)
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == key {
			object.Members = slices.Delete(object.Members, i, i+1)
			break
		}
	}
	if len(object.Members) == 0 && len(parentKeys) > 0 && len(bytes.TrimSpace(object.AfterExtra)) == 0 {
		d.removeValue(parentKeys...)
	}
}
