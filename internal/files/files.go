// Package files is a read-only view of a project's files, wherever they are:
// in a directory, in a commit, or in a plan that is not yet written.
package files

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"clp/internal/finding"
)

// MaxBytes is the size of the largest file that clp reads.
const MaxBytes = 64 << 20

// A Source reads files by slash-separated paths relative to the project's directory.
// It follows symlinks that stay inside that directory, and is safe for concurrent use.
type Source interface {
	// Read returns the content of name. It returns nil only if the file does not exist.
	Read(name string) ([]byte, error)
	// List returns a directory's entries sorted by name, or none if dir does not exist.
	List(dir string) ([]Entry, error)
}

// An Entry is a file or directory.
type Entry struct {
	Name      string
	Dir, Link bool
}

const maxDepth = 24

// Walk returns the path of every file below dir. It refuses a symlink, whose target would be copied along with the directory.
func Walk(source Source, dir string) ([]string, error) {
	if strings.Count(dir, "/") >= maxDepth {
		return nil, finding.New("too-deep", "directories nest more than %d deep", maxDepth).At(dir, 0).WithFix("flatten them").Invalid()
	}
	entries, err := source.List(dir)
	var names []string
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name); {
		case entry.Link && strings.HasPrefix(entry.Name, ".#"): // an Emacs lock file
		case entry.Link:
			err = cmp.Or(err, finding.New("symlink", "a change's directory cannot contain a symlink").At(name, 0).WithFix("move it out, or replace it with the file itself").Invalid())
		case entry.Dir:
			nested, walkErr := Walk(source, name)
			names, err = append(names, nested...), cmp.Or(err, walkErr)
		default:
			names = append(names, name)
		}
	}
	return names, err
}

// CutDir reports whether name is inside dir, and returns its path relative to dir.
func CutDir(dir, name string) (string, bool) { return strings.CutPrefix(name, dir+"/") }

// NewTooLargeError is the error for a file over MaxBytes.
// It names the lower limit that applies to a Markdown file or to the settings.
func NewTooLargeError(name string) error {
	limitMiB := MaxBytes >> 20
	if path.Ext(name) == ".md" {
		limitMiB = 8
	} else if name == "clp.yaml" {
		limitMiB = 1
	}
	return finding.New("too-large", "the file is over the limit of %d MiB", limitMiB).At(name, 0).
		WithFix("split it, or keep it outside the spec tree").Invalid()
}

// NewSymlinkError is the error for a symlink that leaves the project or is dangling.
func NewSymlinkError(name string) error {
	return finding.New("symlink", "this is a link that leaves the project or has no target").At(name, 0).
		WithFix("replace the link with the file itself").Invalid()
}

func newReadError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return finding.New("unreadable", "cannot read the file: %v", err).At(name, 0).WithFix("check the file and its permissions").Invalid()
}

// Edits maps each path to its new content, or to nil to delete it.
type Edits map[string][]byte

// Paths returns the edited paths, sorted.
func (e Edits) Paths() []string { return slices.Sorted(maps.Keys(e)) }

// Move adds the edits that move the directory from, with the existing edits applied, to the directory to.
func (e Edits) Move(source Source, from, to string) error {
	current := e.Overlay(source)
	names, err := Walk(current, from)
	if err != nil {
		return err
	}
	for _, name := range names {
		content, err := current.Read(name)
		if err != nil {
			return err
		}
		rest, _ := CutDir(from, name)
		e[name], e[path.Join(to, rest)] = nil, content
	}
	return nil
}
