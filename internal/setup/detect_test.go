package setup

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clp/internal/config"
	"clp/internal/files"
)

// A fileSet maps paths to contents.
type fileSet map[string]string

// The tables abbreviate each runner's flags.
var flagExpander = strings.NewReplacer(
	"<vitest>", "--reporter=default --reporter=json --outputFile.json=clp-report.out",
	"<jest>", "--ci --json --outputFile=clp-report.out",
	"<mocha>", "--reporter xunit --reporter-option output=clp-report.out",
	"<node>", "--test-reporter=tap --test-reporter-destination=clp-report.out",
	"<bun>", "--reporter=junit --reporter-outfile=clp-report.out",
	"<npm shell>", "npm exec --script-shell=sh -c 'unset npm_config_call;",
	"<go test>", "go test -json -count=1",
	"<pytest>", "-m pytest -p no:cacheprovider --continue-on-collection-errors -o xfail_strict=true --junitxml=clp-report.xml",
)

// formatManifest returns a package.json with scripts, given as pairs of name and command.
func formatManifest(pairs ...string) string {
	var entries []string
	for i := 0; i < len(pairs); i += 2 {
		command, _ := json.Marshal(pairs[i+1])
		entries = append(entries, `"`+pairs[i]+`": `+string(command))
	}
	return `{"scripts": {` + strings.Join(entries, ", ") + `}}`
}

// detectSettings returns the settings that init would write. Paths that start with "ignored" count as ignored by git.
func detectSettings(t *testing.T, project fileSet) *config.Settings {
	t.Helper()
	edits := files.Edits{}
	for name, content := range project {
		edits[name] = []byte(content)
	}
	dir := t.TempDir()
	if err := edits.Write(dir); err != nil {
		t.Fatal(err)
	}
	detected := detectToolchain(files.NewDir(dir), func(name string) bool { return strings.HasPrefix(name, "ignored") })
	settings, err := config.Parse(renderSettings("clp", Options{Language: "en", Base: "main"}, detected))
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// requireChecks compares the checks with lines of the form "name: run" or "name: run => report".
func requireChecks(t *testing.T, project fileSet, expected ...string) {
	t.Helper()
	var actual []string
	for _, check := range detectSettings(t, project).Checks {
		actual = append(actual, strings.TrimSuffix(check.Name+": "+check.Run+" => "+check.Report, " => "))
	}
	if diff := cmp.Diff(flagExpander.Replace(strings.Join(expected, "\n")), strings.Join(actual, "\n")); diff != "" {
		t.Errorf("checks for %v (-expected +actual):\n%s", project, diff)
	}
}

func TestScriptReceivesReport(t *testing.T) {
	const file = " => clp-report.out"
	for _, row := range []struct {
		scripts  []string
		expected string
	}{
		// The report is passed to the script.
		{[]string{"test", "mocha --recursive -R dot"}, "npm run test -- <mocha>" + file},
		{[]string{"test", "NODE_OPTIONS=--experimental-vm-modules jest"}, "npm run test -- <jest>" + file},
		{[]string{"test", "node --experimental-vm-modules node_modules/jest/bin/jest.js"}, "npm run test -- <jest>" + file},
		{[]string{"test", "tsc && vitest --run"}, "npm run test -- <vitest>" + file},
		{[]string{"test", "vp test --run"}, "npm run test -- <vitest>" + file},
		{[]string{"test", "cross-env TZ=UTC c8 --100 mocha"}, "npm run test -- <mocha>" + file},
		{[]string{"test", "react-scripts test --watchAll=false"}, "npm run test -- <jest>" + file},
		{[]string{"pretest", "tsc", "test", "jest", "posttest", "eslint ."}, "npm run test -- <jest>" + file},
		{[]string{"test", "npm run lint && npm run unit", "lint", "eslint --env mocha", "unit", "jest"}, "npm run test -- -- <jest>" + file},
		{[]string{"test", "nyc npm run unit -- --bail", "unit", "mocha"}, "npm run test -- <mocha>" + file},
		{[]string{"test", "node --run unit", "unit", "mocha"}, "npm run test -- -- <mocha>" + file},
		{[]string{"test", "node --test test/*.js && eslint ."}, `NODE_OPTIONS="$NODE_OPTIONS <node>" npm run test` + file},
		{[]string{"test", "xo && ava"}, "npm run test -- --tap => stdout"},
		{[]string{"test", "tape test/*.js && eslint ."}, "npm run test => stdout"},
		{[]string{"test", "bun test"}, "npm run test -- <bun>" + file},
		{[]string{"test", "vitest --root web"}, "npm run test -- <vitest> => **/clp-report.out"},
		{[]string{"test", "cd web && jest"}, "npm run test -- <jest> => **/clp-report.out"},

		// The script is copied, because appended flags would not reach the runner or would conflict.
		{[]string{"test", "jest && eslint ."}, "<npm shell> jest <jest> && eslint .'" + file},
		{[]string{"test", "jest # unit tests"}, "<npm shell> jest <jest> # unit tests'" + file},
		{[]string{"pretest", "tsc", "test", "mocha -w", "posttest", "xo"}, "<npm shell> npm run pretest && mocha <mocha> && npm run posttest'" + file},
		{[]string{"pretest", "tsc", "test", "jest; xo"}, "<npm shell> npm run pretest && (jest <jest>; xo)'" + file},
		{[]string{"test", "jest -- src"}, "<npm shell> jest <jest> -- src'" + file},
		{[]string{"test", "c8 npm run unit", "unit", "mocha && xo"}, `<npm shell> c8 sh -c '\''mocha <mocha> && xo'\'''` + file},
		{[]string{"test", "vitest watch"}, "<npm shell> vitest <vitest>'" + file},
		{[]string{"test", "npm run unit -- --watchAll", "unit", "jest"}, "<npm shell> jest <jest>'" + file},
		{[]string{"test", "jest --outputFile result.json"}, "<npm shell> jest <jest>'" + file},
		{[]string{"test", "dotenv -e .env.test jest"}, "<npm shell> dotenv -e .env.test -- jest <jest>'" + file},
		{[]string{"test", "node --test --test-reporter=spec test"}, "<npm shell> node <node> --test test'" + file},
		{[]string{"test", "NODE_OPTIONS=--no-warnings node --test"}, "<npm shell> NODE_OPTIONS=--no-warnings node <node> --test'" + file},
		{
			[]string{"test", "run-s test:*", "test:unit", "jest", "test:api", "mocha"},
			"<npm shell> npm run test:unit -- <jest> && npm run test:api -- --reporter xunit --reporter-option output=clp-report-2.out' => clp-report*.out",
		},

		// The script takes no report.
		{[]string{"test", "node scripts/jest.js"}, "npm run test"},
		{[]string{"test", "tape test.js | tap-spec"}, "npm run test"},
		{[]string{"test", "npm test"}, "npm run test"},
		{[]string{"test", "jest 'unterminated"}, "npm run test"},
		{[]string{"test", "run-p --race serve unit", "serve", "vite", "unit", "jest"}, "npm run test"},
		{[]string{"test", `echo "Error: no test specified" && exit 1`}, "node --test --test-reporter=tap => stdout"},
	} {
		project := fileSet{"package.json": formatManifest(row.scripts...)}
		expected := []string{"test: " + row.expected}
		if strings.HasPrefix(row.expected, "<npm shell>") { // TestEditedScriptRuns has the commands
			expected = append(expected, "edited test script: "+slices.Concat(detectSettings(t, project).Checks, []config.Check{{}})[1].Run)
		}
		requireChecks(t, project, expected...)
	}
}

func TestEditedScriptRuns(t *testing.T) {
	checks := detectSettings(t, fileSet{"package.json": `{"scripts": {"test": "c8 npm run unit", "unit": "mocha \"a b\" && xo"}}`}).Checks
	for manifest, expected := range map[string]string{
		`{"version": "2", "scripts": {"test": "c8 npm run unit", "unit": "mocha \"a b\" && xo"}}`: "",
		`{"scripts": {"test": "c8 npm run unit && tsd", "unit": "mocha \"a b\" && xo"}}`:          "run test\n",
		`{"scripts": {"test": "c8 npm run unit", "unit": "mocha \"a b\" c && xo"}}`:               "run test\n",
	} {
		command := exec.Command("sh", "-c", `npm() { echo "$@"; }; `+checks[1].Run)
		command.Dir = t.TempDir()
		if err := (files.Edits{"package.json": []byte(manifest)}).Write(command.Dir); err != nil {
			t.Fatal(err)
		}
		if output, err := command.Output(); err != nil || string(output) != expected {
			t.Errorf("%s: expected the npm arguments %q, got %q, error %v", manifest, expected, output, err)
		}
	}
}

func TestPackageManager(t *testing.T) {
	for _, row := range []struct{ field, lockFile, lockContent, run, setup string }{
		{"", "package-lock.json", "", "npm run test --", "npm ci --prefer-offline --no-audit --no-fund"},
		{"", "pnpm-lock.yaml", "", "pnpm run test", "pnpm install --frozen-lockfile --prefer-offline"},
		{"", "yarn.lock", "", "yarn run test", "yarn install --frozen-lockfile"},
		{"", "yarn.lock", "\n__metadata:\n", "yarn run test", "yarn install --immutable"},
		{"yarn@4.9.1", "yarn.lock", "", "yarn run test", "yarn install --immutable"},
		{"", "bun.lock", "", "bun run test", "bun install --frozen-lockfile"},
		{"pnpm@10.0.0", "package-lock.json", "", "pnpm run test", ""},
	} {
		project := fileSet{
			"package.json": `{"packageManager": "` + row.field + `", "scripts": {"test": "jest"}, "devDependencies": {"jest": "30"}}`,
			row.lockFile:   row.lockContent,
		}
		requireChecks(t, project, "test: "+row.run+" <jest> => clp-report.out")
		if actual := detectSettings(t, project).Worktree.Setup; actual != row.setup {
			t.Errorf("setup for %v is %q, expected %q", project, actual, row.setup)
		}
	}
	// Only Yarn 1 consumes the separator that the nested npm needs.
	nested := formatManifest("test", "npm run unit", "unit", "jest")
	requireChecks(t, fileSet{"package.json": nested, "yarn.lock": ""}, "test: yarn run test -- -- <jest> => clp-report.out")
	requireChecks(t, fileSet{"package.json": nested, "yarn.lock": "\n__metadata:"}, "test: yarn run test -- <jest> => clp-report.out")
	requireChecks(t, fileSet{"package.json": "{}", "bun.lockb": ""}, "test: bun test <bun> => clp-report.out")
}

func TestNodeWorkspaces(t *testing.T) {
	const everyReport = " => **/clp-report.out"
	formatRoot := func(testScript string) string {
		return `{"workspaces": ["packages/*", "!packages/old"], "scripts": {"test": "` + testScript + `"}}`
	}
	perMember := []string{
		"test packages/a: cd ./packages/a && npm run test -- <jest> => packages/a/clp-report.out",
		"test packages/b: cd ./packages/b && npm run test -- <mocha> => packages/b/clp-report.out",
	}
	for _, row := range []struct {
		overrides fileSet
		expected  []string
	}{
		{nil, []string{"test: npm run --workspaces --if-present test -- <jest>" + everyReport}},
		{fileSet{"package.json": formatRoot("npm test -ws")}, []string{"test: npm run test -- -- <jest>" + everyReport}},
		{
			fileSet{"package.json": "{}", "pnpm-workspace.yaml": "packages: [packages/a, packages/b]"},
			[]string{"test: pnpm --recursive --no-bail run test <jest>" + everyReport},
		},
		{fileSet{"bun.lock": ""}, []string{"test: bun run --filter '*' test <jest>" + everyReport}},
		{
			fileSet{"package.json": `{"workspaces": {"packages": ["packages/a"]}}`, "yarn.lock": ""},
			[]string{"test packages/a: cd ./packages/a && yarn run test <jest> => packages/a/clp-report.out"},
		},
		{fileSet{"packages/b/package.json": formatManifest("test", "mocha")}, perMember},
		{
			fileSet{"package.json": formatRoot("turbo run test")},
			[]string{"test: npm run test", "test workspaces: npm run --workspaces --if-present test -- <jest>" + everyReport},
		},
		{
			fileSet{"package.json": formatRoot("jest"), "jest.config.js": "projects: ['packages/*']"},
			[]string{"test: npm run test -- <jest> => clp-report.out"},
		},
		{
			fileSet{
				"packages/a/package.json": `{"scripts": {"test": "jest"}, "dependencies": {"core": "*"}}`,
				"packages/c/package.json": `{"name": "core", "scripts": {"build": "tsc"}}`,
			},
			[]string{"build packages/c: cd ./packages/c && npm run build", "test: npm run --workspaces --if-present test -- <jest>" + everyReport},
		},
	} {
		project := fileSet{
			"package.json":              formatRoot(""),
			"packages/a/package.json":   formatManifest("test", "jest"),
			"packages/b/package.json":   formatManifest("test", "jest --bail"),
			"packages/old/package.json": formatManifest("test", "mocha"),
			"examples/c/package.json":   formatManifest("test", "mocha"),
		}
		maps.Copy(project, row.overrides)
		requireChecks(t, project, row.expected...)
	}
}

func TestTypeChecks(t *testing.T) {
	const manifest, test = `{"workspaces": ["web"], "devDependencies": {"typescript": "7"}}`, "test: node --test --test-reporter=tap => stdout"
	requireChecks(t, fileSet{"package.json": manifest, "tsconfig.json": "{}"}, test, "types: npx --no-install tsc --noEmit")
	requireChecks(t, fileSet{"package.json": manifest, "tsconfig.json": `{"files": [], /* app */ "references": [{"path": "app"},]}`},
		test, "types: npx --no-install tsc --build")
	requireChecks(t, fileSet{"package.json": manifest, "tsconfig.json": "{}", "web/package.json": "{}", "web/tsconfig.json": "{}"},
		test, "types web: cd ./web && npx --no-install tsc --noEmit")
	requireChecks(t, fileSet{"package.json": formatManifest("typecheck", "(tsc --watch)")}, test)
	requireChecks(t, fileSet{"package.json": formatManifest("typecheck", "tsc # add -w to watch")}, test, "types: npm run typecheck")
	requireChecks(t, fileSet{"package.json": formatManifest("typecheck", "tsc -p app")}, test, "types: npm run typecheck")
	requireChecks(t, fileSet{"package.json": formatManifest("typecheck", "tsc", "test", "npm run typecheck && jest")},
		"test: npm run test -- <jest> => clp-report.out")
}

func TestGoModules(t *testing.T) {
	project := fileSet{"go.mod": "", "tools/go.mod": "", "tools/tools.go": "", "other/clp.yaml": ""}
	for _, dir := range []string{"api", "testdata/x", "_old", "ignored", "other"} {
		project[dir+"/go.mod"], project[dir+"/a.go"] = "", ""
	}
	requireChecks(t, project, "test: <go test> ./... => stdout", "types: go vet ./...",
		"test api: cd ./api && <go test> ./... => stdout", "types api: cd ./api && go vet ./...")
	project["go.work"] = "go 1.27\nuse (\n\t. // root\n\t\"./api\"\n)\n"
	requireChecks(t, project, "test: <go test> work => stdout", "types: go vet work")
	project["go.work"] = "use .\n// use ./api\n"
	requireChecks(t, project, "test: <go test> work => stdout", "types: go vet work",
		"test api: cd ./api && GOWORK=off <go test> ./... => stdout", "types api: cd ./api && GOWORK=off go vet ./...")
}

func TestCargoAndPython(t *testing.T) {
	requireChecks(t, fileSet{"Cargo.toml": "[package]\nedition.workspace = true"}, "test: cargo test --no-fail-fast 2>&1 => stdout")
	requireChecks(t, fileSet{"Cargo.toml": "[package]\n[workspace]"}, "test: cargo test --workspace --no-fail-fast 2>&1 => stdout")
	requireChecks(t, fileSet{"pytest.ini": "", ".venv/pyvenv.cfg": ""},
		"test: .venv/$(test -d .venv/Scripts && echo Scripts || echo bin)/python <pytest> => clp-report.xml")
	requireChecks(t, fileSet{"pytest.ini": ""}, `test: $(test "$OS" = Windows_NT && echo python || echo python3) <pytest> => clp-report.xml`)
}

func TestPythonManagerThatIsNotInstalled(t *testing.T) {
	for _, manager := range []string{"uv", "poetry"} {
		for _, row := range []struct {
			isInstalled                  bool
			file, activated, interpreter string
		}{
			{true, ".venv/pyvenv.cfg", "", manager + " run python"},
			{false, ".venv/pyvenv.cfg", "", ".venv/"},
			{false, "README.md", "/opt/environment", "$(test"},
			{false, "README.md", "", manager + " run python"},
		} {
			bin := t.TempDir()
			t.Setenv("PATH", bin)
			t.Setenv("VIRTUAL_ENV", row.activated)
			t.Setenv("CONDA_PREFIX", "")
			if row.isInstalled {
				if err := os.WriteFile(filepath.Join(bin, manager), nil, 0o700); err != nil {
					t.Fatal(err)
				}
			}
			settings := detectSettings(t, fileSet{"pyproject.toml": "", manager + ".lock": "", row.file: ""})
			if actual := settings.Checks[0].Run; !strings.HasPrefix(actual, row.interpreter) {
				t.Errorf("%s, %+v: the check is %q", manager, row, actual)
			}
		}
	}
}
