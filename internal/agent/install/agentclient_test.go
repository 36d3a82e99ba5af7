package install

import "testing"

func TestSetClientPreservesOtherBytes(t *testing.T) {
	for input, expected := range map[string]string{
		"# only a note":                  "# only a note\n\nagent:\n  client: codex\n",
		"\ufeffroot: clp\r\n":            "\ufeffroot: clp\r\n\r\nagent:\r\n  client: codex\r\n",
		"agent: # later\nbase: main\n":   "agent: # later\n  client: codex\nbase: main\n",
		"agent: {model: big} # inline\n": "agent: {client: codex, model: big} # inline\n",
		"{root: clp}\n":                  "",
	} {
		if actual, err := setClient([]byte(input), "codex"); string(actual) != expected || (err != nil) != (expected == "") {
			t.Errorf("%q gave %q, error %v", input, actual, err)
		}
	}
}
