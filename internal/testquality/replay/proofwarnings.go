package replay

import (
	"slices"
	"strconv"
	"strings"

	"clp/changes"
	"clp/internal/finding"
)

// FilterProofWarnings returns the red-first findings that concern the proof of task.
// Archived findings identify their task only by its title and line.
func FilterProofWarnings(findings finding.List, task changes.Task) finding.List {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return task.Refactoring || !concernsTask(f, task) })
}

func concernsTask(f finding.Finding, task changes.Task) bool {
	switch f.Code {
	case codeNeverRed, codeRedUnknown, codeNoAssertion:
		return strings.Contains(f.Message, strconv.Quote(task.Title)) && (f.Line == 0 || f.Line == task.Line)
	case codeNotRun:
		subject, _, onBase := strings.Cut(f.Message, ", "+againstBase+",")
		if len(task.Blocks) == 0 {
			return onBase && subject == proofsSubject
		}
		return onBase && (subject == servicesSubject || subject == stepSubjectPrefix+task.Title)
	}
	return false
}
