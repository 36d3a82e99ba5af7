//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"clp/internal/config"
	"clp/internal/setup"
)

func TestWorkflowPassesActionlint(t *testing.T) {
	for prefix, raw := range map[string]string{
		"":           "",
		"apps/주문 관리": "base: release/1.x\nroot: openspec\nworktree:\n  setup: |\n    echo '${{ secrets.KEY }}' \"a: b\"\n    npm ci\n",
	} {
		settings, err := config.Parse([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		top := newShell(t)
		for name, content := range setup.RenderGitHubWorkflow(settings, prefix) {
			file := filepath.Join(top.dir, prefix, name)
			if filepath.Dir(file) != filepath.Join(top.dir, ".github", "workflows") {
				t.Errorf("GitHub would not find %s", file)
			}
			top.inDir(prefix).writeFiles(map[string]string{name: string(content)})
			top.run("actionlint .github/workflows/*")
		}
	}
}
