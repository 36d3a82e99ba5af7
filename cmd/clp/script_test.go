package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

// TestScripts runs each file of testdata/script against the binary and real git.
func TestScripts(t *testing.T) { runScripts(t, "script") }

func runScripts(t *testing.T, dir string) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", dir),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, newTestEnvironment(env.WorkDir)...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": requireExitCode, "fixture": createFixtureRepo, "commit": commitAll,
			"replace": replaceText, "append": appendLines, "contract": startChange,
		},
		Condition: func(name string) (bool, error) { return name == "root" && os.Geteuid() == 0, nil },
	})
}

// newTestEnvironment gives git an identity and no user settings, and lets go use the user's build cache.
func newTestEnvironment(home string) []string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = home
	}
	goCache := os.Getenv("GOCACHE")
	if goCache == "" {
		goCache = filepath.Join(cache, "go-build")
	}
	return []string{
		"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GOCACHE=" + goCache, "GOFLAGS=-trimpath -buildvcs=false",
		"GOGC=800", // a short-lived clp then rarely collects garbage
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// requireExitCode implements "exits CODE PROGRAM ARGS...".
func requireExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if failure, exited := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); exited {
		code = failure.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

// createFixtureRepo implements "fixture NAME [DIR]". It unpacks testdata/fixtures/NAME.txtar into DIR, by
// default $WORK/shop, without overwriting existing files, and commits it there as a new repository.
func createFixtureRepo(ts *testscript.TestScript, _ bool, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "shop")
	if len(args) > 1 {
		dir = ts.MkAbs(args[1])
	}
	ts.Check(unpackFixture(args[0], dir))
	ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch=main", dir))
	commitAll(ts, false, []string{dir, "Start"})
}

func unpackFixture(name, dir string) error {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "fixtures", name+".txtar"))
	if err != nil {
		return err
	}
	for _, file := range archive.Files {
		path := filepath.Join(dir, file.Name)
		if _, statErr := os.Stat(path); statErr != nil {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Data, 0o666))
		}
	}
	return err
}

// commitAll implements "commit DIR MESSAGE...". Each MESSAGE is a paragraph.
func commitAll(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	ts.Check(ts.Exec("git", "-C", dir, "add", "--all"))
	ts.Check(ts.Exec("git", "-C", dir, "commit", "--quiet", "--message", strings.Join(args[1:], "\n\n")))
}

// replaceText implements "replace FILE OLD NEW" for the first OLD, which must exist. \n is a newline.
func replaceText(ts *testscript.TestScript, _ bool, args []string) {
	content, old := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n")
	if !strings.Contains(content, old) {
		ts.Fatalf("%s does not contain %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, old, strings.ReplaceAll(args[2], `\n`, "\n"), 1)), 0o666))
}

// appendLines implements "append FILE LINE...". It creates FILE if it does not exist.
func appendLines(ts *testscript.TestScript, _ bool, args []string) {
	name := ts.MkAbs(args[0])
	content, _ := os.ReadFile(name)
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o777))
	ts.Check(os.WriteFile(name, append(content, strings.Join(args[1:], "\n")+"\n"...), 0o666))
}

// startChange implements "contract CHANGE [built]". In the shop fixture, it approves and starts a change that adds
// the requirement "Do CHANGE" with the scenario "CHANGE works". With built, it also commits
// the code and its test in the worktree, ../shop.worktrees/CHANGE.
func startChange(ts *testscript.TestScript, _ bool, args []string) {
	name := args[0]
	ts.Check(ts.Exec("clp", "align", name, "--requirement", "Do "+name, "--boundary", "orders", "--body", "The shop SHALL do "+name+".",
		"--why", "Sellers ask for "+name+".", "--scenario", name+" works", "--when", name+" is asked for", "--then", "it is done", "--yes", "--start"))
	if len(args) > 1 {
		worktree := filepath.Join("..", "shop.worktrees", name)
		appendLines(ts, false, []string{filepath.Join(worktree, "src", name), "done"})
		appendLines(ts, false, []string{filepath.Join(worktree, "tests", name+" works.sh"), "grep -q done src/" + name})
		commitAll(ts, false, []string{worktree, "Build " + name})
	}
}
