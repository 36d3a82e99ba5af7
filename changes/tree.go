package changes

import (
	"cmp"
	"path"
	"slices"
	"sync"

	"clp/backlog"
	"clp/glossary"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/spec"
)

// A Tree is an immutable view of a spec tree. It reads files lazily, and caches them.
type Tree struct {
	Layout
	Source   files.Source
	Keywords *spec.Keywords

	// Backlog and Glossary return the parsed files, which may be absent.
	Backlog  func() (*backlog.Backlog, error)
	Glossary func() (*glossary.Glossary, error)
	// Boundaries lists canon's boundaries, and ChangeNames the open changes.
	Boundaries, ChangeNames func() ([]string, error)

	history         History
	boundariesByKey func() map[string]string
	specs           Cache[*spec.Spec]
	changes         Cache[*Change]
	renames         Cache[[]spec.Rename]
	merges          sync.Map
}

// NewTree returns the tree in a source. history is nil for a past commit, which may predate
// the root. With a history the source is a working tree, whose root must exist.
func NewTree(source files.Source, settings *config.Settings, history History) (*Tree, error) {
	keywords, err := spec.NewKeywords(settings.Keywords)
	if err == nil && history != nil {
		err = CheckRoot(source, settings.Root)
	}
	return NewTreeWithKeywords(source, Layout{settings.Root}, keywords, history), err
}

// NewTreeWithKeywords is NewTree for a layout and keywords that are already validated.
func NewTreeWithKeywords(source files.Source, layout Layout, keywords *spec.Keywords, history History) *Tree {
	t := &Tree{Layout: layout, Source: source, Keywords: keywords, history: history}
	t.Backlog = sync.OnceValues(func() (*backlog.Backlog, error) {
		raw, err := source.Read(t.BacklogFile())
		if err != nil {
			return nil, err
		}
		return backlog.Parse(keywords, t.BacklogFile(), raw)
	})
	t.Glossary = sync.OnceValues(func() (*glossary.Glossary, error) { return readGlossary(source, t.GlossaryFile()) })
	t.Boundaries = sync.OnceValues(func() ([]string, error) { return listBoundaries(source, t.SpecsDir(), "") })
	t.ChangeNames = sync.OnceValues(func() ([]string, error) { return listDirectories(source, t.ChangesDir()) })
	t.boundariesByKey = sync.OnceValue(func() map[string]string {
		boundaries, _ := t.Boundaries() // reported by the callers that read canon
		byKey := make(map[string]string, len(boundaries))
		for _, boundary := range boundaries {
			byKey[text.Key(boundary)] = boundary
		}
		return byKey
	})
	return t
}

// WithEdits returns the tree as it would be after the edits.
func (t *Tree) WithEdits(edits files.Edits) *Tree {
	return NewTreeWithKeywords(edits.Overlay(t.Source), t.Layout, t.Keywords, t.history)
}

func readGlossary(source files.Source, name string) (*glossary.Glossary, error) {
	raw, err := source.Read(name)
	if err != nil {
		return nil, err
	}
	return glossary.Parse(name, raw)
}

// listDirectories lists the visible directories in dir, except the archive.
func listDirectories(source files.Source, dir string) ([]string, error) {
	entries, err := source.List(dir)
	names := []string{}
	for _, entry := range entries {
		if entry.Dir && entry.Name != archiveName && entry.Name[0] != '.' {
			names = append(names, entry.Name)
		}
	}
	return names, err
}

// listBoundaries lists the directories below dir/boundary that contain a spec. A directory that cannot
// be listed is included, so that the error is reported only where that boundary is read.
func listBoundaries(source files.Source, dir, boundary string) ([]string, error) {
	if err := checkBoundaryDepth(boundary); err != nil {
		names, walkErr := files.Walk(source, path.Join(dir, boundary))
		if walkErr == nil && !slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == spec.FileName }) {
			return nil, nil
		}
		return nil, finding.Of(err)[0].At(path.Join(dir, boundary), 0).Invalid()
	}
	entries, err := source.List(path.Join(dir, boundary))
	if err != nil && boundary != "" {
		return []string{boundary}, nil
	}
	var boundaries []string
	var nested []files.Entry
	for _, entry := range entries {
		switch {
		case entry.Name == spec.FileName && boundary != "":
			boundaries = []string{boundary}
		case entry.Dir && entry.Name[0] != '.':
			nested = append(nested, entry)
		}
	}
	type listing struct {
		boundaries []string
		err        error
	}
	for _, child := range MapParallel(nested, func(entry files.Entry) listing {
		found, err := listBoundaries(source, dir, path.Join(boundary, entry.Name))
		return listing{found, err}
	}) {
		boundaries, err = append(boundaries, child.boundaries...), cmp.Or(err, child.err)
	}
	return boundaries, err
}

// CanonicalBoundary returns canon's spelling of the boundary name, or name itself if canon lacks it.
func (t *Tree) CanonicalBoundary(name string) string {
	if canonical, found := t.boundariesByKey()[text.Key(name)]; found {
		return canonical
	}
	return name
}

// Spec returns a boundary's canon, or nil if it has none.
func (t *Tree) Spec(boundary string) (*spec.Spec, error) {
	return t.specs.Get(boundary, func() (*spec.Spec, error) {
		found, err := t.readSpec(boundary)
		if found != nil || err != nil {
			return found, err
		}
		if canonical := t.CanonicalBoundary(boundary); canonical != boundary {
			return t.Spec(canonical)
		}
		return nil, nil
	})
}

func (t *Tree) readSpec(boundary string) (*spec.Spec, error) {
	raw, err := t.Source.Read(t.SpecFile(boundary))
	if raw == nil {
		return nil, err
	}
	return t.Keywords.ParseSpec(boundary, t.SpecFile(boundary), raw)
}

// MapCanon calls apply for each spec in parallel, and returns the results in order with the
// errors of unreadable specs. It does not cache the specs, to bound memory use.
func MapCanon[T any](t *Tree, apply func(*spec.Spec) T) (results []T, unreadable finding.List, err error) {
	type result struct {
		value T
		found bool
		err   error
	}
	boundaries, err := t.Boundaries()
	for _, r := range MapParallel(boundaries, func(boundary string) result {
		s, cached := t.specs.Peek(boundary)
		var err error
		if !cached {
			s, err = t.readSpec(boundary)
		}
		if s == nil {
			return result{err: err}
		}
		return result{apply(s), true, err}
	}) {
		unreadable.Add(finding.Of(r.err)...)
		if r.found {
			results = append(results, r.value)
		}
	}
	return results, unreadable, err
}

// Changes returns the open changes in order of name.
func (t *Tree) Changes() ([]*Change, error) {
	names, err := t.ChangeNames()
	return MapParallel(names, t.LoadChange), err
}

// LoadChange reads the directory of the change name, without checking that it exists.
func (t *Tree) LoadChange(name string) *Change {
	change, _ := t.changes.Get(name, func() (*Change, error) { return t.readChange(name, t.ChangeDir(name)), nil })
	return change
}

// FindChange returns the open change of that name, or nil.
func (t *Tree) FindChange(name string) *Change {
	names, _ := t.ChangeNames()
	if _, found := slices.BinarySearch(names, name); found {
		return t.LoadChange(name)
	}
	for _, candidate := range names {
		if text.Equivalent(candidate, name) {
			return t.LoadChange(candidate)
		}
	}
	return nil
}

// RequireChange returns the open change of that name, or an error that suggests alternatives.
func (t *Tree) RequireChange(name string) (*Change, error) {
	if change := t.FindChange(name); change != nil {
		return change, nil
	}
	names, err := t.ChangeNames()
	if err != nil {
		return nil, err
	}
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if dir := t.FindLatestArchive(name); dir != "" {
		return nil, finding.New("archived", "%s is no longer open", name).At(dir, 0).WithFix("run clp list for the open changes").Invalid()
	}
	return nil, finding.New("no-change", "there is no change %q", name).WithFix("%s", text.Suggest(name, names, "run clp list, or open it with clp align "+name)).Invalid()
}
