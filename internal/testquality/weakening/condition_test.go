package weakening

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A formula is Python text with its value under each assignment.
type formula struct {
	code  string
	holds func(situation) bool
}

type situation struct {
	flags   int
	version int
}

func randomFormula(random *rand.Rand, depth int) formula {
	kind := random.IntN(5)
	if depth == 0 {
		kind %= 2
	}
	switch kind {
	case 0:
		bit := random.IntN(3)
		return formula{fmt.Sprint("flag", bit), func(s situation) bool { return s.flags>>bit&1 == 1 }}
	case 1:
		operator, bound := []string{"<", "<=", "==", "!=", ">=", ">"}[random.IntN(6)], 2*(1+random.IntN(3))
		return formula{fmt.Sprint("version ", operator, " ", bound), func(s situation) bool {
			return s.version < bound && strings.ContainsAny(operator, "<!") || s.version > bound && strings.ContainsAny(operator, ">!") ||
				s.version == bound && strings.Contains(operator, "=") && operator != "!="
		}}
	}
	a, b := randomFormula(random, depth-1), randomFormula(random, depth-1)
	switch kind {
	case 2:
		return formula{"not (" + a.code + ")", func(s situation) bool { return !a.holds(s) }}
	case 3:
		return formula{"(" + a.code + ") and (" + b.code + ")", func(s situation) bool { return a.holds(s) && b.holds(s) }}
	}
	return formula{"(" + a.code + ") or (" + b.code + ")", func(s situation) bool { return a.holds(s) || b.holds(s) }}
}

func TestConditionsAgreeWithTruthTables(t *testing.T) {
	read := func(f formula) condition {
		s, _ := parseSource("test_a.py", []byte(f.code), matcher{})
		return s.readCondition(s.Inside(0))
	}
	random := rand.New(rand.NewPCG(3, 4))
	implied, found := 0, 0
	for range 3000 {
		a, b := randomFormula(random, 2), randomFormula(random, 2)
		expected := true
		for n := range 8 * 8 {
			s := situation{n % 8, n / 8}
			expected = expected && (!a.holds(s) || b.holds(s))
		}
		got := read(a).isSubsetOf(read(b), atom.implies)
		if got && !expected {
			t.Fatalf("%s was taken to imply %s", a.code, b.code)
		}
		if expected {
			implied++
		}
		if got {
			found++
		}
	}
	// Atoms are compared in pairs, which misses that v <= 2 and v >= 2 leave no room for v != 2.
	if implied < 300 || found < implied*95/100 {
		t.Errorf("found %d of %d implications", found, implied)
	}
}

func TestOrderOfValues(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		order int
		known bool
	}{
		{"0.01", "0.001", 1, true},
		{"(3, 9)", "(3, 10)", -1, true},
		{`"3.9"`, `"3.10"`, -1, true},
		{"JRE.JAVA_17", "JRE.JAVA_8", 1, true},
		{`"win32"`, `"arm64"`, 0, false},
	} {
		if order, known := compareValues(c.a, c.b); known != c.known || order*c.order < 0 || (order == 0) != (c.order == 0) {
			t.Errorf("%s and %s: got %d, %v", c.a, c.b, order, known)
		}
	}
}
