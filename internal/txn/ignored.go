package txn

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"clp/internal/files"
	"clp/internal/runner/report"
)

// Provenance is the evidence that an ignored file of a worktree is reproducible. Without any, every file is saved.
type Provenance struct {
	// MainCheckout is the root of the checkout whose identical files count as originals, or "".
	MainCheckout string `json:"main_checkout"`
	// PreparedAt is when the worktree's dependencies had been copied or installed.
	PreparedAt time.Time `json:"prepared_at"`
	// ReportGlobs match the checks' reports, from the worktree's root.
	ReportGlobs []string `json:"report_globs"`
}

// cacheDirTag starts the file CACHEDIR.TAG, by which a tool declares that it can regenerate a directory.
const cacheDirTag = "Signature: 8a477f597d28d172789f06886806bc55"

// cacheGlob matches the caches that have no CACHEDIR.TAG and that their tools define as disposable.
const cacheGlob = "**/{__pycache__/*.pyc,node_modules/.{cache,vite,vite-temp}}"

// installRecordGlob matches, from a dependency directory, the files that npm, pnpm, Yarn and
// Python's installers write after the files of a package.
const installRecordGlob = "{.package-lock.json,.modules.yaml,.yarn-integrity,.yarn-state.yml,{lib/*,Lib}/site-packages/*.dist-info/RECORD}"

// saveIgnored renames into r.SaveDir whatever is not reproducible at or below each of names.
func (r *Cleanup) saveIgnored(names []string) error {
	visited := map[string]bool{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		visited[name] = true
		// git lists both a directory and its files if no pattern matches the directory itself.
		if visited[path.Dir(name)] {
			continue
		}
		unique, err := r.findUnique(name, time.Time{})
		if err != nil {
			return err
		}
		for _, name := range unique {
			if err := r.saveFile(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Cleanup) saveFile(name string) error {
	target := filepath.Join(r.SaveDir, name)
	if files.Exists(target) {
		return fmt.Errorf("cannot save %s: %s exists", name, target)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil { // the original parent may have been private
		return err
	}
	return os.Rename(filepath.Join(r.Worktree, name), target)
}

// findUnique returns the paths at or below name that are not reproducible. A file that was
// last modified before installedAt belongs to the package manager of a directory above it.
func (r *Cleanup) findUnique(name string, installedAt time.Time) ([]string, error) {
	info, err := os.Lstat(filepath.Join(r.Worktree, name))
	switch {
	case os.IsNotExist(err) || doublestar.MatchUnvalidated(cacheGlob, name):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return r.findUniqueInDir(name, installedAt)
	case info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe) != 0, info.ModTime().Before(installedAt), r.isReport(name), r.hasOriginal(name, info):
		return nil, nil
	}
	return []string{name}, nil
}

func (r *Cleanup) findUniqueInDir(name string, installedAt time.Time) (unique []string, err error) {
	dir := filepath.Join(r.Worktree, name)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	contains := func(child string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == child })
	}
	isRepository := contains(".git") || contains("HEAD") && contains("objects")
	switch {
	case isRepository:
		installedAt = time.Time{}
	case path.Base(name) == "node_modules" || contains("pyvenv.cfg"):
		installedAt = findInstallTime(dir, slices.MaxFunc([]time.Time{installedAt, r.PreparedAt}, time.Time.Compare))
	case contains("CACHEDIR.TAG"):
		if tag, _ := os.ReadFile(filepath.Join(dir, "CACHEDIR.TAG")); bytes.HasPrefix(tag, []byte(cacheDirTag)) {
			return nil, nil
		}
	}
	uniqueEntryCount := 0
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		found, err := r.findUnique(child, installedAt)
		if err != nil {
			return nil, err
		}
		if isRepository && len(found) > 0 { // a partial repository is unusable
			return []string{name}, nil
		}
		unique = append(unique, found...)
		if slices.Equal(found, []string{child}) {
			uniqueEntryCount++
		}
	}
	if len(unique) > 0 && uniqueEntryCount == len(entries) {
		return []string{name}, nil
	}
	return unique, nil
}

// findInstallTime returns the instant after the last installation into dir, or earliest if that is later.
func findInstallTime(dir string, earliest time.Time) time.Time {
	records, _ := doublestar.Glob(os.DirFS(dir), installRecordGlob)
	for _, record := range records {
		if info, err := os.Stat(filepath.Join(dir, record)); err == nil && !info.ModTime().Before(earliest) {
			earliest = info.ModTime().Add(time.Nanosecond)
		}
	}
	return earliest
}

// isReport requires that name parses as a report, since a glob may also match a user's file.
func (r *Cleanup) isReport(name string) bool {
	if !slices.ContainsFunc(r.ReportGlobs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
		return false
	}
	file, err := os.Open(filepath.Join(r.Worktree, name))
	if err != nil {
		return false
	}
	defer file.Close()
	cases, err := (&report.Parser{Dir: r.Worktree}).Parse(file)
	return err == nil && len(cases) > 0
}

// hasOriginal reports whether r.MainCheckout has the same content at name, independently of the worktree.
func (r *Cleanup) hasOriginal(name string, info fs.FileInfo) bool {
	if r.MainCheckout == "" {
		return false
	}
	file, original := filepath.Join(r.Worktree, name), filepath.Join(r.MainCheckout, name)
	resolved, _ := filepath.EvalSymlinks(original)
	if isBelow(resolved, r.Worktree) {
		return false
	}
	if !info.Mode().IsRegular() {
		target, _ := filepath.EvalSymlinks(file)
		return target != "" && target == resolved || info.Mode()&fs.ModeSymlink != 0 && computeFingerprint(file) == computeFingerprint(original)
	}
	if originalInfo, err := os.Stat(resolved); err != nil || !originalInfo.Mode().IsRegular() || originalInfo.Size() != info.Size() {
		return false
	}
	digest := computeFingerprint(file)
	return digest != "" && digest == computeFingerprint(resolved)
}
