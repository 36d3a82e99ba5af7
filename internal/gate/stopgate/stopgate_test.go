package stopgate

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"clp/internal/finding"
	"clp/internal/lifecycle"
)

func TestFingerprintIgnoresOnlyVolatileText(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"--- FAIL: TestCancel (0.01s)", "--- FAIL: TestCancel (1m2.50s)", true},
		{"1 failed in 0.12 seconds", "1 failed in 3.4 seconds", true},
		{"duration_ms: 1.25", "duration_ms: 30.1", true},
		{"2027-01-02T10:00:00.123Z refused", "2027-01-03T11:30:59.9+09:00 refused", true},
		{"2027/01/02 10:00:00 refused", "2027/01/02 10:00:07 refused", true},
		{"<Order at 0x7f3a10> Order@1b6d3586", "<Order at 0xc000aa> Order@4554617c", true},
		{"open /tmp/TestX123/001/db: denied", "open /tmp/TestX987/001/db: denied", true},
		{`open C:\Users\a\AppData\Local\Temp\x1\db`, `open C:\Users\a\AppData\Local\Temp\x2\db`, true},
		{"dial 127.0.0.1:41234, goroutine 7", "dial 127.0.0.1:50001, goroutine 19", true},
		{"thread 'cancels' (123) panicked at src/lib.rs:4:5", "thread 'cancels' (456) panicked at src/lib.rs:9:5", true},
		{"not ok 1 - a\nnot ok 2 - b", "not ok 1 - b\nnot ok 2 - a", true},
		{"order_test.go:12: want 3, got 2", "order_test.go:12: want 3, got 1", false},
		{"주문이 취소되지 않음", "재고가 풀리지 않음", false},
		{"not ok 1 - a", "not ok 1 - a\nnot ok 2 - b", false},
	} {
		fingerprintOf := func(detail string) string {
			return Fingerprint(finding.List{finding.New("test-failed", "failed").WithDetail(detail)})
		}
		if same := fingerprintOf(c.a) == fingerprintOf(c.b); same != c.same {
			t.Errorf("%q and %q: equal fingerprints = %v, expected %v", c.a, c.b, same, c.same)
		}
	}
}

func TestPanicBecomesError(t *testing.T) {
	result, err := runWithTimeout(t.Context(), time.Minute, func(context.Context) (*lifecycle.VerifyResult, error) { panic("broken") })
	if result != nil || err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("result %v, error %v", result, err)
	}
}

func TestLongFailureIsTruncated(t *testing.T) {
	var failure finding.List
	for range 100 {
		failure.Add(finding.New("test-failed", "failed").WithDetail(strings.Repeat("취소되지 않음\n", 5000)))
	}
	if described := FormatFailure(failure); len([]rune(described)) > 9000 || !strings.Contains(described, "more; clp verify") {
		t.Errorf("%d characters:\n%s", len([]rune(described)), described)
	}
}

func TestTimeoutDiscardsALatePass(t *testing.T) {
	result, err := runWithTimeout(t.Context(), 0, func(context.Context) (*lifecycle.VerifyResult, error) {
		return &lifecycle.VerifyResult{Passed: true}, nil
	})
	if result != nil || finding.OutcomeOf(err) != finding.Waiting {
		t.Errorf("got result %v and error %v, expected an error that waits for a person", result, err)
	}
}

func TestFindHandoffCause(t *testing.T) {
	const limit = 6
	// Each letter is the fingerprint of one attempt.
	for fingerprints, expected := range map[string]lifecycle.HandoffCause{
		"a":      "",
		"aa":     "",
		"aab":    "",
		"abab":   "",
		"abcde":  "",
		"aaa":    lifecycle.CauseRepeated,
		"bcdaaa": lifecycle.CauseRepeated,
		"abaa":   lifecycle.CauseAlternating,
		"ababa":  lifecycle.CauseAlternating,
		"abcdef": lifecycle.CauseLimit,
	} {
		var attempts []lifecycle.Attempt
		for _, letter := range fingerprints {
			attempts = append(attempts, lifecycle.Attempt{Fingerprint: string(letter), Failure: "failure " + string(letter)})
		}
		cause, reason := findHandoffCause(attempts, limit)
		if cause != expected || cause != "" && !strings.HasSuffix(reason, attempts[len(attempts)-1].Failure) {
			t.Errorf("%s: got %q (%s), expected %q with the last failure", fingerprints, cause, reason, expected)
		}
	}
}

func TestListRequiredTasks(t *testing.T) {
	for _, c := range []struct {
		task, passing string
		expected      []string
	}{
		{"a", "", []string{"a"}},
		{"b", "", []string{"a", "b"}},
		{"a", "c", []string{"a", "c"}},
		{"b", "c", nil},
		{"c", "", nil},
		{"unknown", "a", nil},
	} {
		progress := &lifecycle.Progress{}
		for _, id := range []string{"a", "b", "c"} {
			feature := lifecycle.Feature{ID: id, State: lifecycle.NotStarted}
			if id == c.passing {
				feature.State = lifecycle.Passing
			}
			progress.Tasks = append(progress.Tasks, feature)
		}
		if actual := listRequiredTasks(progress, c.task); !reflect.DeepEqual(actual, c.expected) {
			t.Errorf("task %s with %q passing: got %#v, expected %#v", c.task, c.passing, actual, c.expected)
		}
	}
}

func TestBuildResponse(t *testing.T) {
	failure := finding.List{finding.New("test-failed", "TestRefund failed")}
	for name, c := range map[string]struct {
		change   string
		decision Decision
		err      error
		// notice and reason are expected substrings, or "" if the field must be empty. Only a block has a reason.
		notice, reason string
	}{
		"no change":     {},
		"pass":          {change: "refund", decision: Decision{Pass: &lifecycle.VerifyResult{}}},
		"failure":       {change: "refund", decision: Decision{Failure: failure, Attempt: 2}, reason: "FAIL for refund (attempt 2)"},
		"handoff":       {change: "refund", decision: Decision{Handoff: &lifecycle.Handoff{Reason: "blocked"}}, notice: "NOT passed and is handed over to you: blocked"},
		"write failure": {change: "refund", decision: Decision{Failure: failure}, err: errors.New("disk full"), notice: "NOT passed: disk full"},
	} {
		matches := func(actual, expected string) bool {
			return strings.Contains(actual, expected) && (actual == "") == (expected == "")
		}
		response := buildResponse(Stop{Change: c.change}, c.decision, c.err)
		if response.Block != (c.reason != "") || !matches(response.Notice, c.notice) || !matches(response.Reason, c.reason) {
			t.Errorf("%s: got %+v, expected the notice %q and the reason %q", name, response, c.notice, c.reason)
		}
	}
}

func TestConflictMarker(t *testing.T) {
	for content, expected := range map[string]bool{
		"":                         false,
		"<<<<<<< HEAD\n":           true,
		"a\r\n>>>>>>> main\r\n":    true,
		"Title\n=======\n":         false,
		"print('<<<<<<< HEAD')\n":  false,
		">>>>>>>> nested quotes\n": false,
	} {
		if actual := conflictMarker().MatchString(content); actual != expected {
			t.Errorf("%q: got %v, expected %v", content, actual, expected)
		}
	}
}
