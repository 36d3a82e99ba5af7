package changes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clp/internal/config"
	"clp/internal/files"
)

func openTestTree(t *testing.T, dir, root string) *Tree {
	t.Helper()
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	tree, err := NewTree(files.NewDir(dir), &config.Settings{Root: root}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestCases(t *testing.T) {
	var cases map[string]struct {
		Outcome, Reason                  string
		Requirements, Contains, Excludes []string
	}
	raw, err := os.ReadFile("testdata/cases/expected.json")
	if err == nil {
		err = json.Unmarshal(raw, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, expected := range cases {
		t.Run(name, func(t *testing.T) {
			tree := openTestTree(t, "testdata/cases", name)
			c := tree.FindChange("a")
			report, err := tree.CheckAll()
			if err != nil {
				t.Fatal(err)
			}
			merge, refuses := tree.Merge(c), expected.Outcome == "refuse"
			if findings := tree.Check(c, tree); findings.Failed() != refuses || merge.Findings.Failed() != refuses || report.Findings.Failed() != refuses {
				t.Fatalf("expected %s (%s), got %v", expected.Outcome, expected.Reason, findings)
			}
			for _, f := range merge.Findings {
				if f.File == "" || f.Fix == "" {
					t.Errorf("%+v has no file or no fix", f)
				}
			}
			if refuses {
				return
			}
			after, err := tree.WithEdits(merge.Edits()).Spec(c.Deltas[0].Boundary)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(expected.Requirements, after.Names()); expected.Requirements != nil && diff != "" {
				t.Error(diff)
			}
			content := string(merge.Specs[0].Content())
			for _, expected := range expected.Contains {
				if !strings.Contains(content, expected) {
					t.Errorf("does not contain %q:\n%s", expected, content)
				}
			}
			for _, excluded := range expected.Excludes {
				if strings.Contains(content, excluded) {
					t.Errorf("contains %q:\n%s", excluded, content)
				}
			}
		})
	}
}
