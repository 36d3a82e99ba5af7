package weakening

import (
	"errors"
	"slices"

	"clp/internal/codediff"
	"clp/internal/git"
)

// ReadFiles returns both sides of the files in diff that bear on tests. A side over the size limit is empty.
func ReadFiles(diff codediff.Diff) (files []File, err error) {
	for _, file := range diff {
		if !slices.ContainsFunc(file.Paths(), IsSource) {
			continue
		}
		before, after, err := file.ReadContents()
		if err != nil && !errors.Is(err, git.ErrTooLarge) {
			return nil, err
		}
		files = append(files, File{OldPath: file.OldPath, NewPath: file.NewPath, Old: before, New: after})
	}
	return files, nil
}
