package git

import (
	"path/filepath"
	"strings"
)

// An Entry is a file in a tree or index. The zero Entry is no file.
type Entry struct {
	Mode string `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

// IsSubmodule reports whether the entry is another repository's commit.
func (e Entry) IsSubmodule() bool { return e.Mode == modeSubmodule }

// IsSymlink reports whether the entry is a symbolic link.
func (e Entry) IsSymlink() bool { return e.Mode == modeLink }

// ReadIndex returns the index by path. An unmerged path has the id "unmerged".
func (r Repo) ReadIndex() (map[string]Entry, error) {
	output, err := r.Run("ls-files", "--stage", "-z")
	staged := map[string]Entry{}
	for _, record := range splitNUL(output) {
		header, name, _ := strings.Cut(record, "\t")
		columns := strings.Fields(header)
		if columns[2] != "0" {
			columns[1] = "unmerged"
		}
		staged[name] = Entry{columns[0], columns[1]}
	}
	return staged, err
}

// UpdateIndex sets entries in the index; the zero Entry removes a path. idLength is the length of an object id.
func (r Repo) UpdateIndex(entries map[string]Entry, idLength int) error {
	var removed, added []string
	for name, entry := range entries {
		if entry.ID == "" {
			removed = append(removed, "0 "+strings.Repeat("0", idLength)+"\t"+name)
		} else {
			added = append(added, entry.Mode+" "+entry.ID+"\t"+name)
		}
	}
	_, err := r.Feed(joinNUL(append(removed, added...)), "update-index", "-z", "--index-info")
	return err
}

// HashFiles returns the id that each of the working files names would get if it were added.
func (r Repo) HashFiles(names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, name := range names {
		input.WriteString(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(name) + "\"\n")
	}
	output, err := r.Feed(input.String(), "hash-object", "--stdin-paths")
	return strings.Fields(output), err
}

// WriteBlob writes content as a blob, without filters.
func (r Repo) WriteBlob(content []byte) (string, error) {
	return r.Feed(string(content), "hash-object", "-w", "--stdin")
}

// ExportFiles writes the files names of commit below dir, with the filters of a checkout applied.
func (r Repo) ExportFiles(commit string, names []string, dir string) error {
	if len(names) == 0 {
		return nil
	}
	return r.WithIndex(commit, func(index Repo, _ string) error {
		_, err := index.feedPaths(names, "checkout-index", "--force", "--prefix="+filepath.ToSlash(dir)+"/")
		return err
	})
}

// FilterIgnored returns those of names, which are relative to r.Dir, that git ignores and does not track.
func (r Repo) FilterIgnored(names []string) ([]string, error) {
	output, err := r.feedPaths(names, "check-ignore")
	if isExitCodeOne(err) {
		return nil, nil
	}
	return splitNUL(output), err
}
