package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"
)

// A Dir is the Source of a directory on disk.
type Dir struct {
	path string
	// checkedDirs caches the directories that resolve to a location below path.
	checkedDirs sync.Map
}

// NewDir returns the Source of dir, which must contain no symlink in its own path.
func NewDir(dir string) *Dir { return &Dir{path: dir} }

// resolve returns the path of name on disk, and a nil FileInfo if it does not exist. It refuses a symlink that
// leaves the directory. os.Root does not serve here, since it also refuses an absolute symlink that stays inside.
func (d *Dir) resolve(name string) (string, fs.FileInfo, error) {
	if parent := path.Dir(name); parent != "." {
		if _, checked := d.checkedDirs.Load(parent); !checked {
			if _, info, err := d.resolve(parent); info == nil {
				return "", nil, err
			}
			d.checkedDirs.Store(parent, true)
		}
	}
	absolute := filepath.Join(d.path, filepath.FromSlash(name))
	info, err := os.Lstat(absolute)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "", nil, nil
	case err != nil:
		return "", nil, newReadError(name, err)
	case info.Mode()&fs.ModeSymlink == 0:
		return absolute, info, nil
	}
	target, err := filepath.EvalSymlinks(absolute)
	if inside, _ := filepath.Rel(d.path, target); err != nil || !filepath.IsLocal(inside) {
		return "", nil, NewSymlinkError(name)
	}
	info, err = os.Stat(target)
	return target, info, err
}

// Read implements Source.
func (d *Dir) Read(name string) ([]byte, error) {
	absolute, info, err := d.resolve(name)
	switch {
	case info == nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, newReadError(name, errors.New("not a regular file"))
	case info.Size() > MaxBytes:
		return nil, NewTooLargeError(name)
	}
	// O_NONBLOCK saves the fcntl calls that os would make to set it; it has no effect on a regular file.
	file, err := os.OpenFile(absolute, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, newReadError(name, err)
	}
	defer file.Close()
	content := make([]byte, info.Size())
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, newReadError(name, err)
	}
	return content, nil
}

// List implements Source. An invalid symlink is listed, and reading it fails.
func (d *Dir) List(dir string) ([]Entry, error) {
	if _, checked := d.checkedDirs.Load(dir); !checked {
		if _, info, err := d.resolve(dir); info == nil || !info.IsDir() {
			return nil, err
		}
		d.checkedDirs.Store(dir, true)
	}
	found, err := os.ReadDir(filepath.Join(d.path, filepath.FromSlash(dir)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, newReadError(dir, err)
	}
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{entry.Name(), entry.IsDir(), entry.Type()&fs.ModeSymlink != 0}
		if entry.IsDir() {
			d.checkedDirs.Store(path.Join(dir, entry.Name()), true)
		} else if entries[i].Link {
			_, target, linkErr := d.resolve(path.Join(dir, entry.Name()))
			entries[i].Dir = linkErr != nil && path.Ext(entry.Name()) == "" || target != nil && target.IsDir()
		}
	}
	return entries, nil
}

// WriteAtomically writes content to name atomically: temporary file, sync, rename.
func WriteAtomically(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(name), ".clp-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if err := errors.Join(err, temporary.Chmod(0o644), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), name)
}

// Write writes the edits below dir, and skips deletions. It is not atomic, so dir must contain no user data.
func (e Edits) Write(dir string) error {
	for name, content := range e {
		if content == nil {
			continue
		}
		absolute := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(absolute), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(absolute, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// IsDir reports whether name is a directory or a symlink to one.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Exists reports whether name is on disk. It does not follow a final symlink.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
