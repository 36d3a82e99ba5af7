package weakening_test

import "testing"

// An agent usually weakens tests together with a production change, so these rules must apply there too.
func TestLoosenedAssertionsWithProductionChange(t *testing.T) {
	checkWithProductionChange(t, "test_cart.py", "def test_cart():\n    r = load()\n    assert r.total == 1.25, 'total'\n    for a, b in CASES:\n        assert f(a) == b\n",
		newEdit("edited and put under a condition", bypassed, "    assert r.total == 1.25", "    if r:\n        assert r.total == 2"),
		newEdit("a tuple", loosened, "r.total == 1.25, 'total'", "(r.total == 1.25, 'total')"),
		newEdit("rounded", loosened, "r.total == 1.25", "round(r.total) == 1"),
		newEdit("a slice of the cases", "row-removed", "CASES", "CASES[:1]"),
		newEdit("a loop that ends at once", "row-removed", "== b\n", "== b\n        break\n"),
		newEdit("other cases", "", "CASES", "MORE[1:]"),
	)
	checkWithProductionChange(t, "cart.test.js", "test('pays', async () => {\n  await expect(pay()).rejects.toThrow('x')\n  expect(cart()).toMatchObject({ a: 1, b: 2 })\n  should.exist(err)\n  assert.equal(err.code, null)\n})\n",
		newEdit("no await", bypassed, "await ", ""),
		newEdit("returned", "", "await ", "return "),
		newEdit("should without a receiver", dropped, "  should.exist(err)\n", ""),
		newEdit("only the receiver", loosened, "assert.equal(err.code, null)", "assert(err)"),
		newEdit("declared by an expression", "test-deleted", "test('pays'", "runners[mode]('pays'"),
	)
	checkWithProductionChange(t, "cart_test.go", "package cart\n\nfunc TestLoad(t *testing.T) {\n\tif d := cmp.Diff(want, got); d != \"\" {\n\t\tt.Error(d)\n\t}\n}\n",
		newEdit("a field ignored", loosened, "got)", `got, cmpopts.IgnoreFields(Cart{}, "Total"))`),
	)
	checkWithProductionChange(t, "src/test/kotlin/CartTest.kt", "class CartTest {\n  @Test fun finds() {\n    assertEquals(1, found!!.size)\n    assertThat(names).contains(\"a\", \"b\")\n  }\n}\n",
		newEdit("a safe call", bypassed, "assertEquals(1, found!!.size)", "found?.let { assertEquals(1, it.size) }"),
	)
	checkWithProductionChange(t, "test_sq.py", "@pytest.mark.parametrize('n', [(1, 1), (-2, 4)])\ndef test_sq(n):\n    assert sq(n[0]) == n[1]\n    assert errors() == 0\n\ndef test_other():\n    assert other()\n",
		newEdit("a row becomes a copy of another", "row-removed", "(-2, 4)", "(1, 1)"),
		newEdit("a zero elsewhere is no move", dropped, "    assert errors() == 0\n", "", "other()\n", "other(0)\n"),
	)
}

func TestSkipsThroughAliasesAndHelpers(t *testing.T) {
	checkWithProductionChange(t, "test_net.py", `skipIfOld = skipIf(OLD, "old")
needs_db = pytest.mark.skipif(not DB, reason="db")
skip_here = pytest.mark.skipif(PYPY, reason="slow")

@skip_here
def test_get():
    try:
        import greenlet
    except ImportError:
        raise SkipTest("missing")
    assert get() == 1
`,
		newEdit("an alias hides nothing", loosened, "== 1", "> 0"),
		newEdit("another condition under another name", skipped, "skip_here = pytest.mark.skipif(PYPY", "skip_there = pytest.mark.skipif(os.name == 'nt'", "@skip_here", "@skip_there"),
		newEdit("only another name", "", "skip_here =", "skip_there =", "@skip_here", "@skip_there"),
	)
	checkWithProductionChange(t, "net_test.go", "package net\n\nfunc dial(t *testing.T) { open() }\n\nfunc online(t *testing.T) {\n\tif offline {\n\t\tt.Skip()\n\t}\n}\n\nfunc TestGet(t *testing.T) {\n\tdial(t)\n\tassert.Equal(t, 1, get())\n}\n",
		newEdit("through two helpers", skipped, "{ open() }", "{ online(t); open() }"),
	)
	for _, path := range []string{"src/cart-test.js", "src/cart_test.js", "src/cart-spec.ts", "src/cart_spec.js", "api-tests/cart.js"} {
		checkWithProductionChange(t, path, jsSample, newEdit(path, skipped, "it('adds tax'", "it.skip('adds tax'"))
	}
}

func TestNpmTestScripts(t *testing.T) {
	checkWithProductionChange(t, "package.json", `{"scripts": {"test": "npm run unit && npm run e2e", "unit": "vitest run", "e2e": "mocha e2e/"}}`,
		newEdit("one is excluded", setting, " && npm run e2e", ""),
		newEdit("a file", setting, "vitest run", "vitest run src/a.test.ts"),
		newEdit("a filter", setting, "vitest run", "vitest run cart"),
		newEdit("inlined", "", "npm run unit", "vitest run"),
		newEdit("a reporter", "", "vitest run", "vitest run --reporter=dot"),
	)
	checkWithProductionChange(t, "Makefile", "test:\n\tgo test ./...\n\tpytest tests\n", newEdit("one of two commands", setting, "\tpytest tests\n", ""))
}
