package files

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Overlay returns a view of source with the edits applied. Later changes to e do not affect it.
func (e Edits) Overlay(source Source) Source {
	edits := maps.Clone(e)
	return overlay{source, edits, sync.OnceValue(edits.Paths)}
}

type overlay struct {
	base  Source
	edits Edits
	paths func() []string
}

func (o overlay) Read(name string) ([]byte, error) {
	if content, edited := o.edits[name]; edited {
		return content, nil
	}
	return o.base.Read(name)
}

func (o overlay) List(dir string) ([]Entry, error) {
	entries, err := o.base.List(dir)
	written, deleted := map[Entry]bool{}, map[Entry]bool{}
	start, _ := slices.BinarySearch(o.paths(), dir+"/")
	for _, name := range o.paths()[start:] {
		rest, inside := CutDir(dir, name)
		if !inside {
			break
		}
		if first, _, nested := strings.Cut(rest, "/"); o.edits[name] != nil {
			written[Entry{Name: first, Dir: nested}] = true
		} else {
			deleted[Entry{Name: first, Dir: nested}] = true
		}
	}
	for _, entry := range entries {
		if regular := (Entry{Name: entry.Name, Dir: entry.Dir}); entry.Link && (written[regular] || deleted[regular]) {
			entry = regular
		}
		if deleted[entry] {
			if remaining, _ := o.List(path.Join(dir, entry.Name)); len(remaining) == 0 {
				continue
			}
		}
		written[entry] = true
	}
	return slices.SortedFunc(maps.Keys(written), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) }), err
}
