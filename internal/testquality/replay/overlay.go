package replay

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"clp/changes"
	"clp/internal/git"
	"clp/internal/testquality/syntax"
)

// A fileVersion is one file on one side of the change. path is empty if the file does not exist there.
type fileVersion struct {
	path    string
	entry   git.Entry
	content []byte
}

// A filePair is one changed file: the version that supplies production code, and the version that supplies tests.
type filePair struct {
	code, tests fileVersion
	rank        rank
	// codeAffectsTests is set if the code version would influence the other side's tests.
	codeAffectsTests bool
}

// loadPairs returns the ranked changed files, and the index of the side that supplies the tests: the head if newTests, else the base.
func (r replayer) loadPairs(newTests bool, tasks []changes.Task) (pairs []filePair, t *referenceIndex, err error) {
	from := r.MergeBase
	if newTests {
		from = r.Committed.Tree
	}
	names, err := r.w.Git.ListFiles(from)
	if err != nil {
		return nil, nil, err
	}
	for i, name := range names {
		names[i] = r.w.ToProjectPath(name)
	}
	t = buildReferenceIndex(r.w.At(from), slices.DeleteFunc(names, r.w.ContainsPath), r.diff.Paths(), r.Settings, tasks)
	for _, file := range r.diff {
		p := filePair{code: fileVersion{path: file.NewPath, entry: file.New}, tests: fileVersion{path: file.OldPath, entry: file.Old}}
		for _, s := range []*fileVersion{&p.code, &p.tests} {
			if s.entry.ID != "" && !s.entry.IsSubmodule() && !file.Binary {
				s.content, err = r.w.Objects.ReadBlob(s.entry.ID)
				if err != nil {
					return nil, nil, err
				}
			}
		}
		if newTests {
			p.code, p.tests = p.tests, p.code
		}
		pairs = append(pairs, t.rankPair(p))
	}
	return pairs, t, nil
}

// An overlay maps paths to the test files that replace those of the code side. A version without entry or content deletes the path.
type overlay map[string]fileVersion

// buildOverlay selects the files whose rank is at most limit, and the inline tests of all other files.
func buildOverlay(limit rank, pairs []filePair) overlay {
	o := overlay{}
	for _, p := range pairs {
		if p.codeAffectsTests {
			o[p.code.path] = fileVersion{}
		}
	}
	for _, p := range pairs {
		if p.tests.path == "" || p.rank > limit {
			continue
		}
		if p.tests.path == p.code.path && path.Base(p.code.path) == "package.json" {
			p.tests = p.tests.withContent(mergeManifest(p.code.content, p.tests.content))
		}
		o[p.tests.path] = p.tests
	}
	for name, content := range overlayInlineTests(slices.DeleteFunc(slices.Clone(pairs), func(p filePair) bool { return p.rank <= limit })) {
		o[name] = fileVersion{}.withContent(content)
	}
	return o
}

// withContent returns the version with the given content, which is not yet stored in git.
func (s fileVersion) withContent(content []byte) fileVersion {
	if s.content != nil && bytes.Equal(content, s.content) {
		return s
	}
	return fileVersion{s.path, git.Entry{Mode: cmp.Or(s.entry.Mode, "100644")}, content}
}

// overlayInlineTests returns the new content of each source file whose inline tests differ between the sides.
// A file that exists only on the tests side is added without its production code, and declared as a module.
func overlayInlineTests(pairs []filePair) map[string][]byte {
	pairs = slices.DeleteFunc(pairs, func(p filePair) bool { return !syntax.HasInlineTests(cmp.Or(p.code.path, p.tests.path)) })
	addedModules, merged := map[string]bool{}, map[string][]byte{}
	isRequired := func(module string) bool { return addedModules[module] }
	for converged := false; !converged; {
		converged = true
		for _, p := range pairs {
			name := cmp.Or(p.code.path, p.tests.path)
			content := replaceInlineTests(name, p.code.content, p.tests.content, isRequired)
			if bytes.Equal(content, replaceInlineTests(name, p.code.content, p.code.content, isRequired)) {
				continue
			}
			merged[name] = content
			if p.code.path == "" && !addedModules[getModuleName(name)] {
				addedModules[getModuleName(name)], converged = true, false
			}
		}
	}
	return merged
}

func getModuleName(file string) string {
	return path.Base(strings.TrimSuffix(strings.TrimSuffix(file, "/mod.rs"), ".rs"))
}

// commitOverlay creates an unreferenced commit of the tree code with the overlay applied.
func (r replayer) commitOverlay(code string, o overlay) (commit string, err error) {
	entries := map[string]git.Entry{}
	for name, s := range o {
		if s.entry.Mode != "" && s.entry.ID == "" {
			s.entry.ID, err = r.w.Git.WriteBlob(s.content)
			if err != nil {
				return "", err
			}
		}
		entries[r.w.ToRepositoryPath(name)] = s.entry
	}
	err = r.w.Git.WithIndex(code, func(index git.Repo, _ string) error {
		if err := index.UpdateIndex(entries, len(code)); err != nil {
			return err
		}
		tree, err := index.Run("write-tree")
		if err == nil {
			commit, err = r.w.Git.Run("commit-tree", "-m", "replay", tree)
		}
		return err
	})
	return commit, err
}
