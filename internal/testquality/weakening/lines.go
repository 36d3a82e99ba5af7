package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// A line belongs to a file that is not tokenized: configuration, a script, or a test in an unsupported language.
type line struct {
	file    string
	number  int
	code    string
	context string // the enclosing keys and section, as "outer › inner"
}

var comment = text.Pattern(`(?m)(^|\s)(#|//).*$|(?s)<!--.*?-->|(?sm)^\s*/\*.*?\*/`)

func stripComments(file string, content []byte) string {
	return comment().ReplaceAllStringFunc(syntax.Decode(file, content), func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
}

// readLines returns the non-empty lines of a file without comments, and joins backslash continuations.
func readLines(file string, content []byte) []line {
	var lines []line
	var outer outline
	raws := strings.Split(stripComments(file, content), "\n")
	for first, n := 0, 0; n < len(raws); first, n = n+1, n+1 {
		for ; strings.HasSuffix(raws[n], "\\") && n+1 < len(raws); n++ {
			raws[n], raws[n+1] = strings.TrimRight(raws[n], " \t\\"), strings.TrimSpace(raws[n+1])
		}
		if raw := strings.Join(raws[first:n+1], " "); strings.TrimSpace(raw) != "" {
			lines = append(lines, line{file, first + 1, strings.TrimSpace(raw), outer.push(raw)})
		}
	}
	return lines
}

// A lineDiff contains the lines of some changed files. A line that moves between them is neither removed nor added.
type lineDiff struct {
	base, head, removed, added       []line
	removedInContext, addedInContext []line // also include lines that only moved to another key or section
	created, deleted                 map[string]bool
}

func diffLines(files []File, include func(file string) bool) lineDiff {
	c := lineDiff{created: map[string]bool{}, deleted: map[string]bool{}}
	for _, f := range files {
		if include(f.OldPath) && !syntax.IsVendored(f.OldPath) {
			c.base = append(c.base, readLines(f.OldPath, f.Old)...)
		}
		if include(f.NewPath) && !syntax.IsVendored(f.NewPath) {
			c.head = append(c.head, readLines(f.NewPath, f.New)...)
		}
		c.created[f.NewPath], c.deleted[f.OldPath] = f.OldPath == "", f.NewPath == ""
	}
	c.removedInContext, c.addedInContext = diffMultisets(c.base, c.head, line.textInContext)
	c.removed, c.added = diffMultisets(c.removedInContext, c.addedInContext, line.text)
	return c
}

func (l line) parent() string { return l.context[strings.LastIndex(l.context, "›")+1:] }

func (l line) text() string { return l.code }

func (l line) textInContext() string { return l.context + "\n" + l.code }

func (l line) toWeakening(rule, message string) Weakening {
	return Weakening{Rule: rule, File: l.file, Line: l.number, Message: message + ": " + quoteCode(l.code), Evidence: l.code}
}

var anyWord = text.Pattern(`[\w.-]+`)

func collectWords(lines ...line) map[string]bool {
	set := map[string]bool{}
	for _, l := range lines {
		for _, w := range anyWord().FindAllString(l.code, -1) {
			set[w] = true
		}
	}
	return set
}

// outline is the stack of lines that enclose the current one, by indentation and section headings.
type outline []heading

type heading struct {
	indent int
	text   string
}

func (o *outline) push(line string) string {
	const maxLength, maxDepth = 200, 4
	code := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	if indent == 0 && code[0] == '[' {
		indent = -1
	}
	for len(*o) > 0 && (*o)[len(*o)-1].indent >= indent {
		*o = (*o)[:len(*o)-1]
	}
	var context []string
	for _, h := range (*o)[max(0, len(*o)-maxDepth):] {
		context = append(context, h.text)
	}
	*o = append(*o, heading{indent, code[:min(len(code), maxLength)]})
	return strings.Join(context, " › ")
}
