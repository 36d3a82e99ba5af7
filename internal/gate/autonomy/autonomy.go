// Package autonomy derives the track record from the base branch's history, and
// recommends a level. It reads no local state, so every clone gives the same figures.
package autonomy

import (
	"fmt"
	"slices"
	"time"

	"clp/changes"
	"clp/internal/text"
	"clp/internal/workspace"
)

// Levels are the autonomy levels, lowest first.
var Levels = []string{"A1", "A2", "A3"}

// CorrectionRateNote is the note that is shown with the correction rate.
const CorrectionRateNote = "The correction rate is an approximation: it counts a change as corrected if one of its commits has no AI trailer."

// A Record is the track record over the latest landings.
type Record struct {
	Level      string     `json:"level"`
	Window     int        `json:"window"`
	Thresholds Thresholds `json:"thresholds"`
	// Landings are those in the window, oldest first.
	Landings []Landing `json:"landings"`
	Figures
	Recommendation Recommendation `json:"recommendation"`
	// Series has a point for every landing in the history, oldest first.
	Series       []Point       `json:"series"`
	LevelChanges []LevelChange `json:"level_changes"`
	// Shallow is set if the clone lacks history, so that figures may be missing. The recommendation is then Keep.
	Shallow bool `json:"shallow"`
}

// Thresholds are the maximum acceptable figures.
type Thresholds struct {
	CorrectionRate float64 `json:"correction_rate"`
	Defects        int     `json:"defects"`
}

// Figures summarize a window of landings.
type Figures struct {
	Corrected      int     `json:"corrected"`
	CorrectionRate float64 `json:"correction_rate"`
	// Defects counts the changes that have any defect, since one bug often causes a report, a revert and a fix.
	Defects int `json:"defects"`
}

// A Point is the figures of the window that ends with one landing.
type Point struct {
	Change string    `json:"change"`
	At     time.Time `json:"at"`
	Figures
}

// A Landing is one change that reached the base.
type Landing struct {
	Change    string    `json:"change"`
	At        time.Time `json:"at"`
	Archive   string    `json:"archive"`
	Level     string    `json:"level"`
	Automatic bool      `json:"automatic"`
	Corrected bool      `json:"corrected"`
	Defects   []Defect  `json:"defects"`
}

// An Action is what to do with the level.
type Action string

// The actions.
const (
	Keep  Action = "keep"
	Raise Action = "raise"
	Lower Action = "lower"
)

// A Recommendation is advice. Only a person changes the level.
type Recommendation struct {
	Action Action `json:"action"`
	Level  string `json:"level"`
	Reason string `json:"reason"`
}

// ReadRecord returns the track record as of the base's tip.
func ReadRecord(w *workspace.Workspace) (*Record, error) {
	settings := w.Settings.TrackRecord
	r := &Record{Level: w.Settings.Autonomy, Window: settings.Window, Thresholds: Thresholds{settings.MaxCorrectionRate, settings.MaxDefects},
		Landings: []Landing{}, Series: []Point{}, LevelChanges: []LevelChange{}}
	if w.BaseTip != "" {
		all, err := ListLandings(w)
		if err != nil {
			return nil, err
		}
		r.computeFigures(all)
		if r.LevelChanges, err = changes.ReadDecisions[LevelChange](w.TreeAt(w.BaseTip), levelsKind); err != nil {
			return nil, err
		}
		if r.Shallow, err = w.Git.IsShallow(); err != nil {
			return nil, err
		}
	}
	r.Recommendation = r.recommend()
	return r, nil
}

// computeFigures slides the window over all, and leaves r with the figures of the last window.
func (r *Record) computeFigures(all []Landing) {
	count := func(landing Landing, sign int) {
		if landing.Corrected {
			r.Corrected += sign
		}
		if len(landing.Defects) > 0 {
			r.Defects += sign
		}
	}
	for i, landing := range all {
		count(landing, 1)
		if i >= r.Window {
			count(all[i-r.Window], -1)
		}
		r.Landings = all[max(0, i+1-r.Window) : i+1]
		r.CorrectionRate = float64(r.Corrected) / float64(len(r.Landings))
		r.Series = append(r.Series, Point{landing.Change, landing.At, r.Figures})
	}
}

func (r *Record) recommend() Recommendation {
	level := slices.Index(Levels, r.Level)
	keep := func(reason string) Recommendation { return Recommendation{Keep, r.Level, reason} }
	// Landings made at a lower level do not count towards the next level.
	countAtLevel := len(slices.DeleteFunc(slices.Clone(r.Landings), func(l Landing) bool { return l.Level < r.Level }))
	violation := r.describeViolation()
	switch {
	case r.Shallow:
		return keep("this clone is shallow, so landings and defects may be missing; run git fetch --unshallow")
	case violation != "" && level > 0:
		return Recommendation{Lower, Levels[level-1], violation}
	case violation != "":
		return keep(violation)
	case level == len(Levels)-1:
		return keep("the thresholds are met, and there is no higher level")
	case countAtLevel < r.Window:
		return keep(fmt.Sprintf("a full window needs %s at %s", text.Count(r.Window-countAtLevel, "more landing"), r.Level))
	}
	return Recommendation{Raise, Levels[level+1], "the thresholds are met over a full window"}
}

// describeViolation describes the first threshold that is exceeded, or returns "".
func (r *Record) describeViolation() string {
	switch {
	case r.Defects > r.Thresholds.Defects:
		return fmt.Sprintf("%s had a defect, and the threshold is %d", text.Count(r.Defects, "change"), r.Thresholds.Defects)
	case r.CorrectionRate > r.Thresholds.CorrectionRate:
		return fmt.Sprintf("the correction rate is %s, and the threshold is %s", FormatPercent(r.CorrectionRate), FormatPercent(r.Thresholds.CorrectionRate))
	}
	return ""
}

// FormatPercent formats rate, a fraction, as a percentage.
func FormatPercent(rate float64) string { return fmt.Sprintf("%.3g%%", rate*100) }
