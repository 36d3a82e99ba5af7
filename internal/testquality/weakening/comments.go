package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

var (
	commentDelimiter = text.Pattern(`^(/\*+|\*+/?|//+|#+|<!--|- #|REM |::)\s*|\s*(\*/|-->)$`)
	layout           = text.Pattern(`[\s;,'"` + "`" + `\\]`)
)

// listComments returns the comment lines of a file without their delimiters. In a parsed file, only those of test code count.
func (d *side) listComments(path string, content []byte) (lines []line) {
	record := func(number int, raw string) {
		lines = append(lines, line{file: path, number: number, code: commentDelimiter().ReplaceAllString(strings.TrimSpace(raw), "")})
	}
	if s := d.byPath[path]; s != nil {
		for _, c := range s.Comments {
			if k, _ := slices.BinarySearchFunc(s.Tokens[:len(s.Tokens)-1], c.Line, func(t syntax.Token, line int) int { return t.Line - line }); s.testFile || s.inTestCode(s.owners[k]) {
				for n, raw := range strings.Split(c.Text, "\n") {
					record(c.Line+n, raw)
				}
			}
		}
		return lines
	}
	code := strings.Split(stripComments(path, content), "\n")
	for n, raw := range strings.Split(syntax.Decode(path, content), "\n") {
		if rest := strings.TrimSpace(code[n]); (rest == "" || rest == "-") && strings.TrimSpace(raw) != rest {
			record(n+1, raw)
		}
	}
	return lines
}

// addedComments contains the comment lines that were added to a file.
type addedComments struct {
	lines   []line
	compact string // their concatenation, without whitespace, quotes and separators
}

func (c *change) getAddedComments(oldPath string) addedComments {
	added, seen := c.comments[oldPath]
	if f := c.byOldPath[oldPath]; !seen && f.NewPath != "" {
		_, added.lines = diffMultisets(c.base.listComments(f.OldPath, f.Old), c.head.listComments(f.NewPath, f.New), line.text)
		var all strings.Builder
		for _, l := range added.lines {
			all.WriteString(layout().ReplaceAllString(l.code, ""))
		}
		added.compact = all.String()
		c.comments[oldPath] = added
	}
	return added
}

// isCommentedOut reports whether the base code l occurs in the added comments of its file.
func (c *change) isCommentedOut(l line) bool {
	const minLength = 6
	compact := layout().ReplaceAllString(l.code, "")
	return len(compact) >= minLength && strings.Contains(c.getAddedComments(l.file).compact, compact)
}

func (c *change) isSpanCommentedOut(base *unit, code syntax.Span) bool {
	start := base.src.Render(span(code.From, min(code.To, code.From+maxDefinitionTokens)))
	if base.src.Language == syntax.Python {
		start, _, _ = strings.Cut(start, "{") // Python's braces are not in the source
	}
	return c.isCommentedOut(line{file: base.src.Path, code: start})
}

// isCommentedOutWithoutCause is isSpanCommentedOut for code that uses no name that the change removes.
func (c *change) isCommentedOutWithoutCause(base *unit, code syntax.Span) bool {
	return c.isSpanCommentedOut(base, code) && !c.usesRemovedName(base.src, code)
}

var (
	mentionsTesting = text.Pattern(`(?i)(^|[^at])test|surefire|failsafe|junit|jest|mocha|karma|\bava\b|nose`)
	// nonCheckingLine matches imports, declarations, logging and skips, whose removal weakens nothing.
	nonCheckingLine = text.Pattern(`^(import|from|use|package|using) |^(\w+ )?"[\w./-]+"$|\brequire\(|` +
		`(?i:^(return|final|static|const|var|let|export|defer)\b|print|console\.|\blog|sleep|debug|skip|ignore|disabl|only|todo|xfail|parallel|^[\W\d]*$|jacoco|--no-run|compile)`)
)

// scanCommentedLines reports commented-out lines of tests and test configuration,
// unless the change edits production code or adds tests, either of which may explain them.
func (c *change) scanCommentedLines(commands commandDiff) (found []Weakening) {
	oldTests, oldAssertions := c.base.countTests()
	newTests, newAssertions := c.head.countTests()
	if newTests > oldTests || newAssertions > oldAssertions+1 || c.production().changed {
		return nil
	}
	var base, head []line
	for _, f := range c.files {
		base = append(base, c.base.listTestLines(f.OldPath, f.Old, !commands.hasMore)...)
		head = append(head, c.head.listTestLines(f.NewPath, f.New, !commands.hasMore)...)
	}
	removed, _ := diffMultisets(base, head, func(l line) string { return strings.TrimSuffix(l.code, ",") })
	removed = filter(removed, func(l line) bool { return c.isCommentedOut(l) && !nonCheckingLine().MatchString(l.code) })
	for _, lines := range groupBy(removed, func(l line) string { return l.file }) {
		var evidence []string // all lines of the file, so that a waiver covers no later one
		for _, l := range lines {
			evidence = append(evidence, l.code)
		}
		w := lines[0].toWeakening(assertionDropped, "test code is commented out")
		w.Evidence = strings.Join(slices.Compact(evidence), "\n")
		found = append(found, w)
	}
	return found
}

func (d *side) countTests() (tests, assertions int) {
	for _, u := range d.units {
		if u.role == test {
			tests++
		}
		assertions += len(u.assertions)
	}
	return tests, assertions
}

// listTestLines returns the lines of test code in a file or, if includeConfig, the lines of configuration that mention tests.
func (d *side) listTestLines(path string, content []byte, includeConfig bool) (lines []line) {
	s, kind := d.byPath[path], syntax.DetectConfigKind(path)
	switch {
	case s != nil:
		raw, last := strings.Split(syntax.Decode(path, content), "\n"), 0
		for i, t := range s.Tokens {
			if t.Kind != syntax.Punctuation && t.Line > last && t.Line <= len(raw) && s.inTestCode(s.owners[i]) {
				lines, last = append(lines, line{file: path, number: t.Line, code: strings.TrimSpace(raw[t.Line-1])}), t.Line
			}
		}
	case syntax.IsOtherLanguageTest(path), includeConfig && kind == syntax.Requirements && mentionsTesting().MatchString(path):
		lines = readLines(path, content)
	case includeConfig && kind != 0 && !syntax.IsVendored(path):
		lines = filter(readLines(path, content), func(l line) bool { return mentionsTesting().MatchString(l.code) })
	}
	return lines
}
