package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"clp/internal/finding"
	"clp/internal/text"
)

// resolveUserDir returns the value of the environment variable, or else relativePath in the user's home directory.
func resolveUserDir(variable, relativePath string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, relativePath))
}

// readSettings decodes file into target. A missing or blank file leaves target unchanged.
func readSettings(file string, decode func([]byte, any) error, target any) error {
	raw, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := text.Decode(file, raw)
	if err != nil || text.OneLine(content) == "" {
		return err
	}
	if err := decode([]byte(content), target); err != nil {
		return finding.New("client-settings", "cannot read the settings: %v", err).At(file, 0).WithFix("fix the syntax error").Invalid()
	}
	return nil
}

func decodeCommentedJSON(raw []byte, target any) error {
	standardJSON, err := hujson.Standardize(append(raw, '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(standardJSON, target)
}

// A settingsMap is a client's settings, whose unknown keys must be preserved.
type settingsMap map[string]any

func (m settingsMap) retainKeys(keys ...string) {
	maps.DeleteFunc(m, func(key string, _ any) bool { return !slices.Contains(keys, key) })
}

// writePrivateFiles writes files, a map from name to content, to dir with mode 0600.
func writePrivateFiles(dir string, files map[string]string) error {
	err := os.MkdirAll(dir, 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return err
}

// encodeJSON requires a value that json.Marshal cannot reject.
func encodeJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
