package txn

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"clp/internal/files"
)

// A move renames a staged file to its path, or deletes the path if Staged is empty.
type move struct {
	Path   string `json:"path"`
	Staged string `json:"staged"`
	// Before is the path's fingerprint when the write was planned.
	Before string `json:"before"`
}

// computeFingerprint returns the digest of the file name, or the target of a symlink. It returns "" for a directory or a missing file.
func computeFingerprint(name string) string {
	if target, err := os.Readlink(name); err == nil {
		return "link " + target
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// applyMoves creates files first and deletes files last, so that moved text is
// never absent. A file that replaces a directory can only follow the deletions.
func (w Writer) applyMoves(moves []move) error {
	getPhase := func(m move) int {
		switch {
		case m.Staged == "":
			return 2
		case m.Before == "":
			return 0
		}
		return 1
	}
	moves = slices.Clone(moves)
	slices.SortStableFunc(moves, func(a, b move) int { return getPhase(a) - getPhase(b) })
	var postponed []move
	for _, m := range moves {
		err := w.applyMove(m)
		if err != nil && getPhase(m) == 0 && !errors.Is(err, fs.ErrPermission) {
			postponed = append(postponed, m)
		} else if err != nil {
			return err
		}
	}
	for _, m := range postponed {
		if err := w.applyMove(m); err != nil {
			return err
		}
	}
	return nil
}

func (w Writer) applyMove(m move) error {
	if _, err := os.Lstat(m.Staged); m.Staged != "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	switch current := computeFingerprint(m.Path); {
	case m.Staged == "" && (current == m.Before || current == ""):
		return removeFile(m.Path, current != "")
	case current == m.Before:
		return moveFile(m.Staged, m.Path)
	case m.Staged == "":
		w.Notify(m.Path + " was edited during an interrupted write, so it was not deleted")
	case current != computeFingerprint(m.Staged):
		w.Notify(fmt.Sprintf("%s was edited during an interrupted write; clp's version is in %[1]s.clp-new", m.Path))
		return moveFile(m.Staged, m.Path+".clp-new")
	}
	return nil
}

// removeFile deletes name, if exists is set, and the directories that this leaves empty.
func removeFile(name string, exists bool) error {
	if exists {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	for dir := filepath.Dir(name); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if err := syscall.Rmdir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return nil
}

func moveFile(staged, name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	err := os.Rename(staged, name)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// The worktree is on another file system than the repository.
	if target, linkErr := os.Readlink(staged); linkErr == nil {
		_ = os.Remove(name)
		return os.Symlink(target, name)
	}
	info, statErr := os.Stat(staged)
	content, readErr := os.ReadFile(staged)
	if err := errors.Join(statErr, readErr); err != nil {
		return err
	}
	if err := files.WriteAtomically(name, content); err != nil {
		return err
	}
	return os.Chmod(name, info.Mode())
}
