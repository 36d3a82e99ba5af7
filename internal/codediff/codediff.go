// Package codediff reads the files that a change touches, once, for every gate that looks at them.
package codediff

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"clp/internal/config"
	"clp/internal/git"
	"clp/internal/text"
)

// A File is one changed file. Its paths start at the project's directory.
type File struct {
	git.Change
	Binary bool
	// Generated is set for a lock file, a match of Options.Generated, or a file with a generated marker in both versions.
	Generated bool
	// ClaimsGenerated is set if only the new version has a generated marker.
	ClaimsGenerated bool
	// Patch is empty for a binary or generated file.
	Patch git.Patch

	objects *git.Objects
}

// A Diff is the changed files in order of path.
type Diff []File

// Options filter and classify a diff. The zero value includes every file, by its repository path.
type Options struct {
	// InProject turns a path from the top into a project path.
	InProject func(string) string
	// Skip leaves out a project path.
	Skip      func(string) bool
	Generated []string
}

// Read compares two commits or trees.
func Read(repo git.Repo, objects *git.Objects, from, to string, options Options) (Diff, error) {
	changes, err := listChanges(repo, from, to, options)
	if err != nil {
		return nil, err
	}
	var diff Diff
	var exclusions []string
	for _, change := range changes {
		file := File{Change: options.toProjectPaths(change), objects: objects}
		if err := file.classify(options.Generated); err != nil {
			return nil, err
		}
		diff = append(diff, file)
		if file.Binary {
			for _, name := range change.Paths() {
				exclusions = append(exclusions, ":(exclude,literal)"+name)
			}
		}
	}
	if len(diff) == 0 {
		return nil, nil
	}
	const maxPathspecs = 2000 // more may exceed the command line limit; git then prints patches that are discarded
	patches, err := repo.ReadPatches(from, to, exclusions[:min(len(exclusions), maxPathspecs)]...)
	for i, file := range diff {
		if !file.Binary && !file.Generated {
			diff[i].Patch = patches.Of(file.Change)
		}
	}
	return diff, err
}

// listChanges returns the changes that options does not skip, with paths from the top of the repository.
func listChanges(repo git.Repo, from, to string, options Options) ([]git.Change, error) {
	changes, err := repo.Diff(from, to, git.PairRenames)
	return slices.DeleteFunc(changes, func(change git.Change) bool {
		return options.Skip != nil && !slices.ContainsFunc(options.toProjectPaths(change).Paths(), func(name string) bool { return !options.Skip(name) })
	}), err
}

// ListPaths returns the Paths of the diff that Read would return, without reading any file.
func ListPaths(repo git.Repo, from, to string, options Options) (paths []string, err error) {
	changes, err := listChanges(repo, from, to, options)
	for _, change := range changes {
		paths = append(paths, options.toProjectPaths(change).Paths()...)
	}
	return paths, err
}

func (o Options) toProjectPaths(change git.Change) git.Change {
	for _, name := range []*string{&change.OldPath, &change.NewPath} {
		if *name != "" && o.InProject != nil {
			*name = o.InProject(*name)
		}
	}
	return change
}

var lockFiles = []string{
	"go.sum", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
	"Cargo.lock", "poetry.lock", "uv.lock", "Pipfile.lock", "gradle.lockfile", "Gemfile.lock", "composer.lock",
}

func (f *File) classify(generated []string) error {
	before, after, err := f.ReadContents()
	if err != nil && !errors.Is(err, git.ErrTooLarge) {
		return err
	}
	f.Binary = err != nil || isBinary(before) || isBinary(after)
	_, matchesGlob := config.Match(generated, f.Path())
	f.Generated = matchesGlob || slices.Contains(lockFiles, path.Base(f.Path())) || f.OldPath == f.NewPath && hasGeneratedMarker(before) && hasGeneratedMarker(after)
	f.ClaimsGenerated = !f.Generated && hasGeneratedMarker(after)
	return nil
}

func hasGeneratedMarker(content []byte) bool {
	head := content[:min(len(content), 512)]
	return bytes.Contains(head, []byte("@generated")) || bytes.Contains(head, []byte("Code generated")) && bytes.Contains(head, []byte("DO NOT EDIT"))
}

// Paths returns every path that the diff touches, both sides of a rename included.
func (d Diff) Paths() []string {
	var paths []string
	for _, file := range d {
		paths = append(paths, file.Paths()...)
	}
	return paths
}

// CountLines counts the added and removed lines.
func (d Diff) CountLines() (added, removed int) {
	for _, file := range d {
		added, removed = added+strings.Count(string(file.Patch), "\n+"), removed+strings.Count(string(file.Patch), "\n-")
	}
	return added, removed
}

// Digest identifies the diff's content, independently of line numbers.
func (d Diff) Digest() string {
	var parts []string
	for _, file := range d {
		var content strings.Builder
		for _, line := range file.Patch.Lines() {
			if strings.HasPrefix(line, "@") {
				line = "@"
			}
			content.WriteString(line + "\n")
		}
		if file.Binary || file.Generated {
			content.WriteString(file.New.ID)
		}
		parts = append(parts, file.OldPath, file.NewPath, file.New.Mode, content.String())
	}
	return text.Digest(parts...)
}

// ReadContents returns the file before and after the change. A side that is absent or a submodule is nil.
func (f File) ReadContents() (before, after []byte, err error) {
	readBlob := func(entry git.Entry) ([]byte, error) {
		if entry.ID == "" || entry.IsSubmodule() {
			return nil, nil
		}
		return f.objects.ReadBlob(entry.ID)
	}
	before, beforeErr := readBlob(f.Old)
	after, afterErr := readBlob(f.New)
	return before, after, cmp.Or(beforeErr, afterErr)
}

func isBinary(content []byte) bool {
	const inspectedBytes = 8000 // as git does
	return bytes.IndexByte(content[:min(len(content), inspectedBytes)], 0) >= 0
}

// Heading describes the change to the file in one line.
func (f File) Heading() string {
	quote := func(name string) string {
		if strings.ContainsFunc(name, unicode.IsControl) {
			return strconv.Quote(name)
		}
		return name
	}
	heading := "modified " + quote(f.Path())
	switch {
	case f.OldPath == "":
		heading = "added " + quote(f.NewPath)
	case f.NewPath == "":
		return "deleted " + quote(f.OldPath)
	case f.OldPath != f.NewPath:
		heading = "renamed " + quote(f.OldPath) + " to " + quote(f.NewPath)
	}
	if f.New.Mode != cmp.Or(f.Old.Mode, "100644") {
		heading += ", mode " + f.New.Mode
	}
	return heading
}
