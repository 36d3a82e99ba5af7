//go:build e2e

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A shell runs scripts and writes files in one directory.
type shell struct {
	t   *testing.T
	dir string
	// env is the whole environment.
	env []string
}

// newShell returns a user's shell in a new directory: it has clp and the machine's tools, and no agent.
func newShell(t *testing.T, env ...string) shell {
	return shell{t, t.TempDir(), slices.Concat(machineEnvironment, env)}
}

// inDir returns the shell in another directory, given relative to its own.
func (s shell) inDir(dir string) shell {
	s.dir = filepath.Join(s.dir, dir)
	return s
}

// runForExitCode runs script with sh -e in s.dir, which it creates if necessary.
func (s shell) runForExitCode(script string) (output string, code int) {
	s.t.Helper()
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		s.t.Fatal(err)
	}
	command := exec.CommandContext(s.t.Context(), "/bin/sh", "-ec", script)
	command.Dir, command.Env = s.dir, s.env
	raw, err := command.CombinedOutput()
	if command.ProcessState == nil {
		s.t.Fatal(err)
	}
	return string(raw), command.ProcessState.ExitCode()
}

// expectExitCode runs script, which must exit with code and print each of texts, and returns its output.
func (s shell) expectExitCode(script string, code int, texts ...string) string {
	s.t.Helper()
	output, actual := s.runForExitCode(script)
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(output, text) })
	if actual != code || len(missing) > 0 {
		s.t.Fatalf("%s\nexit code %d, expected %d; missing from the output: %q\n%s", script, actual, code, missing, output)
	}
	return output
}

// run is expectExitCode for exit code 0.
func (s shell) run(script string, texts ...string) string {
	s.t.Helper()
	return s.expectExitCode(script, 0, texts...)
}

// writeFiles creates files, and makes those that start with #! executable.
func (s shell) writeFiles(files map[string]string) {
	s.t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(s.dir, name), os.FileMode(0o666)
		if strings.HasPrefix(content, "#!") {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), mode)); err != nil {
			s.t.Fatal(err)
		}
	}
}
