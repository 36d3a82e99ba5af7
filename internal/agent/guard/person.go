package guard

import (
	"path/filepath"
	"strconv"

	"clp/internal/agent/actor"
	"clp/internal/finding"
)

func (s *shell) handleClp(c invocation) {
	line := parseOptions(c.args, "-C --dir --out")
	if len(line.operands) == 0 || line.hasOption("-h", "--help") {
		return
	}
	isSet := func(flag string) bool {
		value, given := line.lookupOption(flag)
		enabled, notBoolean := strconv.ParseBool(value)
		return given && (enabled || notBoolean != nil)
	}
	if command := actor.FindPersonOnly(line.operands, isSet); command != "" {
		s.refuse(finding.New("guard-person", "only a person may run clp %s", command).
			WithFix("show the person what is to be decided, and give them the command to run in their own terminal"))
	}
	if out, given := line.lookupOption("--out"); given {
		if line.operands[0] == "diff" {
			out = filepath.Join(out, "specs")
		}
		s.newSubshellIn(line, "-C", "--dir").checkWrites([]string{out})
	}
}
