//go:build e2e

package e2e

import (
	"fmt"
	"testing"
)

// Each script must report the tests that npm test would run, which include one in a subdirectory.
func TestInitReportsTheTestsOfAScript(t *testing.T) {
	for scripts, testCount := range map[string]int{
		`"test": "mocha"`:                                                            1,
		`"test": "mocha --recursive"`:                                                2,
		`"test": "mocha --recursive --watch"`:                                        2,
		`"test": "mocha && npx mocha test/deep"`:                                     2,
		`"test": "npm run unit", "unit": "mocha --recursive -R dot"`:                 2,
		`"pretest": "cp test/a.js test/b.js", "test": "mocha --recursive && echo x"`: 3,
		`"test": "node --test node.test.js && echo x"`:                               1,
		`"test": "node --test --test-reporter=spec node.test.js"`:                    1,
	} {
		t.Run(scripts, func(t *testing.T) {
			t.Parallel()
			s := newShell(t).inDir("shop")
			s.writeFiles(map[string]string{
				"package.json":   `{"scripts": {` + scripts + `}}`,
				"test/a.js":      "it('top', () => {})",
				"test/deep/a.js": "it('deep', () => {})",
				"node.test.js":   "require('node:test').test('node', () => {})",
			})
			s.run("git init -q; mkdir -p node_modules/.bin; ln -s '" + getInstalledProgram(t, "mocha") + "' node_modules/.bin")
			s.run("clp init --run-checks --json", fmt.Sprintf(`"tests": %d,`, testCount))
			s.run("! ls clp-report*")
		})
	}
}
