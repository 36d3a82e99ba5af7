package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clp/internal/agent"
	"clp/internal/config"
	"clp/internal/files"
	"clp/internal/finding"
)

type fileSet map[string]string

func createProject(t *testing.T, content fileSet) Project {
	project, plan := Project{Dir: t.TempDir(), Root: "openspec"}, Plan{Files: files.Edits{}}
	for name, text := range content {
		plan.Files[name] = []byte(text)
	}
	applyPlan(t, project, plan)
	return project
}

// applyPlan writes plan and returns all files of the project.
func applyPlan(t *testing.T, project Project, plan Plan) fileSet {
	t.Helper()
	if err := Write(project.Dir, plan.Files); err != nil {
		t.Fatal(err)
	}
	contents := fileSet{}
	_ = fs.WalkDir(os.DirFS(project.Dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			content, _ := os.ReadFile(filepath.Join(project.Dir, name))
			contents[name] = string(content)
		}
		return nil
	})
	return contents
}

func mustPlanAdd(t *testing.T, project Project, agents ...string) Plan {
	t.Helper()
	plan, err := PlanInstall(project, agents)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestAddIsIdempotentAndUndoRestoresEveryByte(t *testing.T) {
	for name, before := range map[string]fileSet{
		"new project": {},
		"user keys, order and numbers": {".claude/settings.json": `{
    "z": 1.0, "big": 12345678901234567890, "e": 1e3, "text": "<주문> \u00e9",
    "permissions": {"deny": ["Read(.env)"], "allow": []},
    "env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "20"},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]
    }
}`},
		"comments and CRLF":   {".gemini/settings.json": "// mine\r\n{\r\n\t/* dark */ \"ui\": {} // yes\r\n}\r\n", "AGENTS.md": "# 규칙\r\n"},
		"no final newline":    {"AGENTS.md": "mine", ".codex/hooks.json": `{"description":"x"}`},
		"a skill of the name": {".claude/skills/land/SKILL.md": "mine\n"},
	} {
		t.Run(name, func(t *testing.T) {
			project := createProject(t, before)
			installed := applyPlan(t, project, mustPlanAdd(t, project, config.ClientNames...))
			if secondPlan := mustPlanAdd(t, project, config.ClientNames...); len(secondPlan.Files) > 0 {
				t.Errorf("a second plan changes %s", secondPlan.Files.Paths())
			}
			if actual := ListInstalled(project); !slices.Equal(actual, config.ClientNames) {
				t.Errorf("installed: %v", actual)
			}
			for file, content := range before {
				if after := installed[file]; strings.Contains(content, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
					t.Errorf("%s has mixed line endings", file)
				}
			}
			undo, err := PlanUninstall(project)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(before, applyPlan(t, project, undo)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestInstalledFiles(t *testing.T) {
	project := createProject(t, fileSet{".gemini/settings.json": "\ufeff{\n\t\"a\": 1.50\n}\n", ".agents/skills/land/SKILL.md": "mine"})
	plan := mustPlanAdd(t, project, "gemini", "claude")
	after := applyPlan(t, project, plan)
	expected := `{
	"a": 1.50,
	"hooks": {
		"AfterAgent": [
			{
				"hooks": [
					{
						"type": "command",
						"command": "clp stop-gate --client gemini",
						"timeout": 3600000
					}
				]
			}
		],
		"BeforeTool": [`
	if actual := after[".gemini/settings.json"]; !strings.HasPrefix(actual, expected) {
		t.Errorf("settings:\n%s", actual)
	}
	if actual := after[".claude/settings.json"]; !strings.Contains(actual, `"Edit(/openspec/specs/**)"`) || !strings.Contains(actual, `"Bash(clp glossary approve *)"`) {
		t.Errorf("settings:\n%s", actual)
	}
	if len(plan.Warnings) != 1 || plan.Warnings[0].File != ".agents/skills/land/SKILL.md" || after[plan.Warnings[0].File] != "mine" {
		t.Errorf("notes: %v", plan.Warnings)
	}

	project = createProject(t, nil)
	for _, name := range slices.Sorted(maps.Keys(applyPlan(t, project, mustPlanAdd(t, project, otherAgent)))) {
		if name != "AGENTS.md" && !strings.HasPrefix(name, ".agents/skills/") {
			t.Errorf("another agent gets %s", name)
		}
	}
}

func TestSymlinksArePreserved(t *testing.T) {
	project := createProject(t, fileSet{"CLAUDE.md": "mine\n"})
	if err := os.Symlink("CLAUDE.md", filepath.Join(project.Dir, "AGENTS.md")); err != nil {
		t.Fatal(err)
	}
	after := applyPlan(t, project, mustPlanAdd(t, project, otherAgent))
	if after["CLAUDE.md"] != after["AGENTS.md"] || !strings.HasPrefix(after["CLAUDE.md"], "mine\n\n"+blockStart) {
		t.Errorf("CLAUDE.md contains:\n%s", after["CLAUDE.md"])
	}
}

func TestUnreadableFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ file, content, expected string }{
		{".claude/settings.json", "{\n\"a\": 1\n\"b\": 2}", ":3: this is not valid JSON"},
		{".claude/settings.json", "{\n// why\n}", ":2: the client allows no comments"},
		{".claude/settings.json", `{"permissions": {"deny": "all"}}`, ": permissions.deny must be a list"},
		{".codex/hooks.json", `{"hooks": []}`, ": hooks must be an object"},
		{".gemini/settings.json", "[]", ":1: the settings must be a JSON object"},
		{".gemini/settings.json", "{\n\"a\": \"\xc1\xd6\"}", ":2: the file is not UTF-8"},
		{"AGENTS.md", "a\n<!-- clp:start -->\nmine\n", ":2: clp's block has no end marker"},
	} {
		plan, err := PlanInstall(createProject(t, fileSet{c.file: c.content}), config.ClientNames)
		if finding.OutcomeOf(err) != finding.Invalid || !strings.HasPrefix(err.Error(), c.file+c.expected) || len(plan.Files) > 0 {
			t.Errorf("%q: %v, expected %s", c.content, err, c.expected)
		}
	}
}

func TestDefectiveHooksAreDetectedAndRepaired(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // no client may start
	for _, c := range []struct{ from, to, expected string }{
		{"3600000", "3600", "needs a timeout of 3600000"},
		{"AfterAgent", "Stop", "is not among the AfterAgent hooks"},
		{"|replace", "", "does not match all of"},
		{`"type": "command"`, `"async": true, "type": "command"`, "is not a synchronous hook of type command"},
		{"{", "\ufeff{", "byte order mark"},
		{`"clp guard`, `"/opt/bin/clp guard`, ""},
	} {
		project := createProject(t, nil)
		file := agent.Gemini().HooksFile
		valid := applyPlan(t, project, mustPlanAdd(t, project, "gemini"))[file]
		applyPlan(t, project, Plan{Files: files.Edits{file: []byte(strings.Replace(valid, c.from, c.to, 1))}})

		findings := CheckHooks(t.Context(), project, []string{"gemini"}).Errors()
		if !strings.Contains(findings[0].Message, "not on PATH") || (len(findings) == 1) != (c.expected == "") || !strings.Contains(findings[len(findings)-1].Message, c.expected) {
			t.Errorf("%s as %s: %v", c.from, c.to, findings)
		}
		repair := mustPlanAdd(t, project, "gemini")
		applyPlan(t, project, repair)
		if findings := CheckHooks(t.Context(), project, []string{"gemini"}).Errors(); len(findings) > 1 || (len(repair.Files) == 0) != (c.expected == "") {
			t.Errorf("%s as %s, after repairing %d files: %v", c.from, c.to, len(repair.Files), findings)
		}
	}
}
