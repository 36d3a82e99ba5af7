package weakening_test

import (
	"strings"
	"testing"

	"clp/internal/testquality/weakening"
)

// In these sources, a test is an expected failure exactly if its name contains "yes".
func TestFindExpectedFailures(t *testing.T) {
	for path, source := range map[string]string{
		"a.test.ts": `
test.fails('yes', () => { expect(f()).toBe(1) })
it.fails('yes, it', () => { expect(f()).toBe(1) })
test.concurrent.fails('yes, concurrent', async () => { expect(f()).toBe(1) })
test.fails.each([1, 2])('yes %i', (n) => { expect(f()).toBe(n) })
test.failing('yes, Jest', () => { expect(f()).toBe(1) })
test('yes, option', { fails: true }, () => { expect(f()).toBe(1) })
test('yes, node', { expectFailure: true }, () => { assert.ok(f()) })
test('yes, with a reason', { expectFailure: 'not built' }, () => { assert.ok(f()) })
it.expectFailure('yes, shorthand', () => { assert.ok(f()) })
test.fail('yes, Playwright', async () => { expect(f()).toBe(1) })
test('yes, in the body', async () => { test.fail(); expect(f()).toBe(1) })
test.describe('annotated', () => { test.fail(); test('yes, inherited', () => { expect(f()).toBe(1) }) })
describe('options', { fails: true }, () => { it('yes, from the group', () => { expect(f()).toBe(1) }) })
test('yes, no body')
test('yes, options only', { timeout: 5 })
test.todo('yes, todo')
test('plain', () => { expect(f()).toEqual({ fails: true }) })
test('named body', checkTotal)
test('disabled option', { fails: false, expectFailure: false }, () => { assert.fail('test.fails') })
test('one browser', async ({ browserName }) => { test.fail(browserName === 'webkit'); expect(f()).toBe(1) })`,
		"test_a.py": `
@pytest.mark.xfail
def test_yes(): assert f()
@pytest.mark.xfail(reason="not built yet", strict=False)
def test_yes_with_arguments(): assert f()
@pytest.mark.xfail(sys.platform == "win32", reason="paths")
def test_one_platform(): assert f()
def test_plain(): assert f()
class TestA(unittest.TestCase):
    @unittest.expectedFailure
    def test_yes_unittest(self): assert f()`,
		"tests/a.rs": `#[test] #[should_panic] fn rejects() { f(); }`,
	} {
		tests := weakening.FindExpectedFailures(path, []byte(source))
		for _, test := range tests {
			if !strings.Contains(test.Name, "yes") {
				t.Errorf("%s: %q is not an expected failure", path, test.Name)
			}
		}
		if expected := strings.Count(source, "yes"); len(tests) != expected {
			t.Errorf("%s: found %d tests, expected %d: %v", path, len(tests), expected, tests)
		}
	}
}
