package report

import (
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestByID(t *testing.T) {
	for name, expected := range map[string]int{
		"TestS7k2m9qxd": 1, "TestCancel_s7k2m9qxd": 1, "TestS7k2m9qxdCancels": 1, "testS7k2m9qxd": 1,
		"test_s7k2m9qxd": 1, "[s7k2m9qxd] title": 1, "S7K2M9QXD": 1, "TestS7K2M9QXDCancels": 1,
		"Test취소s7k2m9qxd가능": 1, "s7k2m9qxd s7k2m9qxd": 1,
		"tests7k2m9qxd": 0, "s7k2m9qxda": 0, "s7k2m9qxd1": 0, "1s7k2m9qxd": 0, "AS7K2M9QXD": 0, "S7K2M9QXDA": 0, "s7k2m9qx": 0,
	} {
		for _, c := range []Case{{Path: []string{name, "x"}}, {Suite: "a/" + name + ".py", Path: []string{"x"}}} {
			if actual := len(NewIndex([]Case{c}).FindByID("s7k2m9qxd")); actual != expected {
				t.Errorf("%s: %d matches, expected %d", c.Name(), actual, expected)
			}
		}
	}
}

func TestFileCaseIsNotIndexed(t *testing.T) {
	cases := mustParse(t, "1..1\nok 1 - /project/s7k2m9qxd.test.js\n")
	if actual := NewIndex(cases).FindByID("s7k2m9qxd"); len(actual) > 0 {
		t.Errorf("matched %+v", actual)
	}
}

func TestByTitleInSavedReports(t *testing.T) {
	const punctuatedTitle = "출하 준비 전이라면, '취소' 가능 (재고/할당 100% & <해제>)!"
	const functionTitle = "출하 준비 전이라면 취소 가능"
	for name, expected := range map[string]map[string]int{
		"go/basic.jsonl":           {punctuatedTitle: 1, functionTitle: 1, "dup": 2, "Pass": 1, "할당 100% & <해제>)!": 0},
		"go/gotestsum-basic.xml":   {punctuatedTitle: 1, functionTitle: 1, "dup": 2},
		"node20/basic.xml":         {punctuatedTitle: 1, "dup": 2, "주문 취소": 4, "주문": 0},
		"node24/basic.tap":         {punctuatedTitle: 1, "dup": 2},
		"vitest/basic.xml":         {punctuatedTitle: 1, "dup": 2},
		"vitest/basic.json":        {punctuatedTitle: 1, "주문 취소 > dup": 0},
		"jest/basic.json":          {punctuatedTitle: 1, "dup": 2},
		"jest/basic.xml":           {"PASS": 1, "취소": 0},
		"pytest9/basic.xml":        {punctuatedTitle: 1, functionTitle: 1, "param": 2, "ORD-002": 1, "ORD": 0},
		"pytest7/basic-xunit1.xml": {punctuatedTitle: 1},
		"cargo/basic.txt":          {functionTitle: 1, "취소 가능": 0},
	} {
		index := NewIndex(mustParse(t, readFixture(t, name)))
		for title, count := range expected {
			if actual := len(index.FindByTitle(norm.NFD.String(title))); actual != count {
				t.Errorf("%s: %q has %d matches, expected %d", name, title, actual, count)
			}
		}
	}
}

func TestByTitleMatchesOnlyWholeSegments(t *testing.T) {
	vitest := `<testsuite name="a.js"><testcase classname="a.js" name="주문 > 재고 > 0"/></testsuite>`
	jest := `<testsuite name="orders"><testcase classname="orders can cancel" name="orders can cancel"/></testsuite>`
	golang := formatGoEvents("pass TestA/in", "pass TestA/in/out", "pass TestA/order_#10", "pass TestA/test_mode", "pass TestA", "pass")
	for _, c := range []struct {
		report, title string
		expected      int
	}{
		{vitest, "재고  > 0", 1}, {vitest, "재고 < 0", 0}, {vitest, "재고 0", 0}, {vitest, "", 0},
		{jest, "can cancel", 1}, {jest, "cancel", 0},
		{golang, "in/out", 1}, {golang, "order #10", 1}, {golang, "order", 0}, {golang, "test mode", 1}, {golang, "mode", 0},
		{"1..1\nok 1 testimony\n", "imony", 0}, {"1..1\nok 1 test mode\n", "mode", 0},
		{"1..1\nok 1 can cancel()\n", "can", 0}, {"1..1\nok 1 can_cancel()\n", "can cancel", 1},
	} {
		if actual := len(NewIndex(mustParse(t, c.report)).FindByTitle(c.title)); actual != c.expected {
			t.Errorf("%q has %d matches, expected %d, in %s", c.title, actual, c.expected, c.report)
		}
	}
}
