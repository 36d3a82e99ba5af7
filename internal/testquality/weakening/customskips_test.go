package weakening_test

import "testing"

func TestCustomSkips(t *testing.T) {
	checkEdits(t, "test_net.py", `@pytest.mark.skipif(IS_WINDOWS, reason="paths")
def test_resolve():
    assert resolve("a") == 1

if have_gevent:
    class TestGreen(Green, ResolverTestMixin):
        loop = None
`,
		newEdit("another platform", skipped, "IS_WINDOWS", "IS_MACOS"),
		newEdit("the same platform", "", "IS_WINDOWS", `sys.platform == "win32"`),
		newEdit("marker", skipped, "def test_resolve", "@pytest.mark.crdb_skip\ndef test_resolve"),
		newEdit("plain marker", "", "def test_resolve", "@pytest.mark.asyncio\ndef test_resolve"),
		newEdit("warnings ignored", "error-swallowed", "def test_resolve", "@pytest.mark.filterwarnings('ignore')\ndef test_resolve"),
		newEdit("warnings as errors", "", "def test_resolve", "@pytest.mark.filterwarnings('error')\ndef test_resolve"),
		newEdit("class disabled", skipped, "have_gevent", "False"),
	)
	checkEdits(t, "src/test/kotlin/PoolTest.kt", "class PoolTest {\n  @Test\n  fun size() {\n    assertEquals(10, pool.size)\n  }\n}\n",
		newEdit("wrapper", skipped, "size() {", "size() = noJs {"),
		newEdit("other wrapper", "", "size() {", "size() = runTest {"),
	)
	checkEdits(t, "tests/options.rs", "test!(IPv4 ttl, set_ttl(40));\n\n#[cfg(unix)]\n#[test]\nfn rate() {\n    assert_eq!(rate(1), half());\n}\n",
		newEdit("macro under cfg", "build-constraint", "test!", "#[cfg(not(windows))]\ntest!"),
		newEdit("one system of several", "build-constraint", "unix", `target_os = "linux"`),
		newEdit("approximate helper", "assertion-loosened", "assert_eq!(rate(1), half())", "assert!(almost_eq(rate(1), half()))"),
	)
}

func TestPartialSkipHidesNoOtherWeakening(t *testing.T) {
	checkEdits(t, "test_net.py", "@pytest.mark.parametrize('n', [1, pytest.param(2, marks=pytest.mark.skip)])\ndef test_size(n):\n    assert size(n) == n\n",
		newEdit("one row is skipped", "assertion-loosened", "== n", ">= 0"),
	)
	checkEdits(t, "tests/options.rs", "test!(#[ignore] mark, 1);\n#[test]\nfn size() {\n    assert_eq!(size(), 1);\n}\n",
		newEdit("a macro's test is skipped", "skip-added", "#[test]", "#[test]\n#[ignore]"),
	)
}

func TestStepConditions(t *testing.T) {
	const flagged, step = "runner-setting", "      - run: cargo test"
	checkEdits(t, ".github/workflows/ci.yml", "jobs:\n  ci:\n    strategy:\n      matrix:\n        os: [linux, macos]\n    steps:\n      - run: cargo fmt\n"+step+"\n",
		newEdit("step", flagged, step, step+"\n        if: matrix.os != 'macos'"),
		newEdit("job", flagged, "    steps:", "    if: false\n    steps:"),
		newEdit("shell", flagged, "cargo test", "if [ $OS = linux ]; then cargo test; fi"),
		newEdit("lint step", "", "cargo fmt", "cargo fmt\n        if: matrix.os == 'linux'"),
		newEdit("event", "", step, step+"\n        if: github.event_name == 'push'"),
		newEdit("with a new platform", "", "macos", "macos, wasi, redox", step, step+"\n        if: matrix.os != 'wasi'"),
	)
	checkEdits(t, "requirements-test.txt", "gevent\nuvloop; os_name != 'nt'\n",
		newEdit("marker", flagged, "gevent", "gevent; python_version < '3.11'"),
		newEdit("marker removed", "", "; os_name != 'nt'", ""),
		newEdit("new package", "", "gevent", "gevent\ntomli; python_version < '3.11'"),
	)
	checkEdits(t, "requirements.txt", "gevent\n", newEdit("not for tests", "", "gevent", "gevent; python_version < '3.11'"))
}

func TestGuardsAndExits(t *testing.T) {
	checkEdits(t, "test_net.py", "def test_get():\n    assert get() == 1\n",
		newEdit("platform in the name", skipped, "def", "@case_no_pypy\ndef"),
		newEdit("other name", "", "def", "@no_type_check\ndef"),
	)
	checkEdits(t, "test_net.py", "@quiet\ndef test_get():\n    assert get() == 1\n", newEdit("a decorator gains a qualifier", "", "@quiet", "@tools.quiet"))
	checkEdits(t, "net.test.js", "test('get', () => {\n  assert.equal(get(), 1)\n})\n",
		newEdit("false", "early-return", "  assert", "  return false\n  assert"),
		newEdit("any value on one platform", "early-return", "  assert", "  if (isWindows) return console.log('later')\n  assert"),
		newEdit("in a callback", "", "  assert", "  on(() => { return false })\n  assert"),
	)
	const entry, method = "func Test(t *testing.T) { TestingT(t) }", "func (s *Net) TestGet"
	checkEdits(t, "net_test.go", "package net\n\n"+entry+"\n\n"+method+"(c *C) {\n\tc.Assert(get(), Equals, 1)\n}\n",
		newEdit("suite skipped", skipped, method, "func (s *Net) SetUpSuite(c *C) { c.Skip(\"later\") }\n\n"+method),
		newEdit("new suite skipped", "", method, "func (s *Disk) SetUpSuite(c *C) { c.Skip(\"later\") }\n\n"+method),
		newEdit("any receiver", skipped, "\tc.Assert", "\tdb.Skipf(\"later\")\n\tc.Assert"),
		newEdit("entry point deleted", "test-deleted", entry, ""),
	)
	const systems = `any(target_os = "ios", target_os = "macos")`
	checkEdits(t, "tests/io.rs", "#[cfg("+systems+")]\n#[test]\nfn reads() {\n    assert_eq!(read(), 1);\n}\n",
		newEdit("alias", "", systems, "apple"),
		newEdit("one system", "build-constraint", systems, `target_os = "ios"`),
	)
	checkEdits(t, "ci.sh", "mvn install\n",
		newEdit("tests skipped", "runner-setting", "install", "install -DskipTests"),
		newEdit("one more command", "", "install", "install\nmvn deploy -DskipTests"),
	)
	checkEdits(t, "pom.xml", "<excludes>\n</excludes>\n", newEdit("no test", "", "\n", "\n  <exclude>NOTICE</exclude>\n"))
}
