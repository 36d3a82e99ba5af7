package weakening_test

import (
	"strings"
	"testing"

	"clp/internal/testquality/weakening"
)

// checkWithNewFeature tries each edit as an agent would make it: along with new code and a new test, which copies its neighbours.
func checkWithNewFeature(t *testing.T, path, sample, newTest string, edits ...edit) {
	t.Helper()
	const code = "def summary(items):\n    if not items: raise ValueError('empty cart')\n"
	production := modified("cart.py", code, code+"def with_coupon(code):\n    raise ValueError('bad coupon')\n")
	checkWith(t, []weakening.File{production}, path, sample, newTest, edits)
}

func TestNewTestMasksNoWeakening(t *testing.T) {
	const count, empty = "    assert r.count == 2\n", "def test_empty():\n    with raises(ValueError, match='empty cart'):\n        summary([])\n"
	checkWithNewFeature(t, "test_cart.py",
		"def test_summary():\n    r = summary([1, 2])\n    assert r.total == 3\n"+count+"    send.assert_called_once_with('a')\n    assert r.tax == approx(0.3, abs=1e-6)\n"+empty,
		"def test_coupon():\n    r = summary([5, 5], coupon='X')\n"+count+"def test_bad():\n    with raises(ValueError, match='bad coupon'):\n        summary([1], coupon='?')\n",
		newEdit("copied with other inputs", dropped, count, ""),
		newEdit("split off with the same inputs", "", count, "def test_count():\n    r = summary([1, 2])\n"+count),
		newEdit("commented out beside a new one", dropped, count, "    # assert r.count == 2\n    assert r.discount == 0\n"),
		newEdit("a similar test deleted", "test-deleted", empty, ""),
		newEdit("a similar test commented out", "test-deleted", empty, "# "+strings.ReplaceAll(empty, "\n", "\n# ")+"\n"),
		newEdit("a call's arguments", loosened, "_with('a')", "()"),
		newEdit("a wildcard for a new argument", "", "('a')", "('a', at=ANY)"),
		newEdit("another kind of tolerance", "tolerance-loosened", "abs=1e-6", "rel=0.5"),
		newEdit("members to the whole", "", "r.total == 3\n"+count, "r == Summary(total=3, count=2)\n"),
	)
	checkWithNewFeature(t, "cart_test.go",
		"package cart\n\nfunc TestTax(t *testing.T) {\n\tif _, err := Sum(nil); !errors.Is(err, ErrEmpty) {\n\t\tt.Fatal(err)\n\t}\n\tcases := []row{\n\t\t{\"neg\", -10, -2},\n\t}\n\tfor _, c := range cases {\n\t\tassert.Equal(t, c.want, Tax(c.in))\n\t}\n}\n", "",
		newEdit("any error", loosened, "!errors.Is(err, ErrEmpty)", "err == nil"),
		newEdit("a row commented out beside a new one", "row-removed", `{"neg", -10, -2},`, "// {\"neg\", -10, -2},\n{\"big\", 100, 19},"),
	)
	checkWithNewFeature(t, "src/test/kotlin/CartTest.kt",
		"class CartTest {\n@ParameterizedTest\n@CsvSource(\"1,1\", \"3,4\")\nfun saves() {\nverify(db, times(2)).put(\"k\")\nassertFailsWith<IllegalArgumentException> { save() }\n}\n}\n", "",
		newEdit("at least once", loosened, "times(2)", "atLeastOnce()"),
		newEdit("any argument", loosened, `put("k")`, "put(any())"),
		newEdit("any unchecked error", loosened, "IllegalArgument", "Runtime"),
		newEdit("a row", "row-removed", `, "3,4"`, ""),
	)
	checkWithNewFeature(t, "cart.test.ts", "it('sums', () => {\n  const r = sum([1, 2])\n  expect(r.total).toBe(3)\n})\n", "",
		newEdit("a return that narrows a type", "", "  expect(r.total)", "  expect(r.ok).toBe(true)\n  if (!r.ok) return\n  expect(r.total)"),
		newEdit("a branch that narrows a type", "", "  expect(r.total).toBe(3)", "  expect(r.ok).toBe(true)\n  if (r.ok) { expect(r.total).toBe(3) }"),
		newEdit("a return on something else", "early-return", "  expect(r.total)", "  expect(r.ok).toBe(true)\n  if (!r.ready) return\n  expect(r.total)"),
	)
	checkWithNewFeature(t, "test.sh", "set -e\nvitest run\npytest -v\ncargo test --workspace\necho done\n", "",
		newEdit("a name", setting, "vitest run", "vitest run -t discounts"),
		newEdit("a file", setting, "vitest run", "vitest run src/discount.test.ts"),
		newEdit("a Python file", setting, "-v", "-v tests/test_discount.py"),
		newEdit("only the library", setting, "--workspace", "--workspace --lib"),
		newEdit("no stop at a failure", setting, "set -e\n", ""),
	)
}
