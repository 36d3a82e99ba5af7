package markdown

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clp/internal/finding"
	"clp/internal/text"
)

func mustParse(t *testing.T, content string) *Document {
	t.Helper()
	doc, err := Parse("a.md", []byte(content))
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return doc
}

func toCRLF(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

// listEncodings returns content with each combination of line ending and byte order mark.
func listEncodings(content string) []string {
	return []string{content, toCRLF(content), text.BOM + content, text.BOM + toCRLF(content)}
}

// formatHeadings returns each heading as line:level:title.
func formatHeadings(doc *Document) string {
	var parts []string
	for _, heading := range doc.Headings {
		parts = append(parts, fmt.Sprintf("%d:%d:%s", heading.Line, heading.Level, heading.Title))
	}
	return strings.Join(parts, " ")
}

func formatFindings(findings finding.List) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprintf("%s:%d", f.Code, f.Line))
	}
	return strings.Join(parts, " ")
}

func TestParseOutline(t *testing.T) {
	for name, c := range map[string]struct{ content, headings, findings string }{
		"empty":                    {"", "", ""},
		"levels":                   {"# a\n\n## b\ntext\n###### c\n####### d", "1:1:a 3:2:b 5:6:c", ""},
		"closing hashes":           {"## a ##\n## C#\n", "1:2:a 2:2:C#", ""},
		"no space":                 {"#hashtag\n###Requirement: a\n", "2:3:Requirement: a", ""},
		"indentation":              {"   ## a\n\n    ## b\n\n\t## c\n", "1:2:a", ""},
		"setext":                   {"a\n===\n\nb\n---\n", "", ""},
		"front matter":             {"---\n# comment\nkey: x\n---\n# a\n", "5:1:a", ""},
		"section between rules":    {"---\n## a\n---\n", "2:2:a", ""},
		"fences":                   {"## a\n```md\n## b\n```\n~~~\n## c\n~~~\n## d\n", "1:2:a 8:2:d", ""},
		"nested fence":             {"````\n```\n## a\n```\n````\n## b\n", "6:2:b", ""},
		"fence in a list":          {"- ```\n  ## a\n  ```\n## b\n", "4:2:b", ""},
		"comment":                  {"<!--\n## a\n-->\n## b\n", "4:2:b", ""},
		"HTML and quotes":          {"<details>\n## a\n> ## b\n## c\n", "2:2:a 4:2:c", ""},
		"unclosed fence":           {"## a\n```\n## b\n", "1:2:a", "unclosed-fence:2"},
		"list ends an open fence":  {"- ```\n  x\n## a\n", "3:2:a", "unclosed-fence:1"},
		"unclosed comment":         {"## a\n\n<!--\n## b\n", "1:2:a", "unclosed-comment:3"},
		"conflict marker":          {"a\n<<<<<<< HEAD\nb\n", "", "conflict-marker:2"},
		"conflict marker in fence": {"```\n<<<<<<< HEAD\n```\n", "", ""},
	} {
		for _, content := range listEncodings(c.content) {
			doc := mustParse(t, content)
			if actual := formatHeadings(doc); actual != c.headings {
				t.Errorf("%s: %q has headings %q, expected %q", name, content, actual, c.headings)
			}
			if actual := formatFindings(doc.CheckSyntax()); actual != c.findings {
				t.Errorf("%s: %q has findings %q, expected %q", name, content, actual, c.findings)
			}
		}
	}
}

func TestParseRejectsInvalidText(t *testing.T) {
	for content, expected := range map[string]string{
		"a\nb\rc":       "line-endings:2",
		"a\n\n\xc1\xd6": "encoding:3",
		"a\x00":         "encoding:1",
	} {
		if _, err := Parse("a.md", []byte(content)); formatFindings(finding.Of(err)) != expected {
			t.Errorf("%q: got %v, expected %s", content, err, expected)
		}
	}
}

func TestProseSkipsFencesAndComments(t *testing.T) {
	for _, content := range listEncodings("a\n\n- item\n  ```sh x\n  echo\n  ```\n<!-- b\nc --> d\ne") {
		doc := mustParse(t, content)
		var actual []string
		for line := range doc.ProseLines(doc.All()) {
			actual = append(actual, fmt.Sprintf("%d:%s", line.Number, doc.Slice(line.Span)))
		}
		if diff := cmp.Diff([]string{"1:a", "3:- item", "8: d", "9:e"}, actual); diff != "" {
			t.Errorf("%q: %s", content, diff)
		}
		if fence := doc.Verbatims[0]; fence.Info != "sh x" || ToLF(fence.Content) != "echo\n" {
			t.Errorf("%q: the fence is %+v", content, fence)
		}
	}
}

func TestItem(t *testing.T) {
	for line, expected := range map[string]string{"- a": "a", "  * a ": "a", "+\ta": "a", "12. a": "a", "1) a": "a", "-a": "-a", "**a**": "**a**", "1.5 a": "1.5 a", "": ""} {
		if content, listed := CutListMarker(line); content != expected || listed != (line != expected) {
			t.Errorf("%q: got %q, listed %t, expected %q", line, content, listed, expected)
		}
	}
}

func TestLabel(t *testing.T) {
	for _, line := range []string{"Key: a: b", "**Key**: a: b", "**Key:** a: b", "**Key: a: b**", "__Key:__ a: b", "`Key`：a: b"} {
		if key, value, found := SplitLabel(line); key != "Key" || value != "a: b" || !found {
			t.Errorf("%q: got key %q, value %q, found %t", line, key, value, found)
		}
	}
	if _, _, found := SplitLabel("no colon"); found {
		t.Error("a line without a colon was parsed as a label")
	}
}

func TestUnwrap(t *testing.T) {
	for input, expected := range map[string]string{" **a** ": "a", "**`a`**": "a", "`a` and `b`": "`a` and `b`", "`### `a` b`": "### `a` b", "`": "`"} {
		if actual := Unwrap(input); actual != expected {
			t.Errorf("%q: got %q, expected %q", input, actual, expected)
		}
	}
}

func TestSplice(t *testing.T) {
	const content = "# a\nline  \n\n## b\nbody\n\n\n## c\n"
	findBody := func(doc *Document) Span {
		span, _ := doc.Section(1, 2)
		return doc.Trim(Span{doc.Headings[1].End, span.End})
	}
	for name, c := range map[string]struct {
		edit     func(doc *Document) []Edit
		expected string
	}{
		"no edit": {func(*Document) []Edit { return nil }, content},
		"inserts at one offset": {
			func(doc *Document) []Edit {
				return []Edit{Insert(doc.Headings[2].Start, "z\n"), Insert(0, "x\r\n"), Insert(0, "y\n")}
			},
			"x\ny\n# a\nline  \n\n## b\nbody\n\n\nz\n## c\n",
		},
		"append to a section": {
			func(doc *Document) []Edit { return []Edit{doc.Append(findBody(doc), "x")} },
			"# a\nline  \n\n## b\nbody\n\nx\n\n\n## c\n",
		},
		"cut a line": {
			func(doc *Document) []Edit { return []Edit{doc.CutLines(doc.Headings[1].Span)} },
			"# a\nline  \n\nbody\n\n\n## c\n",
		},
		"cut a section's last block": {
			func(doc *Document) []Edit {
				section, _ := doc.Section(1, 2)
				return doc.CutFrom(doc.Headings[1].Span, section, []Span{findBody(doc)})
			},
			"# a\nline  \n\n\n## c\n",
		},
	} {
		expected := listEncodings(c.expected)
		for i, input := range listEncodings(content) {
			doc := mustParse(t, input)
			if actual := string(doc.Splice(c.edit(doc)...)); actual != expected[i] {
				t.Errorf("%s: got %q, expected %q", name, actual, expected[i])
			}
		}
	}
}
