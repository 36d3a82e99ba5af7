package retro

import "testing"

func TestFailureSimilarity(t *testing.T) {
	for _, c := range []struct {
		a, b     string
		expected bool
	}{
		{"debug output is left in src/a.go:12", "Debug output left in web/b.js:7.", true},
		{"the check lint exited with 1", "the check lint exited with 2", true},
		{"재고 할당이 두 번 풀린다", "취소하면 재고 할당이 두 번 풀린다", true},
		{"the check lint exited with 1", "the check types exited with 1", false},
		{"the total is wrong", "the date is wrong", false},
		{"src/a.go", "src/b.go", false},
	} {
		if actual := (Failure{Summary: c.a}).isSimilarTo(Failure{Summary: c.b}); actual != c.expected {
			t.Errorf("%q and %q: similarity is %v, expected %v", c.a, c.b, actual, c.expected)
		}
	}
	if (Failure{Source: FromReview, Summary: "slow"}).isSimilarTo(Failure{Source: FromDefect, Summary: "slow"}) {
		t.Error("failures of different sources were grouped")
	}
}
