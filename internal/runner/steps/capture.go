package steps

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"clp/spec/stepblock"
)

// maxCaptureBytes is well below the system limit for one environment variable.
const maxCaptureBytes = 64 << 10

// captureValues stores all captures of s in v, or none if one fails.
func captureValues(s stepblock.Step, output string, v *variables) (failures []string) {
	captured := map[string]any{}
	for _, c := range s.Captures {
		value, err := v.extractCapture(c, output)
		if err != nil {
			return []string{fmt.Sprintf("cannot capture %s: %v", c.Name, err)}
		}
		captured[c.Name] = value
	}
	maps.Copy(v.captured, captured)
	return nil
}

// extractCapture returns the value that c selects in output.
func (v *variables) extractCapture(c stepblock.Capture, output string) (any, error) {
	var value any = trimNewlines(output)
	var err error
	switch {
	case c.Path != "":
		value, err = findJSONValue(output, c.Path)
	case c.Pattern != "":
		value, err = v.findFirstMatch(c.Pattern, trimNewlines(output))
	}
	text := formatText(value)
	switch {
	case err != nil:
		return nil, err
	case value == nil || text == "":
		return nil, errors.New("the value is empty")
	case len(text) > maxCaptureBytes || strings.ContainsRune(text, 0):
		return nil, fmt.Errorf("the value is binary, or larger than %d KiB", maxCaptureBytes>>10)
	}
	return value, nil
}

// findFirstMatch returns the first group, or the whole match if there is no group.
func (v *variables) findFirstMatch(expr, output string) (string, error) {
	compiled, err := v.compileRegexp(expr)
	if err != nil {
		return "", err
	}
	match := compiled.FindStringSubmatch(output)
	if match == nil {
		return "", fmt.Errorf("nothing matches %s", compiled)
	}
	return match[min(1, len(match)-1)], nil
}

func findJSONValue(output, path string) (any, error) {
	value, err := decodeJSON(output)
	if err != nil {
		return nil, err
	}
	for _, part := range stepblock.JSONPathPartPattern().FindAllStringSubmatch(path, -1) {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(part[2]); err == nil && i < len(list) {
			value = list[i]
		} else if value = object[part[1]]; value == nil {
			return nil, fmt.Errorf("there is no value at %s", path)
		}
	}
	return value, nil
}
