package markdown

import (
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/text"
)

// A Column is the titles that one column may have; the first is its name.
type Column []string

// A Table contains the rows of every table in a document that has the requested
// columns. It is parsed from lines, because goldmark's table extension ends
// a table at a blank line and silently drops surplus cells.
type Table struct {
	Rows []Row
	// end is the offset at which a row is appended, and last is the layout of that row.
	end  int
	last layout
	file string
}

// A Row is one table row. Cells is in the order of the requested columns.
type Row struct {
	Span
	Line   int
	Cells  []string
	raw    []string
	layout layout
}

// A layout describes each cell of a header.
type layout []headerCell

type headerCell struct {
	// column is the index of the requested column, or -1 for a custom column.
	column int
	key    string
}

// ParseTable reads the tables that have the given columns, in any order and beside any others.
func (d *Document) ParseTable(columns ...Column) (*Table, finding.List) {
	table := &Table{file: d.File}
	var findings finding.List
	var current layout
	lines := slices.Collect(d.ProseLines(Span{d.BodyStart, len(d.Text)}))
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		content := strings.TrimSpace(line.Text)
		cells := splitRow(content)
		adjacent := i > 0 && lines[i-1].Number == line.Number-1 && lines[i-1].End == table.end
		switch header := parseHeader(cells, columns); {
		case header != nil:
			current, table.last, table.end = header, header, line.End
		case strings.HasPrefix(content, "##"):
			current = nil
		case current == nil, !strings.HasPrefix(content, "|") && !strings.HasPrefix(content, "｜") && (!adjacent || len(cells) < 2):
		case strings.Trim(content, "|-: \t") == "":
			table.end = line.End
		case i+1 < len(lines) && isDelimiter(lines[i+1].Text) && lines[i+1].Number == line.Number+1 && !adjacent:
			current = nil // the header of some other table
		default:
			row := Row{Span: line.Span, Line: line.Number, layout: current}
			if n := countContinuationLines(content, lines[i+1:]); n > 0 && len(cells) <= len(current) {
				i += n
				row.End = lines[i].End
				cells = splitRow(ToLF(d.Slice(row.Span)))
			}
			table.end = row.End
			if f, ok := row.setCells(cells, len(columns)); ok {
				table.Rows = append(table.Rows, row)
			} else {
				findings.Add(f.At(d.File, row.Line))
			}
		}
	}
	if table.last == nil {
		findings.Add(d.newMissingTableFinding(columns, lines))
	}
	return table, findings
}

func (d *Document) newMissingTableFinding(columns []Column, lines []Line) finding.Finding {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column[0]
	}
	number := 1
	if i := slices.IndexFunc(lines, func(l Line) bool { return strings.Contains(l.Text, "|") }); i >= 0 {
		number = lines[i].Number
	}
	return finding.New("table-missing", "no table has the columns %s", strings.Join(names, ", ")).At(d.File, number).
		WithFix("start the table with | %s | and a line of |---|", strings.Join(names, " | "))
}

func isDelimiter(line string) bool {
	return strings.Contains(line, "--") && strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == ""
}

// countContinuationLines returns how many lines of following complete the row first, which has a line break in a cell.
func countContinuationLines(first string, following []Line) int {
	if !strings.HasPrefix(first, "|") || strings.HasSuffix(first, "|") {
		return 0
	}
	for n, line := range following {
		content := strings.TrimSpace(line.Text)
		if strings.HasPrefix(content, "|") || strings.HasPrefix(content, "##") {
			break
		}
		if strings.HasSuffix(content, "|") {
			return n + 1
		}
	}
	return 0
}

var titleNormalizer = strings.NewReplacer("_", "", "-", "", "*", "")

// parseHeader returns the layout of cells, or nil unless they include a title of each of columns.
func parseHeader(cells []string, columns []Column) layout {
	if len(cells) < len(columns) {
		return nil
	}
	header := make(layout, len(cells))
	for i, cell := range cells {
		key := titleNormalizer.Replace(text.Key(cell))
		header[i].key = key
		header[i].column = slices.IndexFunc(columns, func(titles Column) bool {
			return slices.ContainsFunc(titles, func(title string) bool { return text.Key(title) == key })
		})
	}
	for index := range columns {
		if !slices.ContainsFunc(header, func(cell headerCell) bool { return cell.column == index }) {
			return nil
		}
	}
	return header
}

// splitRow splits at each "|" that is neither escaped nor inside backticks.
func splitRow(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	var cells []string
	start := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			if n := strings.IndexByte(line[i+1:], '`'); n >= 0 {
				i += n + 1
			}
		case '|':
			cells, start = append(cells, line[start:i]), i+1
		}
	}
	if strings.TrimSpace(line[start:]) != "" {
		cells = append(cells, line[start:])
	}
	return cells
}

func (r *Row) setCells(cells []string, columns int) (invalid finding.Finding, ok bool) {
	for len(cells) > len(r.layout) && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > len(r.layout) || len(cells) < len(r.layout)-1 {
		return finding.New("table-row", "this row has %s and the header has %d", text.Count(len(cells), "cell"), len(r.layout)).
			WithFix(`separate cells with |; inside a cell write \| for a bar and <br> for a line break`), false
	}
	r.raw, r.Cells = make([]string, len(r.layout)), make([]string, columns)
	copy(r.raw, cells)
	for i, cell := range r.layout {
		if cell.column >= 0 {
			r.Cells[cell.column] = cellDecoder.Replace(strings.TrimSpace(r.raw[i]))
		}
	}
	return invalid, true
}

var cellDecoder = strings.NewReplacer(`\\`, `\`, `\|`, "|", "\\`", "`", `\<`, "<", "<br>", "\n", "<br/>", "\n", "<br />", "\n")
