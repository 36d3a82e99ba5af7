package autonomy

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/agent/actor"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/workspace"
	"clp/internal/workspace/write"
)

// A LevelChange is a person's decision on the level.
type LevelChange struct {
	From string `json:"from"`
	To   string `json:"to"`
	changes.Justification
}

const levelsKind = "levels"

// SetLevel changes the level in clp.yaml, and records who did and why.
func SetLevel(w *workspace.Workspace, decider actor.Actor, level, reason string) (write.DecisionResult, error) {
	level = strings.ToUpper(level)
	if !slices.Contains(Levels, level) {
		return write.DecisionResult{}, finding.New("level", "%q is not a level", level).WithFix("give one of %s", strings.Join(Levels, ", ")).Invalid()
	}
	justification, err := workspace.AttributeReason(w.Repo, decider, reason)
	if err != nil {
		return write.DecisionResult{}, err
	}
	return write.CommitDecision(w, "Set autonomy to "+level, func(source files.Source) (files.Edits, error) {
		if w.Settings.Autonomy == level {
			return nil, finding.New("level-stands", "autonomy is already %s on %s", level, w.Settings.Base).WithFix("run clp autonomy to see the record").Refuse()
		}
		raw, err := source.Read(config.FileName)
		if err != nil {
			return nil, err
		}
		edits := changes.PlanDecision(w.Layout, levelsKind, justification.Attribution, LevelChange{w.Settings.Autonomy, level, justification})
		edits[config.FileName], err = replaceLevel(raw, level)
		return edits, err
	})
}

// replaceLevel sets the autonomy key in raw to level, or appends the key, and preserves all other bytes.
// It returns the first candidate edit that, when parsed, changes no other setting.
func replaceLevel(raw []byte, level string) ([]byte, error) {
	expected, err := config.Parse(raw)
	if err != nil {
		return nil, err
	}
	expected.Autonomy = level
	var edits [][]byte
	for _, match := range regexp.MustCompile(`(?im)^(?:[^#\n]*[\s{,\x{feff}])?["']?autonomy["']?\s*:\s*["']?(A[123])`).FindAllSubmatchIndex(raw, -1) {
		edits = append(edits, slices.Concat(raw[:match[2]], []byte(level), raw[match[3]:]))
	}
	for _, match := range regexp.MustCompile(`(?im)^autonomy:`).FindAllIndex(raw, -1) { // the key may have no value
		edits = append(edits, slices.Concat(raw[:match[1]], []byte(" "+level), raw[match[1]:]))
	}
	newline, separator := "\n", ""
	if bytes.Contains(raw, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(raw) > 0 && !bytes.HasSuffix(raw, []byte("\n")) {
		separator = newline
	}
	for _, edited := range append(edits, slices.Concat(raw, []byte(separator+"autonomy: "+level+newline))) {
		if actual, err := config.Parse(edited); err == nil && reflect.DeepEqual(actual, expected) {
			return edited, nil
		}
	}
	return nil, finding.New("settings", "cannot set autonomy to %s without changing other settings", level).At(config.FileName, 0).
		WithFix("save the file as UTF-8 with a line such as autonomy: A1, and commit it").Invalid()
}
