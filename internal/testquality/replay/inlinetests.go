package replay

import (
	"cmp"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// A rustItem is the half-open range [from, to) of zero-based lines in a Rust file.
type rustItem struct {
	from, to       int
	module         string // the path of the inline module that contains it
	declaredModule string // the name in `mod name;`
	isTest         bool
}

// A rustFile contains the test items and module declarations of a file, in order.
type rustFile struct {
	lines      []string
	items      []rustItem
	moduleEnds map[string]int // the line that closes each module
}

// replaceInlineTests returns the Rust source code with its inline tests replaced by those of tests. Either may be empty.
// It also copies the declarations of the modules for which isRequired returns true.
func replaceInlineTests(file string, code, tests []byte, isRequired func(module string) bool) []byte {
	into, from := parseRustFile(file, code), parseRustFile(file, tests)
	lines, declared := slices.Clone(into.lines), map[[2]string]bool{}
	for _, it := range into.items {
		if it.isTest {
			clear(lines[it.from:it.to])
		} else {
			declared[[2]string{it.module, it.declaredModule}] = true
		}
	}
	insertions := make([]string, len(lines)+1)
	for _, it := range from.items {
		if !it.isTest && (declared[[2]string{it.module, it.declaredModule}] || !isRequired(it.declaredModule)) {
			continue
		}
		insertion := strings.Join(from.lines[it.from:it.to], "")
		end, found := into.moduleEnds[it.module]
		if !found {
			end, insertion = len(lines), wrapInModules(it.module, insertion)
		}
		insertions[end] += insertion
	}
	var out strings.Builder
	for i, line := range append(lines, "") {
		out.WriteString(insertions[i] + line)
	}
	return []byte(out.String())
}

func wrapInModules(module, code string) string {
	for _, name := range slices.Backward(strings.Fields(module)) {
		code = "mod " + name + " {\n" + code + "}\n"
	}
	return code
}

func parseRustFile(file string, content []byte) *rustFile {
	f := &rustFile{}
	source := syntax.Decode(file, content)
	for line := range strings.Lines(source) {
		f.lines = append(f.lines, strings.TrimSuffix(line, "\n")+"\n")
	}
	f.moduleEnds = map[string]int{"": len(f.lines)}
	if s, ok := syntax.Parse(file, source); ok {
		f.collectItems(s, 0, "")
	}
	return f
}

// collectItems records the items inside the brace at index open.
func (f *rustFile) collectItems(s *syntax.File, open int, module string) {
	start, test := open+1, false
	for i := range s.TopLevel(s.Inside(open)) {
		if s.IsAttribute(i) && s.Text(i-1) == "!" {
			start = s.Next(i)
		} else if s.IsAttribute(i) {
			test = test || s.Count(s.Inside(i), "test rstest test_case") > 0 && s.Count(s.Inside(i), "not any cfg_attr") == 0
		}
		if s.Text(i) != ";" && (s.Text(i) != "{" || s.Text(s.Next(i)) == ";") {
			continue
		}
		last := s.Next(i) - 1
		// The closing brace has line 0 if the source lacks it.
		it := rustItem{from: s.Tokens[start].Line - 1, to: cmp.Or(s.Tokens[last].Line, len(f.lines)), module: module, isTest: test}
		switch isModule := s.Text(i-2) == "mod"; {
		case test:
			f.items = append(f.items, it)
		case isModule && s.Text(i) == ";":
			it.declaredModule = s.Text(i - 1)
			f.items = append(f.items, it)
		case isModule:
			inner := module + " " + s.Text(i-1)
			if s.Tokens[last-1].Line < it.to {
				f.moduleEnds[inner] = it.to - 1
			}
			f.collectItems(s, i, inner)
		}
		start, test = last+1, false
	}
}
