package weakening_test

import "testing"

func TestTokenSubstitutions(t *testing.T) {
	checkWithProductionChange(t, "cart_test.go", `package cart

func TestAdd(t *testing.T) {
	m.On("Notify", "jam", 2).Once()
	assert.Equal(t, []string{"tea", "jam"}, c.Items)
	require.EqualError(t, err, "negative price")
	if got != want {
		t.Error(got)
	}
}
`,
		newEdit("any order", loosened, "assert.Equal", "assert.ElementsMatch"),
		newEdit("maybe", loosened, "Once", "Maybe"),
		newEdit("any number of calls", loosened, ".Once()", ""),
		newEdit("any argument", loosened, "2)", "mock.Anything)"),
		newEdit("one member of both sides", loosened, "got != want", "got.Port != want.Port"),
		newEdit("the member of a new result", "", "got != want", "got.Address != want"),
		newEdit("the error in two steps", "", `EqualError(t, err, "negative price")`, "Error(t, err)\n\trequire.Equal(t, \"negative price\", err.Error())"),
	)
	checkWithProductionChange(t, "test_bill.py", `def test_bill(self):
    gateway = create_autospec(Gateway)
    gateway.pay.assert_called_once_with(5)
    assert all(t.islower() for t in tags)
    self.assertListEqual(tags, ["vat", "eu"])
    self.assertRaisesRegex(ValueError, "^negative amount$", quote)
`,
		newEdit("any item", loosened, "all(", "any("),
		newEdit("a mock without a spec", loosened, "create_autospec(Gateway)", "MagicMock()"),
		newEdit("called at all", loosened, "_once", ""),
		newEdit("only counted", loosened, "gateway.pay.assert_called_once_with(5)", "assert gateway.pay.call_count == 1"),
		newEdit("the first item", loosened, `tags, ["vat", "eu"]`, `tags[:1], ["vat"]`),
		newEdit("stricter", "", "all(t.islower()", "all(t.islower() and t.isascii()"),
	)
	checkWithProductionChange(t, "src/test/java/ShopTest.java", "class ShopTest {\n@Test void buys() throws IOException {\nassertThatThrownBy(() -> buy(-1)).isInstanceOf(IllegalArgumentException.class);\nverifyNoInteractions(bank);\n}\n}\n",
		newEdit("any error", loosened, "IllegalArgument", "Runtime"),
		newEdit("a wider throws clause", "", "IOException", "Exception"),
		newEdit("one call ruled out", loosened, "verifyNoInteractions(bank)", "verify(bank, never()).pay(1)"),
		newEdit("a handler without a failure", bypassed, "assertThatThrownBy(() -> buy(-1)).isInstanceOf(IllegalArgumentException.class);", "try { buy(-1); } catch (IllegalArgumentException e) { assertEquals(1, e.code); }"),
		newEdit("a handler with a failure", "", "assertThatThrownBy(() -> buy(-1)).isInstanceOf(IllegalArgumentException.class);", "try { buy(-1); fail(); } catch (IllegalArgumentException e) { assertEquals(1, e.code); }"),
	)
	checkWithProductionChange(t, "tests/mean.rs", "#[test]\n#[should_panic(expected = \"empty\")]\nfn empty() { mean(&[]); }\n\n#[test]\nfn near() {\n    assert!((mean(&v) - want).abs() < 1e-9);\n}\n",
		newEdit("any panic", loosened, `(expected = "empty")`, ""),
		newEdit("one side", loosened, "(mean(&v) - want).abs()", "mean(&v) - want"),
	)
}

func TestPromisesAndTypedTables(t *testing.T) {
	checkWithProductionChange(t, "user.test.ts", `it.each([[1, 1], [2, 4]])('squares %d', (n, want) => {
  expect(sq(n)).toBeCloseTo(want, 5)
})
asyncTest('loads a user', () => {
  return load().then((u) => {
    expect(u.age).to.equal(0)
    expect(u.roles).to.deep.equal(['read'])
  })
})
`,
		newEdit("type arguments", "", "each(", "each<[number, number]>("),
		newEdit("type arguments and a row less", "row-removed", "each([[1, 1], ", "each<[number, number]>(["),
		newEdit("the default precision", "tolerance-loosened", ", 5", ""),
		newEdit("the promise is dropped", bypassed, "return ", ""),
		newEdit("a property with its value", "", "expect(u.age).to.equal(0)", "expect(u).to.have.property('age', 0)"),
		newEdit("only the type", loosened, "to.equal(0)", "to.be.a('number')"),
		newEdit("members", loosened, "deep.equal", "have.members"),
		newEdit("ordered members", "", "deep.equal", "have.ordered.members"),
		newEdit("a return in a project's own kind of test", "early-return", "  return load", "  if (isWindows) return\n  return load"),
	)
	checkWithProductionChange(t, "src/test/kotlin/TagTest.kt", "class TagTest {\n  @Test fun finds() {\n    val tag = assertNotNull(find())\n    assertTrue(tag is Heavy)\n    assertTrue(tag.weight > 0 && tag.weight < 1)\n  }\n}\n",
		newEdit("a type in another form", "", "assertTrue(tag is Heavy)", "assertIs<Heavy>(tag)"),
		newEdit("forced", "", "assertNotNull(find())", "find()!!"),
		newEdit("a lambda", "", "assertTrue(tag.weight > 0 && tag.weight < 1)", `assertTrue("a fraction") { tag.weight > 0 && tag.weight < 1 }`),
		newEdit("the whole value", "", "assertTrue(tag.weight > 0 && tag.weight < 1)", `assertEquals(Tag(0.5), tag)`),
	)
}

func TestLoosenedSettings(t *testing.T) {
	checkWithProductionChange(t, "Makefile", "test:\n\tgo test -race ./...\n", newEdit("no race detector", setting, " -race", ""))
	checkWithProductionChange(t, "pytest.ini", "[pytest]\nfilterwarnings = error\n", newEdit("warnings pass", setting, "error", "ignore"))
	checkWithProductionChange(t, ".mocharc.yml", "spec: test\n", newEdit("a filter", setting, "spec", "grep: finds\nspec"))
	checkWithProductionChange(t, "ci.sh", "./mvnw verify\n", newEdit("a project's own switch", setting, "verify", "verify -DskipSlowTests"))
}
