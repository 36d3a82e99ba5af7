package config

import (
	"strings"
	"testing"
	"time"

	"clp/internal/finding"
)

func TestParseErrorsReportLine(t *testing.T) {
	for content, expected := range map[string]string{
		"base: main\nrsik:\n  high: [a]":                   `clp.yaml:2: unknown key rsik`,
		"rsik:":                                            `clp.yaml:1: unknown key rsik`,
		"risk:\n  hihg: []":                                `clp.yaml:2: unknown key risk.hihg`,
		"risk.high: [a]":                                   `unknown key risk.high`,
		"risk:\n  high: auth/**":                           `clp.yaml:2: risk.high must be a list, not "auth/**"`,
		"risk:\n  high: [\"a/[\"]":                         `must be a glob`,
		"risk:\n  high: [**/a]":                            `clp.yaml:2:`,
		"risk: {}\nRisk: {}":                               `clp.yaml:2: risk is also set at line 1`,
		"autonomy: A4":                                     `must be one of A1, A2, A3, not "A4"`,
		"checks:\n  - name: test":                          `clp.yaml:2: checks[0] has no run`,
		"checks:\n  - run: x\n    timeout: 30":             `clp.yaml:3: checks[0].timeout must be a duration with a unit`,
		"checks:\n  - run: x\n    report: ../r.xml":        `clp.yaml:3: checks[0].report must be`,
		"root: ../elsewhere":                               `inside the project, not "../elsewhere"`,
		"base: clp/mine":                                   `base must name the branch`,
		"agent:\n  client: claud":                          `clp.yaml:2: agent.client must be a supported client, not "claud"`,
		"base: main\n---\nautonomy: A3":                    `would be ignored`,
		"checks:\n\t- run: x":                              `clp.yaml:2:`,
		"- a":                                              `must be keys with values`,
		"base: \xc1\xd6":                                   `not UTF-8`,
		"base: main\n<<<<<<< HEAD\nroot: a\n=======\nx: 1": `clp.yaml:`,
	} {
		if _, err := Parse([]byte(content)); finding.OutcomeOf(err) != finding.Invalid || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: expected %q, got %v", content, expected, err)
		}
	}
}

func TestParseNormalizesEncodingAndCase(t *testing.T) {
	t.Setenv("AUTONOMY", "A3")
	s, err := Parse([]byte("\ufeff---\r\nAutonomy: a2\r\nroot: ./specs/\r\nui:\r\nrisk:\r\n  high: [\"src/{A,b}/**\"]\r\nchecks:\r\n  - Run: make\r\n    timeout: 90s\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if s.Autonomy != "A2" || s.Root != "specs" || s.Base != "main" || len(s.Risk.High) != 1 || s.Risk.High[0] != "src/{A,b}/**" || s.Checks[0].Timeout != 90*time.Second {
		t.Errorf("%+v", s)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("checks:\n  - &a {run: x}\n  - *a\nkeywords:\n  when: [Wenn]\n")
	f.Fuzz(func(t *testing.T, content string) {
		if s, err := Parse([]byte(content)); err == nil && (s.Root == "" || s.Base == "") {
			t.Errorf("%+v", s)
		}
	})
}
