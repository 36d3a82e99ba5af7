package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const separator = string(filepath.Separator)

// makeAbsolute resolves path against dir without cleaning it, because the meaning of ".." depends on preceding symlinks.
func makeAbsolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + separator + path
}

// resolveToolPath resolves path as a client's edit tool does: "~/" is the home directory, and a relative path starts at dir.
func resolveToolPath(dir, path string) string {
	if relativePath, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return makeAbsolute(home, relativePath)
	}
	return makeAbsolute(dir, path)
}

func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator })
}

// maxSymlinks equals Linux's MAXSYMLINKS.
const maxSymlinks = 40

// resolveSymlinks follows the symlinks in an absolute path. Unlike filepath.EvalSymlinks, it accepts a missing file and a dangling link.
func resolveSymlinks(path string) string {
	resolved, pending := splitRoot(path)
	for linkCount := 0; len(pending) > 0; {
		next := filepath.Join(resolved, pending[0])
		pending = pending[1:]
		if target, err := os.Readlink(next); err == nil && linkCount < maxSymlinks {
			linkCount++
			var segments []string
			resolved, segments = splitRoot(makeAbsolute(resolved, target))
			pending = append(segments, pending...)
		} else {
			resolved = next
		}
	}
	return resolved
}

func splitRoot(path string) (root string, segments []string) {
	volume := filepath.VolumeName(path)
	return volume + separator, splitPath(path[len(volume):])
}

// resolveParent follows the symlinks in all but the last segment of path.
func resolveParent(path string) string {
	dir, name := filepath.Split(path)
	return filepath.Join(resolveSymlinks(dir), name)
}

// foldName normalizes name for comparison. On macOS and Windows, names that differ in case or Unicode form can be one file.
func foldName(name string) string { return norm.NFC.String(strings.ToLower(name)) }

func isSameName(a, b string) bool { return a == b || foldName(a) == foldName(b) }

// relativizePath returns the segments of path relative to dir, which are empty if path is dir.
func relativizePath(dir, path string) (segments []string, isInside bool) {
	dirSegments, pathSegments := splitPath(dir), splitPath(path)
	if dir == "" || len(pathSegments) < len(dirSegments) || !slices.EqualFunc(dirSegments, pathSegments[:len(dirSegments)], isSameName) {
		return nil, false
	}
	return pathSegments[len(dirSegments):], true
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// listChildren returns the paths of the entries of dir.
func listChildren(dir string) []string {
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}
