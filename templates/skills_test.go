package templates

import (
	"io/fs"
	"path"
	"strings"
	"testing"
)

func TestSkillFrontMatterAndTotalSize(t *testing.T) {
	files, _ := fs.Glob(Skills, "skills/*/*")
	size := 0
	for _, file := range files {
		content, err := Skills.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		size += len(content)
		if head := "---\nname: " + path.Base(path.Dir(file)) + "\ndescription: "; !strings.HasPrefix(string(content), head) {
			t.Errorf("%s does not start with %q", file, head)
		}
	}
	if size == 0 || size >= 15_000 {
		t.Errorf("the skills take %d bytes; they must stay under 15,000", size)
	}
}
