package actor

import (
	"slices"
	"strings"
	"testing"

	"clp/internal/finding"
)

func TestFindMarker(t *testing.T) {
	for _, c := range []struct {
		name, value                   string
		withTerminal, withoutTerminal bool
	}{
		{"CURSOR_AGENT", "1", true, true}, {"COPILOT_CLI", "1", true, true}, {"OPENCODE", "1", true, true}, {"CODEX_SANDBOX", "seatbelt", true, true},
		{"TERM_PROGRAM", "kiro", false, true}, {"JUNIE_DATA", "/data", false, true},
		{"TERM_PROGRAM", "vscode", false, false}, {"COPILOT_MODEL", "x", false, false}, {"OPENCODE_CONFIG", "x", false, false},
		{"AGENT", "1", false, false}, {"CODEX_VERSION", "0.183.0", false, false},
	} {
		getenv := func(name string) string { return map[string]string{c.name: c.value}[name] }
		for hasTerminal, expected := range map[bool]bool{true: c.withTerminal, false: c.withoutTerminal} {
			if marker := findMarker(getenv, hasTerminal); (marker == c.name) != expected {
				t.Errorf("%s=%s with hasTerminal=%v: marker %q", c.name, c.value, hasTerminal, marker)
			}
		}
	}
}

func TestOnlyADetectedPersonMayDecide(t *testing.T) {
	for _, name := range Markers {
		t.Setenv(name, "")
	}
	person := Detect()
	t.Setenv("CLAUDECODE", "1")
	if err := person.RequirePerson("approve"); err != nil {
		t.Errorf("a person was refused: %v", err)
	}
	for _, other := range []Actor{Detect(), {}} {
		if err := other.RequirePerson("approve"); other.IsPerson() || !finding.HasCode(err, "person-only") {
			t.Errorf("%+v: expected person-only, got %v", other, err)
		}
	}
}

func TestFindPersonOnly(t *testing.T) {
	for _, c := range []struct{ operands, flags, expected string }{
		{"approve cancel", "", "approve"},
		{"glossary approve order", "", "glossary approve"},
		{"glossary propose approve", "", ""},
		{"glossary", "", ""},
		{"", "--approve", ""},
		{"land cancel", "--json", ""},
		{"archive cancel", "--approve", "archive --approve"},
		{"align cancel", "-y", "align -y"},
		{"parts add cents", "--permanent", "parts --permanent"},
	} {
		isSet := func(flag string) bool { return slices.Contains(strings.Fields(c.flags), flag) }
		if actual := FindPersonOnly(strings.Fields(c.operands), isSet); actual != c.expected {
			t.Errorf("clp %s %s: expected %q, got %q", c.operands, c.flags, c.expected, actual)
		}
	}
}
