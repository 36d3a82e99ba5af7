package main

import (
	"errors"
	"flag"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){"clp": main})
}

// A suite adds setup that runs in the test process only, after testscript has put clp on PATH.
type suite struct{ *testing.M }

func (s suite) Run() int {
	// Tests also wait for fsync and timeouts, so the default of one test per CPU leaves CPUs idle. -parallel overrides this.
	if err := errors.Join(flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))), restrictPath()); err != nil {
		log.Print(err)
		return 1
	}
	return s.M.Run()
}

// restrictPath reduces PATH to clp's directory, and links git, go and the system utilities into it.
// It omits Python, because clp searches each installation on PATH for editable installs whenever it prepares a checkout.
func restrictPath() error {
	if runtime.GOOS == "windows" {
		return nil // creating a symlink requires a privilege
	}
	var programs []string
	for _, name := range []string{"clp", "git", "go"} {
		program, err := exec.LookPath(name)
		if err != nil {
			return err
		}
		programs = append(programs, program)
	}
	binDir := filepath.Dir(programs[0])
	shell, err := exec.LookPath("sh")
	if err != nil {
		return err
	}
	for _, dir := range []string{filepath.Dir(shell), "/usr/bin", "/bin"} {
		utilities, _ := filepath.Glob(filepath.Join(dir, "*"))
		programs = append(programs, utilities...)
	}
	for _, program := range programs {
		name := filepath.Base(program)
		if strings.HasPrefix(name, "python") {
			continue
		}
		if err := os.Symlink(program, filepath.Join(binDir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Setenv("PATH", binDir)
}
