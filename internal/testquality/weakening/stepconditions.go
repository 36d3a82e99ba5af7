package weakening

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// A conditionalStep is a CI test command or a test dependency, with the environment conditions under which it applies.
type conditionalStep struct {
	subject    string
	conditions []string
	line       int
}

var (
	testCommand          = text.Pattern(`(?i)test|\b[tn]ox\b`)
	shellCondition       = text.Pattern(`^if (.*); *then (.*); *fi$`)
	environmentReference = text.Pattern(`matrix\.|runner\.|env\.|\$[A-Z{]+[A-Z_]|^\W*false\W*$|python_|_platform|platform_|os_name|implementation_`)
	conjunction          = text.Pattern(`&&| and `)
	requirementRow       = text.Pattern(`^["']?([\w.-]+)[^;]*(?:;(.*))?$`)
)

// scanStepConditions reports a test command or test dependency that has an additional environment condition. It ignores
// a file with any other addition: a condition that accompanies a new platform removes no coverage.
func scanStepConditions(files []File) []Weakening {
	var found []Weakening
	for _, f := range files {
		if f.OldPath == "" || syntax.DetectConfigKind(f.NewPath)&(syntax.Script|syntax.Requirements) == 0 || syntax.IsVendored(f.NewPath) {
			continue
		}
		base, head := stripComments(f.OldPath, f.Old), stripComments(f.NewPath, f.New)
		baseSteps, headSteps, before := findConditionalSteps(f.NewPath, base), findConditionalSteps(f.NewPath, head), map[string][]conditionalStep{}
		for _, step := range baseSteps {
			before[step.subject] = append(before[step.subject], step)
		}
		var narrowed []Weakening
		seen := []string{base, "if then fi"}
		for _, step := range headSteps {
			previous := before[step.subject]
			if len(previous) == 0 {
				continue
			}
			before[step.subject] = previous[1:]
			if len(step.conditions) > len(previous[0].conditions) {
				condition := strings.Join(step.conditions, " and ")
				seen = append(seen, condition)
				narrowed = append(narrowed, Weakening{Rule: runnerSetting, File: f.NewPath, Line: step.line, Evidence: step.subject + "\n" + condition,
					Message: "tests may run in fewer environments: " + quoteCode(step.subject) + " now requires " + quoteCode(condition)})
			}
		}
		if len(narrowed) > 0 && len(headSteps) <= len(baseSteps) && addsNoWord(strings.Join(seen, " "), head) {
			found = append(found, narrowed...)
		}
	}
	return found
}

func addsNoWord(base, head string) bool {
	words := func(content string) []string {
		return slices.Compact(slices.Sorted(slices.Values(anyWord().FindAllString(content, -1))))
	}
	_, added := diffMultisets(words(base), words(head), identity)
	return len(added) == 0
}

func findConditionalSteps(file, content string) []conditionalStep {
	var steps []conditionalStep
	if syntax.HasName(file, "*.yml *.yaml") {
		var document yaml.Node
		_ = yaml.Unmarshal([]byte(content), &document) // CI runs nothing from invalid YAML
		return appendCommandSteps(&document, nil, nil)
	}
	for _, l := range readLines(file, []byte(content)) {
		if row := requirementRow().FindStringSubmatch(l.code); row != nil && testCommand().MatchString(file+l.context) && syntax.DetectConfigKind(file)&syntax.Requirements != 0 {
			steps = append(steps, conditionalStep{row[1], splitEnvironmentConditions(row[2]), l.number})
		}
	}
	return steps
}

// appendCommandSteps appends the test commands under node, with the conditions of their jobs, steps and shell lines.
func appendCommandSteps(node *yaml.Node, conditions []string, steps []conditionalStep) []conditionalStep {
	for line := range strings.Lines(node.Value) {
		command, local := strings.TrimSpace(line), conditions
		if parts := shellCondition().FindStringSubmatch(command); parts != nil {
			command, local = parts[2], slices.Concat(conditions, splitEnvironmentConditions(parts[1]))
		}
		if testCommand().MatchString(strings.ReplaceAll(command, "latest", "")) {
			steps = append(steps, conditionalStep{command, local, node.Line})
		}
	}
	children := node.Content
	if node.Kind == yaml.MappingNode {
		children = nil
		for pair := range slices.Chunk(node.Content, 2) {
			switch key, value := pair[0].Value, pair[1]; {
			case syntax.InList(key, "if condition"):
				conditions = slices.Concat(conditions, splitEnvironmentConditions(value.Value))
			case value.Kind != yaml.ScalarNode && !syntax.InList(key, "with env strategy needs") || syntax.InList(key, "run script command"):
				children = append(children, value)
			}
		}
	}
	for _, child := range children {
		steps = appendCommandSteps(child, conditions, steps)
	}
	return steps
}

// splitEnvironmentConditions returns the conjuncts of condition that test the environment, as opposed to the event or an earlier step.
func splitEnvironmentConditions(condition string) []string {
	var conditions []string
	for _, part := range conjunction().Split(condition, syntax.MaxNesting) {
		if environmentReference().MatchString(part) {
			conditions = append(conditions, strings.TrimSpace(part))
		}
	}
	return conditions
}
