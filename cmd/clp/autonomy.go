package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"clp/internal/gate/autonomy"
	"clp/internal/text"
	"clp/internal/ui/terminal"
)

func (a *app) autonomyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "autonomy",
		Short: "Show the track record, and the level that it recommends",
		Long: "A1: a person approves every merge. A2: low risk merges automatically. A3: medium does too.\n" +
			"The figures come from the base branch's history, so they are the same in every clone.",
		Example: "  clp autonomy\n  clp autonomy set A2 --why 'twenty clean landings'",
		RunE: withArgs(func([]string) error {
			w, err := a.openWorkspace()
			if err != nil {
				return err
			}
			record, err := autonomy.ReadRecord(w)
			if err == nil {
				a.printJSON(record)
				a.printTrackRecord(record)
			}
			return err
		}),
	}
	command.AddCommand(
		a.decisionCommand(&cobra.Command{
			Use:       "set <level>",
			Short:     "Change the level, as a person, and record why",
			Long:      "Edits clp.yaml and commits it on the base with the record. With landing: pull-request it only writes the files.",
			Example:   "  clp autonomy set A2 --why 'twenty clean landings'",
			ValidArgs: autonomy.Levels,
		}, autonomy.SetLevel),
		a.decisionCommand(&cobra.Command{
			Use:     "defect <change>",
			Short:   "Report a defect in a change that has landed; only a person may",
			Long:    "A revert, and a later fix that names the change, count without a report.",
			Example: "  clp autonomy defect add-order-cancel --why 'stock is released twice'",
		}, autonomy.ReportDefect),
	)
	return command
}

func (a *app) printTrackRecord(r *autonomy.Record) {
	a.out.Heading("Autonomy %s, with %d of the last %s", r.Level, len(r.Landings), text.Count(r.Window, "landing"))
	var rows []terminal.Row
	for _, landing := range r.Landings {
		merged, corrected := "approved", ""
		if landing.Automatic {
			merged = "automatic"
		}
		if landing.Corrected {
			corrected = "corrected"
		}
		rows = append(rows, append(terminal.Row{terminal.StatusIcon(len(landing.Defects) == 0)}, terminal.NewRow(landing.At.Format(time.DateOnly), landing.Change, merged, corrected)...))
	}
	a.out.Table("  ", rows)
	for _, landing := range r.Landings {
		for _, defect := range landing.Defects {
			a.out.Line("defect in %s (%s): %s", landing.Change, defect.Kind, text.OneLine(defect.What))
		}
	}
	a.out.Line("%s correction rate %s %s", terminal.StatusIcon(r.CorrectionRate <= r.Thresholds.CorrectionRate), autonomy.FormatPercent(r.CorrectionRate),
		terminal.Dim.Of(fmt.Sprintf("(%d of %d; threshold %s)", r.Corrected, len(r.Landings), autonomy.FormatPercent(r.Thresholds.CorrectionRate))))
	a.out.Line("%s post-merge defects %d %s", terminal.StatusIcon(r.Defects <= r.Thresholds.Defects), r.Defects, terminal.Dim.Of(fmt.Sprintf("(threshold %d)", r.Thresholds.Defects)))
	a.out.Line("%s", terminal.Dim.Of(autonomy.CorrectionRateNote))
	if n := len(r.LevelChanges); n > 0 {
		last := r.LevelChanges[n-1]
		a.out.Line("%s set %s on %s: %s", last.By, last.To, last.At.Format(time.DateOnly), text.OneLine(last.Why))
	}
	recommendation := r.Recommendation
	if recommendation.Action == autonomy.Keep {
		a.out.Line("recommendation: keep %s, because %s", recommendation.Level, recommendation.Reason)
		return
	}
	a.out.Line("recommendation: %s to %s, because %s", recommendation.Action, recommendation.Level, recommendation.Reason)
	a.out.NextCommand("clp autonomy set %s --why TEXT", recommendation.Level)
}
