package spec

import "strings"

// A Step is one step of a scenario.
type Step struct {
	// Kind is given, when or then, whatever the language of its keyword. An AND has the kind of the step before it.
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// ParseSteps parses the steps in the text scenario, skipping fenced blocks.
func (v *Keywords) ParseSteps(scenario string) []Step {
	steps, fenced := []Step{}, false
	for line := range strings.Lines(scenario) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
			continue
		}
		switch kind, rest := v.classifyStep(line); {
		case fenced:
		case kind == roleAnd && len(steps) > 0:
			steps = append(steps, Step{steps[len(steps)-1].Kind, rest})
		case kind != "" && kind != roleAnd:
			steps = append(steps, Step{string(kind), rest})
		case len(steps) > 0 && line != "":
			steps[len(steps)-1].Text += " " + line
		}
	}
	return steps
}
