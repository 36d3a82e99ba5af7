package config

import (
	"strings"

	"clp/internal/finding"
)

// MaxScore is the best score of a scenario in a screen evaluation.
const MaxScore = 100

// HasEvaluator reports whether an evaluator is configured.
func (ui UI) HasEvaluator() bool { return strings.TrimSpace(ui.Evaluator) != "" }

// CheckThreshold refuses a threshold that every score, or none, would meet.
func (ui UI) CheckThreshold() error {
	if ui.Threshold < 1 || ui.Threshold > MaxScore {
		return finding.New("settings", "ui.threshold must be from 1 to %d, not %d", MaxScore, ui.Threshold).At(FileName, 0).
			WithFix("write threshold: 80, and commit it on the base branch").Invalid()
	}
	return nil
}
