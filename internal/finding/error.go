package finding

import (
	"errors"
	"strings"
)

// Outcome is a command's exit code.
type Outcome int

// The exit codes of every command except the hooks.
const (
	Success Outcome = 0
	Refused Outcome = 1 // a rule or gate refused
	Invalid Outcome = 2 // wrong usage or unreadable input
	Waiting Outcome = 3 // a person must decide
)

// An Error is a command's outcome and the findings that caused it.
type Error struct {
	Outcome  Outcome
	Findings List
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Findings))
	for i, f := range e.Findings {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Refuse returns the finding as an error with outcome Refused.
func (f Finding) Refuse() error { return &Error{Refused, List{f}} }

// Invalid returns the finding as an error with outcome Invalid.
func (f Finding) Invalid() error { return &Error{Invalid, List{f}} }

// Wait returns the finding as an error with outcome Waiting.
func (f Finding) Wait() error { return &Error{Waiting, List{f}} }

// Refuse returns the list's errors with outcome Refused, or nil if it has none.
func (l List) Refuse() error { return l.toError(Refused) }

// Invalid returns the list's errors with outcome Invalid, or nil if it has none.
func (l List) Invalid() error { return l.toError(Invalid) }

func (l List) toError(outcome Outcome) error {
	if failures := l.Errors(); len(failures) > 0 {
		return &Error{outcome, failures}
	}
	return nil
}

// Of returns the findings in err. Any other error becomes one finding, and nil none.
func Of(err error) List {
	if err == nil {
		return nil
	}
	if findingErr, ok := errors.AsType[*Error](err); ok {
		return findingErr.Findings
	}
	return List{New("failed", "%v", err)}
}

// OutcomeOf returns the exit code for any error.
func OutcomeOf(err error) Outcome {
	if err == nil {
		return Success
	}
	if findingErr, ok := errors.AsType[*Error](err); ok {
		return findingErr.Outcome
	}
	return Invalid
}

// Recover converts a panic into *err. It must be deferred directly.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = New("internal", "internal error in clp: %v", cause).WithFix("this is a bug in clp; report it to the person").Invalid()
	}
}
