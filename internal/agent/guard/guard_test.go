package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"clp/internal/agent"
	"clp/internal/finding"
)

// createRepository creates the checkout main, with projects at its root and in svc/, and the linked worktree wt.
func createRepository(t *testing.T) (rootDir string) {
	rootDir = resolveSymlinks(t.TempDir())
	t.Setenv("HOME", filepath.Join(rootDir, "home"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `
		mkdir -p other/clp/specs template/clp/specs harmless/clp; touch other/clp.yaml harmless/clp/backlog.md; git init -q other
		git init -q main; cd main
		mkdir -p clp/specs/orders clp/changes/archive clp/changes/draft clp/changes/취소/specs/orders svc/계약/specs src .claude .git/clp
		touch clp/specs/orders/spec.md clp/glossary.md clp/intent.md clp/backlog.md src/a.go .claude/settings.json svc/계약/specs/a.md
		touch clp/changes/draft/proposal.md clp/changes/취소/approval.json clp/changes/취소/proposal.md
		echo 'root: clp' >clp.yaml; printf '\357\273\277root: "계약" # the specs\r\n' >svc/clp.yaml
		printf -- '--- a/clp/intent.md\n+++ b/clp/intent.md\n' >intent.diff; printf -- '--- a/src/a.go\n+++ b/src/a.go\n' >code.diff
		ln -s clp/specs/orders linked; ln -s clp/specs/new.md dangling; ln -s loop loop
		git add .; git -c user.name=Test -c user.email=test@example.com commit -qm start; git worktree add -q ../wt
		touch .git/worktrees/wt/clp-change.json`)
	cmd.Dir = rootDir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return rootDir
}

func getRefusalCode(event agent.Event) string {
	for _, f := range finding.Of(Check(Locate(event.Dir), event)) {
		return strings.TrimPrefix(f.Code, "guard-")
	}
	return "allowed"
}

func TestPaths(t *testing.T) {
	rootDir := createRepository(t)
	for expected, paths := range map[string][]string{
		"canon": {
			"clp/specs/orders/spec.md", "clp/specs/new/spec.md", rootDir + "/wt/clp/specs/a.md", "./src/../clp//specs/a.md", "CLP/Specs/a.md",
			"linked/spec.md", "linked/../a.md", "dangling", "../main/clp/specs/a.md", "svc/계약/specs/a.md", norm.NFD.String("../main/svc/계약/specs/a.md"),
		},
		"glossary": {"clp/glossary.md", "clp/Glossary.MD"},
		"intent":   {"clp/intent.md"},
		"settings": {"clp.yaml", "src/clp.yaml", "../main/clp.yaml"},
		"archive":  {"clp/changes/archive/2027-01-02-x/proposal.md"},
		"contract": {
			"clp/changes/취소/proposal.md", "clp/changes/취소/design.md", "clp/changes/취소/.openspec.yaml",
			norm.NFD.String("clp/changes/취소/specs/new/spec.md"), "../main/clp/changes/취소/proposal.md",
		},
		"record": {"clp/changes/draft/approval.json", "clp/changes/new/base.JSON", "../main/.git/clp/x", "../main/.git/worktrees/wt/clp-change.json"},
		"hooks":  {".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/rules/x.rules", "svc/.gemini/settings.json", "~/.codex/config.toml"},
		"allowed": {
			"src/a.go", "src/specs/a.md", "specs/a.md", "clp/specs.md", "clp/specs-old/a.md", "clp/backlog.md", "loop", "loop/x", "svc/clp/specs/a.md",
			"clp/changes/draft/proposal.md", "clp/changes/draft/specs/a/spec.md", "clp/changes/취소/tasks.md", "clp/changes/취소/terms.md",
			"clp/changes/draft/samples/a.json", ".claude/skills/x/SKILL.md", "../other/clp/specs/a.md", "package.json",
		},
	} {
		for _, path := range paths {
			if actual := getRefusalCode(agent.Event{Dir: rootDir + "/wt", Writes: []string{"fine.txt", path}}); actual != expected {
				t.Errorf("%s: %s, expected %s", path, actual, expected)
			}
		}
	}
	for path, expected := range map[string]string{"orders/spec.md": "path", "src/a.go": "allowed"} {
		if actual := getRefusalCode(agent.Event{Dir: rootDir + "/wt", Writes: []string{path}, MatchesPathSuffix: true}); actual != expected {
			t.Errorf("%s, by a tool that matches path suffixes: %s, expected %s", path, actual, expected)
		}
	}
	if actual := getRefusalCode(agent.Event{Dir: rootDir, Writes: []string{"wt/clp/intent.md"}}); actual != "intent" {
		t.Errorf("from outside the repository: %s", actual)
	}
}

func TestCommands(t *testing.T) {
	rootDir := createRepository(t)
	for expected, commands := range map[string][]string{
		"canon": {
			"echo x > clp/specs/a.md", "echo x &>> 'clp/specs/a b.md'", "{ echo x; } >| linked/spec.md", "cat <<E >clp/specs/a.md\nx\nE",
			"echo x | tee -a out clp/specs/a.md", "sed -i.bak -e s/a/b/ clp/specs/*/spec.md", "sed -Ei '' s/a/b/ c*/specs/orders/spec.md",
			"perl -pi -e s/a/b/ linked/spec.md", "gawk -i inplace 1 linked/spec.md", "cp src/a.go clp/specs/", "cp -t clp/specs src/a.go", "cp a dangling",
			"cp -r ../template/. .", "cp -r ../template/clp .", "rsync -at ../template/ .", "mv clp/specs old", "mv clp old", "rm -rf clp", "rm -rf .", "rm -rf ../main",
			"rm clp/{backlog.md,specs/a.md}", "rm -r linked/", "git rm -r clp/specs", "git -C clp mv specs old", "dd if=a of=clp/specs/a.md", "ln -sf /x clp/specs/a.md",
			"cd clp && touch specs/a.md", "cd src; cd -; touch clp/specs/a", "d=clp/specs; echo > $d/a.md", `export d=clp; rm "${d}/specs/a"`,
			`for f in src/* clp/specs/*/*.md; do sed -i s/a/b/ "$f"; done`, `echo > "$(git rev-parse --show-toplevel)/clp/specs/a"`, `rm "clp/specs/$name.md"`,
			"find clp/specs -name '*.md' -delete", "find clp/specs -exec sed -i s/a/b/ {} +", "echo $(rm clp/specs/a)", "clp diff x --out clp",
			"apply_patch <<'E'\n*** Begin Patch\n*** Delete File: clp/specs/a.md\n*** End Patch\nE", `sh -c 'rm "$1"' _ clp/specs/a`, "sort -o clp/specs/a x",
		},
		"intent":   {"git apply intent.diff", "patch -p1 < intent.diff", "patch clp/intent.md x.diff", "cp /x/intent.md clp", "prettier --write clp/*nt.md"},
		"contract": {"rm -r clp/changes/취소/specs"},
		"record":   {"rm -rf clp/changes/취소", `rm -rf "$(git rev-parse --git-common-dir)/clp"`, "rm -r ../main/.git/worktrees"},
		"hooks":    {"rm -rf .claude", "echo {} > ~/.claude/settings.json"},
		"person": {
			"clp approve x", "clp --json approve x", "clp -C src approve", "clp align x --kind S --yes", "clp abandon x", "clp glossary approve 출하", "clp glossary reject x",
			"clp glossary review", "clp waive x", "clp review x --verdict=pass", "clp review --verdict fail x", "clp land x --approve", "clp merge-gate --approve=true",
			"clp archive x --approve", "clp land x --skip-evaluation 'no time'", "clp autonomy set A3", "clp audit except abc", "clp init --undo",
			"clp status -d", "clp status -ad", "clp autonomy defect x --why slow",
			"true && /usr/local/bin/clp approve", "A=1 ./clp approve", `c\lp "app"rove`, "env -u CLAUDECODE -uAI_AGENT A=1 clp approve", "env -i -- clp approve", "env -S 'clp approve'", `env -S "A='b c' clp 'approve'"`,
			`sh -c "clp approve x"`, `bash -euo pipefail -lc 'env -u X sh -c "clp waive"'`, "bash <<E\nclp approve $x\nE", "sh <<< 'clp approve'", "eval clp approve",
			"yes | timeout -k 1 5 nice -n 2 clp approve", "echo x | xargs -n 1 clp approve", "script -qc 'clp approve' /dev/null", "$(which clp) approve", "c='clp approve'; $c",
			"if true; then (command clp approve); fi", "time clp approve",
		},
		"unreadable": {
			"clp approve x\necho 'open", strings.Repeat("( ", 300) + "ls" + strings.Repeat(" )", 300), "echo " + strings.Repeat("x", maxCommandBytes), `x='eval $x'; eval $x`,
			strings.Repeat("(", 100_000), "a=xx" + strings.Repeat("; a=$a$a", 15) + "; rm " + strings.Repeat("$a", 5000), "for a in {1..999}; do " + strings.Repeat("a; ", 5000) + "done",
		},
		"allowed": {
			"cat clp/specs/*/spec.md > /dev/null 2>&1", "grep -ri cancel clp | tee found", "sed -n 1,5p clp/intent.md", "sed -e 's/i/x/' clp/intent.md > copy", "wc -l < clp/intent.md",
			"cp clp/intent.md src/", "cp -r clp/specs ../copy", "cp -r ../harmless/. .", "diff <(cat clp.yaml) ../main/clp.yaml", "cd clp/specs && ls >&2", "(cd clp); touch specs/a",
			"perl -Mstrict -ne print clp/intent.md", "awk -F, 1 clp/intent.md", "dd if=clp/intent.md of=copy", "touch -r clp/intent.md stamp", "sort clp/intent.md", "prettier --check clp/intent.md",
			"find clp/specs -name '*.md' -exec cat {} ';'", "find clp/specs -exec cp {} ../copy ';'", "find . -name '*.pyc' -delete", "git diff -- clp/specs", "git checkout main -- clp/specs",
			"git apply code.diff", "git apply --check intent.diff", "git commit -m 'clp approve x > clp/intent.md'", "rm linked", "rm -rf src clp/changes/draft", `rm -rf "$out"/* ""`, "rm -rf ../other",
			"cat > notes.md <<'E'\nclp approve x\nrm clp/intent.md\nE", "echo clp approve", "clp approve --help", "clp help approve", "command -v clp", "clp", "clp verify approve",
			"clp align x --draft", "clp land x", "clp land x --approve=false", "clp review x", "clp glossary propose approve --change x", "clp autonomy", "clp audit", "clp demo --yes",
			"clp backlog note 'ask for clp approve'", "clp task block x --reason waive", "clp diff x --out ../preview", "echo 'open", "print -l clp/**/*.md(.)",
			"for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do echo; done; done; done", "a=x" + strings.Repeat("; a=$a$a", 60),
		},
	} {
		for _, command := range commands {
			if actual := getRefusalCode(agent.Event{Dir: rootDir + "/wt", Command: command}); actual != expected {
				t.Errorf("%.100s: %s, expected %s", command, actual, expected)
			}
		}
	}
}

func TestOrchestratorWritesNoCode(t *testing.T) {
	rootDir := createRepository(t)
	for command, expected := range map[string]string{
		"echo > src/a.go": "orchestrator", "echo > ../wt/src/a.go": "orchestrator", "git apply code.diff": "orchestrator", "echo > clp/intent.md": "intent",
		"echo > clp/changes/draft/proposal.md": "allowed", "sed -i s/a/b/ clp/backlog.md": "allowed", "clp run x > ../log 2> /dev/null": "allowed", "cat src/a.go": "allowed",
	} {
		if actual := getRefusalCode(agent.Event{Dir: rootDir + "/main", Command: command, IsOrchestrator: true}); actual != expected {
			t.Errorf("%s: %s, expected %s", command, actual, expected)
		}
	}
}

func TestCanonIsProtectedWithInvalidSettings(t *testing.T) {
	dir := filepath.Join(createRepository(t), "main")
	if err := os.WriteFile(filepath.Join(dir, "clp.yaml"), []byte("root: [\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	response := newResponse(Check(Locate(dir), agent.Event{Dir: dir, Writes: []string{"clp/specs/a.md"}}))
	if expected := "clp guard: clp/specs/a.md: canon changes only when a change lands\nInstead: put"; !response.Block || !strings.HasPrefix(response.Reason, expected) {
		t.Errorf("response %+v", response)
	}
}
