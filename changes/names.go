package changes

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
)

// Limits on the names of changes and boundaries.
const (
	maxNameBytes     = 200
	maxBoundaryDepth = 16
)

// isSafeSegment reports whether s is safe as one directory's name, in a branch's name, and as a shell word.
func isSafeSegment(s string) bool {
	isForbidden := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.", r)
	}
	return s != "" && len(s) <= maxNameBytes && !strings.ContainsFunc(s, isForbidden) && !strings.ContainsAny(s[:1], "-.") &&
		!strings.Contains(s, "..") && !strings.HasSuffix(s, ".") && !strings.HasSuffix(s, ".lock")
}

// CheckName returns an error if name is not a valid change name.
func CheckName(name string) error {
	if !isSafeSegment(name) || strings.EqualFold(name, archiveName) {
		return finding.New("change-name", "%q cannot name a change", name).
			WithFix("use up to %d bytes of letters, digits and hyphens, as in add-order-cancel", maxNameBytes).Invalid()
	}
	return nil
}

// CheckBoundary returns an error if boundary is not a valid boundary name.
func CheckBoundary(boundary string) error {
	if slices.ContainsFunc(strings.Split(boundary, "/"), func(s string) bool { return !isSafeSegment(strings.ReplaceAll(s, " ", "-")) }) {
		return finding.New("boundary-name", "%q cannot name a boundary", boundary).WithFix("use a directory's name, as in orders or sales/orders").Invalid()
	}
	return checkBoundaryDepth(boundary)
}

func checkBoundaryDepth(boundary string) error {
	if strings.Count(boundary, "/") >= maxBoundaryDepth {
		return finding.New("too-deep", "boundaries nest more than %d deep", maxBoundaryDepth).WithFix("use a boundary with fewer directories than %s", boundary).Invalid()
	}
	return nil
}

// CheckRoot refuses a root that is not a directory of source, where every rule would pass on an empty tree.
// It compares listed names, so a file system that ignores letter case gives the same result as git.
func CheckRoot(source files.Source, root string) error {
	parent := "."
	for segment := range strings.SplitSeq(root, "/") {
		entries, err := source.List(parent)
		if err != nil {
			return err
		}
		var directories []string
		for _, entry := range entries {
			if entry.Dir || entry.Link {
				directories = append(directories, entry.Name)
			}
		}
		parent = path.Join(parent, segment)
		if slices.Contains(directories, segment) {
			continue
		}
		// macOS may list a name in another Unicode form than the one that opens it.
		children, _ := source.List(parent)
		if len(children) == 0 || !slices.ContainsFunc(directories, func(name string) bool { return text.Equivalent(name, segment) }) {
			return finding.New("settings", "root is %s, and the project has no directory %s", root, parent).At(config.FileName, 0).
				WithFix("%s", text.Suggest(segment, directories, "correct root, or run clp init to create the directory")).Invalid()
		}
	}
	return nil
}
