package glossary

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var terms = []Term{
	{"출하 준비", "포장하는 단계", "ShipmentPreparation", []string{"배송 준비", "ship prep"}},
	{"판매자", "파는 사람", "Seller", []string{"vendor", "고객", "company", "box", "SKU", "checkout", "发货"}},
	{"고객 센터", "문의를 받는 곳", "VendorPortal", nil},
}

func TestAvoidedWords(t *testing.T) {
	matcher := NewMatcher(terms)
	for _, line := range []string{
		"배송 준비에 들어간다", "배송준비를", "배송 준비 중", "배송 준비에서는", "배송 준비합니다", "고객이", "고객들에게도", `"고객"`, "\u1100\u1169\u1100\u1162\u11a8은",
		"vendors", "the Vendor's", "findVendorByID", "vendor_id", "VENDOR_LIST", "HTTPVendor", "vendor-name", "vendor2", `"a\nvendor"`, "vendor가",
		"companies", "boxes", "listSKUs", "shipPrep", "ship_preps", "Ship Prep", "checkOut", "开始发货了",
	} {
		if found := matcher.Check("f", 1, line); len(found) != 1 || !strings.Contains(found[0].Fix, "in code") {
			t.Errorf("%q: expected one finding, got %v", line, found)
		}
	}
	for _, line := range []string{
		"출하 준비에", "고객사", "고객만족", "단골고객", "고객가치", "배송 준비물", "고객 센터에서", "고객센터", "배송. 준비",
		"vendored", "inbox", "boxer", "accompany", "skull", "VendorPortal", "vendor_portals", "check out", "ship, prep", "",
	} {
		if found := matcher.Check("f", 1, line); found != nil {
			t.Errorf("%q: expected no finding, got %v", line, found)
		}
	}
}

func TestTermConflicts(t *testing.T) {
	for expected, term := range map[string]Term{
		"already a term":     {"출하준비", "x", "Other", nil},
		"already belongs to": {"상인", "x", "seller", nil},
		"is a word to avoid": {"고객", "x", "Customer", nil},
		"cannot be avoided":  {"상인", "x", "Merchant", []string{"shipment_preparation"}},
		"its own name":       {"상인", "x", "Merchant", []string{"merchant"}},
		"needs a name":       {"상인", "", "Merchant", nil},
	} {
		if findings := FindConflicts(term, terms); len(findings) != 1 || !strings.Contains(findings[0].Message, expected) {
			t.Errorf("%v: expected %q, got %v", term, expected, findings)
		}
	}
	if findings := FindConflicts(Term{"상인", "x", "Merchant", []string{"vendor"}}, terms); findings != nil {
		t.Error(findings)
	}
}

func TestParseAcceptsTableVariants(t *testing.T) {
	const header, row = "| Term | Meaning | Code name | Avoid |\n|---|---|---|---|\n", "| a | m | A | x, y |\n"
	for name, c := range map[string]struct{ file, meaning string }{
		"BOM and CRLF":      {"\ufeff" + strings.ReplaceAll(header+row, "\n", "\r\n"), "m"},
		"a title above":     {"# Words\nOur words:\n" + header + row, "m"},
		"blank rows":        {header + "\n| | | | |\n\n" + row, "m"},
		"no outer bars":     {"Term | Meaning | Code name | Avoid\n--|--|--|--\na | m | A | x, y", "m"},
		"other columns":     {"| 피할 말 | Owner | **용어** | 뜻 | CODE_NAME |\n|:-|:-:|-:|-|-|\n| x、y | me | a | m | `A` |", "m"},
		"escaped bar":       {header + `| a | m \| n | A | x; y |`, "m | n"},
		"bar in code":       {header + "| a | `m|n` | A | x, y |", "`m|n`"},
		"br":                {header + "| a | m<br>n | A | x<br>y |", "m\nn"},
		"line break":        {header + "| a | m\nn | A | x, y |", "m\nn"},
		"commented row":     {header + row + "<!--\n| b | m | B | |\n-->", "m"},
		"an example, first": {"```\n" + header + "| b | m | B | |\n```\n" + header + row, "m"},
		"another table":     {header + row + "\n| Who | When |\n|---|---|\n| me | now |", "m"},
	} {
		g, err := Parse("g.md", []byte(c.file))
		if err != nil || g.Findings != nil {
			t.Errorf("%s: %v %v", name, err, g.Findings)
		} else if diff := cmp.Diff([]Term{{"a", c.meaning, "A", []string{"x", "y"}}}, g.Terms()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	for code, file := range map[string]string{
		"table-row": header + "| a | m | n | A | x |", "term-clash": header + row + row, "table-missing": "| Term | Meening |\n", "conflict-marker": header + "<<<<<<< HEAD\n" + row,
	} {
		if g, _ := Parse("g.md", []byte(file)); len(g.Findings) != 1 || g.Findings[0].Code != code || g.Findings[0].Line == 0 {
			t.Errorf("expected %s, got %v", code, g.Findings)
		}
	}
}

// Any meaning round-trips unchanged, and the other rows are preserved.
func FuzzMeaningRoundTrip(f *testing.F) {
	for _, meaning := range []string{"a | b", "one\ntwo", "`", "`a|b`", `\|`, "<br>", "<!-- x", "끝\\"} {
		f.Add(meaning)
	}
	f.Fuzz(func(t *testing.T, meaning string) {
		NewMatcher(terms).Find(meaning)
		if g, err := Parse("g.md", []byte(meaning)); err == nil {
			_, _ = g.Apply(terms, "a")
		}
		if meaning != strings.ToValidUTF8(strings.TrimSpace(meaning), "") || strings.ContainsAny(meaning, "\x00\r") {
			return
		}
		empty, _ := Parse("g.md", nil)
		expected := []Term{{"a", meaning, "A", []string{}}, terms[0]}
		content, _ := empty.Apply(expected)
		g, err := Parse("g.md", content)
		if err != nil || cmp.Diff(expected, g.Terms()) != "" {
			t.Fatalf("%v\n%s", err, content)
		}
	})
}
