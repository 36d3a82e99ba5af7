// Package terminal prints styled output and prompts for input. It escapes control characters in its arguments, so only its own
// styles reach the terminal as escape sequences.
package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/term"

	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/text"
)

// A Style is the SGR parameter of a color or weight.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Styled is text with a style, as an argument to a Printer.
type Styled struct {
	Style Style
	Text  string
}

// Of returns content with the style s.
func (s Style) Of(content string) Styled { return Styled{s, content} }

// A Printer writes to one stream.
type Printer struct {
	out      io.Writer
	useColor bool
	// Columns is the terminal's width, or 0 for a pipe or file.
	Columns int
}

// NewPrinter returns a printer that uses color only on a terminal, and not under NO_COLOR.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.Columns, _, _ = term.GetSize(int(file.Fd()))
		p.useColor = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return p
}

// WithOutput returns a copy of p that writes to out.
func (p *Printer) WithOutput(out io.Writer) *Printer { return &Printer{out, p.useColor, p.Columns} }

// sanitize masks secrets and escapes control characters.
func sanitize(content string) string { return text.Printable(secret.Mask(content)) }

// Render returns s as p would write it.
func (p *Printer) Render(s Styled) string {
	if !p.useColor || s.Style == Plain || s.Text == "" {
		return sanitize(s.Text)
	}
	return "\x1b[" + string(s.Style) + "m" + sanitize(s.Text) + "\x1b[0m"
}

// Line prints one line. format must use %s for every argument that is not a number.
func (p *Printer) Line(format string, args ...any) {
	sanitized := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Styled:
			sanitized[i] = p.Render(arg)
		case int, int64, float64:
			sanitized[i] = arg
		default:
			sanitized[i] = sanitize(fmt.Sprint(arg))
		}
	}
	_, _ = fmt.Fprintf(p.out, format+"\n", sanitized...)
}

// Text prints multi-line content with indent before each line, and nothing if content is blank.
func (p *Printer) Text(indent, content string) {
	if strings.TrimSpace(content) != "" {
		p.Line("%s", text.Indent(secret.Mask(content), indent))
	}
}

// Heading prints a blank line and a bold section title.
func (p *Printer) Heading(format string, args ...any) {
	p.Line("\n%s", Bold.Of(fmt.Sprintf(format, args...)))
}

// NextCommand prints the command that the user should run next.
func (p *Printer) NextCommand(format string, args ...any) {
	p.Line("%s %s", Dim.Of("next:"), Cyan.Of(strings.TrimPrefix(fmt.Sprintf(format, args...), "run ")))
}

// StatusIcon returns a green check mark if ok is set, and otherwise a red cross.
func StatusIcon(ok bool) Styled {
	if ok {
		return Green.Of("✓")
	}
	return Red.Of("✗")
}

// A Row is one line of a table.
type Row []Styled

// NewRow returns a row of unstyled cells.
func NewRow(cells ...string) Row {
	row := make(Row, len(cells))
	for i, cell := range cells {
		row[i] = Plain.Of(cell)
	}
	return row
}

// Table prints rows in columns that are aligned by display width. On a terminal it truncates the widest columns until the rows
// fit.
func (p *Printer) Table(indent string, rows []Row) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i].Text = text.Printable(text.OneLine(secret.Mask(row[i].Text)))
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], text.Width(row[i].Text))
		}
	}
	p.shrinkColumns(widths, len(indent))
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell.Text = text.Truncate(cell.Text, widths[i])
			if widths[i] > 0 {
				line.WriteString(p.Render(cell) + strings.Repeat(" ", max(0, widths[i]-text.Width(cell.Text))+columnGap))
			}
		}
		_, _ = fmt.Fprintln(p.out, indent+strings.TrimRight(line.String(), " "))
	}
}

const columnGap = 2

func (p *Printer) shrinkColumns(widths []int, indent int) {
	const minColumnWidth = 9 // the length of a scenario id
	totalWidth := indent - columnGap
	for _, width := range widths {
		totalWidth += width + columnGap
	}
	for ; p.Columns > 0 && totalWidth > p.Columns; totalWidth-- {
		widestIndex := slices.Index(widths, slices.Max(widths))
		if widths[widestIndex] <= minColumnWidth {
			return
		}
		widths[widestIndex]--
	}
}

// Findings prints findings, errors first, and at most maxPerCode of each severity and code.
func (p *Printer) Findings(findings finding.List) {
	const maxPerCode = 10
	counts, truncatedGroups := map[string]int{}, []string{}
	for _, f := range append(findings.Errors(), findings.Warnings()...) {
		group := string(f.Severity) + "s [" + f.Code + "]"
		counts[group]++
		if counts[group] == maxPerCode+1 {
			truncatedGroups = append(truncatedGroups, group)
		}
		if counts[group] <= maxPerCode {
			p.printFinding(f)
		}
	}
	for _, group := range truncatedGroups {
		p.Line("%s", Dim.Of(fmt.Sprintf("and %d more %s; --json lists them all", counts[group]-maxPerCode, group)))
	}
}

func (p *Printer) printFinding(f finding.Finding) {
	// Mask first: FormatFinding truncates and escapes, after which a secret would no longer match.
	f.File, f.Message, f.Detail, f.Fix = secret.Mask(f.File), secret.Mask(f.Message), secret.Mask(f.Detail), secret.Mask(f.Fix)
	styles := map[string]Style{string(finding.SeverityError): Red, string(finding.SeverityWarning): Yellow, "code": Dim, "fix": Cyan}
	_, _ = io.WriteString(p.out, text.FormatFinding(f, func(label, content string) string { return p.Render(styles[label].Of(content)) }))
}

// Diff prints the line diff from before to after, with contextLines unchanged lines around each edit.
func (p *Printer) Diff(indent, before, after string, contextLines int) {
	terminateLine := func(s string) string { return strings.TrimPrefix(strings.TrimRight(s, "\n")+"\n", "\n") }
	before, after = terminateLine(before), terminateLine(after)
	unified, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), contextLines) // the edits are the library's own
	for i, line := range strings.Split(strings.TrimRight(unified, "\n"), "\n") {
		switch {
		case i <= 2: // the file names, and the first hunk's position
		case strings.HasPrefix(line, "@@"):
			p.Line("%s%s", indent, Dim.Of("…"))
		default:
			p.DiffLine(indent, line[:1]+" "+line[1:])
		}
	}
}

// DiffLine prints line in green if it starts with "+", and in red if it starts with "-".
func (p *Printer) DiffLine(indent, line string) {
	style := Plain
	switch {
	case strings.HasPrefix(line, "+"):
		style = Green
	case strings.HasPrefix(line, "-"):
		style = Red
	}
	p.Line("%s%s", indent, style.Of(strings.TrimRight(line, " ")))
}
