package changes

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

const (
	codeScopeProse = "scope-prose"
	scopeFix       = "under ## Scope, list only the paths that may change, one per item, as in - `src/orders/**`; " +
		"move other text to a section such as ## Notes, or rename this section to that if any file may change"
)

var (
	// exclusionPattern matches wording that turns a list of permitted paths into one of forbidden paths.
	exclusionPattern = text.Pattern(`(?i)\b(out|outside|not|non|never|except|exclu\w+|without|forbidden|untouched|unchanged)\b|n['’]t\b|제외|밖|않|금지|범위 ?외`)
	// pathPattern matches a path inside prose: a word with a slash and an extension or a wildcard, or a code span with a slash or an extension.
	pathPattern = text.Pattern("`[^` ]*(/|\\.\\w)[^` ]*`|\\w/\\S*(\\*|\\.\\w)|\\w/(\\s|$)")
)

// isScopeTitle reports whether a heading or label is the Scope field, whatever its numbering and punctuation.
func isScopeTitle(title string) bool {
	return slices.Contains([]string{"scope", "inscope", "범위"}, keepLetters(title))
}

// resemblesScopeTitle matches a title such as "Scope of work", which may or may not be meant as the field.
func resemblesScopeTitle(title string) bool {
	return slices.ContainsFunc(strings.Fields(title), func(word string) bool {
		return keepLetters(word) == "scope" || strings.HasSuffix(keepLetters(word), "범위")
	}) && !exclusionPattern().MatchString(title)
}

// A proposalLine is a line of prose or of a code fence.
type proposalLine struct {
	number int
	text   string
	fenced bool
	// heading is set for an ATX heading.
	heading *markdown.Heading
}

// listLines returns the lines that are neither blank, comments nor part of the interview.
func (p *Proposal) listLines() []proposalLine {
	var lines []proposalLine
	interview := p.sections[FieldAnswers].body
	headings := p.doc.Headings
	for _, span := range []markdown.Span{{End: interview.Start}, {Start: interview.End, End: len(p.doc.Text)}} {
		for line := range p.doc.ProseLines(span) {
			entry := proposalLine{number: line.Number, text: line.Text}
			if i, found := slices.BinarySearchFunc(headings, line.Number, func(h markdown.Heading, number int) int { return h.Line - number }); found {
				entry.heading, entry.text = &headings[i], headings[i].Title
			}
			lines = append(lines, entry)
		}
		for _, fence := range p.doc.VerbatimsIn(span) {
			first := p.doc.Line(fence.Start) + 1
			for i, content := range strings.Split(markdown.ToLF(fence.Content), "\n") {
				content, _, _ = strings.Cut(" "+content, " #")
				if strings.TrimSpace(content) != "" {
					lines = append(lines, proposalLine{number: first + i, text: content, fenced: true})
				}
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b proposalLine) int { return a.number - b.number })
	return lines
}

// readScope sets p.Scope from every Scope section and line. What it cannot enforce goes to p.unenforced.
func (p *Proposal) readScope() {
	inPreamble := true
	for lines := p.listLines(); len(lines) > 0; {
		line := lines[0]
		lines = lines[1:]
		inPreamble = inPreamble && (line.heading == nil || line.heading.Level == 1)
		content, listed := markdown.CutListMarker(line.text)
		title, value, labelled := markdown.SplitLabel(content)
		if !labelled {
			title = content
		}
		isPlainText := line.heading == nil && !labelled && markdown.Unwrap(content) == content
		exact := isScopeTitle(title)
		if line.fenced || !exact && (isPlainText || !resemblesScopeTitle(title)) {
			continue
		}
		lineCount := countScopeLines(line, value, lines)
		body := lines[:lineCount]
		if value != "" {
			body = slices.Concat([]proposalLine{{number: line.number, text: value}}, body)
		}
		paths, hasProseItem, findings := p.parseScope(body)
		isDocumentTitle := line.heading != nil && line.heading.Level == 1 && line.heading == &p.doc.Headings[0]
		switch {
		case paths == nil && (isDocumentTitle || isPlainText): // a change's name, or the last word of a wrapped sentence
		case exact && (line.heading != nil || inPreamble || value == "" && !listed):
			if paths == nil && findings == nil {
				findings.Add(p.newScopeFinding(line.number, "Scope lists no path"))
			}
			if !hasProseItem { // enforcing part of a list would refuse files that its prose permits
				p.Scope = append(p.Scope, paths...)
			}
			p.unenforced.Add(findings...)
			lines = lines[lineCount:]
		case paths != nil && !isDocumentTitle:
			p.unenforced.Add(finding.New(codeScopeProse, "%q lists paths but is not a Scope section, so they are not enforced", title).At(p.doc.File, line.number).
				WithFix("list the paths under the heading ## Scope, or reword this line if any file may change"))
		}
	}
}

// countScopeLines returns how many of the following lines belong to a Scope title with the given inline value.
func countScopeLines(title proposalLine, value string, following []proposalLine) int {
	_, titleListed := markdown.CutListMarker(title.text)
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	for i, line := range following {
		content, listed := markdown.CutListMarker(line.text)
		var ends bool
		switch {
		case title.heading != nil:
			ends = line.heading != nil && (line.heading.Level <= title.heading.Level || title.heading.Level == 1)
		case value != "" || line.heading != nil:
			ends = true
		case titleListed:
			ends = indent(line.text) <= indent(title.text)
		default:
			isUnderline := i == 0 && strings.Trim(content, "-=") == ""
			ends = !listed && !line.fenced && !isUnderline && !strings.HasPrefix(content, "|") && parsePaths(content, false) == nil
		}
		if ends {
			return i
		}
	}
	return len(following)
}

func (p *Proposal) newScopeFinding(line int, format string, args ...any) finding.Finding {
	return finding.New(codeScopeProse, format, args...).At(p.doc.File, line).WithFix(scopeFix)
}

// parseScope reads the body of one Scope section. Paragraphs and sub-headings are remarks.
func (p *Proposal) parseScope(body []proposalLine) (paths []string, hasProseItem bool, findings finding.List) {
	excluding := false
	for i, line := range body {
		content, listed := markdown.CutListMarker(line.text)
		found := parsePaths(content, line.fenced)
		isRow := strings.HasPrefix(content, "|")
		isHeaderRow := isRow && i+1 < len(body) && strings.Trim(body[i+1].text, "|-: \t") == ""
		if isRow {
			for cell := range strings.SplitSeq(content, "|") {
				found = parsePaths(strings.TrimSpace(cell), false)
				if found != nil {
					break
				}
			}
		}
		remark := content
		for _, name := range found {
			remark = strings.Replace(remark, name, "", 1)
		}
		negated := exclusionPattern().MatchString(remark)
		isEntry := listed || line.fenced || isRow
		switch {
		case strings.Trim(content, "|-=: \t") == "":
		case line.heading != nil, isHeaderRow, found == nil && !isEntry && !pathPattern().MatchString(content) && strings.ContainsAny(content[len(content)-1:], ":*"):
			excluding = negated
		case excluding && found != nil, strings.HasPrefix(strings.TrimLeft(content, "`"), "!"), negated && pathPattern().MatchString(remark):
			findings.Add(p.newScopeFinding(line.number, "Scope cannot exclude a path, so %q is not enforced", content))
			if !excluding {
				paths = append(paths, found...)
			}
		case found == nil && isEntry && !excluding:
			if !hasProseItem {
				findings.Add(p.newScopeFinding(line.number, "%q is not a path or glob, so Scope is not enforced", content))
			}
			hasProseItem = hasProseItem || listed && !line.fenced
		case slices.ContainsFunc(found, hasBackslashSeparator):
			findings.Add(p.newScopeFinding(line.number, "%s has a backslash, which is not a separator in a glob", content).WithFix("write the path in backticks, with / between directories"))
			fallthrough
		default:
			paths = append(paths, found...)
		}
	}
	return paths, hasProseItem, findings
}

// hasBackslashSeparator reports whether glob has a backslash that escapes no bracket or brace.
func hasBackslashSeparator(glob string) bool {
	return slices.ContainsFunc(strings.Split(glob, `\`)[1:], func(rest string) bool { return strings.IndexAny(rest, "[]{}") != 0 })
}

// parsePaths reads "`a/**`, `b.go`: a remark", or the same without backticks or remark. It returns nil for prose.
// Outside backticks and fences, a path needs a slash, a dot or a wildcard to differ from a word.
func parsePaths(item string, fenced bool) []string {
	item = strings.TrimPrefix(strings.TrimPrefix(item, "[ ] "), "[x] ")
	var paths []string
	for rest := item; strings.HasPrefix(strings.TrimPrefix(rest, "**"), "`"); {
		name, after, _ := strings.Cut(strings.TrimPrefix(rest, "**")[1:], "`")
		paths, rest = append(paths, name), strings.TrimPrefix(strings.TrimLeft(strings.TrimPrefix(after, "**"), ", "), "and ")
	}
	quoted := paths != nil
	if !quoted {
		if strings.HasPrefix(item, "[") && strings.HasSuffix(item, "]") { // a YAML list
			item = item[1 : len(item)-1]
		}
		for name := range strings.SplitSeq(item, ", ") {
			paths = append(paths, strings.Trim(name, `"'`))
		}
	}
	if slices.ContainsFunc(paths, func(name string) bool {
		bare := strings.TrimRight(markdown.Unwrap(name), ".")
		isProse := strings.Contains(name, " ") || strings.Contains(name, "](") || text.Same(bare, "n/a") || !fenced && !strings.ContainsAny(bare, `/.*\`)
		return name == "" || !quoted && isProse || !doublestar.ValidatePattern(name)
	}) {
		return nil
	}
	return paths
}

// keepLetters returns the letters of s, in lower case.
func keepLetters(s string) string {
	return strings.Join(strings.FieldsFunc(text.Key(s), func(r rune) bool { return !unicode.IsLetter(r) }), "")
}
