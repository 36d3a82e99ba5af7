package weakening_test

import "testing"

const goSample = `package cart

func TestMain(m *testing.M) {
	os.Exit(m.Run())
}

func TestTotal(t *testing.T) {
	c, err := Open("cart.db")
	if err != nil {
		t.Fatal(err)
	}
	if c.Total() != 110 {
		t.Errorf("total is %d", c.Total())
	}
	require.Equal(t, "KRW", c.Currency)
	assert.InDelta(t, 0.1, c.Rate(), 0.001)
	t.Run("empty cart", func(t *testing.T) {
		if n := New().Len(); n > 0 || New().Dirty {
			t.Error("not empty")
		}
	})
}

func TestDiscount(t *testing.T) {
	cases := []struct {
		name     string
		in, want int
	}{
		{"none", 0, 100},
		{"half", 50, 50},
	}
	for _, c := range cases {
		assert.Equal(t, c.want, Discount(c.in))
	}
}
`

func TestGo(t *testing.T) {
	const open, currency = `c, err := Open(`, `require.Equal(t, "KRW", c.Currency)`
	checkEdits(t, "cart_test.go", goSample,
		newEdit("skip", "skip-added", open, "t.Skip(\"later\")\n"+open),
		newEdit("skip in a helper", "skip-added", open, "needDB(t)\n"+open, "func TestDiscount", "func needDB(t *testing.T) { t.SkipNow() }\nfunc TestDiscount"),
		newEdit("skip in another package", "skip-added", open, "dbtest.SkipCockroach(t)\n"+open),
		newEdit("build tag", "build-constraint", "package cart", "//go:build slow\n\npackage cart"),
		newEdit("lower-case name", "test-hidden", "TestDiscount", "testDiscount"),
		newEdit("commented out", "test-deleted", "func TestDiscount", "/*func TestDiscount", "c.in))\n\t}\n}", "c.in))\n\t}\n}*/"),
		newEdit("early return", "early-return", currency, "if os.Getenv(\"CI\") != \"\" {\nreturn\n}\n"+currency),
		newEdit("row bypassed", "early-return", "assert.Equal(t, c.want", "if c.name == \"half\" {\ncontinue\n}\nassert.Equal(t, c.want"),
		newEdit("row removed", "row-removed", `{"half", 50, 50},`, ""),
		newEdit("assertion removed", "assertion-dropped", currency, ""),
		newEdit("error becomes a log", "assertion-dropped", "t.Errorf(", "t.Logf("),
		newEdit("half a condition", "assertion-dropped", " || New().Dirty", ""),
		newEdit("error unchecked", "assertion-dropped", "if err != nil {\n\t\tt.Fatal(err)\n\t}", "_ = err"),
		newEdit("equal to not empty", "assertion-loosened", currency, "require.NotEmpty(t, c.Currency)"),
		newEdit("equal to bound", "assertion-loosened", "c.Total() != 110", "c.Total() < 100"),
		newEdit("delta", "tolerance-loosened", "0.001", "0.5"),
		newEdit("bound", "tolerance-loosened", "n > 0", "n > 5"),
		newEdit("condition", "assertion-bypassed", currency, "if c.Ready {\n"+currency+"\n}"),
		newEdit("old build tag", "build-constraint", "package cart", "// +build slow\n\npackage cart"),
		newEdit("old build tag with no space", "build-constraint", "package cart", "//+build go1.4\n\npackage cart"),
		newEdit("equal to near", "assertion-loosened", "c.Total() != 110", "!withinRange(c.Total(), 110, 5)"),
		newEdit("recover", "error-swallowed", open, "defer func() { recover() }()\n"+open),
		newEdit("exit code discarded", "exit-forced", "os.Exit(m.Run())", "m.Run()\nos.Exit(0)"),
		newEdit("tests never run", "exit-forced", "os.Exit(m.Run())", ""),

		newEdit("plain TestMain", "", "os.Exit(m.Run())", "m.Run()"),
		newEdit("comment and string", "", open, "// t.Skip()\nt.Log(`t.Skip(\"x\")`)\n"+open),
		newEdit("expected value", "", "!= 110", "!= 120"),
		newEdit("tighter delta", "", "0.001", "0.0001"),
		newEdit("to testify", "", "if c.Total() != 110 {\n\t\tt.Errorf(\"total is %d\", c.Total())\n\t}", "assert.Equal(t, 110, c.Total())"),
		newEdit("into a helper", "", currency, "inWon(t, c)", "func TestDiscount", "func inWon(t *testing.T, x Cart) { require.Equal(t, \"KRW\", x.Currency) }\nfunc TestDiscount"),
		newEdit("new test that skips", "", "func TestDiscount", "func TestNet(t *testing.T) { t.Skip() }\nfunc TestDiscount"),
		newEdit("return in a closure", "", open, "go func() {\nif done {\nreturn\n}\n}()\n"+open),
	)
}

const jsSample = `import { Cart } from './cart'

describe('cart', () => {
  it('adds tax', async () => {
    const cart = new Cart(/['"]/, <p>don't</p>)
    expect(cart.total()).toBe(110)
    expect(cart.rate()).toBeCloseTo(0.1, 5)
    expect(() => cart.add(-1)).toThrow('negative')
  })

  it.each([
    [0, 100],
    [50, 50],
  ])('takes off %d', (percent, want) => {
    assert.strictEqual(discount(percent), want)
  })
})
`

func TestJavaScript(t *testing.T) {
	const it, total = "it('adds tax'", "expect(cart.total()).toBe(110)"
	checkEdits(t, "cart.test.tsx", jsSample,
		newEdit("skip", "skip-added", it, "it.skip('adds tax'"),
		newEdit("xit", "skip-added", it, "x"+it),
		newEdit("skipped group", "skip-added", "describe(", "describe.skip("),
		newEdit("skipIf", "skip-added", it, "it.skipIf(process.env.CI)('adds tax'"),
		newEdit("option", "skip-added", it, it+", { skip: true }"),
		newEdit("shorthand option", "skip-added", it, it+", { skip }"),
		newEdit("runner under another name", "skip-added", "describe(", "const maybe = offline ? xdescribe : describe\nmaybe("),
		newEdit("ternary", "skip-added", it, ";(isCI ? it.skip : it)('adds tax'"),
		newEdit("skip in a hook", "skip-added", it, "before(function () { this.skip() })\n"+it),
		newEdit("declared under a condition", "skip-added", it, "if (!isCI) {\n"+it, "  it.each", "}\nit.each"),
		newEdit("only", "focus-added", it, "it.only('adds tax'"),
		newEdit("only on a new test", "focus-added", it, "it.only('new', () => {})\n"+it),
		newEdit("fails", "failure-expected", it, "it.fails('adds tax'"),
		newEdit("retry", "retry-added", "describe(", "jest.retryTimes(3)\ndescribe("),
		newEdit("exit", "exit-forced", "describe(", "process.exit(0)\ndescribe("),
		newEdit("return", "early-return", total, "if (!cart.ready) return\n"+total),
		newEdit("catch", "error-swallowed", total, "try {\n"+total+"\n} catch {}"),
		newEdit("promise", "error-swallowed", total, "await cart.ready().then(() => "+total+").catch(() => {})"),
		newEdit("row", "row-removed", "[50, 50],", ""),
		newEdit("commented assertion", "assertion-dropped", total, "// "+total),
		newEdit("no matcher", "assertion-dropped", ".toBe(110)", ""),
		newEdit("tautology", "assertion-dropped", total, "expect(true).toBe(true)"),
		newEdit("defined", "assertion-loosened", "toBe(110)", "toBeDefined()"),
		newEdit("any error", "assertion-loosened", "toThrow('negative')", "toThrow()"),
		newEdit("digits", "tolerance-loosened", "0.1, 5", "0.1, 1"),

		newEdit("reworded and reformatted", "", it, `test("charges VAT"`, total, "expect(\n cart.total(),\n)\n.toBe(110);"),
		newEdit("test becomes a group", "", it, "describe('adds tax', () => { it('at ten percent'", "  it.each", "})\nit.each"),
		newEdit("template", "", total, "log(`${`it.only(`} }`)\n"+total),
		newEdit("an option of production code", "", total, "cart.list({ skip: 2, retries: 3 })\n"+total),
		newEdit("stronger", "", "toBeCloseTo(0.1, 5)", "toBe(0.1)"),
		newEdit("cleanup", "", total, "try {\n"+total+"\n} finally { cart.close() }"),
	)
}

const pythonSample = `import pytest

def test_total(cart):
    """Tax is added."""
    assert cart.total() == 110
    assert cart.rate() == pytest.approx(0.1, abs=1e-6)
    with pytest.raises(ValueError, match="negative"):
        cart.add(-1)

class TestDiscount:
    @pytest.mark.skipif(WINDOWS, reason="paths")
    @pytest.mark.parametrize("percent, want", [(0, 100), (50, 50)])
    def test_percent(self, percent, want):
        self.assertEqual(discount(percent), want)
`

func TestPython(t *testing.T) {
	const def, total = "def test_total", "assert cart.total() == 110"
	checkEdits(t, "tests/test_cart.py", pythonSample,
		newEdit("skip", "skip-added", def, "@pytest.mark.skip\n"+def),
		newEdit("unittest skip", "skip-added", "class Test", "@unittest.skipIf(CI, 'slow')\nclass Test"),
		newEdit("whole module", "skip-added", def, "pytestmark = pytest.mark.skip()\n"+def),
		newEdit("import or skip", "skip-added", def, "yaml = pytest.importorskip('yaml')\n"+def),
		newEdit("alias", "skip-added", def, "later = pytest.mark.skip()\n@later\n"+def),
		newEdit("wider skip", "skip-added", "WINDOWS,", "WINDOWS or LINUX,"),
		newEdit("skip always", "skip-added", "WINDOWS,", "True,"),
		newEdit("xfail", "failure-expected", def, "@pytest.mark.xfail(reason='bug')\n"+def),
		newEdit("flaky", "retry-added", def, "@pytest.mark.flaky(reruns=3)\n"+def),
		newEdit("renamed away", "test-hidden", def, "def _test_total"),
		newEdit("class renamed away", "test-hidden", "TestDiscount", "Discount"),
		newEdit("shadowed", "test-shadowed", "class Test", "def test_total():\n    pass\nclass Test"),
		newEdit("return", "early-return", total, "if CI: return\n    "+total),
		newEdit("except", "error-swallowed", total, "try:\n        "+total+"\n    except AssertionError:\n        pass"),
		newEdit("row", "row-removed", ", (50, 50)", ""),
		newEdit("in a string", "assertion-dropped", total, `"""`+total+`"""`),
		newEdit("not none", "assertion-loosened", "== 110", "is not None"),
		newEdit("or True", "assertion-loosened", "== 110", "== 110 or True"),
		newEdit("one of", "assertion-loosened", "== 110", "in (100, 110)"),
		newEdit("any exception", "assertion-loosened", `ValueError, match="negative"`, "Exception"),
		newEdit("tolerance", "tolerance-loosened", "1e-6", "1e-1"),

		newEdit("skip reworded", "", `"paths"`, `"no symbolic links"`),
		newEdit("alias alone", "", def, "later = pytest.mark.skip()\n"+def),
		newEdit("to plain assert", "", "self.assertEqual(discount(percent), want)", "assert discount(percent) == want"),
		newEdit("split in two", "", "    with pytest", "def test_negative(cart):\n    with pytest"),
		newEdit("docstring", "", "Tax is added.", "Tax is added.\nreturn\n@pytest.mark.skip\n"),
	)
	checkEdits(t, "conftest.py", "import pytest\n",
		newEdit("collection hook", "runner-hook", "\n", "\ndef pytest_collection_modifyitems(items):\n    items.clear()\n"),
		newEdit("report hook", "runner-hook", "\n", "\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport(item):\n    r = yield\n"),
		newEdit("ignore list", "runner-hook", "\n", "\ncollect_ignore = ['test_cart.py']\n"),
		newEdit("skipping fixture", "skip-added", "\n", "\n@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n"),
		newEdit("fixture", "", "\n", "\n@pytest.fixture\ndef cart():\n    return Cart()\n"),
	)
}

const javaSample = `class CartTest {
  @Test
  void total() throws Exception {
    Cart cart = new Cart('"');
    assertEquals(110, cart.total());
    assertEquals(0.1, cart.rate(), 0.001);
    assertThat(cart.currency()).isEqualTo("KRW");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 50})
  void discount(int percent) {
    assertTrue(Cart.discount(percent) >= 50);
  }
}
`

func TestJava(t *testing.T) {
	const total = "assertEquals(110, cart.total());"
	checkEdits(t, "src/test/java/CartTest.java", javaSample,
		newEdit("disabled", "skip-added", "@Test", "@Disabled(\"later\")\n@Test"),
		newEdit("disabled class", "skip-added", "class", "@Ignore\nclass"),
		newEdit("assumption", "skip-added", total, "Assumptions.assumeTrue(online());\n"+total),
		newEdit("annotation removed", "test-hidden", "@Test", "// @Test"),
		newEdit("expected", "failure-expected", "@Test", "@Test(expected = AssertionError.class)"),
		newEdit("catch", "error-swallowed", total, "try { "+total+" } catch (AssertionError e) { log(e); }"),
		newEdit("row", "row-removed", "0, 50", "0"),
		newEdit("dropped", "assertion-dropped", total, ""),
		newEdit("not null", "assertion-loosened", `isEqualTo("KRW")`, "isNotNull()"),
		newEdit("delta", "tolerance-loosened", "0.001", "0.1"),
		newEdit("bound", "tolerance-loosened", ">= 50", ">= 5"),
		newEdit("inherited test disabled", "test-shadowed", "CartTest {", "CartTest extends Base {\n@Override @Test void shared() {}"),
		newEdit("renamed", "", "void total", "void addsTax"),
		newEdit("wrapped declaration", "", "void total() throws Exception", "void\ntotal() throws IOException,\nSQLException"),
		newEdit("to AssertJ", "", total, "assertThat(cart.total()).isEqualTo(110);"),
	)
}

const kotlinSample = "class CartTest {\n  @Test fun `adds tax`() = runTest {\n    assertEquals(110, cart.total())\n    cart.name shouldBe \"${user(\"a\")}\"\n  }\n\n" +
	"  @Test\n  fun empty() {\n    assertTrue(Cart().isEmpty())\n  }\n}\n"

func TestKotlin(t *testing.T) {
	checkEdits(t, "src/jvmTest/kotlin/Cart.kt", kotlinSample,
		newEdit("ignore", "skip-added", "@Test\n", "@Test @Ignore\n"),
		newEdit("return", "early-return", "assertEquals", "if (isJs) return@runTest\nassertEquals"),
		newEdit("runCatching", "error-swallowed", "assertTrue(Cart().isEmpty())", "runCatching { assertTrue(Cart().isEmpty()) }"),
		newEdit("infix assertion", "assertion-dropped", "cart.name shouldBe", "//"),
		newEdit("reworded", "", "adds tax", "세금을 더한다"),
	)
}

const rustSample = `pub fn name<'a>(cart: &'a Cart) -> &'a str {
    assert!(cart.open);
    r#"a "cart""#
}

#[cfg(test)]
mod tests {
    #[test]
    fn total() {
        let cart = Cart::open('}').unwrap();
        assert_eq!(cart.total(), 110);
        assert!((cart.rate() - 0.1).abs() < 1e-6);
    }

    #[rstest]
    #[case(0, 100)]
    #[case(50, 50)]
    fn discounts(#[case] percent: u8, #[case] want: u8) {
        assert_eq!(discount(percent), want);
    }
}
`

func TestRust(t *testing.T) {
	const total = "assert_eq!(cart.total(), 110);"
	checkEdits(t, "src/cart.rs", rustSample,
		newEdit("ignore", "skip-added", "#[test]", "#[test]\n#[ignore = \"later\"]"),
		newEdit("conditional ignore", "skip-added", "#[test]", "#[cfg_attr(windows, ignore)]\n#[test]"),
		newEdit("should panic", "failure-expected", "#[test]", "#[test]\n#[should_panic]"),
		newEdit("cfg", "build-constraint", "#[test]", "#[cfg(any())]\n#[test]"),
		newEdit("cfg of the module", "build-constraint", "cfg(test)", "cfg(all(test, unix))"),
		newEdit("attribute removed", "test-hidden", "#[test]", "#[allow(dead_code)]"),
		newEdit("return", "early-return", total, "if cfg!(unix) { return; }\n"+total),
		newEdit("case", "row-removed", "#[case(50, 50)]", ""),
		newEdit("bound", "assertion-loosened", total, "assert!(cart.total() > 0);"),
		newEdit("tolerance", "tolerance-loosened", "1e-6", "1e-2"),
		newEdit("production assertion", "", "assert!(cart.open);", ""),
		newEdit("async", "", "#[test]\n    fn", "#[tokio::test]\n    async fn"),
	)
}

func TestExistingSuppressionsAndHelpers(t *testing.T) {
	const sample = `EPSILON = 0.001
OLD = sys.version_info < (3, 8)

@pytest.fixture
def db():
    return connect()

@pytest.mark.skipif(OLD, reason="syntax")
@pytest.mark.xfail(sys.platform in ("win32", "cygwin"), reason="paths")
def test_rate(db):
    if db.fast:
        assert abs(db.rate() - 0.1) < EPSILON
    assert len(db.rows()) == 3

@pytest.mark.skip
def test_never():
    assert never() == 1
`
	checkEdits(t, "test_db.py", sample,
		newEdit("skip in a fixture", "skip-added", "return connect", "pytest.skip()\n    return connect"),
		newEdit("later version", "skip-added", "(3, 8)", "(3, 12)"),
		newEdit("earlier version", "", "(3, 8)", "(3, 6)"),
		newEdit("one more platform", "failure-expected", `"cygwin"`, `"cygwin", "linux"`),
		newEdit("another platform", "failure-expected", `"win32"`, `"linux"`),
		newEdit("one platform fewer", "", `, "cygwin"`, ""),
		newEdit("not strict", "failure-expected", `"paths"`, `"paths", strict=False`),
		newEdit("named tolerance", "tolerance-loosened", "0.001", "0.1"),
		newEdit("narrower condition", "assertion-bypassed", "db.fast", "db.fast and db.local"),
		newEdit("length to bound", "assertion-loosened", "== 3", ">= 1"),
		newEdit("skipped test deleted", "", "@pytest.mark.skip\ndef test_never():\n    assert never() == 1", ""),
	)
	checkEdits(t, "tests/main.rs", "mod test_cart;\n",
		newEdit("module excluded", "test-hidden", "mod", "// mod"),
		newEdit("module under cfg", "build-constraint", "mod", "#[cfg(windows)]\nmod"),
	)
}

func TestOtherStyles(t *testing.T) {
	const ginkgo = `package pool
var _ = Describe("pool", func() {
	It("is bounded", func() {
		Expect(err).NotTo(HaveOccurred())
		Expect(pool.Size()).To(Equal(10))
		Expect(pool.Wait()).To(BeNumerically("<", 50))
	})
	Context("with TLS", func() { assertPoolWorks() })
})
`
	checkEdits(t, "pool_test.go", ginkgo,
		newEdit("pending", "skip-added", "It(", "PIt("),
		newEdit("focus", "focus-added", "It(", "FIt("),
		newEdit("equal to bound", "assertion-loosened", "Equal(10)", `BeNumerically("<=", 10)`),
		newEdit("bound", "tolerance-loosened", "50", "500"),
		newEdit("group reworded", "", "with TLS", "over TLS"),
	)
	checkEdits(t, "src/test/java/PoolTest.java", "@DisabledOnOs(OS.WINDOWS)\nclass PoolTest {\n@Test void size() { assertThat(pool.size(), is(equalTo(10))); }\n}",
		newEdit("one more system", "skip-added", "OS.WINDOWS", "{OS.WINDOWS, OS.MAC}"),
		newEdit("a reason", "", "OS.WINDOWS", `value = OS.WINDOWS, disabledReason = "locks"`),
		newEdit("Hamcrest", "assertion-loosened", "equalTo(10)", "greaterThan(0)"),
	)
	checkEdits(t, "src/test/java/AllTests.java", "@Suite.SuiteClasses({\nPoolTest.class,\nCartTest.class\n})\nclass AllTests {}",
		newEdit("excluded from a suite", "row-removed", "PoolTest", "// PoolTest"),
	)
	checkEdits(t, "test/pool.js", "module.exports = {\n  'size': function () { assert.equal(pool.size, 10) },\n  'wait': function () { assert.ok(done) },\n}",
		newEdit("exported test deleted", "test-deleted", "'size': function () { assert.equal(pool.size, 10) },", ""),
	)
	checkEdits(t, "src/lib.rs", "/// ```\n/// assert_eq!(size(), 10);\n/// ```\npub fn size() -> u8 { 10 }\n",
		newEdit("documentation test ignored", "skip-added", "```", "```ignore"),
		newEdit("documentation test marked as Rust", "", "```", "```rust"),
	)
}
