package status

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"clp/internal/lifecycle"
	"clp/internal/lifecycle/risk"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

// Print shows the overview in at most the given lines, or whole if lines is 0.
func (o *Overview) Print(out *terminal.Printer, lines int) {
	footer := o.buildFooter(lines == 0)
	waiting, open := len(o.Waiting), len(o.Changes)
	if out.Columns > 0 {
		waiting = countWrappedLines(o.Waiting, out.Columns)
	}
	if lines > 0 {
		const fixedLines = 6 // two headings, two blank lines, the column titles and the prompt
		waiting, open = allocateLines(max(lines-fixedLines-len(footer), 4), max(waiting, 1), max(open, 1))
	}
	o.printWaiting(out, waiting)
	out.Line("")
	o.printChanges(out, open)
	out.Line("")
	out.Table("", footer)
}

// allocateLines divides maxLines between two lists that need first and second lines. Each gets up to half before the other gets more.
func allocateLines(maxLines, first, second int) (int, int) {
	first = min(first, max(maxLines-second, (maxLines+1)/2))
	return first, min(second, maxLines-first)
}

// splitAtLimit splits list so that shown, plus one summary line for rest, fits in maxLines.
func splitAtLimit[T any](list []T, maxLines int) (shown, rest []T) {
	if len(list) <= maxLines {
		return list, nil
	}
	return list[:maxLines-1], list[maxLines-1:]
}

func printTruncated(out *terminal.Printer, style terminal.Style, format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	out.Line("%s", style.Of(text.Truncate(line, cmp.Or(out.Columns, len(line)))))
}

// printWaiting never shortens a command, so that it can be copied.
func (o *Overview) printWaiting(out *terminal.Printer, maxLines int) {
	if len(o.Waiting) == 0 {
		printTruncated(out, terminal.Green, "Nothing waits for you.")
		return
	}
	printTruncated(out, terminal.Bold, "Waiting for you (%d)", len(o.Waiting))
	shown, rest := splitAtLimit(o.Waiting, maxLines)
	for out.Columns > 0 && len(shown) > 1 && countWrappedLines(shown, out.Columns)+min(len(rest), 1) > maxLines {
		shown, rest = shown[:len(shown)-1], o.Waiting[len(shown)-1:]
	}
	const prefixWidth, pipeColumns, minSummaryWidth = len("  59m  contract  "), 120, 12
	columns, maxWidth := cmp.Or(out.Columns, pipeColumns), 0
	for _, item := range shown {
		maxWidth = max(maxWidth, text.Width(item.Command))
	}
	for _, item := range shown {
		command := terminal.Cyan.Of(item.Command)
		if out.Columns > 0 && prefixWidth+maxWidth > columns {
			out.Line("  %s", command)
			continue
		}
		summary := ""
		if summaryWidth := columns - prefixWidth - maxWidth - 2; summaryWidth >= minSummaryWidth {
			summary = strings.Repeat(" ", maxWidth-text.Width(item.Command)+2) + text.Truncate(text.Printable(item.Summary), summaryWidth)
		}
		out.Line("  %s  %s  %s%s", terminal.Dim.Of(fmt.Sprintf("%3s", formatAge(item.Since))), terminal.Yellow.Of(fmt.Sprintf("%-8s", item.Kind)), command, summary)
	}
	if len(rest) > 0 {
		printTruncated(out, terminal.Dim, "  and %d more: clp status --all, or --decide", len(rest))
	}
}

// countWrappedLines counts the lines that the items' commands take where the terminal must wrap them.
func countWrappedLines(items []lifecycle.Wait, columns int) (lines int) {
	for _, item := range items {
		lines += (text.Width("  "+item.Command) + columns - 1) / columns
	}
	return lines
}

func (o *Overview) printChanges(out *terminal.Printer, maxLines int) {
	if len(o.Changes) == 0 {
		printTruncated(out, terminal.Plain, "No change is open. Open one with clp align <change>.")
		return
	}
	printTruncated(out, terminal.Bold, "Changes (%d)", len(o.Changes))
	shown, rest := splitAtLimit(o.Changes, maxLines)
	rows := []terminal.Row{nil}
	for _, c := range shown {
		rows = append(rows, c.buildRow())
	}
	for column, title := range []string{"change", "stage", "tasks", "verify", "risk", "loop"} {
		if !slices.ContainsFunc(rows[1:], func(row terminal.Row) bool { return row[column].Text != "" }) {
			title = ""
		}
		rows[0] = append(rows[0], terminal.Dim.Of(title))
	}
	out.Table("  ", dropOverflowColumns(rows, out.Columns))
	if len(rest) > 0 {
		printTruncated(out, terminal.Dim, "  and %d more (%s): clp status --all", len(rest), formatStageCounts(rest))
	}
}

// dropOverflowColumns removes the rightmost columns that do not fit in columns, reserving a minimum width for the names.
func dropOverflowColumns(rows []terminal.Row, columns int) []terminal.Row {
	totalWidth := len("  add-order-c…")
	for column := 1; column < len(rows[0]) && columns > 0; column++ {
		maxWidth := 0
		for _, row := range rows {
			maxWidth = max(maxWidth, len(row[column].Text))
		}
		totalWidth += maxWidth + 2
		if totalWidth > columns {
			for i := range rows {
				rows[i] = rows[i][:column]
			}
		}
	}
	return rows
}

func (c *Change) buildRow() terminal.Row {
	var verified terminal.Styled
	if c.Verify != nil {
		verified = terminal.StatusIcon(c.Verify.Passed).Style.Of(c.Verify.String())
		if c.Verify.Stale {
			verified.Style = terminal.Yellow
		}
	}
	rating := terminal.Plain.Of(string(c.Level))
	if c.Level == risk.High {
		rating.Style = terminal.Red
	}
	var loop terminal.Styled
	if c.Loop != lifecycle.LoopNone {
		loop = terminal.StatusIcon(c.Loop == lifecycle.LoopRunning).Style.Of(string(c.Loop))
	}
	return append(terminal.NewRow(c.Name, string(c.Stage), c.Progress()), verified, rating, loop)
}

func formatStageCounts(open []*Change) string {
	counts := map[lifecycle.Stage]int{}
	for _, c := range open {
		counts[c.Stage]++
	}
	var parts []string
	for _, stage := range lifecycle.Stages {
		if counts[stage] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[stage], stage))
		}
	}
	return strings.Join(parts, ", ")
}

// buildFooter returns one row per topic, or if showAll is set, one per overlap, retro and warning.
func (o *Overview) buildFooter(showAll bool) (rows []terminal.Row) {
	add := func(label string, style terminal.Style, lines ...string) {
		if len(lines) > 1 && !showAll {
			lines = []string{fmt.Sprintf("(1 of %d) %s", len(lines), lines[0])}
		}
		for _, line := range lines {
			rows = append(rows, terminal.Row{terminal.Dim.Of(label), style.Of(line)})
		}
	}
	b := o.Backlog
	add("backlog", terminal.Plain, fmt.Sprintf("%d todo, %d aligning, %d in progress, %d done", b.Todo, b.Aligning, b.InProgress, b.Done))
	var overlaps, due, retros, warnings []string
	for _, overlap := range o.Overlaps {
		overlaps = append(overlaps, overlap.Boundary+"/"+overlap.Requirement+": "+strings.Join(overlap.Changes, ", "))
	}
	add("overlap", terminal.Plain, overlaps...)
	add("autonomy", terminal.Plain, o.Autonomy)
	for _, part := range o.PartsDue {
		due = append(due, part.Name)
	}
	if len(due) > 0 {
		add("parts due", terminal.Yellow, "clp parts: "+strings.Join(due, ", "))
	}
	for _, retro := range o.Retros {
		retros = append(retros, retro.Command)
	}
	add("retro", terminal.Cyan, retros...)
	for _, warning := range o.Findings {
		warnings = append(warnings, strings.TrimSuffix(warning.String()+"; "+warning.Fix, "; "))
	}
	add("warning", terminal.Yellow, warnings...)
	return rows
}

// formatAge formats time.Since(since) in at most three characters.
func formatAge(since time.Time) string {
	const day = 24 * time.Hour
	switch elapsed := time.Since(since); {
	case elapsed < time.Minute:
		return "now"
	case elapsed < time.Hour:
		return strconv.Itoa(int(elapsed/time.Minute)) + "m"
	case elapsed < day:
		return strconv.Itoa(int(elapsed/time.Hour)) + "h"
	case elapsed < 100*day:
		return strconv.Itoa(int(elapsed/day)) + "d"
	default:
		return strconv.Itoa(min(99, int(elapsed/(7*day)))) + "w"
	}
}
