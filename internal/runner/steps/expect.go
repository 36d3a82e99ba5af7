package steps

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"strings"

	"github.com/google/go-cmp/cmp"

	"clp/internal/secret"
	"clp/internal/text"
	"clp/spec/stepblock"
)

// Limits on the displayed part of a mismatch.
const (
	maxDisplayedLines   = 20
	maxDisplayedColumns = 200
)

// findMismatches returns a message for each expectation in e that the output does not meet.
func findMismatches(e stepblock.Expectation, actual attempt, v *variables) []string {
	var mismatches []string
	if e.Output != nil {
		mismatches = append(mismatches, compareText(normalizeOutput(v.expand(*e.Output, verbatim)), normalizeOutput(actual.output))...)
	}
	combined := normalizeOutput(actual.combineOutput())
	if expected := normalizeOutput(v.expand(e.Contains, verbatim)); !strings.Contains(combined, expected) {
		mismatches = append(mismatches, "expected the output to contain "+formatValue(expected))
	}
	if expr, err := v.compileRegexp(e.Matches); err != nil {
		mismatches = append(mismatches, err.Error())
	} else if !expr.MatchString(combined) {
		mismatches = append(mismatches, "expected the output to match "+expr.String())
	}
	if e.JSON != nil {
		decoded, err := decodeJSON(actual.output)
		if err != nil {
			return append(mismatches, err.Error())
		}
		mismatches = append(mismatches, compareJSON(v.expandJSON(e.JSON.Value), decoded)...)
	}
	return mismatches
}

func normalizeOutput(s string) string { return trimNewlines(text.Normalize(s)) }

func compareText(expected, actual string) []string {
	if expected == actual {
		return nil
	}
	if !strings.Contains(expected+actual, "\n") {
		return []string{fmt.Sprintf("output: expected %s, got %s", formatValue(expected), formatValue(actual))}
	}
	// Surplus lines past maxSurplusLines count as one, which bounds the memory of the comparison.
	const maxSurplusLines = 10_000
	expectedLines := strings.Split(expected, "\n")
	return listDifferences(expectedLines, strings.SplitN(actual, "\n", len(expectedLines)+maxSurplusLines), func(path cmp.Path) string {
		return fmt.Sprintf("line %d", getSliceIndex(path.Last().(cmp.SliceIndex))+1)
	})
}

// compareJSON ignores extra object keys in actual. Arrays must have the same items in the same order.
func compareJSON(expected, actual any) []string {
	extraKeys := cmp.FilterPath(func(path cmp.Path) bool {
		key, ok := path.Last().(cmp.MapIndex)
		if !ok {
			return false
		}
		expected, _ := key.Values()
		return !expected.IsValid()
	}, cmp.Ignore())
	// Pointers distinguish a null at the root from an absent value.
	return listDifferences(&expected, &actual, formatJSONPath, extraKeys, cmp.Comparer(equalNumbers), cmp.Comparer(text.Equivalent[string]))
}

// equalNumbers compares exactly: 1.0 equals 1, and integers beyond 2^53 remain distinct.
func equalNumbers(a, b json.Number) bool {
	x, okX := new(big.Rat).SetString(a.String())
	y, okY := new(big.Rat).SetString(b.String())
	return a == b || okX && okY && x.Cmp(y) == 0
}

func formatJSONPath(path cmp.Path) string {
	var location strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case cmp.MapIndex:
			location.WriteString("." + step.Key().String())
		case cmp.SliceIndex:
			fmt.Fprintf(&location, "[%d]", getSliceIndex(step))
		}
	}
	return "$" + location.String()
}

func getSliceIndex(index cmp.SliceIndex) int {
	expected, actual := index.SplitKeys()
	if actual < 0 {
		return expected
	}
	return actual
}

func listDifferences(expected, actual any, formatPath func(cmp.Path) string, options ...cmp.Option) []string {
	r := diffReporter{formatPath: formatPath}
	cmp.Equal(expected, actual, append(options, cmp.Reporter(&r))...)
	if more := r.count - len(r.lines); more > 0 {
		return append(r.lines, "and "+text.Count(more, "more difference"))
	}
	return r.lines
}

// A diffReporter formats go-cmp's differences as JSON instead of Go syntax.
type diffReporter struct {
	formatPath func(cmp.Path) string
	path       cmp.Path
	lines      []string
	count      int
}

func (r *diffReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }

func (r *diffReporter) PopStep() { r.path = r.path[:len(r.path)-1] }

func (r *diffReporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	r.count++
	if r.count <= maxDisplayedLines {
		expected, actual := r.path.Last().Values()
		r.lines = append(r.lines, fmt.Sprintf("%s: expected %s, got %s", r.formatPath(r.path), formatOperand(expected), formatOperand(actual)))
	}
}

func formatOperand(value reflect.Value) string {
	if !value.IsValid() {
		return "nothing"
	}
	return formatValue(value.Interface())
}

func formatValue(value any) string {
	return text.Truncate(secret.Mask(encodeJSON(value)), maxDisplayedColumns)
}

func formatExcerpt(output string) string {
	lines := strings.Split(secret.Mask(text.Tail(output, maxDisplayedLines)), "\n")
	for i, line := range lines {
		lines[i] = text.Truncate(line, maxDisplayedColumns)
	}
	return text.Indent(strings.Join(lines, "\n"), "  ")
}
