package board

import (
	"math"
	"strconv"
	"time"

	"clp/internal/gate/autonomy"
)

type trackRecord struct {
	*autonomy.Record
	Plots []plot
	Note  string
}

// The plotting area, within the SVG in record.html.
const plotLeft, plotRight, plotTop, plotBottom = 44, 390, 12, 172

// A plot is a time series of one metric, with its threshold.
type plot struct {
	Title, Current string
	Over           bool
	Threshold      plotPoint
	Grid, Dots     []plotPoint
	From, To       string
}

// A plotPoint is a labelled position in SVG coordinates.
type plotPoint struct {
	X, Y  float64
	Label string
	Over  bool
}

func newTrackRecord(r *autonomy.Record) *trackRecord {
	t := &trackRecord{Record: r, Note: autonomy.CorrectionRateNote}
	if len(r.Series) == 0 {
		return t
	}
	maxDefects := r.Thresholds.Defects + 1
	for _, point := range r.Series {
		maxDefects = max(maxDefects, point.Defects)
	}
	t.Plots = []plot{
		newPlot("Correction rate", r.Series, 1, r.Thresholds.CorrectionRate, autonomy.FormatPercent,
			func(p autonomy.Point) float64 { return p.CorrectionRate }),
		newPlot("Post-merge defects", r.Series, float64(maxDefects+maxDefects%2), float64(r.Thresholds.Defects), func(n float64) string { return strconv.Itoa(int(n)) },
			func(p autonomy.Point) float64 { return float64(p.Defects) }),
	}
	return t
}

func newPlot(title string, series []autonomy.Point, maxValue, threshold float64, label func(float64) string, value func(autonomy.Point) float64) plot {
	toPoint := func(xFraction, v float64) plotPoint {
		return plotPoint{math.Round(plotLeft + xFraction*(plotRight-plotLeft)), math.Round(plotBottom - v/maxValue*(plotBottom-plotTop)), label(v), v > threshold}
	}
	last := series[len(series)-1]
	p := plot{Title: title, Current: label(value(last)), Over: value(last) > threshold, Threshold: toPoint(0, threshold),
		Grid: []plotPoint{toPoint(0, 0), toPoint(0, maxValue/2), toPoint(0, maxValue)}, From: series[0].At.Format(time.DateOnly), To: last.At.Format(time.DateOnly)}
	for i, point := range series {
		dot := toPoint((float64(i)+0.5)/float64(len(series)), value(point))
		dot.Label = point.Change + ": " + dot.Label
		p.Dots = append(p.Dots, dot)
	}
	return p
}
