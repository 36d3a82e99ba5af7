package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clp/internal/finding"
)

// applyDefaults sets the defaults that depend on other values, and normalizes the letter case of enumerations.
func (s *Settings) applyDefaults() {
	s.Root, s.Autonomy = path.Clean(filepath.ToSlash(s.Root)), strings.ToUpper(s.Autonomy)
	for _, choice := range []*string{&s.Language, &s.Landing, &s.Agent.Client, &s.Review.Client} {
		*choice = strings.ToLower(*choice)
	}
	s.Review.Timeout = cmp.Or(s.Review.Timeout, DefaultTimeout)
	for i := range s.Checks {
		check := &s.Checks[i]
		check.Name, check.Timeout = cmp.Or(check.Name, fmt.Sprintf("check %d", i+1)), cmp.Or(check.Timeout, DefaultTimeout)
		if strings.EqualFold(check.Report, Stdout) {
			check.Report = Stdout
		}
	}
}

// validate applies the rules that a key's type cannot express.
func (s *Settings) validate(lines keyLines) finding.List {
	var findings finding.List
	require := func(valid bool, key, problem, fix string) {
		if !valid {
			findings.Add(newFinding(lines[key], "%s %s", key, problem).WithFix("%s", fix))
		}
	}
	require(s.Root != "." && filepath.IsLocal(s.Root), "root", fmt.Sprintf("must be a directory inside the project, not %q", s.Root), "write root: clp")
	require(s.Base != "" && !strings.HasPrefix(s.Base, "-") && !strings.HasPrefix(s.Base, BranchPrefix) && !strings.ContainsAny(s.Base, " ~^:?*[\\"),
		"base", fmt.Sprintf("must name the branch that changes land on, not %q", s.Base), "write base: main")
	for i, check := range s.Checks {
		key := fmt.Sprintf("checks[%d]", i)
		require(check.Report == "" || filepath.IsLocal(check.Report) && doublestar.ValidatePattern(check.Report),
			key+".report", fmt.Sprintf("must be stdout or a glob inside the project, not %q", check.Report), "write report: stdout, or report: reports/*.xml")
		require(!slices.ContainsFunc(s.Checks[:i], func(c Check) bool { return c.Name == check.Name }),
			key+".name", fmt.Sprintf("repeats an earlier check's name, %q", check.Name), "give each check its own name")
	}
	for i, service := range s.Services {
		for _, invalid := range finding.Of(service.Validate()) {
			findings.Add(invalid.At(FileName, lines[fmt.Sprintf("services[%d].run", i)]))
		}
	}
	require(s.TrackRecord.Window > 0, "track_record.window", fmt.Sprintf("must be 1 or more, not %d", s.TrackRecord.Window), "write window: 20")
	require(s.TrackRecord.MaxCorrectionRate <= 1, "track_record.max_correction_rate", fmt.Sprintf("must be from 0 to 1, not %v", s.TrackRecord.MaxCorrectionRate), "write 0.2 for 20%")
	for _, name := range s.Worktree.Copy {
		require(filepath.IsLocal(name), "worktree.copy", fmt.Sprintf("must contain paths inside the project, not %q", name), "use worktree.setup for anything else")
	}
	for key, program := range map[string]AgentProgram{"agent": s.Agent.AgentProgram, "review": s.Review.AgentProgram} {
		require(program.Client == "" || slices.Contains(ClientNames, program.Client), key+".client", fmt.Sprintf("must be a supported client, not %q", program.Client),
			"use "+strings.Join(ClientNames, ", ")+", or give a command")
		require(program.Client == "" || program.Command == "", key, "has both client and command", "keep one of them")
	}
	return findings.Sorted()
}
