// Package preview writes canon as it would be after a change.
package preview

import (
	"cmp"
	"os"
	"path/filepath"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
)

// Write writes every spec of target, with change merged, under dir/specs. A spec that cannot be read is in warnings.
func Write(target *changes.Tree, change *changes.Change, dir string) (warnings finding.List, err error) {
	if err := removePrevious(dir); err != nil {
		return nil, err
	}
	before, _ := target.WithPredecessors(change) // the merge reports an invalid After line
	after := before.WithEdits(target.Merge(change).Edits())
	boundaries, err := after.Boundaries()
	if err != nil {
		return nil, err
	}
	specs := files.Edits{}
	for _, boundary := range boundaries {
		name, _ := files.CutDir(after.Root, after.SpecFile(boundary))
		specs[name], err = after.Source.Read(after.SpecFile(boundary))
		warnings.Add(finding.Of(err).AsWarnings()...)
	}
	if err := specs.Write(dir); err != nil {
		return warnings, err
	}
	digest, err := digestSpecs(files.NewDir(dir))
	return warnings, cmp.Or(err, files.Edits{digestFile: []byte(digest)}.Write(dir))
}

// digestFile contains the digest of the specs that Write wrote.
const digestFile = ".clp-preview"

// removePrevious deletes dir/specs if it matches digestFile, and fails if it has any other content.
func removePrevious(dir string) error {
	specsDir := filepath.Join(dir, "specs")
	if entries, _ := os.ReadDir(specsDir); len(entries) == 0 {
		return nil
	}
	recorded, _ := os.ReadFile(filepath.Join(dir, digestFile))
	if digest, err := digestSpecs(files.NewDir(dir)); err != nil || digest != string(recorded) {
		return finding.New("out-taken", "%s has a specs directory that is not an unedited preview", dir).WithFix("give --out a new directory").Invalid()
	}
	return os.RemoveAll(specsDir)
}

func digestSpecs(source files.Source) (string, error) {
	names, err := files.Walk(source, "specs")
	var parts []string
	for _, name := range names {
		content, readErr := source.Read(name)
		parts, err = append(parts, name, string(content)), cmp.Or(err, readErr)
	}
	return text.Digest(parts...), err
}
