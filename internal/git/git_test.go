package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"clp/internal/finding"
)

func TestDiffAndPatchesIgnoreUserSettings(t *testing.T) {
	repo := openRepository(t, filepath.Join(createRepository(t, `seq 20 >old; seq 30 40 >edited; echo x >deleted; echo '* -diff' >.gitattributes
		git add .; git commit -qm before; git mv old 'new "이름"'; git rm -q deleted; echo 41 >>edited; echo y >added; git add .; git commit -qm after
		git config diff.external false; git config diff.noprefix true; git config diff.context 0; git config diff.renames false`), "main"))
	changes, diffErr := repo.Diff("HEAD~", "HEAD", PairRenames)
	patches, patchErr := repo.ReadPatches("HEAD~", "HEAD")
	if diffErr != nil || patchErr != nil {
		t.Fatal(diffErr, patchErr)
	}
	var actual []string
	for _, change := range changes {
		summary := change.OldPath + ">" + change.NewPath
		for number, line := range patches.Of(change).Lines() {
			if line[0] == '+' {
				summary += fmt.Sprintf(" %d:%s", number, line)
			}
		}
		actual = append(actual, summary)
	}
	if expected := []string{">added 1:+y", "deleted>", "edited>edited 12:+41", `old>new "이름"`}; !slices.Equal(actual, expected) {
		t.Errorf("changes are %q, expected %q", actual, expected)
	}
}

func TestSnapshotFollowsOnlyInternalSymlinks(t *testing.T) {
	objects := openRepository(t, filepath.Join(createRepository(t, `echo outside >outside; mkdir -p app/dir; cd app; printf inside >dir/file
		ln -s dir/file to-file; ln -s dir to-dir; ln -s ../outside escape; ln -s /dir/file absolute; ln -s cycle cycle; git add -A ..; git commit -qm links`), "main")).OpenObjects()
	defer objects.Close()
	for _, test := range []struct{ name, content, code string }{
		{"dir/file", "inside", ""}, {"to-file", "inside", ""}, {"to-dir/file", "inside", ""}, {"missing", "", ""}, {"dir/file/below", "", ""},
		{"escape", "", "symlink"}, {"absolute", "", "symlink"}, {"cycle", "", "symlink"},
	} {
		content, err := objects.At("HEAD", "app").Read(test.name)
		code := ""
		if err != nil {
			code = finding.Of(err)[0].Code
		}
		if string(content) != test.content || code != test.code {
			t.Errorf("Read(%q) = %q, %v; expected %q and the code %q", test.name, content, err, test.content, test.code)
		}
	}
}

func TestMergeText(t *testing.T) {
	toBytes := func(content string) []byte {
		if content == "" {
			return nil
		}
		return []byte(content)
	}
	for _, test := range []struct {
		name, base, theirs, ours, expected string
		clean                              bool
	}{
		{"only ours differs", "a\n", "a\r\n", "b\n", "b\n", true},
		{"only theirs differs", "a\n", "b\n", "a\n", "b\n", true},
		{"separate lines", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n", true},
		{"same line", "a\n", "b\n", "c\n", "", false},
		{"deleted and edited", "a\n", "", "c\n", "", false},
	} {
		merged, clean, err := At(t.Context(), t.TempDir()).MergeText(toBytes(test.base), toBytes(test.theirs), toBytes(test.ours))
		if err != nil || clean != test.clean || string(merged) != test.expected {
			t.Errorf("%s: MergeText returned %q, %t, %v; expected %q, %t", test.name, merged, clean, err, test.expected, test.clean)
		}
	}
}

func TestTrailers(t *testing.T) {
	for message, expected := range map[string][]string{
		"Change: subject":                           nil,
		"Subject\n\nChange: a\nChanged: b":          {"a"},
		"Squash\n\n    change: a\n\ntext\nChange:b": {"a", "b"},
	} {
		if actual := (Commit{Message: message}).Trailers("Change"); !slices.Equal(actual, expected) {
			t.Errorf("the trailers of %q are %q, expected %q", message, actual, expected)
		}
	}
}
