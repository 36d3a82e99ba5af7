package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"clp/internal/text"
)

// ResolveCommand makes each token of command that names a file of the base absolute, since command runs in an empty directory
// and must not come from the change. The caller calls release when command has exited.
func (w *Workspace) ResolveCommand(command string) (resolved string, release func(), err error) {
	release = func() {}
	if command == "" {
		return "", release, nil
	}
	base, err := w.FindCheckout(w.Settings.Base)
	if err == nil && base.Dir == "" {
		base.Top, err = os.MkdirTemp("", "clp-base-")
		if err == nil {
			release = func() { _ = os.RemoveAll(base.Top) }
			base.Dir, err = filepath.Join(base.Top, w.Prefix), w.Git.CreateScratchCheckout(w.Directories.Common, w.BaseTip, base.Top)
		}
	}
	tokens := strings.Split(strings.TrimSpace(command), " ")
	for i, token := range tokens {
		if len(token) > 2 && token[0] == token[len(token)-1] && strings.ContainsAny(token[:1], `"'`) {
			token = token[1 : len(token)-1]
		}
		info, statErr := os.Stat(filepath.Join(base.Dir, token))
		if statErr == nil && !filepath.IsAbs(token) && (strings.Contains(token, "/") || i > 0 && !info.IsDir()) {
			tokens[i] = text.ShellQuote(filepath.Join(base.Dir, token))
		}
	}
	return strings.Join(tokens, " "), release, err
}
