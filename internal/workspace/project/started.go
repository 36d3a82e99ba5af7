package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"clp/internal/codec"
)

// StartRecordFile is the name of the record in a worktree's own git directory that names its change.
const StartRecordFile = "clp-change.json"

// StartRecord records the change, project and base branch that a worktree was created for.
type StartRecord struct {
	Change string `json:"change"`
	// Project is the project's directory relative to the repository's root.
	Project string `json:"project"`
	Base    string `json:"base"`
}

// ReadStartRecord returns the record in a worktree's git directory, or nil.
func ReadStartRecord(gitDir string) (*StartRecord, error) {
	name := filepath.Join(gitDir, StartRecordFile)
	raw, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return codec.Decode[StartRecord](name, raw)
}
