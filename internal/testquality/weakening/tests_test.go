package weakening_test

import (
	"strings"
	"testing"

	"clp/internal/testquality/weakening"
)

// In these files a test asserts exactly if its name contains "yes".
func TestAsserts(t *testing.T) {
	for _, c := range []struct {
		path   string
		count  int
		source string
	}{
		{"a_test.go", 13, `package a
func TestYes(t *testing.T) { if f() != 1 { t.Error() } }
func TestYesOtherName(x *testing.T) { if f() != 1 { x.Errorf("no") } }
func TestYesElsewhere(t *testing.T) { play(t, "a") }
func TestYesParent(t *testing.T) { t.Run("yes", func(t *testing.T) { require.NoError(t, f()) }) }
func TestYesNamedSubtest(t *testing.T) { t.Run(name, sharedCase) }
func TestYesClosure(t *testing.T) {
	play := func() { t.Fatal() }
	t.Run("yes too", func(*testing.T) { play() })
}
func subtests(t *testing.T) { t.Run("yes", func(t *testing.T) { t.Error() }) }
func TestYesHelperWithSubtests(t *testing.T) { subtests(t) }
func TestEmpty(t *testing.T) {}
func TestLogs(t *testing.T) { t.Parallel(); t.Log(f()) }
func TestTautology(t *testing.T) { assert.True(t, true) }`},
		{"a.test.ts", 14, `import { play } from './helpers'
import { cancel } from '../src/order'
const inner = (x) => { assert.ok(x) }
function outer(x) { inner(x) }
it('yes', () => expect(f()).toBe(1))
it('yes, through helpers', () => { outer(1) })
it('yes, imported', async () => { await play('a') })
it('yes, supertest', () => request(app).get('/').expect(200))
it('yes, chai', () => { f().should.equal(1) })
it('yes, by name', sharedCase)
test('yes, handed in', ({ hasStrict }) => { hasStrict(f(), {}) })
it('yes, local test', () => { const test = (n) => expect(n).toBe('1'); test('1') })
it('calls only', () => { cancel(1) })
it('no body')
it.todo('todo')
it.fails('expected failure', () => { expect(f()).toBe(1) })
it('no matcher', () => { expect(f()) })
it('tautology', () => { expect(1).toBe(1); assert.ok(true) })`},
		{"test_a.py", 8, `def test_yes():
    with pytest.raises(ValueError): f()
def test_yes_mock(m):
    m.send.assert_called_once_with(1)
def test_yes_fixture(golden):
    golden(f())
class TestA(Base):
    def test_yes_inherited(self):
        self.round_trip(1)
def test_returns():
    return f() == 1
def test_docstring():
    "assert f()"
def test_tautology():
    assert True
@pytest.mark.xfail
def test_expected_failure():
    assert f()`},
		{"ATest.java", 4, `class ATest {
  @Test void yes() { verify(mock).send(1); }
  @Test(expected = IOException.class) public void yesThrows() { open(); }
  void sends(int n, int m) { assertEquals(n, m); }
  void sends(int n) { sends(n, f()); }
  @Test void yesOverloaded() { sends(1); }
  @Test void calls() { new Order().cancel(); }
}`},
		{"tests/a.rs", 5, `#[test] fn yes() { f().unwrap(); }
#[test] fn yes_result() -> Result<()> { f()?; Ok(()) }
#[test] #[should_panic] fn yes_panics() { f(); }
#[test] #[should_panic] fn expected_failure() { assert_eq!(f(), 1); }
#[test] fn tautology() { assert_eq!(1, 1); }`},
	} {
		tests := weakening.FindTests(c.path, []byte(c.source))
		if len(tests) != c.count {
			t.Errorf("%s: expected %d tests, got %+v", c.path, c.count, tests)
		}
		for _, test := range tests {
			if test.Asserts != strings.Contains(strings.ToLower(test.Name), "yes") {
				t.Errorf("%+v", test)
			}
		}
	}
}
