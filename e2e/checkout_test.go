//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// The test prints TAP, and runs each command of commands.txt as one test.
const commandProject = `-- clp.yaml --
checks:
  - name: test
    run: sh run-tests.sh
    report: stdout
autonomy: A1
-- run-tests.sh --
count=0 code=0
while read -r command; do
  count=$((count + 1))
  if sh -c "$command" >&2; then echo "ok $count - command $count"; else echo "not ok $count - command $count"; code=1; fi
done <commands.txt
echo "1..$count"; exit $code
-- .gitignore --
.venv
__pycache__
-- src/shop/__init__.py --
TAX = 10
`

// finderInstall has the interface of the import hook that setuptools installs for a package that a .pth line cannot express.
const finderInstall = `cat >"$site/__editable___shop_finder.py" <<END
import importlib.util, sys
MAPPING = {'shop': '$PWD/src/shop'}
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None
sys.meta_path.append(Finder)
END
echo 'import __editable___shop_finder' >"$site/shop.pth"`

func TestEditableInstallImportsTheChange(t *testing.T) {
	const pathInstall = `echo "$PWD/src" >"$site/shop.pth"`
	for name, setup := range map[string]struct{ environment, install, python string }{
		"copied":                  {".venv", pathInstall, ".venv/bin/python -I"},
		"copied finder":           {".venv", finderInstall, ".venv/bin/python -I"},
		"activated":               {"../env", pathInstall, "python"},
		"activated finder":        {"../env", finderInstall, "python"},
		"activated other finder":  {"../env", strings.ReplaceAll(finderInstall, "MAPPING", "PACKAGES"), "python"},
		"activated and own paths": {"../env", pathInstall, "PYTHONPATH=tests python"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := initProject(t, commandProject+"-- commands.txt --\n"+setup.python+" -c 'import shop; assert shop.TAX == 10'\n",
				"/usr/bin/python3 -m venv --without-pip "+setup.environment+"\nsite=$(echo "+setup.environment+"/lib/*/site-packages)\n"+setup.install)
			activate := ". '" + filepath.Join(s.dir, setup.environment, "bin", "activate") + "'\n"
			worktree, _ := s.startChange("tidy", alignRefactoring)
			for _, breakage := range []string{"echo 'TAX = 110' >src/shop/__init__.py", "rm -r src"} {
				worktree.run(activate + breakage + "\nclp verify | grep 'VERIFY: FAIL'")
			}
			worktree.commitEdits("-- src/shop/__init__.py --\nTAX = 5 + 5\n", "")
			s.run(activate + "clp land tidy --approve\ngrep '5 + 5' src/shop/__init__.py")
		})
	}
}

func TestCheckoutsDecryptAndFetchFiles(t *testing.T) {
	s := initProject(t, commandProject+`-- commands.txt --
grep -q plaintext secret.txt
grep -q content large.bin && git diff --quiet HEAD
-- .gitattributes --
secret.txt filter=git-crypt diff=git-crypt
large.bin filter=lfs -text
-- secret.txt --
plaintext
-- large.bin --
content
`, "git init -q -b main\ngit crypt init\ngit lfs install --local")
	worktree, _ := s.startChange("tidy", alignRefactoring)
	worktree.commitEdits("-- src/shop/__init__.py --\nTAX = 5 + 5\n", "")
	s.run("clp land tidy --approve\ngrep '5 + 5' src/shop/__init__.py")
}
