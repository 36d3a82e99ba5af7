package git

import (
	"iter"
	"path/filepath"
	"strconv"
	"strings"
)

// A Change is one file that differs between two trees. A path is "" on the side where the file is absent.
type Change struct {
	OldPath, NewPath string
	Old, New         Entry
}

// Path returns NewPath, or OldPath for a deleted file.
func (c Change) Path() string {
	if c.NewPath == "" {
		return c.OldPath
	}
	return c.NewPath
}

// Paths returns the one path, or both paths of a rename.
func (c Change) Paths() []string {
	if c.OldPath != "" && c.NewPath != "" && c.OldPath != c.NewPath {
		return []string{c.OldPath, c.NewPath}
	}
	return []string{c.Path()}
}

// Renames tells Diff whether to pair a deleted file with a similar added one.
type Renames string

// The choices of Renames.
const (
	PairRenames Renames = "--find-renames"
	NoRenames   Renames = "--no-renames"
)

// withoutIndex returns a Repo that does not load the index, which a comparison of two trees does not need.
func (r Repo) withoutIndex() Repo {
	return r.WithEnv("GIT_INDEX_FILE=" + filepath.Join(r.Dir, ".clp-no-index"))
}

// Diff lists the files that differ between two commits or trees.
func (r Repo) Diff(from, to string, renames Renames, pathspecs ...string) ([]Change, error) {
	output, err := r.withoutIndex().Run(append([]string{"diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", string(renames), from, to, "--"}, pathspecs...)...)
	return parseRawDiff(splitNUL(output)), err
}

// parseRawDiff parses the NUL-separated records of git's raw diff format.
func parseRawDiff(records []string) (changes []Change) {
	for ; len(records) > 1; records = records[2:] {
		columns := strings.Fields(records[0][1:])
		change := Change{records[1], records[1], Entry{columns[0], columns[2]}, Entry{columns[1], columns[3]}}
		switch columns[4][0] {
		case 'A':
			change.OldPath, change.Old = "", Entry{}
		case 'D':
			change.NewPath, change.New = "", Entry{}
		case 'R':
			records = records[1:]
			change.NewPath = records[1]
		}
		changes = append(changes, change)
	}
	return changes
}

// Patches maps the old and new blob id of each file to its hunks.
type Patches map[[2]string]Patch

// A Patch is one file's hunks in unified form.
type Patch string

// ReadPatches returns the hunks between two commits or trees. Every file is read
// as text, so that no attribute can hide one; exclude binary files by pathspec.
func (r Repo) ReadPatches(from, to string, pathspecs ...string) (Patches, error) {
	output, err := r.withoutIndex().Run(append([]string{"diff-tree", "-r", "--patch", "--unified=3", "--text", "--full-index", "--ignore-submodules=none",
		"--no-ext-diff", "--no-textconv", "--indent-heuristic", string(PairRenames), from, to, "--"}, pathspecs...)...)
	patches := Patches{}
	for file := range strings.SplitSeq(output, "\ndiff --git ") {
		header, hunks, found := strings.Cut(file, "\n@@ ")
		_, index, _ := strings.Cut(header, "\nindex ")
		if columns := strings.Fields(index); found && len(columns) > 0 {
			before, after, _ := strings.Cut(columns[0], "..")
			patches[[2]string{omitZeroID(before), omitZeroID(after)}] = Patch("@@ " + hunks + "\n")
		}
	}
	return patches, err
}

func omitZeroID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Of returns the hunks of c.
func (p Patches) Of(c Change) Patch {
	if patch, found := p[[2]string{c.Old.ID, c.New.ID}]; found || c.Old.ID == c.New.ID {
		return patch
	}
	// git shows a file that became a symlink, or the reverse, as a deletion and an addition.
	return p[[2]string{c.Old.ID, ""}] + p[[2]string{"", c.New.ID}]
}

// Lines yields each line of the patch with its prefix ("+", "-", " " or "@"),
// and its number in the new file.
func (p Patch) Lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		nextNumber := 0
		for line := range strings.Lines(string(p)) {
			number := nextNumber
			switch line[0] {
			case '@':
				_, position, _ := strings.Cut(line, " +")
				nextNumber, _ = strconv.Atoi(position[:strings.IndexAny(position, ", ")])
			case '+', ' ':
				nextNumber++
			}
			if !yield(number, strings.TrimRight(line, "\r\n")) {
				return
			}
		}
	}
}

// ListFiles lists every path in a commit or tree.
func (r Repo) ListFiles(id string) ([]string, error) {
	output, err := r.runCached([]string{id}, "ls-tree", "-r", "-z", "--name-only", "--full-tree", id)
	return splitNUL(output), err
}
