package markdown

import (
	"strings"
	"testing"
)

var testColumns = []Column{{"Name", "이름"}, {"Value"}}

const testHeader = "| Name | Value |\n|---|---|\n"

func TestTableRows(t *testing.T) {
	for name, c := range map[string]struct{ content, rows, findings string }{
		"blank lines":       {testHeader + "| a | 1 |\n\n| b | 2 |\n", "a=1 b=2", ""},
		"other columns":     {"| **value** | Owner | 이름 |\n|-|-|-|\n| 1 | x | a |\n", "a=1", ""},
		"no outer bars":     {"Name | Value\n--|--\na | 1\n\nprose | text\n", "a=1", ""},
		"escapes":           {testHeader + "| a\\|b | `c|d`<br>e |\n", "a|b=`c|d`\ne", ""},
		"line break":        {testHeader + "| a | 1\n2 |\n", "a=1\n2", ""},
		"missing last cell": {testHeader + "| a |\n", "a=", ""},
		"two tables":        {testHeader + "| a | 1 |\n## x\n| Value | Name |\n|-|-|\n| 2 | b |\n", "a=1 b=2", ""},
		"unrelated table":   {testHeader + "| a | 1 |\n\n| Who | When |\n|---|---|\n| x | y |\n", "a=1", ""},
		"commented row":     {testHeader + "<!--\n| a | 1 |\n-->\n| b | 2 |\n", "b=2", ""},
		"surplus cell":      {testHeader + "| a | 1 | x |\n| b | 2 |\n", "b=2", "table-row:3"},
		"fenced table":      {"```\n" + testHeader + "```\n", "", "table-missing:1"},
		"missing column":    {"# x\n| Name |\n|---|\n", "", "table-missing:2"},
	} {
		for _, content := range listEncodings(c.content) {
			table, findings := mustParse(t, content).ParseTable(testColumns...)
			var rows []string
			for _, row := range table.Rows {
				rows = append(rows, strings.Join(row.Cells, "="))
			}
			if actual := strings.Join(rows, " "); actual != c.rows || formatFindings(findings) != c.findings {
				t.Errorf("%s: %q has rows %q and findings %v, expected %q and %q", name, content, actual, findings, c.rows, c.findings)
			}
		}
	}
}

func TestTableEditsPreserveOtherCells(t *testing.T) {
	const header = "| Value | Owner | Name |\n|---|---|---|\n"
	expected := listEncodings(header + "| 2 |   x   |a|\n| 3 | y | b |\n\ntext\n")
	for i, content := range listEncodings(header + "|  1  |   x   |a|\n\ntext\n") {
		doc := mustParse(t, content)
		table, _ := doc.ParseTable(testColumns...)
		actual := string(doc.Splice(table.Rows[0].ReplaceCells([]string{"a", "2"}, nil), table.AppendRow([]string{"b", "3"}, CustomCells{"owner": "y"})))
		if actual != expected[i] {
			t.Errorf("got %q, expected %q", actual, expected[i])
		}
		if table.CheckColumns(CustomCells{"owner": "y", "due": ""}) != nil || table.CheckColumns(CustomCells{"due": "May"}) == nil {
			t.Error("expected an error only for a non-empty cell that has no column")
		}
	}
}
