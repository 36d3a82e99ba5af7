package git

import (
	"errors"
	"os"

	"clp/internal/files"
	"clp/internal/text"
)

// MergeText merges theirs and ours, two versions of base, line by line. A nil version is an absent file.
func (r Repo) MergeText(base, theirs, ours []byte) (merged []byte, clean bool, err error) {
	isEquivalent := func(a, b []byte) bool {
		return (a == nil) == (b == nil) && text.Equivalent(a, b)
	}
	switch {
	case isEquivalent(base, theirs), isEquivalent(theirs, ours):
		return ours, true, nil
	case isEquivalent(base, ours):
		return theirs, true, nil
	case base == nil || theirs == nil || ours == nil:
		return nil, false, nil
	}
	dir, err := os.MkdirTemp("", "clp-merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	versions := files.Edits{"base": base, "theirs": theirs, "ours": ours}
	for name, content := range versions {
		versions[name] = []byte(text.Normalize(string(content)))
	}
	if err := versions.Write(dir); err != nil {
		return nil, false, err
	}
	_, err = r.In(dir).Run("merge-file", "--quiet", "ours", "base", "theirs")
	if err != nil {
		if failure, exited := errors.AsType[*Error](err); exited && failure.Result.ExitCode < 128 { // the number of conflicts
			err = nil
		}
		return nil, false, err
	}
	merged, err = files.NewDir(dir).Read("ours")
	return merged, err == nil, err
}
