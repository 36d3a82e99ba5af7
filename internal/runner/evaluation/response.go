package evaluation

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"

	"clp/changes"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/lifecycle"
	"clp/internal/text"
)

// Screenshots are committed, so their number and size are limited.
const (
	maxScreenshots      = 10
	maxScreenshotBytes  = 5 << 20
	maxScreenshotPixels = 40_000_000
)

type scenarioResponse struct {
	ID          string   `json:"id"`
	Score       *float64 `json:"score"`
	Note        string   `json:"note"`
	Screenshots []string `json:"screenshots"`
}

// parseResponse requires that raw is one JSON object with a score and screenshots in dir for exactly the requested scenarios.
// It returns the scores, and the screenshots keyed by the paths that the scores list.
func parseResponse(raw []byte, dir string, requested []scenarioRequest) ([]lifecycle.ScenarioScore, files.Edits, error) {
	var response struct {
		Scenarios []scenarioResponse `json:"scenarios"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(raw, []byte(text.BOM)), &response); err != nil {
		return nil, nil, fmt.Errorf("the output is not one JSON object with the expected fields: %w", err)
	}
	var scenarios []lifecycle.ScenarioScore
	screenshots := files.Edits{}
	for _, expected := range requested {
		i := slices.IndexFunc(response.Scenarios, func(a scenarioResponse) bool { return a.ID == expected.ID })
		if i < 0 {
			return nil, nil, fmt.Errorf("the response omits scenario %s", expected.ID)
		}
		scenario, err := response.Scenarios[i].convertToScore(dir, screenshots)
		if err != nil {
			return nil, nil, fmt.Errorf("scenario %s: %w", expected.ID, err)
		}
		scenario.Title = expected.Title
		scenarios, response.Scenarios = append(scenarios, scenario), slices.Delete(response.Scenarios, i, i+1)
	}
	if len(response.Scenarios) > 0 {
		return nil, nil, fmt.Errorf("scenario %q is duplicated or was not requested", response.Scenarios[0].ID)
	}
	return scenarios, screenshots, nil
}

func (a scenarioResponse) convertToScore(dir string, screenshots files.Edits) (lifecycle.ScenarioScore, error) {
	switch {
	case a.Score == nil:
		return lifecycle.ScenarioScore{}, errors.New("score is missing")
	case *a.Score < 0 || *a.Score > config.MaxScore:
		return lifecycle.ScenarioScore{}, fmt.Errorf("score must be from 0 to %d, not %v", config.MaxScore, *a.Score)
	case len(a.Screenshots) == 0 || len(a.Screenshots) > maxScreenshots:
		return lifecycle.ScenarioScore{}, fmt.Errorf("screenshots must list 1 to %d files, not %d", maxScreenshots, len(a.Screenshots))
	}
	// The threshold is an integer, so truncation does not change the result.
	scenario := lifecycle.ScenarioScore{ID: a.ID, Score: int(*a.Score), Note: a.Note}
	for _, name := range a.Screenshots {
		content, err := readScreenshot(dir, name)
		if err != nil {
			return scenario, fmt.Errorf("the screenshot %q %w", name, err)
		}
		screenshots[formatScreenshotPath(content)] = content
		scenario.Screenshots = append(scenario.Screenshots, formatScreenshotPath(content))
	}
	scenario.Screenshots = slices.Compact(scenario.Screenshots)
	return scenario, nil
}

func readScreenshot(dir, name string) ([]byte, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	if relativePath, _ := filepath.Rel(dir, name); err != nil || !filepath.IsLocal(relativePath) {
		return nil, errors.New("is not in the evaluator's directory")
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxScreenshotBytes {
		return nil, fmt.Errorf("is not a file of at most %d MiB", maxScreenshotBytes>>20)
	}
	content, err := os.ReadFile(name)
	if size, _ := png.DecodeConfig(bytes.NewReader(content)); size.Width*size.Height > maxScreenshotPixels {
		return nil, fmt.Errorf("has over %d million pixels", maxScreenshotPixels/1_000_000)
	}
	if err == nil {
		_, err = png.Decode(bytes.NewReader(content))
	}
	if err != nil {
		return nil, fmt.Errorf("is not a PNG image: %w", err)
	}
	return content, nil
}

// formatScreenshotPath returns a content-addressed path, which binds the screenshot to the record that lists it.
func formatScreenshotPath(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%s/%x.png", changes.ScreenshotsDir, sum[:8])
}
