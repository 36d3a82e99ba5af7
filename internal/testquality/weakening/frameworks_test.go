package weakening_test

import "testing"

func TestBrowserAndHTTPAssertions(t *testing.T) {
	checkWithProductionChange(t, "cart.spec.ts", `test('shows the cart', async ({ page }) => {
  await expect(page.getByTestId('total')).toHaveText('18,000원')
  await expect(page).toHaveScreenshot('cart.png', { maxDiffPixels: 10 })
  await request(app).post('/orders').expect(422, { error: 'invalid qty' })
})
`,
		newEdit("visible", loosened, "toHaveText('18,000원')", "toBeVisible()"),
		newEdit("a part of the text", loosened, "toHaveText('18,000", "toContainText('"),
		newEdit("a pattern", loosened, "'18,000원'", `/\d+원/`),
		newEdit("another text", "", "18,000", "17,000"),
		newEdit("more pixels", "tolerance-loosened", "10 }", "5000 }"),
		newEdit("the body separately", "", "422, {", "422).expect({"),
	)
	checkWithProductionChange(t, "test_api.py", "def test_order(self):\n    assert res.json() == {'sku': 'mug', 'total': 18000}\n    self.assertContains(page, 'mug', count=1)\n",
		newEdit("one key", loosened, "res.json() == {'sku': 'mug', 'total': 18000}", "res.json()['sku'] == 'mug'"),
		newEdit("in an envelope", "", "res.json() ==", "res.json()['data'] =="),
		newEdit("the status alone", loosened, "assertContains(page, 'mug', count=1)", "assertEqual(page.status_code, 200)"),
	)
	checkWithProductionChange(t, "src/test/java/OrderTest.java", `class OrderTest {
  @Test void rejects() {
    mvc.perform(post("/orders")).andExpect(status().isBadRequest()).andExpect(jsonPath("$.total").value(1));
    verify(payments).charge(1);
  }
  @Test
  void points() { assertEquals(100, Orders.points(10000)); }
  @Test void total() { assertEquals(0, Orders.points(0)); }
}
`,
		newEdit("any status of its class", loosened, "isBadRequest", "is4xxClientError"),
		newEdit("any value", loosened, "value(1)", "exists()"),
		newEdit("at least once", loosened, "(payments)", "(payments, atLeastOnce())"),
		newEdit("hidden, and named as a function of production code", "test-hidden", "@Test\n", "// @Test\n"),
	)
}

func TestDeclarationsThatSkip(t *testing.T) {
	checkWithProductionChange(t, "stock_test.go", "package stock\n\nvar _ = Describe(\"stock\", func() {\n\tIt(\"refuses\", func() {\n\t\tExpect(err).To(MatchError(ErrSoldOut))\n\t})\n})\n",
		newEdit("pending", skipped, `"refuses",`, `"refuses", Pending,`),
		newEdit("focus", "focus-added", `"refuses",`, `"refuses", Focus,`),
		newEdit("serial", "", `"refuses",`, `"refuses", Serial,`),
		newEdit("any error", loosened, "MatchError(ErrSoldOut)", "HaveOccurred()"),
		newEdit("or none", loosened, "MatchError(ErrSoldOut)", "Or(BeNil(), MatchError(ErrSoldOut))"),
	)
	checkWithProductionChange(t, "src/test/kotlin/PayTest.kt", "class PayTest : FunSpec({\n  test(\"pays\") {\n    verifyOrder { bank.hold(5); bank.take(5) }\n    confirmVerified(bank)\n  }\n})\n",
		newEdit("bang", skipped, `"pays"`, `"!pays"`),
		newEdit("focus", "focus-added", `"pays"`, `"f:pays"`),
		newEdit("not enabled", skipped, `"pays")`, `"pays").config(enabled = false)`),
		newEdit("a timeout", "", `"pays")`, `"pays").config(timeout = 5.seconds)`),
		newEdit("any order", loosened, "verifyOrder", "verify"),
		newEdit("suspending", "", "verifyOrder", "coVerifyOrder"),
		newEdit("no confirmation", dropped, "    confirmVerified(bank)\n", ""),
	)
	checkWithProductionChange(t, "test_vat.py", "@pytest.mark.parametrize('n, want', [(0, 0), (999, 99.9)])\ndef test_vat(n, want):\n    assert vat(n) == want\n",
		newEdit("an old row is expected to fail", "failure-expected", "(999, 99.9)", "pytest.param(999, 99.9, marks=pytest.mark.xfail(reason='rounding'))"),
	)
	checkWithProductionChange(t, "tests/store.rs", "#[test]\nfn last() {\n    store.buy(1).expect(\"last item\");\n    assert!(store.buy(1).is_err());\n}\n",
		newEdit("the result is discarded", dropped, `store.buy(1).expect("last item")`, "let _ = store.buy(1)"),
		newEdit("expect_err", "", "assert!(store.buy(1).is_err())", `store.buy(1).expect_err("sold out")`),
	)
}

func TestExactAssertionsLoosened(t *testing.T) {
	checkWithProductionChange(t, "slug.test.js", "it('joins', () => {\n  assert.strictEqual(slug('a & b'), 'a-b')\n  expect(log).toHaveBeenCalledOnce()\n})\n",
		newEdit("only true", loosened, "strictEqual(slug('a & b'), 'a-b')", "ok(slug('a & b'))"),
		newEdit("called at all", loosened, "CalledOnce", "Called"),
	)
	checkWithProductionChange(t, "stock_test.go", "package stock\n\nfunc TestTake(t *testing.T) {\n\tassert.Equal(t, 7, left)\n}\n",
		newEdit("positive", loosened, "Equal(t, 7, ", "Positive(t, "),
	)
	checkWithProductionChange(t, "tests/hex.rs", "#[test]\nfn refuses() {\n    match parse(\"zz\") {\n        Err(Bad(text)) => assert_eq!(text, \"zz\"),\n        other => panic!(),\n    }\n}\n",
		newEdit("success passes too", "error-swallowed", "        other", "        Ok(_) => {}\n        other"),
	)
}

func TestSuitesAndChains(t *testing.T) {
	checkWithProductionChange(t, "load_test.go", `package load

func (s *LoadSuite) TestRun() {
	s.sink.EXPECT().Put("x")
	r, err := Run(s.sink)
	s.Require().NoError(err)
	s.InDelta(0.33, r.Rate, 0.001)
	s.Zero(r.Skipped)
	if !reflect.DeepEqual(r.Keys, want) {
		s.T().Fatal(r.Keys)
	}
}
`,
		newEdit("a wider delta", "tolerance-loosened", "0.001", "0.5"),
		newEdit("no Zero", dropped, "\ts.Zero(r.Skipped)\n", ""),
		newEdit("the error is dropped", dropped, "r, err", "r, _", "\ts.Require().NoError(err)\n", ""),
		newEdit("any argument", loosened, `"x"`, "gomock.Any()"),
		newEdit("only the length", loosened, "!reflect.DeepEqual(r.Keys, want)", "len(r.Keys) != len(want)"),
	)
	checkWithProductionChange(t, "src/test/java/CsvTest.java", `class CsvTest {
  @Test(expected = NumberFormatException.class) void refuses() { mean("x"); }
  @Test void splits() {
    assertThat(cells, contains("a", "b"));
    assertThat(rows, hasSize(3));
    assertThat(batches).as("plan").isNotEmpty().allMatch(b -> b.size() <= 7);
  }
}
`,
		newEdit("any exception", loosened, "NumberFormat", ""),
		newEdit("one item", loosened, `contains("a", "b")`, `hasItem("a")`),
		newEdit("any size", loosened, "hasSize(3)", "hasSize(greaterThan(0))"),
		newEdit("a shorter chain", loosened, ".allMatch(b -> b.size() <= 7)", ""),
		newEdit("no description", "", `.as("plan")`, ""),
	)
	checkWithProductionChange(t, "test_frame.py", "def test_frame():\n    assert_frame_equal(got, want)\n    assert lines[0] == 'id'\n    assert len(lines) == 2\n",
		newEdit("any type", loosened, "want)", "want, check_dtype=False)"),
		newEdit("one column", loosened, "got, want", "got[['id']], want[['id']]"),
		newEdit("all lines at once", "", "lines[0] == 'id'\n    assert len(lines) == 2", "lines == ['id', '1']"),
	)
	checkWithProductionChange(t, "tests/size.rs", "#[rstest]\n#[case(\"12\", 12)]\n#[case(\"2k\", 2048)]\nfn parses(#[case] text: &str, #[case] want: u64) {\n    assert_eq!(parse(text).unwrap(), want);\n    assert_eq!(units().len(), 3);\n}\n",
		newEdit("a new test has the values of a removed row", "row-removed", "#[case(\"2k\", 2048)]\n", "", "#[rstest]", "#[test]\nfn formats() { assert_eq!(format(2048), \"2k\"); }\n#[rstest]"),
		newEdit("a row becomes a test", "", "#[case(\"2k\", 2048)]\n", "", "#[rstest]", "#[test]\nfn kilo() { assert_eq!(parse(\"2k\").unwrap(), 2048); }\n#[rstest]"),
		newEdit("a fallback", loosened, "unwrap()", "unwrap_or(want)"),
		newEdit("not empty", loosened, "assert_eq!(units().len(), 3)", "assert!(!units().is_empty())"),
	)
}
