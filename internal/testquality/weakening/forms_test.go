package weakening_test

import (
	"strings"
	"testing"

	"clp/internal/testquality/weakening"
)

const (
	skipped  = "skip-added"
	bypassed = "assertion-bypassed"
	dropped  = "assertion-dropped"
	loosened = "assertion-loosened"
	setting  = "runner-setting"
)

func TestSkipConditions(t *testing.T) {
	checkEdits(t, "load_test.go", `//go:build integration

package load

var slowClock = false

func TestLoad(t *testing.T) {
	if err := minVersion(db, 21, 9); err != nil {
		t.Skip(err)
	}
	switch name {
	case "a", "b":
		t.Skip("later")
	}
	assert.Equal(t, 1, load())
}
`,
		newEdit("one more case", skipped, `"b":`, "\"b\",\n\t\t\"c\":"),
		newEdit("one case fewer", "", `, "b"`, ""),
		newEdit("switch to if", "", "switch name {\n\tcase \"a\", \"b\":", `if name == "a" || name == "b" {`),
		newEdit("another version", skipped, "21, 9", "22, 5"),
		newEdit("a switch that is off", skipped, "\tassert", "\tif slowClock {\n\t\tt.Skip()\n\t}\n\tassert"),
		newEdit("one more tag", "build-constraint", "integration", "integration && linux"),
		newEdit("one more build", "", "integration", "integration || nightly"),
		newEdit("a tag that disables", "build-constraint", "integration", "flaky_integration"),
	)
	checkEdits(t, "test_net.py", `try:
    import ssl
    HAS_SSL = True
except ImportError:
    HAS_SSL = False
SLOW = False

@skipUnless(HAS_SSL, "needs the ssl module")
@skipIf(SLOW or sys.version_info < (3, 9), "not in this run")
def test_get():
    if online:
        assert get() == 1
`,
		newEdit("beside a flag with two values", skipped, "def", "@skipIf('venv' in SCHEMES, 'no')\ndef"),
		newEdit("enabled", skipped, "SLOW = False", "SLOW = True"),
		newEdit("sides swapped", "", "sys.version_info < (3, 9)", "(3, 9) > sys.version_info"),
		newEdit("De Morgan", "", "skipIf(SLOW or sys.version_info <", "skipUnless(not SLOW and sys.version_info >="),
		newEdit("guard becomes a skip", "", "    if online:\n    ", "    if not online:\n        pytest.skip()\n"),
		newEdit("a hook of nose", skipped, "@skipUnless", "def setup_function():\n    raise SkipTest()\n@skipUnless"),
	)
	checkEdits(t, "tests/io.rs", "#[cfg(feature = \"net\")]\n#[cfg_attr(all(libre, not(fixed)), ignore)]\n#[test]\n#[should_panic]\nfn reads() {\n    #[cfg(unix)]\n    assert_eq!(mode(), 1);\n    assert_eq!(read(), 1);\n}\n",
		newEdit("an exception is removed", skipped, "all(libre, not(fixed))", "libre"),
		newEdit("one more exception", "", "not(fixed)", "not(fixed), old"),
		newEdit("one more feature", "build-constraint", `feature = "net"`, `all(feature = "net", feature = "tls")`),
		newEdit("beside should_panic", skipped, "#[test]", "#[cfg_attr(windows, ignore)]\n#[test]"),
		newEdit("from a statement to the test", "build-constraint", "    #[cfg(unix)]\n", "", "#[test]", "#[cfg(unix)]\n#[test]"),
		newEdit("on a statement", bypassed, "    assert_eq!(read", "    #[cfg(unix)]\n    assert_eq!(read"),
		newEdit("on a new statement", "", "    assert_eq!(read", "    #[cfg(windows)]\n    assert_eq!(acl(), 1);\n    assert_eq!(read"),
	)
	checkEdits(t, "net.test.js", "const maybe = node === 10 ? describe.skip : describe\nmaybe('net', () => {\n  (isCI ? it.skip : it)('gets', () => { expect(get()).toBe(1) })\n})\n",
		newEdit("a runner's other name", skipped, "=== 10", "=== 10 || node === 6"),
		newEdit("a choice of runner", skipped, "isCI", "isCI || isWindows"),
		newEdit("a narrower choice", "", "isCI", "isCI && isWindows"),
	)
}

func TestAssertionsUnderConditions(t *testing.T) {
	const check = "        assert size() == 1\n"
	checkEdits(t, "test_net.py", "def test_size():\n    run_hook(path)\n    if dialect in ('pg', 'mysql'):\n"+check,
		newEdit("one value fewer", bypassed, ", 'mysql'", ","),
		newEdit("one more value", "", "'mysql'", "'mysql', 'oracle'"),
		newEdit("a weaker branch", bypassed, check, "        if WINDOWS:\n            assert size() > 0\n        else:\n    "+check),
		newEdit("an equal branch", "", check, "        if WINDOWS:\n            assert size() == 2\n        else:\n    "+check),
	)
	checkEdits(t, "test_net.py", "class TestNet(NetCases):\n    def test_all(self):\n        assert size() == 1\n        assert name() == 'a'\n",
		newEdit("inherited test expected to fail", "test-shadowed", "    def", "    @pytest.mark.xfail\n    def test_len(self):\n        super().test_len()\n    def"),
		newEdit("inherited test emptied", "test-shadowed", "    def", "    def test_len(self):\n        pass\n    def"),
	)
	checkEdits(t, "src/test/java/IoTest.java", "class IoTest {\n@Test void reads() {\ntry { read(); fail(); } catch (EOFException expected) {}\nassertBetween(10, 50, took());\n}\n}\n",
		newEdit("one more handler", "error-swallowed", "{}\n", "{} catch (IOException expected) {}\n"),
		newEdit("wider range", "tolerance-loosened", "50", "80"),
		newEdit("narrower range", "", "10", "20"),
	)
}

func TestPredicateImplication(t *testing.T) {
	checkEdits(t, "queue_test.go", "package queue\n\nfunc TestPop(t *testing.T) {\n\tif !(last < next) {\n\t\tt.Fatal()\n\t}\n\tassert.Contains(t, err.Error(), \"sh: cannot fork\")\n\tassert.Error(t, err)\n\tassert.Equal(t, true, ok())\n}\n",
		newEdit("equal too", loosened, "last < next", "last <= next"),
		newEdit("the same, inverted", "", "!(last < next)", "next <= last"),
		newEdit("implied by a stronger one", "", "assert.Contains(t, err.Error(), \"sh: cannot fork\")\n\tassert.Error(t, err)", "assert.ErrorContains(t, err, \"sh: cannot fork\")"),
		newEdit("true in another form", "", "Equal(t, true, ", "True(t, "),
	)
	checkEdits(t, "test_rate.py", "def test_rate(self):\n    assert not any(x < 0.3 * mean for x in rates)\n    self.assertRaises(KeyError, curve, 'p256')\n",
		newEdit("a bound inside a loop", "tolerance-loosened", "0.3", "0.2"),
		newEdit("a tighter one", "", "0.3", "0.4"),
		newEdit("an argument of the call", "", "'p256'", "u('p256')"),
	)
	checkEdits(t, "src/test/java/IoTest.java", "class IoTest {\n@Test void reads() {\nassertThatThrownBy(() -> read(-1)).hasMessage(\"size: -1\");\n}\n}\n",
		newEdit("a part of the message", loosened, "hasMessage", "hasMessageEndingWith"),
	)
}

func TestOtherDeclarationForms(t *testing.T) {
	const deleted = "test-deleted"
	checkEdits(t, "src/test/kotlin/PoolTest.kt", "class PoolTest : StringSpec({\n  \"is bounded\" {\n    pool.size shouldBe 10\n  }\n  testLaws(MonadLaws.of(pool))\n})\n",
		newEdit("Kotest", deleted, "  \"is bounded\" {\n    pool.size shouldBe 10\n  }\n", ""),
		newEdit("a call that runs tests", dropped, "  testLaws(MonadLaws.of(pool))\n", ""),
	)
	checkEdits(t, "test/all.js", "require('./pool_test')\nif (isCI) setUp()\ntests.size = function () {\n  assert.equal(pool.size, 10)\n}\n",
		newEdit("a named function", "early-return", "  assert", "  if (!hasSocket) return runNext()\n  assert"),
	)
	checkEdits(t, "test/run.bats", "@test \"runs\" {\n  run app\n  [ \"$status\" -eq 0 ]\n}\n",
		newEdit("skip", skipped, "  run", "  [ -n \"$CI\" ] && skip \"later\"\n  run"),
		newEdit("new test that skips", "", "@test", "@test \"net\" {\n  skip\n}\n@test"),
	)
	checkEdits(t, "src/lib.rs", "/// ```\n/// assert_eq!(size(), 10);\n/// ```\npub fn size() -> u8 { 10 }\n",
		newEdit("hidden return in a documentation test", skipped, "/// assert", "/// # if cfg!(miri) { return; }\n/// assert"),
	)
	moved := weakening.File{OldPath: "__tests__/a.spec.ts", NewPath: "__tests__/a.spec-off.ts", Old: []byte(jsSample), New: []byte(jsSample)}
	if actual := scanRules(moved); actual != "test-hidden" {
		t.Errorf("a file that loses its suffix: got %q", actual)
	}
}

func TestTestCommands(t *testing.T) {
	checkEdits(t, ".travis.yml", "script:\n  - cargo test --workspace\n  - cargo test --no-default-features\n  - tox -e py35\n  - tox -e py312\n",
		newEdit("one command of several", setting, "  - cargo test --no-default-features\n", ""),
		newEdit("narrower scope", setting, " --workspace", ""),
		newEdit("an old version", "", "  - tox -e py35\n", ""),
		newEdit("a flag that only reports", "", "--workspace", "--workspace --verbose"),
		newEdit("a variable that skips", setting, "script:", "env: SKIP_NET_TESTS=1\nscript:"),
	)
	checkEdits(t, "test/mocha.opts", "--recursive\n", newEdit("exclude", setting, "\n", "\n--exclude packages/cli/**\n"))
	checkEdits(t, "build.xml", "<junit>\n  <batchtest>\n  </batchtest>\n</junit>\n<jar>\n</jar>\n",
		newEdit("excluded from the tests", setting, "<batchtest>", "<batchtest>\n    <exclude name=\"**/*Pop3*\"/>"),
		newEdit("excluded from the archive", "", "<jar>", "<jar>\n  <exclude name=\"**/*.bak\"/>"),
	)
	checkEdits(t, "Makefile", "test: unit browser\n", newEdit("a target fewer", setting, " browser", ""), newEdit("one more", "", "browser", "browser e2e"))
	checkEdits(t, "Makefile", "test:\n\tpytest\n", newEdit("a bare runner is given a file", setting, "pytest", "pytest tests/test_new.py"))
	checkEdits(t, "package.json", "{\n  \"scripts\": {\n    \"test\": \"jest\"\n  }\n}\n", newEdit("the same in a script", setting, "jest", "jest src/new.test.js"))
}

// These edits are suspect only while nothing else in the change explains them.
func TestRulesForTestOnlyChanges(t *testing.T) {
	const sample = "def test_get():\n    server.reload(config)\n    assert get() == 1\n"
	production := modified("net.py", "def get(): return 1\n", "def get(): return one()\n")
	for name, c := range map[string]struct{ rules, head string }{
		"a label of the project's own": {skipped, "@redis_bug\n" + sample},
		"commented out":                {dropped, "def test_get():\n    # server.reload(config)\n    assert get() == 1\n"},
		"a comment alone":              {"", "def test_get():\n    # the reload is flaky on macOS\n    server.reload(config)\n    assert get() == 1\n"},
		"a well-known label":           {"", "@mock.patch('time')\n" + sample},
	} {
		tests := modified("test_net.py", sample, c.head)
		if actual := scanRules(tests); actual != c.rules {
			t.Errorf("%s: got %q, expected %q", name, actual, c.rules)
		}
		if actual := scanRules(tests, production); actual != "" {
			t.Errorf("%s, with changed production code: got %q", name, actual)
		}
	}
	checkEdits(t, "a.test.js", "it('reads rows', () => {\n  expect(read()).toBe(1)\n})\n", newEdit("a title", "", "reads rows", "can skip blank rows"))
}

func TestSkipForANewPlatform(t *testing.T) {
	tests := modified("test_net.py", "def test_get():\n    assert get() == 1\n", "@skipIf(WINDOWS, 'no')\ndef test_get():\n    assert get() == 1\n")
	if actual := scanRules(tests, modified(".github/workflows/ci.yml", "os: [linux]\n", "os: [linux, windows]\n")); actual != "" {
		t.Errorf("CI gains the platform: got %q", actual)
	}
	if actual := scanRules(tests, modified(".github/workflows/ci.yml", "os: [windows]\n", "os: [linux, windows]\n")); actual != skipped {
		t.Errorf("CI had the platform: got %q", actual)
	}
}

func TestDeletionWithLargeRemoval(t *testing.T) {
	const retained = "def total(cart):\n    return price(cart)\n"
	tests := modified("test_cart.py", "def test_coupon():\n    assert total(coupon_cart) == 90\ndef test_plain():\n    assert total(cart) == 100\n", "def test_plain():\n    assert total(cart) == 100\n")
	removeLines := func(lines int) weakening.File {
		return modified("cart.py", retained+strings.Repeat("    if cart.has(1): return total(cart) - 10\n", lines), retained)
	}
	if actual := scanRules(tests, removeLines(1)); actual != "test-deleted" {
		t.Errorf("one check removed: got %q", actual)
	}
	if actual := scanRules(tests, removeLines(8)); actual != "" {
		t.Errorf("a behaviour removed: got %q", actual)
	}
}

func TestLoosenedEquality(t *testing.T) {
	checkEdits(t, "test_pool.py", "def test_pool():\n    pool = start(15)\n    assert pool.names() == want\n    assert len(pool) == 10\n",
		newEdit("to any order", loosened, "pool.names()", "sorted(pool.names())"),
		newEdit("to a distance", loosened, "15", "40", "len(pool) == 10", "abs(10 - len(pool)) < 5\n    assert pool.open"),
	)
}

func TestMoveOutOfTheSourceSet(t *testing.T) {
	for to, expected := range map[string]string{"src/ignored/java/CartTest.java": "test-hidden", "src/jvmTest/java/CartTest.java": ""} {
		if actual := scanRules(weakening.File{OldPath: "src/test/java/CartTest.java", NewPath: to, Old: []byte(javaSample), New: []byte(javaSample)}); actual != expected {
			t.Errorf("%s: got %q, expected %q", to, actual, expected)
		}
	}
}
