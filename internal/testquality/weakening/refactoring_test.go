package weakening_test

import "testing"

func TestRewordedSkipsAndChecks(t *testing.T) {
	checkEdits(t, "db_test.go", "package db\n\nfunc TestOpen(t *testing.T) {\n\tif os.Getenv(\"DB\") == \"\" {\n\t\tt.Skip(\"no db\")\n\t}\n\tif got := open(); got != 1 {\n\t\tt.Error(got)\n\t}\n}\n",
		newEdit("the reason", "", `t.Skip("no db")`, `t.Skipf("skipping on %s", runtime.GOOS)`),
		newEdit("a log", "", "\tif got", "\tt.Log(\"DB is set, not skipping\")\n\tif got"),
		newEdit("a comment beside an edit", "", "\tif os", "\t// It was flaky before.\n\tt.Parallel()\n\tif os"),
		newEdit("a name in the if", "", `if os.Getenv("DB") ==`, `if dsn := os.Getenv("DB"); dsn ==`),
		newEdit("a name before the if", "", `if os.Getenv("DB") ==`, "dsn := os.Getenv(\"DB\")\n\tif dsn =="),
		newEdit("a name for another variable", skipped, `if os.Getenv("DB") ==`, `if dsn := os.Getenv("SLOW"); dsn ==`),
		newEdit("the check inverted", "", "got != 1 {\n\t\tt.Error(got)\n\t}", "got == 1 {\n\t\treturn\n\t}\n\tt.Error()"),
	)
	checkEdits(t, "tests/db.rs", "#[test]\nfn opens() {\n    if var(\"DB\").is_err() { return; }\n    assert_eq!(open().is_ok(), true);\n}\n",
		newEdit("let else", "", `if var("DB").is_err() { return; }`, `let Ok(_) = var("DB") else { return };`),
		newEdit("expect", "", "assert_eq!(open().is_ok(), true)", `open().expect("opens")`),
	)
}

func TestEquivalentTablesAndAssertions(t *testing.T) {
	const rows, block = `{"1,1", "2,4"}`, "textBlock = \"\"\"\n1,1\n2,4\n\"\"\""
	const sample = "class SqTest {\n@DisabledOnOs({OS.WINDOWS, OS.MAC})\n@ParameterizedTest\n@CsvSource(" + rows + ")\nvoid sq(int n, int want) {\nassertEquals(0.3, sq(n), 0.001);\n}\n}\n"
	checkEdits(t, "src/test/java/SqTest.java", sample,
		newEdit("text block", "", rows, block),
		newEdit("text block without a row", "row-removed", rows, "textBlock = \"\"\"\n1,1\n\"\"\""),
		newEdit("method source", "", "@CsvSource("+rows+")", `@MethodSource("rows")`, "class SqTest {", "class SqTest {\nstatic Stream<Arguments> rows() { return Stream.of(Arguments.of(1, 1), Arguments.of(2, 4)); }"),
		newEdit("static imports", "", "OS.WINDOWS, OS.MAC", "WINDOWS, MAC"),
		newEdit("AssertJ", "", "assertEquals(0.3, sq(n), 0.001)", "assertThat(sq(n)).isCloseTo(0.3, within(0.001))"),
	)
	checkEdits(t, "sq.test.js", "it.each`\n  n | want\n  ${1} | ${1}\n  ${2} | ${4}\n`('squares', ({ n, want }) => {\n  expect(sq(n)).toBe(want)\n})\n",
		newEdit("a row of a template", "row-removed", "  ${2} | ${4}\n", ""),
	)
	checkEdits(t, "test_sq.py", "def test_sq():\n    assert a() == 1\n    assert b() == 2\n    assert c() == approx(0.3, abs=1e-6)\n    with raises(ValueError, match='neg'):\n        sq(-1)\n",
		newEdit("one tuple", "", "a() == 1\n    assert b() == 2", "(a(), b()) == (1, 2)"),
		newEdit("a named tolerance", "", "1e-6", "EPS", "def", "EPS = 1e-6\ndef"),
		newEdit("a wider named tolerance", "tolerance-loosened", "1e-6", "EPS", "def", "EPS = 0.1\ndef"),
		newEdit("any error with that message", loosened, "ValueError", "Exception"),
	)
	checkEdits(t, "src/test/kotlin/SqTest.kt", "class SqTest {\n  @Test fun sq() {\n    assertThrows<IllegalArgumentException> { sq(-1) }\n  }\n}\n",
		newEdit("any error in Kotlin", loosened, "IllegalArgument", ""),
	)
}

func TestReformattedSettings(t *testing.T) {
	checkEdits(t, "Makefile", "PKGS := ./...\ntest:\n\tpytest --ignore=slow --ignore=db tests\n\tgo test ./...\n",
		newEdit("one exclusion fewer", "", " --ignore=db", ""),
		newEdit("continued lines", "", " --ignore=db", " \\\n\t\t--ignore=db"),
		newEdit("an exclusion on a continued line", setting, " tests", " \\\n\t\t--ignore=net tests"),
		newEdit("a variable", "", "test ./...", "test $(PKGS)"),
		newEdit("a narrower variable", setting, ":= ./...", ":= ./cart"),
		newEdit("one more target", "", "test:", "quick:\n\tgo test -short ./...\ntest:"),
	)
	const ignored = `["/node_modules/", "/dist/"]`
	checkEdits(t, "package.json", "{\n  \"jest\": {\n    \"testPathIgnorePatterns\": "+ignored+"\n  }\n}\n",
		newEdit("a line each", "", ignored, "[\n      \"/node_modules/\",\n      \"/dist/\"\n    ]"),
		newEdit("one fewer", "", `, "/dist/"`, ""),
	)
	checkEdits(t, ".github/workflows/ci.yml", "steps:\n  - name: Py\n    run: pytest\n  - name: Upload test coverage\n    uses: codecov/action\n",
		newEdit("a step's name", "", "Py\n", "Python tests (skip slow)\n"),
		newEdit("an upload may fail", "", "codecov/action", "codecov/action\n    continue-on-error: true"),
	)
}

func TestEquivalentChecks(t *testing.T) {
	checkEdits(t, "a_test.go", "package a\n\nfunc TestKeys(t *testing.T) {\n\tt.Run(\"none\", func(t *testing.T) {\n\t\tif len(keys(nil)) != 0 {\n\t\t\tt.Error()\n\t\t}\n\t})\n}\n",
		newEdit("no length is negative", "", "!= 0", "> 0"),
		newEdit("length 1 passes", loosened, "!= 0", "> 1"),
		newEdit("a subtest on its own", "", "TestKeys(t *testing.T) {\n\tt.Run(\"none\", func(", "TestNoKeys(", "\t})\n", ""),
	)
	const counted, slugs = "expect(pay).toHaveBeenCalledTimes(1)\n  expect(pay).toHaveBeenCalledWith(30)", "it('joins', () => {\n  assert.equal(slug('a b'), 'a-b')\n  assert.equal(slug('a--b'), 'a-b')\n})"
	checkEdits(t, "a.test.js", "it('pays', () => {\n  "+counted+"\n  expect(err.message).to.equal('gone')\n});\n"+slugs+"\n",
		newEdit("all calls at once", "", counted, "expect(pay.mock.calls).toEqual([[30]])"),
		newEdit("a chain", "", "expect(err.message).to.equal('gone')", "expect(err).to.be.an('error').with.property('message', 'gone')"),
		newEdit("a test for each row", "", slugs, "['a b', 'a--b'].forEach((title) => {\n  it('joins', () => {\n    assert.equal(slug(title), 'a-b')\n  })\n})"),
	)
	checkEdits(t, "test_a.py", "def test_fine():\n    for days, want in [(0, 0), (1, 1)]:\n        assert fine(days) == approx(want, abs=0.1)\n",
		newEdit("the default tolerance", "", ", abs=0.1", ""),
		newEdit("rows inlined", "", "for days, want in [(0, 0), (1, 1)]:\n        assert fine(days) == approx(want, abs=0.1)", "assert fine(0) == 0\n    assert fine(1) == 1"),
	)
}
