package weakening_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"clp/internal/testquality/weakening"
)

// edit changes a sample file by pairs of old and new text, and names the rules that must fire.
type edit struct {
	name    string
	rules   string
	replace []string
}

func newEdit(name, rules string, replace ...string) edit { return edit{name, rules, replace} }

func modified(path, base, head string) weakening.File {
	return weakening.File{OldPath: path, NewPath: path, Old: []byte(base), New: []byte(head)}
}

func scanRules(files ...weakening.File) string {
	var rules []string
	for _, w := range weakening.Scan(files).Weakenings {
		rules = append(rules, w.Rule)
	}
	slices.Sort(rules)
	return strings.Join(slices.Compact(rules), " ")
}

func checkEdits(t *testing.T, path, sample string, edits ...edit) {
	t.Helper()
	checkWith(t, nil, path, sample, "", edits)
}

var productionFix = modified("cart.py", "def total(): return 1\n", "def total(): return 2\n")

// checkWithProductionChange makes each edit together with a change of production code.
func checkWithProductionChange(t *testing.T, path, sample string, edits ...edit) {
	t.Helper()
	checkWith(t, []weakening.File{productionFix}, path, sample, "", edits)
}

func checkWith(t *testing.T, others []weakening.File, path, sample, appended string, edits []edit) {
	t.Helper()
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			head := sample
			for pair := range slices.Chunk(e.replace, 2) {
				if !strings.Contains(head, pair[0]) {
					t.Fatalf("the sample lacks %q", pair[0])
				}
				head = strings.Replace(head, pair[0], pair[1], 1)
			}
			head += appended
			for _, saved := range []string{head, "\ufeff" + strings.ReplaceAll(head, "\n", "\r\n")} {
				if files := append(slices.Clone(others), modified(path, sample, saved)); scanRules(files...) != e.rules {
					t.Fatalf("expected %q, got %+v", e.rules, weakening.Scan(files).Weakenings)
				}
			}
		})
	}
}

func TestFindingNamesItsTest(t *testing.T) {
	head := strings.Replace(jsSample, "it('adds tax'", "it.skip('adds tax'", 1)
	expected := []weakening.Weakening{{
		Rule: "skip-added", File: "cart.test.js", Line: 4, Test: "adds tax", Enclosing: []string{"cart"},
		Message: "adds tax is skipped where it used to run", Evidence: "it.skip",
	}}
	if diff := cmp.Diff(expected, weakening.Scan([]weakening.File{modified("cart.test.js", jsSample, head)}).Weakenings); diff != "" {
		t.Error(diff)
	}
}

func TestEvidenceIgnoresFormatting(t *testing.T) {
	evidence := func(prefix, assertion string) string {
		head := prefix + strings.Replace(pythonSample, "assert cart.total() == 110", assertion, 1)
		return weakening.Scan([]weakening.File{modified("test_cart.py", pythonSample, head)}).Weakenings[0].Evidence
	}
	first := evidence("", "assert cart.total() > 100")
	if moved := evidence("import os\n\n", "assert cart.total()>100  # roughly"); moved != first {
		t.Errorf("layout changed the evidence: %q, then %q", first, moved)
	}
	if evidence("", "assert cart.total() > 0") == first {
		t.Error("a looser bound kept the evidence")
	}
}

func TestMovesAndRenames(t *testing.T) {
	for _, c := range []struct {
		name     string
		files    []weakening.File
		expected []string
	}{
		{"function", []weakening.File{modified("test_cart.py", pythonSample, strings.Replace(pythonSample, "test_total", "test_합계", 1))},
			[]string{"test_cart.py test_total > test_cart.py test_합계"}},
		{"subtest", []weakening.File{modified("a_test.go", goSample, strings.Replace(goSample, `"empty cart"`, `"no items"`, 1))},
			[]string{"a_test.go empty cart > a_test.go no items"}},
		{"row", []weakening.File{modified("a_test.go", goSample, strings.Replace(goSample, `"half"`, `"fifty percent"`, 1))},
			[]string{"a_test.go half > a_test.go fifty percent"}},
		{"other file", []weakening.File{
			modified("test_a.py", "def test_a():\n  assert f(1) == 2\ndef test_b():\n  assert g() == 3\n", "def test_a():\n  assert f(1) == 2\n"),
			{NewPath: "test_b.py", New: []byte("class TestG:\n  def test_three(self):\n    self.assertEqual(g(), 3)\n    assert g() == 3\n")},
		}, []string{"test_a.py test_b > test_b.py test_three"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := weakening.Scan(c.files)
			var actual []string
			for _, r := range result.Renamed {
				actual = append(actual, strings.Join([]string{r.OldFile, r.OldName, ">", r.NewFile, r.NewName}, " "))
			}
			if !slices.Equal(actual, c.expected) || len(result.Weakenings) > 0 {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestRenamedFiles(t *testing.T) {
	for _, c := range []struct{ from, to, content, rules string }{
		{"cart_test.go", "basket_test.go", goSample, ""},
		{"cart_test.go", "cart_test.go.bak", goSample, "test-deleted"},
		{"cart_test.go", "_cart_test.go", goSample, "test-hidden"},
		{"cart_test.go", "cart_plan9_test.go", goSample, "build-constraint"},
		{"tests/test_cart.py", "tests/cart.py", pythonSample, "test-hidden"},
		{"test/cart.test.js", "test/cart.off.js", jsSample, "test-hidden"},
		{"test/cart.test.js", "src/cart.spec.ts", jsSample, ""},
		{"src/cart-test.js", "src/test-cart.js", jsSample, ""},
	} {
		if actual := scanRules(weakening.File{OldPath: c.from, NewPath: c.to, Old: []byte(c.content), New: []byte(c.content)}); actual != c.rules {
			t.Errorf("%s to %s: got %q, expected %q", c.from, c.to, actual, c.rules)
		}
	}
}

func TestDeletionWithItsSubject(t *testing.T) {
	const retained = "def total():\n  return 1\n"
	tests := modified("test_cart.py", "def test_refund():\n  assert cart.refund() == 1\n", "")
	result := weakening.Scan([]weakening.File{tests, modified("cart.py", retained+"def refund():\n  return 1\n", retained)})
	if len(result.Weakenings) != 0 {
		t.Errorf("with the function removed: %+v", result)
	}
	if actual := scanRules(tests, modified("cart.py", "def refund():\n  return 1\n", "def refund():\n  return 2\n")); actual != "test-deleted" {
		t.Errorf("with the function changed: %q", actual)
	}
}

func TestCommonTokensDoNotExemptDeletion(t *testing.T) {
	tests := weakening.File{OldPath: "test_cart.py", Old: []byte("def test_total():\n  result = total()\n  for x in result:\n    assert len(x)\n")}
	source := modified("cart.py", "def total():\n  result = []\n  for x in y: len(x)\n  return result\n", "def total():\n  return []\n")
	if actual := scanRules(tests, source); actual != "test-deleted" {
		t.Errorf("got %q", actual)
	}
}

var samples = map[string]string{
	"a_test.go": goSample, "a.test.js": jsSample, "test_a.py": pythonSample, "ATest.java": javaSample, "ATest.kt": kotlinSample, "a.rs": rustSample,
}

func TestDeepNestingIsUnreadable(t *testing.T) {
	if actual := scanRules(modified("a.test.js", "", strings.Repeat("(", 1000))); actual != "unreadable" {
		t.Errorf("deep nesting: got %q", actual)
	}
}

func TestReturnInFunctionWithoutBody(t *testing.T) {
	checkEdits(t, "test_a.py", "def test_a()\n    return\n", newEdit("syntax error", "", "()", "(x) return"))
}

func TestEvidenceCoversAllWeakenedCode(t *testing.T) {
	const sample = "def test_a():\n  m = create_autospec(A)\n  reload(m)\n  restart(m)\n  assert all(m.x)\n"
	for _, replacements := range [][]string{
		{"all(", "any(", "create_autospec(A)", "Mock()"},
		{"reload", "# reload", "restart", "# restart"},
	} {
		getEvidence := func(replacements []string) string {
			head := strings.NewReplacer(replacements...).Replace(sample)
			return weakening.Scan([]weakening.File{modified("test_a.py", sample, head)}).Weakenings[0].Evidence
		}
		if getEvidence(replacements[:2]) == getEvidence(replacements) {
			t.Errorf("%q: a waiver of the first edit would cover the second", replacements)
		}
	}
}
