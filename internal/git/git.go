// Package git is clp's one wrapper around the git program. It uses plumbing
// commands and NUL-separated output, so that no user setting changes a result.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"clp/internal/finding"
	"clp/internal/git/layout"
	"clp/internal/proc"
)

// A Repo runs git in Dir. Cancelling its context stops the commands.
type Repo struct {
	Dir string
	ctx context.Context
	env []string
	// commonDir is the common git directory whose files may be read directly, or "". Open sets it and cache.
	commonDir string
	cache     *outputCache
}

// At returns a Repo that runs git in dir.
func At(ctx context.Context, dir string) Repo { return Repo{Dir: dir, ctx: ctx} }

// In returns a Repo that runs git in dir, without the variables of With.
func (r Repo) In(dir string) Repo {
	r.Dir, r.env = dir, nil
	return r
}

// Uninterrupted returns a Repo whose commands ignore the cancellation of its context.
func (r Repo) Uninterrupted() Repo {
	r.ctx = context.WithoutCancel(r.ctx)
	return r
}

// WithEnv returns a Repo whose commands also get the NAME=value pairs in env.
func (r Repo) WithEnv(env ...string) Repo {
	r.env = slices.Concat(r.env, env)
	return r
}

// An Error is a git command that did not exit with 0.
type Error struct {
	Command string
	Result  proc.Result
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s %s: %s", e.Command, e.Result.DescribeExit(), strings.TrimSpace(string(e.Result.Stderr)))
}

// isExitCodeOne reports whether err is exit code 1, by which git reports a negative result.
func isExitCodeOne(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Result.ExitCode == 1
}

// pinnedSettings override the user's where those would change a result. As -c options they
// add to GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS, which belong to the user.
var pinnedSettings = []string{
	"-c", "core.safecrlf=false", "-c", "core.splitIndex=false", "-c", "log.showSignature=false", "-c", "grep.patternType=basic",
	"-c", "diff.suppressBlankEmpty=false", "-c", "diff.renameLimit=1000", "-c", "i18n.commitEncoding=UTF-8",
}

// unsetVariables change what a pathspec matches, or which file git config reads.
var unsetVariables = []string{"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_CONFIG"}

func (r Repo) buildCommand(args ...string) proc.Command {
	// LANGUAGE turns off translated messages, and leaves the user's character set to filters and passphrase prompts.
	env := []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "LANGUAGE=C"}
	if !proc.HasTerminal() {
		env = append(env, "GIT_TERMINAL_PROMPT=0")
	}
	return proc.Command{
		Args: slices.Concat([]string{"git"}, pinnedSettings, args), Dir: r.Dir, Env: append(env, r.env...), Unset: unsetVariables,
		SurvivesKill: true, // a killed git would leave its lock files
	}
}

// Run runs a command and returns its output without the final line ending.
func (r Repo) Run(args ...string) (string, error) { return r.Feed("", args...) }

// Feed is Run with standard input.
func (r Repo) Feed(input string, args ...string) (string, error) {
	if input == "" {
		return r.run(nil, args...)
	}
	return r.run(strings.NewReader(input), args...)
}

// feedPaths passes names, NUL-terminated, to a command's standard input. It runs nothing if there are none.
func (r Repo) feedPaths(names []string, args ...string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	return r.Feed(joinNUL(names), append(args, "-z", "--stdin")...)
}

func (r Repo) run(stdin io.Reader, args ...string) (string, error) {
	command := r.buildCommand(args...)
	var stdout strings.Builder
	command.Stdin, command.Stdout = stdin, &stdout
	result, err := proc.Run(r.ctx, command)
	if err == nil && !result.OK() {
		err = &Error{args[0], result}
	}
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// splitNUL splits NUL-terminated output.
func splitNUL(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}

func joinNUL(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return strings.Join(values, "\x00") + "\x00"
}

// LiteralPathspec returns a pathspec that matches one path or directory, without expanding wildcards.
func LiteralPathspec(name string) string { return ":(literal)" + name }

// ResolveCommit returns the commit that revision names, or "" if there is none.
func (r Repo) ResolveCommit(revision string) (string, error) {
	if refs, _ := r.readRefs(revision); refs[revision] != "" {
		return refs[revision], nil
	}
	commit, err := r.Run("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if isExitCodeOne(err) {
		return "", nil
	}
	return commit, err
}

// ResolveTree returns the id of a commit's tree.
func (r Repo) ResolveTree(commit string) (string, error) {
	return r.runCached([]string{commit}, "rev-parse", commit+"^{tree}")
}

// GetCurrentBranch returns the checked-out branch, or "" if HEAD is detached.
func (r Repo) GetCurrentBranch() (string, error) {
	if directories, ok := r.readDirectories(); ok {
		if branch, ok := layout.ReadHead(directories.Common, directories.Git); ok {
			return branch, nil
		}
	}
	ref, err := r.Run("symbolic-ref", "--quiet", "HEAD")
	if isExitCodeOne(err) {
		return "", nil
	}
	return strings.TrimPrefix(ref, BranchRefPrefix), err
}

// BranchRefPrefix is the prefix of a branch's ref.
const BranchRefPrefix = "refs/heads/"

// ListRefs returns the commit of each ref that a pattern matches, by the ref's full name.
func (r Repo) ListRefs(patterns ...string) (map[string]string, error) {
	if refs, ok := r.readRefs(patterns...); ok {
		return refs, nil
	}
	output, err := r.Run(append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, patterns...)...)
	refs := map[string]string{}
	for line := range strings.Lines(output) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = commit
	}
	return refs, err
}

// readRefs is Refs without a process. If ok is false, git must be run.
func (r Repo) readRefs(patterns ...string) (refs map[string]string, ok bool) {
	if _, ok := r.readDirectories(); !ok {
		return nil, false
	}
	return layout.ReadRefs(r.commonDir, patterns...)
}

// FindMergeBase returns the best common ancestor of a and b.
func (r Repo) FindMergeBase(a, b string) (string, error) {
	commit, err := r.runCached([]string{a, b}, "merge-base", a, b)
	if isExitCodeOne(err) {
		return "", finding.New("no-merge-base", "%s and %s have no common ancestor in this clone", AbbreviateID(a), AbbreviateID(b)).
			WithFix("in a shallow clone, run git fetch --unshallow").Invalid()
	}
	return commit, err
}

// HasAncestor reports whether commit is tip or one of its ancestors.
func (r Repo) HasAncestor(tip, commit string) (bool, error) {
	_, err := r.Run("merge-base", "--is-ancestor", commit, tip)
	if isExitCodeOne(err) {
		return false, nil
	}
	return err == nil, err
}

// GetIdentity returns the user as "Name <email>".
func (r Repo) GetIdentity() (string, error) {
	ident, err := r.Run("var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return "", finding.New("no-identity", "git's user.name or user.email is not set, and a decision must name its author").
			WithFix("run git config user.name NAME and git config user.email ADDRESS").Invalid()
	}
	return ident[:strings.LastIndexByte(ident, '>')+1], nil
}

// UpdateRef sets ref to commit only if it is still at old. If old is "", ref must not exist.
// git inherits lockFile, so that lock is held until git exits.
func (r Repo) UpdateRef(ref, old, commit, reason string, lockFile *os.File) error {
	_, err := r.run(lockFile, "update-ref", "-m", reason, ref, commit, old)
	return err
}

// AbbreviateID abbreviates an object id for display.
func AbbreviateID(id string) string { return id[:min(len(id), 10)] }
