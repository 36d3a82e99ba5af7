package relocate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clp/internal/files"
)

// newFixture creates the checkouts app and app/trees/gift, and returns a Relocator to the second. Only paths below src are tracked.
func newFixture(t *testing.T, contents map[string]string) (relocator *Relocator, expand func(string) string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	expand = strings.NewReplacer("{root}", root, "{main}", root+"/app", "{target}", root+"/app/trees/a gift", "{url}", root+"/app/trees/a%20gift").Replace
	edits := files.Edits{"app/src/a": {}, "app/trees/a gift/lib/a": {}}
	for name, content := range contents {
		edits[name] = []byte(expand(content))
	}
	if err := edits.Write(root); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("app", expand("{root}/alias")); err != nil {
		t.Skip(err)
	}
	return New(expand("{target}"), []string{expand("{main}")}, func(_, name string) bool { return strings.HasPrefix(name, "src") }), expand
}

func TestReplacePaths(t *testing.T) {
	relocator, expand := newFixture(t, nil)
	for content, expected := range map[string]string{
		"{main}/src\n.":                      "{target}/src\n.",
		"{main}\r\n":                         "{target}\r\n",
		"{root}/alias/src":                   "{target}/src",
		"{'a': '{main}/a', 'b': '{main}/b'}": "{'a': '{target}/a', 'b': '{target}/b'}",
		`P="{main}/a/:{main}/b:$P"`:          `P="{target}/a/:{target}/b:$P"`,
		`{"url": "file://{main}"}`:           `{"url": "file://{url}"}`,
		"{target}/src":                       "{target}/src",
		"{main}-2/src":                       "{main}-2/src",
		"{main} copy/src":                    "{main} copy/src",
		"/mnt{main}/src":                     "/mnt{main}/src",
		"$dir{main}/src":                     "$dir{main}/src",
	} {
		if actual, _ := replacePaths(expand(content), relocator.mapPath); actual != expand(expected) {
			t.Errorf("%q became %q, expected %q", content, actual, expand(expected))
		}
	}
}

func TestVariables(t *testing.T) {
	relocator, expand := newFixture(t, nil)
	for variable, expected := range map[string]string{
		"PYTHONPATH={main}/lib:/opt": "PYTHONPATH={target}/lib:/opt",
		"DELETED={main}/src":         "DELETED={target}/src",
		"PATH={main}/tools:/opt":     "PATH={target}/tools:{main}/tools:/opt",
		"KEY_PATH={main}/key.json":   "",
		"URL=sqlite://{main}/lib/a":  "",
		"PWD={main}":                 "",
	} {
		vars, _, err := relocator.Apply(Project{Dir: expand("{target}")}, []string{expand(variable)})
		if actual := strings.Join(vars, " "); err != nil || actual != expand(expected) {
			t.Errorf("%s became %q (%v), expected %q", variable, actual, err, expand(expected))
		}
	}
}

func TestGoWorkspaceOutsideTheRepository(t *testing.T) {
	relocator, expand := newFixture(t, map[string]string{"go.work": "use (\n\t./app\n\t./other\n)\n\nreplace example.com/a => ./app/lib\n"})
	vars, _, err := relocator.Apply(Project{Dir: expand("{target}"), SupportDir: expand("{root}/support")}, []string{expand("GOWORK={root}/go.work")})
	if err != nil || !slices.Equal(vars, []string{expand("GOWORK={root}/support/go.work")}) {
		t.Fatal(vars, err)
	}
	expected := expand("use (\n\t\"{target}\"\n\t{root}/other\n)\n\nreplace example.com/a => \"{target}/lib\"\n")
	if actual := readScript(expand("{root}/support/go.work")); actual != expected {
		t.Errorf("generated %q, expected %q", actual, expected)
	}
}

func TestCommandsThatBypassTheRedirection(t *testing.T) {
	relocator, expand := newFixture(t, map[string]string{"env/lib/python3.14/site-packages/shop.pth": "{main}/src"})
	for command, refused := range map[string]bool{
		"python -m pytest -E":                          false,
		"PYTHONPATH=. pytest":                          false,
		".venv/bin/python -I -m pytest":                false,
		"{root}/env/bin/pytest":                        false,
		"PYTHONPATH=.:$PYTHONPATH ~/env/bin/pytest":    false,
		"python3 -B -I -m pytest":                      true,
		"PYTHONPATH=. ~/env/bin/pytest":                true,
		`cd a && "$VIRTUAL_ENV/bin/python" -E test.py`: true,
	} {
		project := Project{Dir: expand("{target}"), SupportDir: expand("{root}/support"), Commands: []string{expand(command)}}
		_, unresolved, err := relocator.Apply(project, []string{expand("HOME={root}"), expand("VIRTUAL_ENV={root}/env")})
		if err != nil || unresolved.Failed() != refused {
			t.Errorf("%s: findings %v, error %v, expected refused=%t", command, unresolved, err, refused)
		}
	}
}
