package replay

import (
	"strings"
	"testing"
)

func TestApplyMovesRetainsExpectedValues(t *testing.T) {
	// A move and a test are "old path, new path". If expected is empty, the test must become the new one.
	for name, c := range map[string]struct{ move, test, old, next, expected string }{
		"a Go package": {move: "orders/a.go internal/billing/a.go", test: "orders/a_test.go internal/billing/a_test.go",
			old:  "package orders_test\nimport (\n\t\"fmt\"\n\t\"shop/orders\"\n)\nif orders.Total() != 1 {\n",
			next: "package billing_test\nimport (\n\t\"fmt\"\n\t\"shop/internal/billing\"\n)\nif billing.Total() != 1 {\n"},
		"a Python module": {move: "shop.py store/shop.py", test: "test_a.py test_a.py",
			old: "import shop\r\n  patch(\"shop.tax\")\r\n", next: "from store import shop\r\n  patch(\"store.shop.tax\")\r\n"},
		"an import that splits": {move: "shop.py tax.py", test: "test_a.py test_a.py",
			old: "from shop import tax, total\n", next: "from shop import total\nfrom tax import levy, tax\n"},
		"a script": {move: "shop.js src/shop.js", test: "a.test.js test/a.test.js",
			old: "import { a } from './shop.js'\nvi.mock('./shop.js')\n", next: "import { a, b } from '../src/shop.js'\nvi.mock('../src/shop.js')\n"},
		"a Java class": {move: "main/Shop.java main/store/Shop.java", test: "test/ATest.java test/ATest.java",
			old: "package a;\nShop.total();\n", next: "package a;\nimport a.store.Shop;\nShop.total();\n", expected: "package a;\nimport a.store.Shop;\n\nShop.total();\n"},
		"a Rust module": {move: "src/tax.rs src/price/tax.rs", test: "tests/a.rs tests/a.rs", old: "use shop::tax::{a, b};\n", next: "use shop::price::tax::{a, b};\n"},
		"a shell test":  {move: "src/a lib/a", test: "tests/a.sh tests/a.sh", old: "grep 1 src/a\n", next: "grep 1 lib/a\n"},
		"a changed value": {move: "shop.py store.py", test: "test_a.py test_a.py",
			old: "import shop\nassert shop.total() == 110\n", next: "import store\nassert store.total() == 105\n", expected: "import store\nassert shop.total() == 110\n"},
		"values that read like the move": {move: "orders/a.py billing/a.py", test: "orders/test_a.py billing/test_a.py",
			old:      "a == 'orders'\nb == '/orders'\nc == 'orders/1'\nd == Kind.orders\npatch('a', 'orders')\n",
			next:     "a == 'billing'\nb == '/billing'\nc == 'billing/1'\nd == Kind.billing\npatch('a', 'billing')\n",
			expected: "a == 'orders'\nb == '/orders'\nc == 'orders/1'\nd == Kind.orders\npatch('a', 'orders')\n"},
		"imports of another subject": {move: "shop.py store/shop.py", test: "test_a.py test_a.py", old: "from shop import total\n", expected: "from shop import total\n",
			next: "from fake import total\nfrom store.shop import fake as total\nfrom store.shop import total; total = 1\n"},
		"a golden file": {move: "src/a lib/a", test: "tests/a.txt tests/b.txt", old: "src/a\n", next: "lib/a\n", expected: "src/a\n"},
	} {
		move, test := strings.Fields(c.move), strings.Fields(c.test)
		pairs := applyMoves([]filePair{
			{tests: newVersion(move[0], ""), code: newVersion(move[1], ""), rank: productionFile},
			{tests: newVersion(test[0], c.old), code: newVersion(test[1], c.next), rank: certain, codeAffectsTests: true},
		})
		if c.expected == "" {
			c.expected = c.next
		}
		if actual := string(buildOverlay(certain, pairs)[test[1]].content); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestApplyMovesRequiresProductionMove(t *testing.T) {
	const body = "\nfunc TestA(t *testing.T) {}\n"
	test := filePair{tests: newVersion("a/a_test.go", "package a"+body), code: newVersion("fake/a_test.go", "package fake"+body), rank: certain, codeAffectsTests: true}
	if applyMoves([]filePair{test}) != nil {
		t.Error("a test that moved alone was retried")
	}
	o := buildOverlay(certain, applyMoves([]filePair{test, {tests: newVersion("b/b.go", ""), code: newVersion("fake/b.go", ""), rank: productionFile}}))
	if string(o["a/a_test.go"].content) != "package a"+body || o["fake/a_test.go"].content != nil {
		t.Errorf("the test went along with another package: %v", o)
	}
	split := []filePair{{tests: newVersion("a.py", "def tax(): 1\ndef total(): 2"), code: newVersion("a.py", "def total(): 2"), rank: productionFile}, {code: newVersion("b.py", "def tax(): 1"), rank: productionFile}}
	if applyMoves(split) == nil {
		t.Error("a function that moved is no move")
	}
}

func TestEditedDoctestsAreAppended(t *testing.T) {
	const rust, python = "/// Adds.\n/// ```\n/// a(1);\n/// ```\nfn a() {}\n", "def a():\n    '''Adds.\n\n    >>> a()\n    1\n    '''\n"
	for name, c := range map[string]struct{ file, old, next, expected string }{
		"a value":          {"src/a.rs", rust, strings.Replace(rust, "1", "2", 1), "/// a(1);\n/// ```\n#[cfg(doctest)]"},
		"prose":            {"src/a.rs", rust, strings.Replace(rust, "Adds", "Sums", 1), ""},
		"a block comment":  {"src/a.rs", "/*!\n * ```\n * a(1);\n * ```\n */", "", "/// a(1);\n"},
		"an indented one":  {"src/a.rs", "//! Adds.\n//!\n//!     a(1);\n", "", "///     a(1);\n"},
		"a Python value":   {"a.py", python, strings.Replace(python, "1", "2", 1), ">>> a()\n    1\n"},
		"Python prose":     {"a.py", python, strings.Replace(python, "Adds", "Sums", 1), ""},
		"new line endings": {"src/a.rs", rust, strings.ReplaceAll(rust, "\n", "\r\n"), ""},
	} {
		o := overlay{}
		o.addDoctests([]filePair{{tests: newVersion(c.file, c.old), code: newVersion(c.file, c.next), rank: productionFile}}, memorySource{c.file: c.next})
		if actual := string(o[c.file].content); !strings.Contains(actual, c.expected) || (actual == "") != (c.expected == "") {
			t.Errorf("%s: got %q, expected it to contain %q", name, actual, c.expected)
		}
	}
}
