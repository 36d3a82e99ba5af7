package git

import (
	"slices"

	"clp/internal/files"
)

// WriteTreeCached returns the tree of the working files, or "" if they equal HEAD. git refreshes indexFile,
// the caller's copy of the index, so that later calls are fast; a read may not refresh the real index.
// The caller passes a new indexFile when the real index or git's configuration changes.
func (r Repo) WriteTreeCached(gitDir, indexFile string) (tree string, err error) {
	if !files.Exists(indexFile) {
		if err := copyIndex(gitDir, indexFile); err != nil {
			return "", err
		}
	}
	index := r.WithEnv("GIT_INDEX_FILE="+indexFile, "GIT_OPTIONAL_LOCKS=1")
	output, err := index.Run("-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all",
		"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
	if err != nil || output == "" {
		return "", err
	}
	if slices.ContainsFunc(splitNUL(output), func(record string) bool { return record[1] != ' ' }) {
		// Restart from the real index, since a file that was added before may be ignored now.
		if err := copyIndex(gitDir, indexFile); err != nil {
			return "", err
		}
		if err := r.addWorkingFiles(index); err != nil {
			return "", err
		}
	}
	return index.Run("write-tree")
}
