//go:build unix

// Command bench times clp processes, and those of the peer tools that its flags name.
// It prints Markdown tables.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

var (
	spectrPath   = flag.String("spectr", "", "path of a spectr binary")
	openspecPath = flag.String("openspec", "", "path of an openspec binary")
	treesDir     = flag.String("trees", "../shared/data/trees", "directory of the archives of real spec trees")
	runCount     = flag.Int("runs", 21, "number of runs of each fast command")
	suiteNames   = flag.String("only", "read,hooks,crowded,life,scale", "comma-separated benchmark suites to run")
)

// clpPath and emptyProgramPath are built in workDir. The empty program is the baseline for start-up time.
var workDir, clpPath, emptyProgramPath string

func main() {
	flag.Parse()
	log.SetFlags(0)
	var err error
	workDir, err = os.MkdirTemp("", "clp-bench-")
	must(err)
	defer os.RemoveAll(workDir)
	clpPath, emptyProgramPath = filepath.Join(workDir, "clp"), filepath.Join(workDir, "empty")
	writeFile(workDir, "empty.go", "package main\n\nfunc main() {}\n")
	buildBinary(clpPath, "./cmd/clp")
	buildBinary(emptyProgramPath, filepath.Join(workDir, "empty.go"))
	for _, suite := range []struct {
		name string
		run  func()
	}{{"read", benchmarkReads}, {"hooks", benchmarkHooks}, {"crowded", benchmarkWorktrees}, {"life", benchmarkLifecycle}, {"scale", benchmarkScaling}} {
		if strings.Contains(*suiteNames, suite.name) {
			suite.run()
		}
	}
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func printTableHeader(title string, columns ...string) {
	fmt.Printf("\n%s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func printRow(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }
