package replay

import (
	"regexp"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

const namePattern = `([\pL_$][\pL\pN_$]*)`

var (
	codeName = text.Pattern(namePattern)
	// A doctest and the target of a mock are code, although they are in comments or strings.
	doctestLine = text.Pattern(`(?m)^[ \t]*(?:>>>|//[/!])(.*)`)
	mockTarget  = text.Pattern(`\b(?:patch|patch\.object|setattr|spyOn|spy|stub|mock\.method)\(\s*(?:[\w.]+,\s*)?['"](?:\w+\.)*(\w+)['"]`)
	dataKey     = text.Pattern(`(?m)(?:^|[{,])\s*` + namePattern + `:[^:=]|[(,]\s*` + namePattern + `=[^=>]`)
)

// A byteRange is the half-open range [from, to) of a source.
type byteRange struct{ from, to int }

func (r byteRange) slice(source string) string { return source[r.from:r.to] }

// findSubmatches returns the first participating group of each match of pattern.
func findSubmatches(pattern *regexp.Regexp, source string) (groups []byteRange) {
	for _, match := range pattern.FindAllStringSubmatchIndex(source, -1) {
		i := 2 + slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
		groups = append(groups, byteRange{match[i], match[i+1]})
	}
	return groups
}

// findNames returns the occurrences of identifiers in source. It omits strings and keys, which may be expected values.
func findNames(file, source string) []byteRange {
	language := syntax.DetectLanguage(file)
	code := []byte(syntax.MaskLiterals(language, source))
	if language.In(syntax.Python | syntax.Rust) {
		for _, line := range findSubmatches(doctestLine(), source) {
			copy(code[line.from:], syntax.MaskLiterals(language, line.slice(source)))
		}
	}
	for _, target := range findSubmatches(mockTarget(), source) {
		copy(code[target.from:], target.slice(source))
	}
	for _, key := range findSubmatches(dataKey(), string(code)) {
		clear(code[key.from:key.to])
	}
	return findSubmatches(codeName(), string(code))
}

// A definition is a function, method, class or type, with the source text that follows its name.
type definition struct{ name, text string }

func findDefinitions(file, source string) (definitions []definition) {
	parsed, _ := syntax.Parse(file, source)
	declarations := slices.DeleteFunc(parsed.FindDeclarations(), func(d syntax.Declaration) bool {
		return d.Kind == syntax.Variable || d.Kind == syntax.Module
	})
	for i, d := range declarations {
		end := parsed.Tokens[d.To-1].End
		if parsed.Language == 0 && parsed.Body(d.Span).IsZero() { // a body without braces, as in Ruby, extends to the next declaration
			end = len(source)
			if i+1 < len(declarations) {
				end = parsed.Tokens[declarations[i+1].From].Offset
			}
		}
		start := parsed.Tokens[d.NameIndex].End
		definitions = append(definitions, definition{d.Name, source[start:max(start, end)]})
	}
	return definitions
}

// declaresName also counts variables and aliases, as in `total = other`.
func declaresName(file, source, name string) bool {
	if !strings.Contains(source, name) {
		return false
	}
	parsed, _ := syntax.Parse(file, source)
	return slices.ContainsFunc(parsed.FindDeclarations(), func(d syntax.Declaration) bool { return d.Name == name && d.Kind != syntax.Module })
}
