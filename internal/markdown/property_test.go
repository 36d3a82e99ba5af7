package markdown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const seedCount = 1000

type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 1))} }

func (g generator) choose(choices ...string) string { return choices[g.IntN(len(choices))] }

// newDocument returns a document with LF line endings, and its headings as formatHeadings writes them.
func (g generator) newDocument() (content, headings string) {
	content = g.choose("", "---\n# key: value\n---\n")
	var expected []string
	for i := range 1 + g.IntN(12) {
		if g.IntN(2) == 0 {
			level, title := 1+g.IntN(6), fmt.Sprint(g.choose("title ", "제목 ", "C# "), i)
			expected = append(expected, fmt.Sprintf("%d:%d:%s", 1+strings.Count(content, "\n"), level, title))
			content += strings.Repeat("#", level) + " " + title + g.choose("", " ", " ##")
		} else {
			content += g.choose("prose with # and ``` inside  ", "- item\n\t- nested", "> ## quoted", "<div>", "#hashtag", "| a | b |",
				"```md\n## fenced\n```", "~~~~\n~~~\n# fenced\n~~~~", "1. ```\n   ## fenced\n   ```", "<!-- comment -->", "<!--\n\n## commented\n-->")
		}
		content += g.choose("\n", "\n\n", "\n \n\n")
	}
	return content, strings.Join(expected, " ")
}

// newUserInput returns trimmed text that is dense in Markdown syntax.
func (g generator) newUserInput() string {
	var input strings.Builder
	for range 1 + g.IntN(8) {
		input.WriteString(g.choose("a", "가", " ", "\n", "|", `\`, "`", "```", "~~~", "## ", "- ", "1. ", "<!--", "-->", "<br>", "<<<<<<< "))
	}
	return strings.TrimSpace(input.String())
}

func TestOutlineFindsExactlyTheHeadings(t *testing.T) {
	for seed := range uint64(seedCount) {
		content, expected := newGenerator(seed).newDocument()
		content = listEncodings(content)[seed%4]
		doc := mustParse(t, content)
		if actual := formatHeadings(doc); actual != expected || doc.CheckSyntax() != nil {
			t.Fatalf("seed %d: %q has headings %q and findings %v, expected %q", seed, content, actual, doc.CheckSyntax(), expected)
		}
		for _, heading := range doc.Headings {
			if !strings.Contains(doc.Slice(heading.Span), heading.Title) || strings.ContainsAny(doc.Slice(heading.Span), "\r\n") {
				t.Fatalf("seed %d: the span of %q is %q", seed, heading.Title, doc.Slice(heading.Span))
			}
		}
	}
}

func TestCutUndoesAppend(t *testing.T) {
	for seed := range uint64(seedCount) {
		content, _ := newGenerator(seed).newDocument()
		content = listEncodings(content)[seed%4]
		doc := mustParse(t, content)
		appended := mustParse(t, string(doc.Splice(doc.Append(doc.All(), "## appended\nbody"))))
		block, _ := appended.Section(len(doc.Headings), 2)
		if actual := string(appended.Splice(appended.Cut(appended.Trim(block)))); actual != content {
			t.Fatalf("seed %d: got %q, expected %q", seed, actual, content)
		}
	}
}

func TestEscapedInputAddsNoStructure(t *testing.T) {
	for seed := range uint64(seedCount) {
		input := newGenerator(seed).newUserInput()
		for fenceCount, escaped := range []string{Escape(input), WrapInFence("", input)} {
			doc := mustParse(t, "## a\n"+escaped+"\n## b\n")
			if len(doc.Headings) != 2 || len(doc.Verbatims) != fenceCount || doc.CheckSyntax() != nil {
				t.Errorf("seed %d: %q has headings %q, fences %v and findings %v", seed, doc.Text, formatHeadings(doc), doc.Verbatims, doc.CheckSyntax())
			}
		}
	}
}

func TestTableCellsRoundTrip(t *testing.T) {
	for seed := range uint64(seedCount) {
		g := newGenerator(seed)
		doc := mustParse(t, listEncodings(testHeader + "| a | 1 |\n| b | 2 |\n")[seed%4])
		table, _ := doc.ParseTable(testColumns...)
		replaced, added := []string{"c" + g.newUserInput(), g.newUserInput()}, []string{"d" + g.newUserInput(), g.newUserInput()}
		doc = mustParse(t, string(doc.Splice(table.Rows[0].ReplaceCells(replaced, nil), table.AppendRow(added, nil))))
		table, findings := doc.ParseTable(testColumns...)
		expected := [][]string{replaced, {"b", "2"}, added}
		if findings != nil || !slices.EqualFunc(table.Rows, expected, func(row Row, cells []string) bool { return slices.Equal(row.Cells, cells) }) {
			t.Errorf("seed %d: %q does not parse as %q: %v", seed, doc.Text, expected, findings)
		}
	}
}
