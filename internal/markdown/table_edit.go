package markdown

import (
	"maps"
	"slices"
	"strings"

	"clp/internal/finding"
)

// CustomCells maps each custom column of a row to the cell's raw text.
type CustomCells map[string]string

// CustomCells returns the row's cells in the columns that were not requested.
func (r Row) CustomCells() CustomCells {
	extra := CustomCells{}
	for i, cell := range r.layout {
		if cell.column < 0 {
			extra[cell.key] = strings.TrimSpace(r.raw[i])
		}
	}
	return extra
}

// ChangedSince returns the cells that differ from old, an earlier version of the row.
func (e CustomCells) ChangedSince(old CustomCells) CustomCells {
	changed := CustomCells{}
	for column, cell := range e {
		if cell != old[column] {
			changed[column] = cell
		}
	}
	return changed
}

// HasText reports whether any of the cells has text.
func (e CustomCells) HasText() bool { return len(e.ChangedSince(nil)) > 0 }

// ConflictsWith reports whether two sets of changed cells give one column different texts.
func (e CustomCells) ConflictsWith(other CustomCells) bool {
	for column, cell := range e {
		if theirs, changed := other[column]; changed && theirs != cell {
			return true
		}
	}
	return false
}

func encodeCell(value string) string {
	pairs := []string{`\`, `\\`, "|", `\|`, "<", `\<`, "\n", "<br>"}
	if strings.Count(value, "`")%2 == 1 || strings.Contains(value, "\\`") {
		pairs = append(pairs, "`", "\\`")
	}
	return " " + strings.NewReplacer(pairs...).Replace(strings.ReplaceAll(ToLF(value), "\r", "\n")) + " "
}

// CheckColumns returns an error if a non-empty cell of extra has no column in the table.
func (t *Table) CheckColumns(extra CustomCells) error {
	for _, column := range slices.Sorted(maps.Keys(extra)) {
		if extra[column] != "" && !slices.ContainsFunc(t.last, func(cell headerCell) bool { return cell.key == column }) {
			return finding.New("column-gone", "%q belongs in the column %s, which the other side renamed or removed", extra[column], column).
				At(t.file, 0).WithFix("empty that cell, and fill it in again after the merge").Refuse()
		}
	}
	return nil
}

// AppendRow returns the edit that appends a row.
func (t *Table) AppendRow(cells []string, extra CustomCells) Edit {
	row := Row{layout: t.last, raw: slices.Repeat([]string{"  "}, len(t.last)), Cells: make([]string, len(cells))}
	return Insert(t.end, "\n"+row.ReplaceCells(cells, extra).Text)
}

// ReplaceCells returns the edit that replaces the row's cells. Unchanged cells keep their bytes.
func (r Row) ReplaceCells(cells []string, extra CustomCells) Edit {
	raw := slices.Clone(r.raw)
	for i, cell := range r.layout {
		if value, found := extra[cell.key]; cell.column < 0 && found && value != strings.TrimSpace(raw[i]) {
			raw[i] = " " + value + " "
		} else if cell.column >= 0 && cells[cell.column] != r.Cells[cell.column] {
			raw[i] = encodeCell(cells[cell.column])
		}
	}
	return Edit{r.Span, "|" + strings.Join(raw, "|") + "|"}
}

// IsReordered reports whether the rows that two versions of a table share are in a different order.
// oldLines has each row's line in the old version, or 0 for a new row, and is overwritten.
func IsReordered(oldLines []int) bool {
	return !slices.IsSorted(slices.DeleteFunc(oldLines, func(line int) bool { return line == 0 }))
}
