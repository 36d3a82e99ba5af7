package git

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"clp/internal/files"
	"clp/internal/proc"
)

// Objects reads git objects through one git cat-file process, started on first use.
type Objects struct {
	repo      Repo
	mutex     sync.Mutex
	process   *proc.Process
	requests  *os.File
	responses *os.File
	reader    *bufio.Reader
	trees     map[string][]treeEntry
}

// OpenObjects returns a reader, which the caller closes.
func (r Repo) OpenObjects() *Objects { return &Objects{repo: r, trees: map[string][]treeEntry{}} }

// Close stops the git process.
func (o *Objects) Close() {
	if o.process != nil {
		_ = o.requests.Close()
		_ = o.responses.Close()
		o.process.Wait()
	}
}

func (o *Objects) start() error {
	input, requests, inputErr := os.Pipe()
	responses, output, outputErr := os.Pipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	defer input.Close()
	defer output.Close()
	command := o.repo.Uninterrupted().buildCommand("cat-file", "--batch")
	command.Stdin, command.Stdout = input, output
	process, err := proc.Start(o.repo.Uninterrupted().ctx, command)
	o.process, o.requests, o.responses, o.reader = process, requests, responses, bufio.NewReaderSize(responses, 64<<10)
	return err
}

// ErrTooLarge is returned for an object over files.MaxBytes.
var ErrTooLarge = errors.New("the object exceeds the size limit")

// ReadBlob returns an object's content.
func (o *Objects) ReadBlob(id string) ([]byte, error) {
	_, content, err := o.readObject(id)
	return content, err
}

func (o *Objects) readObject(revision string) (id string, content []byte, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.process == nil {
		if err := o.start(); err != nil {
			return "", nil, err
		}
	}
	if _, err := fmt.Fprintln(o.requests, revision); err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, _ := o.reader.ReadString('\n')
	columns := strings.Fields(header)
	if len(columns) != 3 {
		return "", nil, fmt.Errorf("git has no object %s", revision)
	}
	size, _ := strconv.Atoi(columns[2])
	if size > files.MaxBytes {
		_, _ = o.reader.Discard(size + 1)
		return "", nil, ErrTooLarge
	}
	content = make([]byte, size+1)
	_, err = io.ReadFull(o.reader, content)
	return columns[0], content[:size], err
}

type treeEntry struct{ name, mode, id string }

const (
	modeDir        = "40000"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// readTree returns the entries of the tree revision, sorted by name.
func (o *Objects) readTree(revision string) ([]treeEntry, error) {
	o.mutex.Lock()
	entries, cached := o.trees[revision]
	o.mutex.Unlock()
	if cached {
		return entries, nil
	}
	id, content, err := o.readObject(revision)
	if err != nil {
		return nil, err
	}
	for len(content) > 0 {
		header, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, _ := strings.Cut(string(header), " ")
		entries = append(entries, treeEntry{name, mode, hex.EncodeToString(rest[:len(id)/2])})
		content = rest[len(id)/2:]
	}
	slices.SortFunc(entries, func(a, b treeEntry) int { return strings.Compare(a.name, b.name) })
	o.mutex.Lock()
	defer o.mutex.Unlock()
	const maxCachedTrees = 4096 // bounds memory over a long history
	if len(o.trees) > maxCachedTrees {
		clear(o.trees)
	}
	o.trees[revision] = entries
	return entries, nil
}

// A Snapshot is the files.Source of a directory in a commit or tree.
type Snapshot struct {
	objects         *Objects
	root, directory string
}

// At returns the files below directory ("" for the root) in the commit or tree id.
func (o *Objects) At(id, directory string) Snapshot { return Snapshot{o, id + "^{tree}", directory} }

// AtWorkingDir returns the files of a commit below the directory that the repository was opened in.
func (o *Objects) AtWorkingDir(id string) Snapshot { return Snapshot{o, id + ":./", ""} }

// findEntry returns the entry of name and its path with symlinks resolved. The entry's id is "" if it does not exist.
func (s Snapshot) findEntry(name string) (treeEntry, string, error) {
	const maxLinks = 16
	parts := strings.Split(path.Join(s.directory, name), "/")
	entry := treeEntry{mode: modeDir, id: s.root}
	for i, linkCount := 0, 0; i < len(parts) && parts[i] != "."; i++ {
		var entries []treeEntry
		var err error
		if entry.mode == modeDir {
			entries, err = s.objects.readTree(entry.id)
		}
		index, found := slices.BinarySearchFunc(entries, parts[i], func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
		if !found {
			entry = treeEntry{}
			if err != nil {
				return entry, "", err
			}
			break
		}
		entry = entries[index]
		if entry.mode != modeLink {
			continue
		}
		target, err := s.objects.ReadBlob(entry.id)
		resolved := path.Join(path.Join(parts[:i]...), string(target), path.Join(parts[i+1:]...))
		_, inside := files.CutDir(s.directory, resolved)
		linkCount++
		if err != nil || linkCount > maxLinks || path.IsAbs(string(target)) || !fs.ValidPath(resolved) || s.directory != "" && !inside {
			return treeEntry{}, "", files.NewSymlinkError(name)
		}
		parts, entry, i = strings.Split(resolved, "/"), treeEntry{mode: modeDir, id: s.root}, -1
	}
	return entry, path.Join(parts...), nil
}

// ID returns the object id of a file or directory, or "" if there is none.
func (s Snapshot) ID(name string) (string, error) {
	entry, _, err := s.findEntry(name)
	return entry.id, err
}

// Read implements files.Source.
func (s Snapshot) Read(name string) ([]byte, error) {
	entry, _, err := s.findEntry(name)
	if entry.id == "" || entry.mode == modeDir || entry.mode == modeSubmodule {
		return nil, err
	}
	content, err := s.objects.ReadBlob(entry.id)
	if errors.Is(err, ErrTooLarge) {
		return nil, files.NewTooLargeError(name)
	}
	return content, err
}

// List implements files.Source.
func (s Snapshot) List(dir string) ([]files.Entry, error) {
	directory, _, err := s.findEntry(dir)
	if directory.mode != modeDir {
		return nil, err
	}
	found, err := s.objects.readTree(directory.id)
	entries := make([]files.Entry, len(found))
	for i, entry := range found {
		entries[i] = files.Entry{Name: entry.name, Dir: entry.mode == modeDir, Link: entry.mode == modeLink}
		if entry.mode == modeLink {
			target, _, _ := s.findEntry(path.Join(dir, entry.name))
			entries[i].Dir = target.mode == modeDir
		}
	}
	return entries, err
}
