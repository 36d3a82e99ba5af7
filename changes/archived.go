package changes

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"clp/internal/codec"
	"clp/spec"
)

// ArchiveDirs lists the archived directories in ascending order of date.
func (t *Tree) ArchiveDirs() []string {
	names, _ := listDirectories(t.Source, t.ArchiveDir()) // an archive that cannot be listed cannot be written either
	for i, name := range names {
		names[i] = path.Join(t.ArchiveDir(), name)
	}
	return names
}

// readArchivedName returns the name of the change that was archived in dir.
func (t *Tree) readArchivedName(dir string) string {
	for _, record := range []string{ApprovalFile, ClosedFile} {
		if named, _ := codec.Read[struct{ Change string }](t.Source, dir+"/"+record); named != nil && named.Change != "" {
			return named.Change
		}
	}
	return trimDatePrefix(path.Base(dir))
}

// FindArchives lists the archived directories of the changes that had this name, oldest first.
func (t *Tree) FindArchives(name string) []string {
	return slices.DeleteFunc(t.ArchiveDirs(), func(dir string) bool {
		return !strings.HasPrefix(trimDatePrefix(path.Base(dir)), trimDatePrefix(name)) || t.readArchivedName(dir) != name && path.Base(dir) != name
	})
}

// FindLatestArchive returns the newest archived directory of a change, or "".
func (t *Tree) FindLatestArchive(name string) string {
	if dirs := t.FindArchives(name); len(dirs) > 0 {
		return dirs[len(dirs)-1]
	}
	return ""
}

// HasLanded reports whether a change of that name was archived into canon.
func (t *Tree) HasLanded(name string) bool {
	return slices.ContainsFunc(t.FindArchives(name), func(dir string) bool { return !t.isClosed(dir) })
}

func (t *Tree) isClosed(dir string) bool {
	record, _ := t.Source.Read(dir + "/" + ClosedFile)
	return record != nil
}

// listArchivedRenames returns the renames that landed in boundary, in landing order.
func (t *Tree) listArchivedRenames(boundary string) []spec.Rename {
	type landing struct {
		day     string
		at      time.Time
		renames []spec.Rename
	}
	renames, _ := t.renames.Get(boundary, func() (all []spec.Rename, _ error) {
		var landings []landing
		for _, dir := range t.ArchiveDirs() {
			file := path.Join(dir, "specs", boundary, spec.FileName)
			raw, _ := t.Source.Read(file)
			delta, err := t.Keywords.ParseDelta(boundary, file, raw)
			if err != nil || len(delta.Renamed) == 0 || t.isClosed(dir) {
				continue
			}
			found := landing{day: strings.TrimSuffix(dir, trimDatePrefix(path.Base(dir))), renames: delta.Renamed}
			if attribution, _ := codec.Read[Attribution](t.Source, dir+"/"+LandingFile); attribution != nil {
				found.at = attribution.At
			}
			landings = append(landings, found)
		}
		slices.SortStableFunc(landings, func(a, b landing) int { return cmp.Or(strings.Compare(a.day, b.day), a.at.Compare(b.at)) })
		for _, found := range landings {
			all = append(all, found.renames...)
		}
		return all, nil
	})
	return renames
}

// ReadArchived reads a change from its directory in the archive.
func (t *Tree) ReadArchived(dir string) *Change { return t.readChange(t.readArchivedName(dir), dir) }

// trimDatePrefix removes the date prefix from an archived directory's name.
func trimDatePrefix(directory string) string {
	if n := len(time.DateOnly); len(directory) > n+1 && directory[n] == '-' {
		if _, err := time.Parse(time.DateOnly, directory[:n]); err == nil {
			return directory[n+1:]
		}
	}
	return directory
}

// MapLanded calls apply for each change that was archived into canon, and returns the results in order of date.
func MapLanded[T any](t *Tree, apply func(*Change) T) []T {
	return MapParallel(slices.DeleteFunc(t.ArchiveDirs(), t.isClosed), func(dir string) T { return apply(t.ReadArchived(dir)) })
}
