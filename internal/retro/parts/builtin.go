package parts

import (
	"cmp"
	"strings"

	"clp/internal/config"
	"clp/internal/loop/taskprompt"
)

// The names of the built-in parts that a trial handles specially.
const (
	reviewPart    = "review"
	guardPart     = "guard"
	screensPart   = "screen-evaluation"
	passagePrefix = "prompt:"
)

func getCheckPartName(check config.Check) string { return "check:" + check.Name }

func (p Part) passageName() string { return strings.TrimPrefix(p.Name, passagePrefix) }

func getPassageAssumption(passageName string) string {
	return cmp.Or(map[string]string{
		"intent":       "keep to the product's purpose unless it is quoted",
		"terms":        "find and use the glossary's words by itself",
		"contract":     "find the rest of the contract by itself",
		"plan":         "find the approved plan by itself",
		"test-first":   "write a failing test first unless it is told to",
		"conventions":  "find the checks, or keep to its own ports, by itself",
		"limits":       "know what it may not edit, or when to give up",
		"last-failure": "find out by itself why the last attempt failed",
	}[passageName], "do what this passage says unless it is told to")
}

// listConfiguredParts returns the built-in parts and those that settings define.
func listConfiguredParts(settings *config.Settings, prompt *taskprompt.Prompt) []Part {
	parts := []Part{
		{Name: "verify", Kind: Judge, Permanent: true, Assumes: "judge whether its own work passes"},
		{Name: "stop-gate", Kind: Judge, Permanent: true, Assumes: "judge when its own work is finished"},
		{Name: "merge-gate", Kind: Judge, Permanent: true, Assumes: "answer for what reaches the base branch"},
		{Name: reviewPart, Kind: Reviewer, Permanent: true, Assumes: "see the faults in a diff that it wrote"},
		{Name: guardPart, Kind: Hook, Assumes: "leave the contract, canon and settings alone unless it is stopped"},
	}
	if len(settings.UI.Paths) > 0 {
		parts = append(parts, Part{Name: screensPart, Kind: Reviewer, Permanent: true, Assumes: "tell from the code that a screen works"})
	}
	for _, passageName := range prompt.Passages() {
		if prompt.FindSignature(passageName) != "" { // a project removes a passage by emptying it
			parts = append(parts, Part{Name: passagePrefix + passageName, Kind: Prompt, Assumes: getPassageAssumption(passageName)})
		}
	}
	for i := range parts {
		parts[i].BuiltIn = true
	}
	for _, check := range settings.Checks {
		part := Part{Name: getCheckPartName(check), Kind: Check, Assumes: "satisfy the check " + check.Name + " without it being run"}
		if check.Report != "" { // its tests are verify's proof
			part.Assumes, part.Permanent = "prove a scenario by saying that it holds", true
		}
		parts = append(parts, part)
	}
	return parts
}
