package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"clp/internal/files"
	"clp/internal/text"
)

// Write applies edits in dir and removes directories that become empty. It preserves file permissions, since settings may contain
// credentials.
func Write(dir string, edits files.Edits) error {
	for _, name := range edits.Paths() {
		if err := writeFile(dir, name, edits[name]); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(dir, name string, content []byte) error {
	path := filepath.Join(dir, name)
	if content == nil {
		err := os.Remove(path)
		for parent := filepath.Dir(name); parent != "."; parent = filepath.Dir(parent) {
			if info, _ := os.Lstat(filepath.Join(dir, parent)); info != nil && info.IsDir() {
				_ = os.Remove(filepath.Join(dir, parent)) // fails unless the directory is empty
			}
		}
		return err
	}
	before, statErr := os.Stat(path)
	if err := files.WriteAtomically(path, content); err != nil || statErr != nil {
		return err
	}
	return os.Chmod(path, before.Mode())
}

// PlanMissingFiles plans each file of generated that does not exist in dir, and adds a note for each that has other content.
func PlanMissingFiles(dir string, generated files.Edits) Plan {
	plan := Plan{Files: files.Edits{}}
	for name, content := range generated {
		if existing, err := os.ReadFile(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
			plan.Files[name] = content
		} else if text.Normalize(string(existing)) != string(content) {
			plan.Warnings.Add(newUserFileWarning(name))
		}
	}
	return plan
}
