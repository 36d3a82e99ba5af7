package git

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
)

// WithIndex calls work with a temporary index that contains tree, or nothing if
// tree is "". The real index is not modified. scratch is an empty directory.
func (r Repo) WithIndex(tree string, work func(index Repo, scratch string) error) error {
	dir, err := os.MkdirTemp("", "clp-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index, scratch := r.WithEnv("GIT_INDEX_FILE="+filepath.Join(dir, "index")), filepath.Join(dir, "files")
	if err := os.Mkdir(scratch, 0o700); err != nil {
		return err
	}
	if tree != "" {
		if _, err := index.Run("read-tree", tree); err != nil {
			return err
		}
	}
	return work(index, scratch)
}

// Edit returns the id of the snapshot's tree with edits applied. Content passes through the repository's filters,
// and an edit of a symlink changes its target. Edited and moved files retain the executable bit, and the files in executable get it.
func (s Snapshot) Edit(edits files.Edits, executable ...string) (tree string, err error) {
	resolved, movedExecutables := files.Edits{}, map[string]bool{}
	var written, deleted, executables []string
	for name, content := range edits {
		if entry, _, _ := s.findEntry(name); content == nil && entry.mode == modeExecutable {
			old, _ := s.Read(name)
			movedExecutables[path.Base(name)+"\x00"+string(old)] = true
		}
	}
	for name, content := range edits {
		if content == nil {
			deleted = append(deleted, strings.TrimPrefix(s.directory+"/"+name, "/"))
			continue
		}
		entry, target, err := s.findEntry(name)
		if err != nil {
			return "", err
		}
		resolved[target], written = content, append(written, target)
		if entry.mode == modeExecutable || slices.Contains(executable, name) || len(movedExecutables) > 0 && movedExecutables[path.Base(name)+"\x00"+string(content)] {
			executables = append(executables, target)
		}
	}
	repo := s.objects.repo
	directories, err := repo.GetDirectories()
	if err != nil {
		return "", err
	}
	err = repo.WithIndex(s.root, func(index Repo, scratch string) error {
		if err := resolved.Write(scratch); err != nil {
			return err
		}
		index = index.WithEnv("GIT_DIR="+directories.Git, "GIT_WORK_TREE="+scratch)
		index.Dir = scratch
		if _, err := index.feedPaths(deleted, "update-index", "--force-remove"); err != nil {
			return err
		}
		if _, err := index.feedPaths(written, "update-index", "--add", "--replace"); err != nil {
			return err
		}
		if _, err := index.feedPaths(executables, "update-index", "--chmod=+x"); err != nil {
			return err
		}
		tree, err = index.Run("write-tree")
		return err
	})
	return tree, err
}

// WriteWorkingTree returns the tree of the working files, committed or not, without the ignored ones.
func (r Repo) WriteWorkingTree(gitDir string) (tree string, err error) {
	err = r.WithIndex("", func(index Repo, scratch string) error {
		if err := copyIndex(gitDir, filepath.Join(filepath.Dir(scratch), "index")); err != nil {
			return err
		}
		if err := r.addWorkingFiles(index); err != nil {
			return err
		}
		tree, err = index.Run("write-tree")
		return err
	})
	return tree, err
}

// copyIndex copies the index of gitDir, if there is one, to target, so that git need not hash unchanged
// files. It preserves the modification time, by which git detects racily clean entries.
func copyIndex(gitDir, target string) error {
	original := filepath.Join(gitDir, "index")
	info, err := os.Stat(original)
	if err != nil {
		return nil
	}
	if err := cmp.Or(files.CopyFile(original, target+".new"), os.Chtimes(target+".new", info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return os.Rename(target+".new", target)
}

// addWorkingFiles stages every working file in a copy of the real index.
func (r Repo) addWorkingFiles(index Repo) error {
	flaggedNames := make(chan []string, 1)
	go func() { flaggedNames <- r.listFlaggedFiles() }()
	if _, err := index.Run("add", "--all", "--", ":/"); err != nil {
		return err
	}
	return index.addFlaggedFiles(<-flaggedNames)
}

// listFlaggedFiles lists the files that have the assume-unchanged bit, or that exist and have the skip-worktree bit.
func (r Repo) listFlaggedFiles() (names []string) {
	output, _ := r.Run("ls-files", "-v", "-z") // git add reports an index that cannot be read
	for _, record := range splitNUL(output) {
		if tag, name := record[0], record[len("H "):]; tag == 'S' || tag >= 'a' {
			if files.Exists(filepath.Join(r.Dir, name)) || tag == 'h' {
				names = append(names, name)
			}
		}
	}
	return names
}

// addFlaggedFiles clears both bits of each of names, and stages it.
func (r Repo) addFlaggedFiles(names []string) error {
	for _, option := range []string{"--no-assume-unchanged", "--no-skip-worktree", "--remove"} {
		if _, err := r.feedPaths(names, "update-index", option); err != nil {
			return err
		}
	}
	return nil
}

// MergeCommits merges two commits without a checkout. tree contains conflict markers in the conflicted paths.
func (r Repo) MergeCommits(ours, theirs string) (tree string, conflicted []string, err error) {
	output, err := r.Run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	records := splitNUL(output)
	if err != nil && !isExitCodeOne(err) || len(records) == 0 {
		return "", nil, err
	}
	if err != nil && len(records) == 1 { // a conflict that is not tied to a file
		records = append(records, ".")
	}
	return records[0], records[1:], nil
}
