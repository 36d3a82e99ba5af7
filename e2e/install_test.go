//go:build e2e

package e2e

import (
	"debug/elf"
	"path/filepath"
	"runtime"
	"testing"
)

// Both ways of installing give a static binary that runs the demo away from the checkout.
func TestInstall(t *testing.T) {
	source, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	s := newShell(t, "SOURCE=file://"+source, "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH)
	s.run(`git -c safe.directory='*' clone -q "$SOURCE" source && cd source
GOBIN=$PWD/../installed CGO_ENABLED=0 go install ./cmd/clp
scripts/release v0.0.0-test ../dist
cd .. && rm -rf source && mkdir released && tar -xzf dist/*.tar.gz -C released --strip-components 1`)
	s.run("released/clp --version", "v0.0.0-test")
	for _, dir := range []string{"installed", "released"} {
		s.run(dir+"/clp demo "+dir+"-demo --yes", "merged add-order-cancel")
		if binary, notLinux := elf.Open(filepath.Join(s.dir, dir, "clp")); notLinux == nil {
			if binary.Section(".interp") != nil {
				t.Errorf("the %s binary is not static", dir)
			}
			_ = binary.Close()
		}
	}
}
