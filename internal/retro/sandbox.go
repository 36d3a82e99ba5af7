package retro

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/viper"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/lifecycle"
	"clp/internal/proc"
	"clp/internal/secret"
	"clp/internal/text"
	"clp/internal/workspace"
	"clp/internal/workspace/project"
)

// A Sandbox runs each case in a new repository whose base branch contains the working files.
type Sandbox struct {
	// Tree is the git tree of the working files, and Settings the settings in that tree.
	Tree     string
	Settings *config.Settings
	// Bin is a directory that comes first on a case's PATH. Its clp runs Self, the current executable.
	Bin, Self string

	w        *workspace.Workspace
	checkout project.Checkout
	unlock   func()
}

// sandboxName is the owner of the sandbox's ports. It is not a valid change name.
const sandboxName = ".cases"

// caseTimeout is long enough for a case that runs an agent.
const caseTimeout = time.Hour

// NewSandbox takes a snapshot of the working files. The caller closes the sandbox.
func NewSandbox(w *workspace.Workspace) (s *Sandbox, err error) {
	s = &Sandbox{w: w}
	if err := w.RequireAdopted(); err != nil {
		return nil, err
	}
	if s.checkout, err = FindCheckout(w); err != nil {
		return nil, err
	}
	if s.Tree, err = w.WriteWorkingTree(s.checkout); err != nil {
		return nil, err
	}
	raw, err := s.Files().Read(config.FileName)
	if err == nil {
		s.Settings, err = config.Parse(raw)
	}
	if err == nil {
		s.Self, err = os.Executable()
	}
	if err == nil {
		s.unlock, err = lifecycle.OpenRecords(w, sandboxName).LockRuns()
	}
	if err != nil {
		return nil, err
	}
	if s.Bin, err = os.MkdirTemp("", "clp-sandbox-"); err == nil {
		err = s.WriteProgram("clp", "exec "+text.ShellQuote(s.Self)+` "$@"`)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the sandbox.
func (s *Sandbox) Close() {
	_ = os.RemoveAll(s.Bin)
	s.unlock()
}

// Files returns the snapshot.
func (s *Sandbox) Files() files.Source { return s.w.At(s.Tree) }

// WriteProgram writes script as the shell program name on the cases' PATH.
func (s *Sandbox) WriteProgram(name, script string) error {
	return os.WriteFile(filepath.Join(s.Bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700)
}

// CreateTree returns the git tree of the snapshot with edits applied and settings overridden by key. It clears the settings that would
// have effects outside a case's scratch directory.
func (s *Sandbox) CreateTree(settings map[string]any, edits files.Edits) (tree string, err error) {
	all := files.Edits{}
	maps.Copy(all, edits)
	if len(settings) > 0 || s.Settings.Notify != "" || s.Settings.Worktree.Dir != "" {
		raw, readErr := s.Files().Read(config.FileName)
		content, decodeErr := text.Decode(config.FileName, raw)
		editor := viper.New()
		editor.SetConfigType("yaml")
		if err := errors.Join(readErr, decodeErr, editor.ReadConfig(strings.NewReader(content))); err != nil {
			return "", err
		}
		editor.Set("notify", "")
		editor.Set("worktree.dir", "")
		for key, value := range settings {
			editor.Set(key, value)
		}
		var out bytes.Buffer
		if err := editor.WriteConfigTo(&out); err != nil {
			return "", err
		}
		// A case would fail on settings that do not parse, which would be mistaken for a result.
		if _, err := config.Parse(out.Bytes()); err != nil {
			return "", err
		}
		all[config.FileName] = out.Bytes()
	}
	return s.w.At(s.Tree).Edit(all)
}

// Run runs c once on tree, which CreateTree returned, with the additional variables env.
func (s *Sandbox) Run(ctx context.Context, tree string, c Case, env []string) (result proc.Result, err error) {
	commit, err := s.w.Git.CreateCommit(tree, "Working files\n", s.w.BaseTip)
	if err != nil {
		return result, err
	}
	err = s.w.WithScratchCheckout(ctx, sandboxName, commit, func(scratch project.Checkout, vars []string) error {
		if err := s.initRepository(scratch); err != nil {
			return err
		}
		vars = slices.DeleteFunc(slices.Clone(vars), func(pair string) bool { return strings.HasPrefix(pair, "CLP_CHANGE=") })
		path := "PATH=" + s.Bin + string(filepath.ListSeparator) + os.Getenv("PATH")
		result, err = proc.Run(ctx, proc.Command{Args: proc.ShellArgs(c.Run), Dir: scratch.Dir, Timeout: caseTimeout,
			Env: slices.Concat(vars, env, []string{path, "TMPDIR=" + filepath.Dir(scratch.Top)})})
		secret.ScanDirectory(scratch.Dir)
		return err
	})
	return result, err
}

// initRepository gives scratch the base branch and the git identity that clp needs.
func (s *Sandbox) initRepository(scratch project.Checkout) error {
	identity, err := s.w.Git.GetIdentity()
	if err != nil {
		return err
	}
	name, email, _ := strings.Cut(strings.TrimSuffix(identity, ">"), " <")
	repo := s.w.Git.In(scratch.Top)
	return errors.Join(repo.AttachHead(s.Settings.Base), repo.SetIdentity(name, email))
}
