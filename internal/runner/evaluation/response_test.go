package evaluation

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestParseResponse(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "own")
	var content bytes.Buffer
	if err := errors.Join(png.Encode(&content, image.NewGray(image.Rect(0, 0, 8, 8))), os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(parent, "other.png"), content.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "a.png"), content.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "cut.png"), content.Bytes()[:40], 0o600),
		os.WriteFile(filepath.Join(dir, "large.png"), make([]byte, maxScreenshotBytes+1), 0o600),
		os.Symlink("../other.png", filepath.Join(dir, "link.png"))); err != nil {
		t.Fatal(err)
	}
	const valid = `{"id":"s1","score":90,"screenshots":["a.png"]}`
	formatResponse := func(old, replacement string) string {
		return `{"scenarios":[` + strings.Replace(valid, old, replacement, 1) + `]}`
	}
	for response, expected := range map[string]string{
		formatResponse("", ""): "",
		formatResponse("a.png", filepath.ToSlash(filepath.Join(dir, "a.png"))): "",
		"It looks fine.":                        "not one JSON object",
		formatResponse("", "") + " Done.":       "not one JSON object",
		`{"scenarios":[]}`:                      "omits scenario s1",
		formatResponse(valid, valid+","+valid):  "duplicated",
		formatResponse(`"score":90,`, ""):       "score is missing",
		formatResponse("90", "90.5"):            "",
		formatResponse("90", "101"):             "score must be from 0 to 100",
		formatResponse("90", "-1"):              "score must be from 0 to 100",
		formatResponse(`"a.png"`, ""):           "screenshots",
		formatResponse("a.png", "missing.png"):  "not in the evaluator's directory",
		formatResponse("a.png", "../other.png"): "not in the evaluator's directory",
		formatResponse("a.png", "link.png"):     "not in the evaluator's directory",
		formatResponse("a.png", "."):            "not a file",
		formatResponse("a.png", "large.png"):    "at most 5 MiB",
		formatResponse("a.png", "cut.png"):      "not a PNG",
	} {
		scenarios, screenshots, err := parseResponse([]byte(response), dir, []scenarioRequest{{ID: "s1", Title: "works"}})
		switch {
		case expected != "" && (err == nil || !strings.Contains(err.Error(), expected)):
			t.Errorf("%s: got %v, expected %q", response, err, expected)
		case expected == "" && (err != nil || scenarios[0].Score != 90 || !bytes.Equal(screenshots[scenarios[0].Screenshots[0]], content.Bytes())):
			t.Errorf("%s: got %v, %v", response, scenarios, err)
		}
	}
}
