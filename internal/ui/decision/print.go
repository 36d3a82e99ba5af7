package decision

import "clp/internal/ui/terminal"

// PrintSections renders sections in the terminal.
func PrintSections(out *terminal.Printer, sections ...Section) {
	const wholeText, nearbyLines = 1000, 2
	for _, section := range sections {
		if len(section.Items) > 0 {
			out.Heading("%s", section.Title)
		}
		for _, item := range section.Items {
			contextLines := wholeText
			switch {
			case item.IsWarning:
				out.Line("%s %s", terminal.Yellow.Of("!"), item.Title)
			case item.Tag != "":
				out.Line("  %s", terminal.Cyan.Of(item.Tag+" "+item.Title))
			case item.Title != "":
				out.Line("  %s", item.Title)
			default:
				contextLines = nearbyLines
			}
			if item.IsDiff {
				out.Diff("  ", item.Before, item.Text, contextLines)
			} else {
				out.Text("  ", item.Text)
			}
		}
	}
}

// PrintFacts renders facts in the terminal.
func PrintFacts(out *terminal.Printer, facts []Fact) {
	var rows []terminal.Row
	for _, fact := range facts {
		rows = append(rows, terminal.Row{terminal.Dim.Of(fact.Label), terminal.Plain.Of(fact.Value)})
	}
	out.Table("  ", rows)
}
