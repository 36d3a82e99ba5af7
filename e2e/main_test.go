//go:build e2e

// Package e2e runs clp with real test runners, browsers and agent clients. Start it with e2e/run.
package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clp/internal/agent/actor"
	"clp/internal/config"
)

var (
	// binDir is a directory with the clp under test and the machine's programs, except agent clients.
	binDir string
	// machineEnvironment keeps the machine's toolchains and their caches, without the variables that identify an agent.
	machineEnvironment []string
	// installDir is where e2e/run put the programs that it takes from npm.
	installDir = os.Getenv("CLP_E2E_CLIENTS")
)

var gitEnvironment = []string{
	"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "clp-e2e-")
	if err == nil {
		if err = setUpEnvironment(dir); err == nil {
			m.Run()
		}
		_ = os.RemoveAll(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// setUpEnvironment makes binDir the whole PATH of this process too, so that no test finds an agent by accident.
func setUpEnvironment(dir string) error {
	binDir = filepath.Join(dir, "bin")
	if output, err := exec.Command("go", "build", "-o", filepath.Join(binDir, "clp"), "clp/cmd/clp").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	if err := errors.Join(linkPrograms(), os.Setenv("PATH", binDir)); err != nil {
		return err
	}
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(actor.Markers, name) || strings.HasPrefix(name, "GIT_")
	})
	machineEnvironment = slices.Concat(inherited, gitEnvironment, []string{"TMPDIR=" + dir})
	return nil
}

// linkPrograms keeps the first program of each name, as PATH does.
func linkPrograms() error {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if slices.Contains(config.ClientNames, entry.Name()) || slices.Contains(otherClients, entry.Name()) {
				continue
			}
			if err := os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(binDir, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// getInstalledProgram returns the path of a program that e2e/run installed from npm.
func getInstalledProgram(t *testing.T, name string) string {
	t.Helper()
	if installDir == "" {
		t.Fatal(name + " is not installed: run these tests with e2e/run")
	}
	return filepath.Join(installDir, "node_modules", ".bin", name)
}
