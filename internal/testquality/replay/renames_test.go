package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"clp/internal/config"
)

// A renameCase is a change to one production file and one test file. others are unchanged.
type renameCase struct {
	files               string // the production path, then the test path
	production, renamed string
	old, next           string
	others              memorySource
}

// rewriteTests returns the base's tests as the retry runs them, or "" if there is no retry.
func (c renameCase) rewriteTests() string {
	production, test, _ := strings.Cut(cmp.Or(c.files, "shop.py test_shop.py"), " ")
	base := memorySource{production: c.production, test: c.old}
	maps.Copy(base, c.others)
	pairs, renamed := applyRenames([]filePair{
		{tests: newVersion(production, c.production), code: newVersion(production, c.renamed), rank: productionFile},
		{tests: newVersion(test, c.old), code: newVersion(test, c.next), rank: certain, codeAffectsTests: true},
	}, buildReferenceIndex(base, slices.Collect(maps.Keys(base)), nil, &config.Settings{}, nil))
	if !renamed {
		return ""
	}
	return string(buildOverlay(certain, pairs)[test].content)
}

const (
	pyTotal = "def total(price):\n    return price + tax(price)\n"
	pyGross = "def gross(price):\n    return price + tax(price)\n"
	jsTotal = "export const total = (price) => price * 1.1\n"
	jsGross = "export const gross = (price) => price * 1.1\n"
)

func TestApplyRenames(t *testing.T) {
	for name, c := range map[string]renameCase{
		"a Go type and its method": {files: "a.go a_test.go",
			production: "type Cart struct{ n int }\nfunc (c *Cart) Total() int { return c.n }\n", renamed: "type Basket struct{ n int }\nfunc (c *Basket) Sum() int { return c.n }\n",
			old: "c := &Cart{n: 1}\r\nif c.Total() != 1 {\r\n", next: "c := &Basket{n: 1}\r\nif c.Sum() != 1 {\r\n"},
		"a Python class": {production: "class Late(Exception):\n    pass\n", renamed: "class Other(Exception):\n    pass\nclass TooLate(Exception):\n    pass\n",
			old: "from shop import Late\nexcept Late:\n", next: "from shop import TooLate\nexcept TooLate:\n"},
		"a function and the one that it calls": {production: "def tax(price):\n    return price // 10\n" + pyTotal,
			renamed: "def levy(price):\n    return price // 10\n" + strings.Replace(pyGross, "tax", "levy", 1),
			old:     "assert total(0) == 0\nassert tax(0) == 0\n", next: "assert gross(0) == 0\nassert levy(0) == 0\n"},
		"a function that is edited too": {production: pyTotal, renamed: "def gross(price):\n    return round(price + tax(price))\ndef other():\n    pass\n",
			old: "total(1)\n", next: "gross(1)\n"},
		"a mock": {production: pyTotal, renamed: pyGross,
			old: "patch('shop.total')\nmonkeypatch.setattr(shop, \"total\", f)\n", next: "patch('shop.gross')\nmonkeypatch.setattr(shop, \"gross\", f)\n"},
		"a variable of the same name": {production: pyTotal, renamed: pyGross, others: memorySource{"a.py": "def f():\n    total = 1 # def total()\n"},
			old: "  total = shop.total(1)\n  assert total == 1\n", next: "  total = shop.gross(1)\n  assert total == 1\n"},
		"an arrow function": {files: "a.ts a.test.ts", production: "export const total: Sum = async (p: number) => p\n", renamed: "export const gross: Sum = async (p: number) => p\n",
			old: "import { total } from './a'\nvi.spyOn(a, 'total')\n", next: "import { gross } from './a'\nvi.spyOn(a, 'gross')\n"},
		"a JavaScript method": {files: "a.js a.test.js", production: "class Cart {\n  total() { return 1 }\n}\n", renamed: "class Cart {\n  gross() { return 1 }\n}\n",
			old: "cart.total()\n", next: "cart.gross()\n"},
		"a Java method": {files: "A.java ATest.java", production: "int total(int p) throws E { return p; }\n", renamed: "int gross(int p) throws E { return p; }\n",
			old: "map(A::total);\n", next: "map(A::gross);\n"},
		"a Rust struct": {files: "src/lib.rs tests/a.rs", production: "pub struct Cart<'a>(&'a str);\n", renamed: "pub struct Basket<'a>(&'a str);\n",
			old: "fn f<'a>(c: Cart<'a>) { Cart::new('\"'); }\n", next: "fn f<'a>(c: Basket<'a>) { Basket::new('\"'); }\n"},
	} {
		if actual := c.rewriteTests(); actual != c.next {
			t.Errorf("%s: got %q, expected %q", name, actual, c.next)
		}
	}
}

func TestApplyRenamesRetainsExpectedValues(t *testing.T) {
	// In each, the change's tests replace every "total", and 110. The base's may take only those that are marked.
	for name, c := range map[string]struct{ files, production, renamed, marked string }{
		"a number":          {"", pyTotal, pyGross, "assert @(100) == 110\n"},
		"Python's strings":  {"", pyTotal, pyGross, "assert @(1) == ['total', \"a total\", '''\ntotal\n''']\n"},
		"a keyword":         {"", pyTotal, pyGross, "assert @(1) == dict(total=1)\n"},
		"what a mock gives": {"", pyTotal, pyGross, "patch('shop.@', 'total')\n"},
		"keys":              {"a.js a.test.js", jsTotal, jsGross, "expect(@(1)).toEqual({ total: 1, b: {\n  total: 2 } })\n"},
		"a pattern":         {"a.js a.test.js", jsTotal, jsGross, "expect(@(1)).toMatch(/total/)\n"},
		"a snapshot":        {"a.js a.test.js", jsTotal, jsGross, "expect(@(1)).toMatchInlineSnapshot(`\ntotal\n`)\n"},
		"Go's output":       {"a.go a_test.go", "func total() {}\n", "func gross() {}\n", "@()\n// Output: total\n"},
	} {
		old := strings.ReplaceAll(c.marked, "@", "total")
		next := strings.NewReplacer("total", "gross", "110", "105").Replace(old)
		actual := renameCase{files: c.files, production: c.production, renamed: c.renamed, old: old, next: next}.rewriteTests()
		if expected := strings.ReplaceAll(c.marked, "@", "gross"); actual != expected {
			t.Errorf("%s: got %q, expected %q", name, actual, expected)
		}
	}
}

func TestNonRenamesAreNotApplied(t *testing.T) {
	const stub, caller = "def gross(price):\n    return 110\n", "def bill():\n    return total(1)\n"
	due := func(code string) string { return strings.ReplaceAll(code, "total", "due") }
	for name, c := range map[string]renameCase{
		"the function stays":             {renamed: pyTotal + pyGross},
		"it stays as an alias":           {renamed: pyGross + "total = other.real\n"},
		"it stays as an import":          {renamed: pyGross + "from other import real as total\n"},
		"another file declares it":       {others: memorySource{"other.py": pyTotal}},
		"the new name was there":         {production: pyTotal + pyGross},
		"it was there in another file":   {others: memorySource{"other.py": pyGross}},
		"it was a helper of the tests":   {others: memorySource{"tests/model.py": pyGross}},
		"the test had both names":        {old: "assert total(1) == gross\n", next: "assert gross(1) == gross\n"},
		"the code has a third name":      {renamed: stub + due(pyTotal)},
		"the callers use another copy":   {production: pyTotal + caller, renamed: pyGross + due(pyTotal+caller)},
		"the tests use another function": {next: "assert other(100) == 110\n"},
		"only some of them follow":       {old: "total(1)\ntotal(2)\n", next: "gross(1)\nother(2)\n"},
		"no test uses it":                {old: "tax(1)\n", next: "tax(2)\n"},
		"a constant":                     {production: "total = 1\n", renamed: "gross = 2\n"},
	} {
		c.production, c.renamed = cmp.Or(c.production, pyTotal), cmp.Or(c.renamed, pyGross)
		c.old, c.next = cmp.Or(c.old, "assert total(100) == 110\n"), cmp.Or(c.next, "assert gross(100) == 110\n")
		if actual := c.rewriteTests(); actual != "" {
			t.Errorf("%s: the tests became %q", name, actual)
		}
	}
}

func TestRenameInDoctestRetainsExpectedValue(t *testing.T) {
	const old = "def total():\n    '''\n    >>> total()\n    110\n    '''\n"
	for value, replayed := range map[string]string{"110": "", "105": ">>> gross()\n    110\n"} {
		next := strings.NewReplacer("total", "gross", "110", value).Replace(old)
		pairs, renamed := applyRenames([]filePair{{tests: newVersion("a.py", old), code: newVersion("a.py", next), rank: productionFile}}, &referenceIndex{})
		o := overlay{}
		o.addDoctests(pairs, memorySource{"a.py": next})
		if actual := string(o["a.py"].content); !renamed || !strings.Contains(actual, replayed) || (actual == "") != (replayed == "") {
			t.Errorf("with %s: renamed %v, and got %q, expected it to contain %q", value, renamed, actual, replayed)
		}
	}
}
