package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clp/internal/files"
	"clp/internal/text"
)

// A replicaKind is a kind of replica: a separate repository with another's objects, refs,
// configuration and filter keys. Nothing in the original refers to it.
type replicaKind int

const (
	// A temporary replica reads the objects through objects/info/alternates. It runs no hook and cannot push.
	temporary replicaKind = iota
	// A persistent replica has hard links to the objects, so it survives a move or a garbage collection of the original.
	persistent
)

// gitCryptKeys is the directory that git-crypt reads in each worktree's own git directory.
const gitCryptKeys = "git-crypt"

// CreateScratchCheckout checks a commit out, with its submodules, in the empty directory dir as a temporary replica.
// Unlike a worktree it leaves nothing behind in this repository when clp is killed.
func (r Repo) CreateScratchCheckout(commonDir, commit, dir string) error {
	if err := r.replicate(commonDir, commit, dir, temporary); err != nil {
		return err
	}
	if !files.Exists(filepath.Join(dir, ".gitmodules")) {
		return nil
	}
	worktrees, err := r.ListWorktrees()
	if err != nil {
		return err
	}
	var sources []string
	for _, worktree := range worktrees {
		sources = append(sources, worktree.Dir)
	}
	return r.In(dir).fillSubmodules(sources, temporary)
}

func (r Repo) replicate(commonDir, commit, dir string, kind replicaKind) error {
	source, err := r.GetDirectories()
	if err != nil {
		return err
	}
	const sha1Length = 40
	format := "sha1"
	if len(commit) > sha1Length {
		format = "sha256"
	}
	replica, gitDir := r.In(dir), filepath.Join(dir, ".git")
	if _, err := replica.WithEnv("GIT_DEFAULT_REF_FORMAT=files").Run("init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	settings, err := r.listConfig()
	if err != nil {
		return err
	}
	err = errors.Join(shareObjects(commonDir, gitDir, kind), r.copyRefs(gitDir), replica.adoptConfig(settings, kind))
	for _, name := range []string{"shallow", "info/attributes", "info/exclude", gitCryptKeys, "crypt"} { // crypt has transcrypt's filters
		err = errors.Join(err, copyFromFirstSource(name, gitDir, commonDir, source.Git))
	}
	if err != nil {
		return err
	}
	// Only this command uses the original's LFS store, so that git lfs prune in the replica cannot delete from it.
	lfsStorage := "lfs"
	for _, setting := range settings {
		if setting.key == "lfs.storage" {
			lfsStorage = setting.value
		}
	}
	if !filepath.IsAbs(lfsStorage) {
		lfsStorage = filepath.Join(commonDir, lfsStorage)
	}
	_, err = replica.Run("-c", "core.hooksPath="+os.DevNull, "-c", "lfs.storage="+lfsStorage, "checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)
	return err
}

func shareObjects(commonDir, gitDir string, kind replicaKind) error {
	source, target := filepath.Join(commonDir, "objects"), filepath.Join(gitDir, "objects")
	if kind == temporary {
		return os.WriteFile(filepath.Join(target, "info", "alternates"), []byte(source+"\n"), 0o666)
	}
	return fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(target, name), 0o777)
		case os.Link(filepath.Join(source, name), filepath.Join(target, name)) == nil:
			return nil
		}
		return files.CopyFile(filepath.Join(source, name), filepath.Join(target, name))
	})
}

// copyFromFirstSource copies the file or directory name to gitDir from the first of sourceGitDirs that has it, if any does.
func copyFromFirstSource(name, gitDir string, sourceGitDirs ...string) error {
	for _, sourceGitDir := range sourceGitDirs {
		source, target := filepath.Join(sourceGitDir, name), filepath.Join(gitDir, name)
		if _, err := os.Stat(source); err != nil {
			continue
		}
		if !files.IsDir(source) {
			return files.CopyFile(source, target)
		}
		// The directory contains keys, and os.CopyFS does not preserve permissions.
		return cmp.Or(os.RemoveAll(target), os.Mkdir(target, 0o700), os.CopyFS(target, os.DirFS(source)))
	}
	return nil
}

// copyRefs writes the branches, tags, remote-tracking branches and notes as one packed-refs file, since there may be thousands.
func (r Repo) copyRefs(gitDir string) error {
	output, err := r.Run("for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/tags", "refs/remotes", "refs/notes")
	var packed strings.Builder
	for line := range strings.Lines(output) {
		if columns := strings.Split(strings.TrimSuffix(line, "\n"), " "); columns[2] == "" {
			fmt.Fprintln(&packed, columns[0], columns[1])
		} else {
			err = errors.Join(err, files.Edits{columns[1]: []byte("ref: " + columns[2] + "\n")}.Write(gitDir))
		}
	}
	// HEAD must stay unborn until the checkout, which otherwise sees every file as deleted.
	return errors.Join(err, files.Edits{"packed-refs": []byte(packed.String()), "HEAD": []byte("ref: refs/heads/clp-unborn\n")}.Write(gitDir))
}

type setting struct{ scope, key, value string }

func (r Repo) listConfig() (settings []setting, err error) {
	output, err := r.Run("config", "--list", "--show-scope", "-z")
	for record := range slices.Chunk(splitNUL(output), 2) {
		key, value, hasValue := strings.Cut(record[1], "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, setting{record[0], key, value})
	}
	return settings, err
}

// locationKeys match the keys that describe one repository's directories, format or file system, or that start daemons.
var locationKeys = text.Pattern(`^(core\.(worktree|bare|repositoryformatversion|filemode|ignorecase|precomposeunicode|sparsecheckout.*|fsmonitor)|` +
	`index\.sparse|lfs\.storage|(extensions|include|includeif|maintenance)\..*)$`)

// writeAccessKeys match the keys through which a temporary replica could write elsewhere.
var writeAccessKeys = text.Pattern(`^(core\.hookspath|hook\..*|remote\..*\.pushurl|http\.(.*\.)?extraheader)$`)

// listInheritedConfig returns the settings that apply in the new repository r, given the settings of another repository.
// Without includeIf, the system and global settings of both are the same.
func (r Repo) listInheritedConfig(settings []setting) ([]setting, error) {
	if slices.ContainsFunc(settings, func(s setting) bool { return strings.HasPrefix(s.key, "includeif.") }) {
		return r.listConfig()
	}
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.scope == "worktree" }), nil
}

// adoptConfig appends another repository's settings to the local configuration: its local ones, and those that includeIf gives only to it.
func (r Repo) adoptConfig(settings []setting, kind replicaKind) error {
	visible, err := r.listInheritedConfig(settings)
	if err != nil {
		return err
	}
	var adopted []setting
	for _, s := range settings {
		if s.scope == "command" || s.scope != "local" && slices.Contains(visible, s) || locationKeys().MatchString(s.key) ||
			kind == temporary && writeAccessKeys().MatchString(s.key) {
			continue
		}
		adopted = append(adopted, s)
		if remote, isURL := strings.CutSuffix(s.key, ".url"); isURL && kind == temporary && strings.HasPrefix(remote, "remote.") {
			adopted = append(adopted, setting{key: remote + ".pushurl", value: os.DevNull})
		}
	}
	name := filepath.Join(r.Dir, ".git", "config")
	if kind == temporary {
		adopted = append(adopted, setting{key: "core.hooksPath", value: filepath.Join(".git", "hooks")}, setting{key: "gc.auto", value: "0"})
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	// One git config process for each of hundreds of settings would take longer than the checkout.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, s := range adopted {
		header, variable, _ := strings.CutLast(s.key, ".")
		if section, subsection, found := strings.Cut(header, "."); found {
			header = section + ` "` + escape(subsection) + `"`
		}
		content = fmt.Appendf(content, "[%s]\n\t%s = \"%s\"\n", header, variable, escape(s.value))
	}
	return os.WriteFile(name, content, 0o600)
}
