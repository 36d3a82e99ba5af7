package actor

import (
	"slices"
	"strings"
)

// PersonOnlyCommands are the commands that only a person may run, whatever their flags, without the leading clp.
var PersonOnlyCommands = [][]string{
	{"approve"}, {"abandon"}, {"waive"},
	{"glossary", "approve"}, {"glossary", "reject"}, {"glossary", "review"},
	{"autonomy", "set"}, {"autonomy", "defect"}, {"audit", "except"},
	{"retro", "dismiss"}, {"parts", "keep"}, {"parts", "remove"},
}

// personOnlyFlags maps a top-level command to the flags that make it a person's decision.
var personOnlyFlags = map[string][]string{
	"align":      {"--yes", "-y"},
	"review":     {"--verdict"},
	"land":       {"--approve", "--skip-evaluation"},
	"merge-gate": {"--approve", "--skip-evaluation"},
	"archive":    {"--approve", "--skip-evaluation"},
	"status":     {"--decide", "-d"},
	"parts":      {"--permanent"},
	"init":       {"--undo"},
}

// FindPersonOnly returns the part of a clp command line that only a person may run, such as "land --approve", or "".
// operands are the arguments that are not flags. isSet reports whether a flag, with its dashes, is given and not false.
func FindPersonOnly(operands []string, isSet func(flag string) bool) string {
	for _, words := range PersonOnlyCommands {
		if len(operands) >= len(words) && slices.Equal(words, operands[:len(words)]) {
			return strings.Join(words, " ")
		}
	}
	if len(operands) == 0 {
		return ""
	}
	flags := personOnlyFlags[operands[0]]
	if index := slices.IndexFunc(flags, isSet); index >= 0 {
		return operands[0] + " " + flags[index]
	}
	return ""
}
