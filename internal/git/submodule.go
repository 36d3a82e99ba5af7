package git

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
)

// listGitlinks returns the commit of each submodule in the index, by path.
func (r Repo) listGitlinks() (map[string]Entry, error) {
	if !files.Exists(filepath.Join(r.Dir, ".gitmodules")) {
		return nil, nil
	}
	entries, err := r.ReadIndex()
	maps.DeleteFunc(entries, func(_ string, entry Entry) bool { return !entry.IsSubmodule() })
	return entries, err
}

func hasGitEntry(dir string) bool { return files.Exists(filepath.Join(dir, ".git")) }

// ListUntrackedRoots lists the untracked files and wholly untracked directories, ignored or not,
// including those in submodules. It does not descend into an untracked directory.
func (r Repo) ListUntrackedRoots() ([]string, error) {
	output, err := r.Run("ls-files", "-z", "--others", "--directory")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range splitNUL(output) {
		names = append(names, strings.TrimSuffix(name, "/"))
	}
	gitlinks, err := r.listGitlinks()
	for _, submodule := range slices.Sorted(maps.Keys(gitlinks)) {
		if dir := filepath.Join(r.Dir, submodule); hasGitEntry(dir) {
			nested, err := r.In(dir).ListUntrackedRoots()
			if err != nil {
				return nil, err
			}
			for _, name := range nested {
				names = append(names, path.Join(submodule, name))
			}
		}
	}
	return names, err
}

// FillSubmodules checks out, at its gitlink and without network access, each empty submodule
// that is initialized in one of the checkouts at sources. The first source is the user's checkout.
func (r Repo) FillSubmodules(sources []string) error { return r.fillSubmodules(sources, persistent) }

func (r Repo) fillSubmodules(sources []string, kind replicaKind) error {
	gitlinks, err := r.listGitlinks()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(gitlinks)) {
		var candidates []string
		for _, source := range sources {
			candidates = append(candidates, filepath.Join(source, name))
		}
		dir := filepath.Join(r.Dir, name)
		if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
			if err := r.createSubmodule(dir, gitlinks[name].ID, candidates, kind); err != nil {
				return err
			}
		}
		if hasGitEntry(dir) {
			if err := r.In(dir).fillSubmodules(candidates, kind); err != nil {
				return err
			}
		}
	}
	return nil
}

// createSubmodule replaces the empty directory dir with a replica of the first candidate that has commit.
func (r Repo) createSubmodule(dir, commit string, candidates []string, kind replicaKind) error {
	for _, candidate := range slices.DeleteFunc(slices.Clone(candidates), func(dir string) bool { return !hasGitEntry(dir) }) {
		source := r.In(candidate)
		// Another checkout may be damaged, or have an unrelated repository at this path.
		if found, _ := source.ResolveCommit(commit); found == "" {
			continue
		}
		directories, err := source.GetDirectories()
		if err != nil {
			return err
		}
		partial := dir + ".clp-partial"
		defer os.RemoveAll(partial)
		if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o777)); err != nil {
			return err
		}
		if err := source.replicate(directories.Common, commit, partial, kind); err != nil {
			return err
		}
		return cmp.Or(os.Remove(dir), os.Rename(partial, dir))
	}
	if len(candidates) == 0 || !hasGitEntry(candidates[0]) {
		return nil // the user has not initialized it either
	}
	return finding.New("submodule-commit-missing", "the submodule %s lacks the commit %s, which the checkout %s needs", candidates[0], AbbreviateID(commit), r.Dir).
		WithFix("run git -C %s fetch origin %s", text.ShellQuote(candidates[0]), commit).Refuse()
}
