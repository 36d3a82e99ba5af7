package syntax_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clp/internal/testquality/syntax"
)

func TestTokenize(t *testing.T) {
	for _, c := range []struct{ path, source, expected string }{
		{"a.go", "x := `a\\` // b\n//go:build c", `x|:=|"a\"|//go:build c`},
		{"a.js", "a / b; f(/[/]x/g, `${`y`}`)", "a|/|b|;|f|(|\"/[/]x/g\"|,|\"${`y`}\"|)"},
		{"a.py", "x = rb'a' \\\r\n + '''b'c''' # d", `x|=|"a"|+|"b'c"`},
		{"a.rs", `f::<'a>(r#"b"c"#, 'd') /* e /* f */ g */ 1e-3`, `f|::|<|'|a|>|(|"b"c"|,|"d"|)|1e-3`},
		{"a.kt", "fun `adds tax`() = \"${f(\"a\")}\"", `fun|adds tax|(|)|=|"${f("a")}"`},
	} {
		tokens, _ := syntax.Tokenize(syntax.DetectLanguage(c.path), c.source)
		var texts []string
		for _, token := range tokens {
			texts = append(texts, token.Text)
		}
		if actual := strings.Join(texts, "|"); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", c.path, actual, c.expected)
		}
	}
}

func TestMaskLiteralsPreservesOffsets(t *testing.T) {
	if actual := syntax.MaskLiterals(syntax.Python, "f('é') # g\nh"); actual != "f(    )    \nh" {
		t.Errorf("got %q", actual)
	}
}

func TestFindDeclarations(t *testing.T) {
	kinds := []string{"", "function", "method", "lambda", "class", "module", "type", "variable"}
	for _, c := range []struct{ path, source, expected string }{
		{"a.go", "type A struct{}\nfunc (a *A) B() { if c(a) { go func() {}() } }\nvar d = func() {}\nconst e = 1", "type A, function B, lambda d, variable e"},
		{"a.py", "from x import y as a\nclass B:\n  def c(self): d = type(1)\ne = lambda: 1\n# def f", "variable a, class B, function c, lambda e"},
		{"a.ts", "export const a: T = async (x) => x\nclass B { c(): number { if (x) { d(1) } } }\nfunction* e() {}\nexports.f = 1\ninterface G {}", "lambda a, class B, method c, function e, variable f, type G"},
		{"A.java", "class A { @Test(x) int b(int p) throws E { return new C(p) { }; } }", "class A, method b"},
		{"a.kt", "enum class A\nfun <T> List<T>.b() = c(1) { }\nobject D", "class A, function b, class D"},
		{"a.rs", "mod a { pub struct B<'a>(&'a str); fn c() { if d(1) { } } }", "module a, type B, function c"},
		{"a.rb", "class A\n  def b(x)\n  end\nend", "class A, function b"},
	} {
		file, _ := syntax.Parse(c.path, c.source)
		var actual []string
		for _, declaration := range file.FindDeclarations() {
			actual = append(actual, kinds[declaration.Kind]+" "+declaration.Name)
		}
		if strings.Join(actual, ", ") != c.expected {
			t.Errorf("%s: got %q, expected %s", c.path, actual, c.expected)
		}
	}
}

// For any input, brackets are balanced, statements contain their tokens, and offsets select each token's source text.
func TestParseInvariants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fragments := append(strings.Fields("( ) [ ] { } ' \" ` \\ / /* */ // # : ; , = => . r def fun func class if else é 1.5"), " ", "\n", "\n  ")
	for range 3000 {
		var builder strings.Builder
		for range random.IntN(30) {
			builder.WriteString(fragments[random.IntN(len(fragments))])
		}
		source, path := builder.String(), "a."+strings.Fields("go js py java kt rs c")[random.IntN(7)]
		file, _ := syntax.Parse(path, source)
		file.FindDeclarations()
		for i, token := range file.Tokens {
			isVerbatim := token.Kind == syntax.Number || token.Kind == syntax.Identifier && file.Language != syntax.Kotlin
			if isVerbatim && source[token.Offset:token.End] != token.Text || !file.Statement(i).Contains(i) ||
				syntax.IsOpeningBracket(token.Text) && file.Tokens[token.MatchingBracket].MatchingBracket != i {
				t.Fatalf("%s %q: invalid token %d: %+v", path, source, i, token)
			}
		}
	}
}

func TestParseRejectsDeepNesting(t *testing.T) {
	if _, ok := syntax.Parse("a.js", strings.Repeat("(", syntax.MaxNesting)); ok {
		t.Error("Parse accepted nesting deeper than MaxNesting")
	}
}

func TestClassifyFiles(t *testing.T) {
	// Each value is IsTest, MayContainTests and IsProduction.
	for path, expected := range map[string]string{
		"cart.go":                         "false false true",
		"cart_test.go":                    "true true false",
		"testdata/a_test.go":              "true false false",
		"src/lib.rs":                      "false true true",
		"src/main/java/TestRunner.java":   "false false true",
		"src/jvmTest/kotlin/Carts.kt":     "true true false",
		"test/fixtures/app.js":            "true false false",
		"test/fixtures/app.test.js":       "true true false",
		"pint/testsuite/helpers.py":       "false true false",
		"examples/demo.py":                "false false false",
		"node_modules/a/test/a.test.js":   "true false false",
		"__snapshots__/cart.test.js.snap": "true false false",
	} {
		if actual := fmt.Sprint(syntax.IsTest(path), syntax.MayContainTests(path), syntax.IsProduction(path)); actual != expected {
			t.Errorf("%s: got %s, expected %s", path, actual, expected)
		}
	}
}

func TestFindScriptReferences(t *testing.T) {
	if names := syntax.FindScriptReferences(`concurrently "npm:test:unit"`); !slices.Contains(names, "test:unit") || !slices.Contains(names, "pretest:unit") {
		t.Errorf("got %q", names)
	}
	if names := syntax.FindScriptReferences("jest unit"); names != nil {
		t.Errorf("got %q for a command without a script runner", names)
	}
}
