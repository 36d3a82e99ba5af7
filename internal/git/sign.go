package git

import (
	"errors"
	"os"
	"strings"

	"clp/internal/finding"
	"clp/internal/proc"
)

// CreateCommit creates a commit without updating a ref. It is signed if commit.gpgSign is true.
func (r Repo) CreateCommit(tree, message string, parents ...string) (string, error) {
	args := buildCommitArgs(tree, parents)
	sign, err := r.Run("config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if sign != "true" {
		return r.Feed(message, args...)
	}
	// gpg-agent prompts on the device that GPG_TTY names, whether or not clp runs there.
	if !proc.HasTerminal() || os.Getenv("GPG_TTY") == "" {
		r = r.WithEnv("GPG_TTY=" + proc.GetTerminalPath(r.ctx))
	}
	commit, err := r.Feed(message, append(args, "-S")...)
	if failure, exited := errors.AsType[*Error](err); exited {
		fix := "check user.signingKey and the passphrase, and run the command again"
		if !proc.HasTerminal() {
			fix = "there is no terminal for a passphrase prompt: run the command in one, or unlock the key in ssh-agent or gpg-agent first"
		}
		return "", finding.New("signing-failed", "commit.gpgSign is true, and git could not sign the commit").
			WithDetail(strings.TrimSpace(string(failure.Result.Stderr))).WithFix("%s", fix).Invalid()
	}
	return commit, err
}

func buildCommitArgs(tree string, parents []string) []string {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return args
}
