package stepblock

import (
	"fmt"
	"strings"
	"testing"
)

const captureID = "- run: echo 1\n  capture: {id: output}\n"

func TestParseFindings(t *testing.T) {
	for _, c := range []struct {
		source, code string
		line         int
		substring    string
	}{
		{"", "step-none", 10, "- run:"},
		{"# later\n", "step-none", 10, "- run:"},
		{"[]", "step-none", 10, "- run:"},
		{"run: make", "step-none", 10, "dash"},
		{"- make", "step-invalid", 10, "keys and values"},
		{"- run: a\n- run: b: c", "step-syntax", 11, "quote"},
		{"- run: a\n---\n- run: b", "step-invalid", 11, "---"},
		{"- run: a\n  expct: {exit: 1}", "step-unknown-key", 11, `"expect"`},
		{"- rum: a", "step-unknown-key", 10, `"run"`},
		{"- run: a\n  expect: {status: 200}", "step-unknown-key", 11, "exit"},
		{"- run: a\n  run: b", "step-invalid", 11, "twice"},
		{"- name: a", "step-invalid", 10, "either"},
		{"- run:", "step-invalid", 10, "no value"},
		{"- run: ' '", "step-invalid", 10, "blank"},
		{"- run: ! grep -q x file", "step-invalid", 10, "quotes"},
		{"- {name: 주문, run: ! true}", "step-invalid", 10, "quotes"},
		{"- run: [ -f x ]", "step-invalid", 10, "quotes"},
		{"- &a {run: a}", "step-invalid", 10, "quotes"},
		{"- run: a\n  expect:", "step-invalid", 11, "keys and values"},
		{"- run: a\n  expect: {exit: one}", "step-invalid", 11, "0 to 255"},
		{"- run: a\n  expect: {contains: ''}", "step-invalid", 11, "blank"},
		{"- run: a\n  expect: {matches: '('}", "step-invalid", 11, "RE2"},
		{"- run: a\n  expect: {json: {zip: 01234}}", "step-invalid", 11, "quotes"},
		{"- run: a\n  poll: 5", "step-invalid", 11, "unit"},
		{"- run: a\n  capture: {id: id}", "step-invalid", 11, "$.items"},
		{"- run: a\n  capture: {a=b: output}", "step-invalid", 11, "ASCII"},
		{"- http: {method: GET}", "step-invalid", 10, "no url"},
		{"- http: {url: /orders}", "step-invalid", 10, "in full"},
		{"- http: {url: 'http://h', method: 'G T'}", "step-invalid", 10, "method"},
		{"- http: {url: 'http://h', body: a, json: 1}", "step-invalid", 10, "both"},
		{captureID + "- http: {url: 'http://h/${idd}'}", "step-unknown-value", 12, `"id"`},
		{captureID + "- http: {url: 'http://h${id}/'}", "step-invalid", 12, "host"},
		{captureID + "- http: {url: 'http://h', body: '{\"a\": ${id}}'}", "step-invalid", 12, "json"},
		{"- run: a\n  expect:\n    json:\n      a: ['${b}']", "step-unknown-value", 13, `"b"`},
		{"- run: grep \"$order\" f", "step-unknown-value", 10, `"order"`},
		{"- run: echo $ID\n  capture: {ID: output}", "step-unknown-value", 10, `"ID"`},
		{"- run: " + strings.Repeat("[", 99) + strings.Repeat("]", 99), "step-invalid", 10, "deep"},
		{strings.Repeat("- run: a\n", 9999), "step-invalid", 10, "KiB"},
	} {
		steps, findings := Parse(c.source, "spec.md", 10)
		if steps != nil || len(findings) != 1 {
			t.Errorf("%.80q: %d steps, findings %v", c.source, len(steps), findings)
			continue
		}
		f := findings[0]
		if f.Code != c.code || f.Location() != fmt.Sprint("spec.md:", c.line) || f.Fix == "" || !strings.Contains(f.Message+f.Fix, c.substring) {
			t.Errorf("%.80q: got %s: %v; %s", c.source, f.Code, f, f.Fix)
		}
	}
}

func TestParseRejectsReservedCaptureNames(t *testing.T) {
	for name := range strings.FieldsSeq("PATH Path LD_PRELOAD DYLD_INSERT_LIBRARIES BASH_ENV ENV IFS NODE_OPTIONS PYTHONPATH GOFLAGS GIT_SSH http_proxy PORT CLP_DB_NAME") {
		if _, findings := Parse("- run: a\n  capture: {"+name+": output}", "f", 1); len(findings) != 1 || findings[0].Code != "step-reserved-name" {
			t.Errorf("%s: %v", name, findings)
		}
	}
}

func TestParseAccepts(t *testing.T) {
	for _, source := range []string{
		"\ufeff- run: true\r\n\r\n- run: 'false'\r\n",
		"- run: '! grep x f'",
		"- run: |\n    ! grep x f",
		`- run: for f in a b; do n=1; echo "$f$n$1$?$HOME$DATABASE_URL${x:-y}" '$quoted'; done`,
		"- run: . ./env; echo $set_there",
		"- run: a\n  capture: {node_id: $.a, file_path: '$[0].주문', TOKEN: output}",
		"- http: {url: 'http://127.0.0.1:${CLP_PORT_1}/$${literal}', json: {}}",
	} {
		if steps, findings := Parse(source, "f", 1); len(steps) == 0 || len(findings) > 0 {
			t.Errorf("%q: %v", source, findings)
		}
	}
}

func TestParseWarnsOfMisspelledUpperCaseVariable(t *testing.T) {
	steps, findings := Parse("- run: a\n  capture: {ORDER: output}\n- run: echo $ORDR", "f", 1)
	if len(steps) != 2 || len(findings.Warnings()) != 1 {
		t.Errorf("%d steps, findings %v", len(steps), findings)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(captureID + "- http: {method: POST, url: 'http://h/${id}', headers: {A: b}, json: {a: [1]}}\n  expect: {status: 200, matches: a}\n  poll: 1s\n")
	f.Fuzz(func(t *testing.T, source string) {
		if steps, findings := Parse(source, "f", 1); (len(steps) == 0) != findings.Failed() {
			t.Errorf("%d steps, findings %v", len(steps), findings)
		}
	})
}
