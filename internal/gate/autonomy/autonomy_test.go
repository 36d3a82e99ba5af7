package autonomy

import (
	"strings"
	"testing"

	"clp/internal/git"
)

func TestRecommend(t *testing.T) {
	// A landing is "." if clean, "c" if corrected, "d" with a defect, and "o" if clean at the level below.
	for _, c := range []struct{ level, landings, expected string }{
		{"A1", "", "keep A1"},
		{"A1", "....", "keep A1"},
		{"A1", ".....", "raise A2"},
		{"A1", "c....", "raise A2"},
		{"A1", "cc...", "keep A1"},
		{"A1", "ccd.....", "raise A2"},
		{"A2", "oo...", "keep A2"},
		{"A2", "o.....", "raise A3"},
		{"A2", "...cc", "lower A1"},
		{"A3", "d", "lower A2"},
		{"A3", ".....", "keep A3"},
	} {
		var all []Landing
		for _, symbol := range c.landings {
			landing := Landing{Level: c.level, Corrected: symbol == 'c'}
			switch symbol {
			case 'd':
				landing.Defects = []Defect{{Kind: Revert}}
			case 'o':
				landing.Level = "A1"
			}
			all = append(all, landing)
		}
		r := Record{Level: c.level, Window: 5, Thresholds: Thresholds{CorrectionRate: 0.2}}
		r.computeFigures(all)
		if actual := r.recommend(); string(actual.Action)+" "+actual.Level != c.expected || len(r.Series) != len(all) {
			t.Errorf("%s after %q: got %v with %d points, expected %s", c.level, c.landings, actual, len(r.Series), c.expected)
		}
	}
}

func TestDefectsInMessages(t *testing.T) {
	id := strings.Repeat("a", 40)
	for message, expected := range map[string]DefectKind{
		"Fix the total of add-refund.":                   Fix,
		"fix(add-refund): round up":                      Fix,
		"orders: fix add-refund":                         Fix,
		"Round up\n\nFixes: add-refund":                  Fix,
		"Totals (#7)\n\n* Fix add-refund\n":              Fix,
		"add-refund에서 생긴 오류 수정":                          Fix,
		"Revert \"add-refund\" (#8)":                     Revert,
		"Undo it\n\nThis reverts commit " + id:           Revert,
		"add-refund 되돌림":                                 Revert,
		"Fix add-refund-limit":                           "",
		"Fixture for add-refund":                         "",
		"Fix the total\n\nIt is done like add-refund.":   "",
		"Merge pull request #3 from team/clp/add-refund": "",
	} {
		landing := &Landing{}
		h := historyScanner{byName: map[string]*Landing{"add-refund": landing}, byCommit: map[string]*Landing{id: landing}}
		h.scanMessage(git.Commit{Message: message})
		var actual DefectKind
		for _, defect := range landing.Defects {
			actual += defect.Kind
		}
		if actual != expected {
			t.Errorf("%q: got %q, expected %q", message, actual, expected)
		}
	}
}

func TestReplaceLevel(t *testing.T) {
	for before, expected := range map[string]string{
		"":                                     "autonomy: A2\n",
		"base: main":                           "base: main\nautonomy: A2\n",
		"# autonomy: A1\r\n":                   "# autonomy: A1\r\nautonomy: A2\r\n",
		"\ufeffAutonomy:  'a1' # A1 for now\n": "\ufeffAutonomy:  'A2' # A1 for now\n",
		"{base: main, \"autonomy\": \"A1\"}":   "{base: main, \"autonomy\": \"A2\"}",
		"autonomy:\nbase: main\n":              "autonomy: A2\nbase: main\n",
		"notify: |\n  echo autonomy: A1\nautonomy: A3": "notify: |\n  echo autonomy: A1\nautonomy: A2",
	} {
		if actual, err := replaceLevel([]byte(before), "A2"); string(actual) != expected {
			t.Errorf("%q: got %q, %v", before, actual, err)
		}
	}
}
