package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"clp/internal/files"
	"clp/internal/proc"
)

// linkEntries links the entries of sourceDir that include accepts into linkDir. Unlike copies, links let the client refresh the
// user's credentials.
func linkEntries(sourceDir, linkDir string, include func(name string) bool) error {
	entries, err := os.ReadDir(sourceDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); include(name) {
			err = errors.Join(err, createLink(filepath.Join(sourceDir, name), filepath.Join(linkDir, name)))
		}
	}
	return err
}

// createLink falls back to a hard link or a junction on Windows, where a symlink needs a privilege that most accounts lack.
func createLink(target, link string) error {
	err := os.Symlink(target, link)
	switch {
	case err == nil || runtime.GOOS != "windows":
		return err
	case files.IsDir(target):
		return createJunction(target, link)
	}
	return os.Link(target, link)
}

func createJunction(target, link string) error {
	// cmd does not parse Go's argument quoting, so the quoted paths reach it as variables.
	result, err := proc.Run(context.Background(), proc.Command{
		Args: []string{"cmd", "/d", "/c", "mklink", "/J", "%CLP_LINK%", "%CLP_TARGET%"},
		Env:  []string{`CLP_LINK="` + link + `"`, `CLP_TARGET="` + target + `"`}, Timeout: time.Minute,
	})
	if err == nil && result.ExitCode != 0 {
		return fmt.Errorf("cannot create the junction %s to %s%s", link, target, formatOutputTail(result))
	}
	return err
}
