package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"clp/internal/finding"
	"clp/internal/text"
)

// keyLines maps a key path such as checks[0].run to its line number.
type keyLines map[string]int

// A typeChecker validates YAML against the Settings type. It is needed because viper reports
// no line numbers, and ignores an unknown key that has no value.
type typeChecker struct {
	lines    keyLines
	findings finding.List
}

func checkTypes(content string) (keyLines, error) {
	c := typeChecker{lines: keyLines{}}
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for first := true; ; first = false {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return c.lines, c.findings.Invalid()
		case err != nil:
			return nil, newSyntaxError(err)
		case first:
			c.checkValue("", document.Content[0], reflect.TypeFor[Settings](), "")
		case document.Content[0].Tag != "!!null":
			c.findings.Add(newFinding(document.Line, "the settings after this --- would be ignored").WithFix("delete the --- line"))
		}
	}
}

func newSyntaxError(err error) error {
	line := 0
	_, rest, _ := strings.Cut(err.Error(), "line ")
	_, _ = fmt.Sscanf(rest, "%d", &line)
	return newFinding(line, "%s", text.OneLine(err.Error())).
		WithFix("indent with spaces, and quote a value that starts with * or contains a colon").Invalid()
}

// listKeys returns the keys and fields of structType, including those of squashed structs.
func listKeys(structType reflect.Type) (names []string, fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(structType) {
		if name := field.Tag.Get("mapstructure"); name != "" && !field.Anonymous {
			names, fields = append(names, name), append(fields, field)
		}
	}
	return names, fields
}

// Limits on the findings about one file.
const (
	maxFindings    = 100
	maxQuotedWidth = 80
)

func (c *typeChecker) checkValue(key string, node *yaml.Node, expectedType reflect.Type, tag reflect.StructTag) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	require := func(valid bool, expectation, fix string) bool {
		if valid {
			return true
		}
		if node.Kind == yaml.ScalarNode {
			expectation += fmt.Sprintf(", not %q", text.Truncate(node.Value, maxQuotedWidth))
		}
		c.findings.Add(newFinding(node.Line, "%s must be %s", cmp.Or(key, "the file"), expectation).WithFix("%s", fix))
		return false
	}
	switch kind := expectedType.Kind(); {
	case node.Tag == "!!null" || len(c.findings) > maxFindings:
	case expectedType == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(node.Value)
		require(err == nil && duration > 0, "a duration with a unit", "write it like 90s or 10m")
	case kind == reflect.Struct || kind == reflect.Map:
		if require(node.Kind == yaml.MappingNode, "keys with values", "write each as key: value, on its own line") {
			c.checkMapping(key, node, expectedType)
		}
	case kind == reflect.Slice:
		if require(node.Kind == yaml.SequenceNode, "a list", `write it like ["a", "b"], or start each item with -`) {
			for i, item := range node.Content {
				if require(item.Tag != "!!null", "a list with no empty item", "delete the empty item") {
					c.checkValue(fmt.Sprintf("%s[%d]", key, i), item, expectedType.Elem(), tag)
				}
			}
		}
	case kind == reflect.Bool:
		require(node.Tag == "!!bool", "true or false", "write true or false, without quotes")
	case kind != reflect.String:
		require((node.Tag == "!!int" || node.Tag == "!!float" && kind == reflect.Float64) && !strings.HasPrefix(node.Value, "-"),
			"a number, zero or more", "write digits, without quotes")
	case !require(node.Tag == "!!str", "text", "put it in quotes"):
	case tag.Get("enum") != "":
		choices := strings.Split(tag.Get("enum"), ",")
		require(slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(choice, node.Value) }),
			"one of "+strings.Join(choices, ", "), text.Suggest(node.Value, choices, "choose one"))
	case tag.Get("glob") != "":
		require(node.Value != "" && doublestar.ValidatePattern(node.Value) && !strings.HasPrefix(node.Value, "!"),
			"a glob", `write it like "auth/**"; a leading ! is not supported`)
	}
}

func (c *typeChecker) checkMapping(parent string, node *yaml.Node, expectedType reflect.Type) {
	var names []string
	var fields []reflect.StructField
	if expectedType.Kind() == reflect.Struct {
		names, fields = listKeys(expectedType)
	}
	hasValue := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, line := strings.ToLower(pair[0].Value), pair[0].Line
		key := strings.TrimPrefix(parent+"."+name, ".")
		switch i := slices.Index(names, name); {
		case c.lines[key] > 0:
			c.findings.Add(newFinding(line, "%s is also set at line %d", key, c.lines[key]).WithFix("keep one of the two"))
		case expectedType.Kind() == reflect.Map:
			c.checkValue(key, pair[1], expectedType.Elem(), "")
		case i < 0:
			c.findings.Add(newFinding(line, "unknown key %s", key).WithFix("%s", text.Suggest(name, names, "the keys here are "+strings.Join(names, ", "))))
		default:
			c.checkValue(key, pair[1], fields[i].Type, fields[i].Tag)
		}
		c.lines[key], hasValue[name] = line, pair[1].Tag != "!!null" && (pair[1].Kind != yaml.ScalarNode || strings.TrimSpace(pair[1].Value) != "")
	}
	for i, name := range names {
		if fields[i].Tag.Get("required") != "" && !hasValue[name] {
			c.findings.Add(newFinding(node.Line, "%s has no %s", parent, name).WithFix("add %s: and its value", name))
		}
	}
}
