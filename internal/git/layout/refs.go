package layout

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// ReadHead returns the branch that is checked out in gitDir, or "" if HEAD is detached.
func ReadHead(commonDir, gitDir string) (branch string, ok bool) {
	head, ok := readLooseRef(filepath.Join(gitDir, "HEAD"))
	branch, attached := strings.CutPrefix(head, "ref: refs/heads/")
	if !attached {
		return "", ok && IsObjectID(head)
	}
	// git follows a branch that is itself a symbolic ref.
	target, ok := readLooseRef(filepath.Join(commonDir, "refs", "heads", branch))
	return branch, ok && isPlainName(branch) && (target == "" || IsObjectID(target))
}

// ReadRefs returns the commit of each branch or remote-tracking branch that equals one of prefixes or is below one, by the ref's full name.
func ReadRefs(commonDir string, prefixes ...string) (refs map[string]string, ok bool) {
	isSupported := func(prefix string) bool {
		return (strings.HasPrefix(prefix, "refs/heads/") || strings.HasPrefix(prefix, "refs/remotes/")) && isPlainName(strings.TrimSuffix(prefix, "/"))
	}
	if len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool { return !isSupported(prefix) }) {
		return nil, false
	}
	reader := refReader{commonDir, prefixes, map[string]string{}}
	// Loose refs come first: git pack-refs deletes one only after packed-refs contains it.
	if !reader.addLooseRefs("refs") || !reader.addPackedRefs() {
		return nil, false
	}
	return reader.refs, true
}

type refReader struct {
	commonDir string
	prefixes  []string
	refs      map[string]string
}

func (r refReader) matches(ref string) bool {
	return slices.ContainsFunc(r.prefixes, func(prefix string) bool {
		rest, found := strings.CutPrefix(ref, prefix)
		return found && (rest == "" || rest[0] == '/' || strings.HasSuffix(prefix, "/"))
	})
}

// addLooseRefs lists dir instead of opening each ref by name, since the file system may ignore case.
func (r refReader) addLooseRefs(dir string) (ok bool) {
	entries, err := os.ReadDir(filepath.Join(r.commonDir, dir))
	if err != nil {
		return false
	}
	for _, entry := range entries {
		ref := path.Join(dir, entry.Name())
		isAncestor := slices.ContainsFunc(r.prefixes, func(prefix string) bool { return strings.HasPrefix(prefix, ref+"/") })
		switch {
		case !isAncestor && !r.matches(ref), isAncestor && entry.Type().IsRegular() && !r.matches(ref):
		case entry.IsDir():
			if !r.addLooseRefs(ref) {
				return false
			}
		default:
			id, _ := readLooseRef(filepath.Join(r.commonDir, ref))
			if !IsObjectID(id) || !isPlainName(ref) {
				return false
			}
			r.refs[ref] = id
		}
	}
	return true
}

func (r refReader) addPackedRefs() (ok bool) {
	const maxBytes = 256 << 10 // beyond this, git's binary search is faster than a scan
	name := filepath.Join(r.commonDir, "packed-refs")
	info, err := os.Stat(name)
	if err != nil || info.Size() > maxBytes {
		return errors.Is(err, fs.ErrNotExist)
	}
	content, err := os.ReadFile(name)
	for line := range strings.Lines(string(content)) {
		id, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if r.matches(ref) && r.refs[ref] == "" {
			r.refs[ref] = id
		}
	}
	return err == nil
}

// readLooseRef returns the line in the file name, or "" if it is missing. ok is false for a symlink or an unreadable file.
func readLooseRef(name string) (line string, ok bool) {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	}
	content, err := os.ReadFile(name)
	return strings.TrimSuffix(string(content), "\n"), err == nil
}

// isPlainName reports whether name is a valid ref name that git reads literally: no glob, revision syntax or Unicode normalization applies.
func isPlainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./@+%"
	return strings.Trim(name, allowed) == "" && fs.ValidPath(name) && !strings.Contains("/"+name, "/.") && !strings.Contains(name, "..") &&
		!strings.Contains(name+"/", ".lock/")
}

// IsObjectID reports whether revision is a full SHA-1 or SHA-256 object id.
func IsObjectID(revision string) bool {
	return (len(revision) == 40 || len(revision) == 64) && strings.Trim(revision, "0123456789abcdef") == ""
}
