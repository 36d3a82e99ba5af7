// Package stepblock parses a scenario's fenced verify block into steps.
package stepblock

import (
	"strings"
	"time"

	"clp/internal/text"
)

const pathPart = `\.([^.\[\]\s*]+)|\[(\d+)\]`

var (
	jsonPath = text.Pattern(`^\$(` + pathPart + `)*$`)
	// JSONPathPartPattern matches one .key or [index] of a JSON path.
	JSONPathPartPattern = text.Pattern(pathPart)
)

const formType = "application/x-www-form-urlencoded"

// IsForm reports whether the request's body is URL-encoded form data.
func (r *Request) IsForm() bool {
	return strings.HasPrefix(strings.ToLower(r.Headers["Content-Type"]), formType)
}

// A Step is one command or HTTP request, with its assertions.
type Step struct {
	// Name is the one given, or else the command or the request line.
	Name string
	// Line is where the step begins in its file.
	Line int

	Command       string
	Request       *Request
	Expect        Expectation
	Captures      []Capture
	Poll, Timeout time.Duration
}

// A Request is the HTTP request of a step.
type Request struct {
	Method, URL string
	Headers     map[string]string
	Body        string
	JSON        *jsonValue
}

// A jsonValue is a decoded JSON value, with json.Number for numbers.
type jsonValue struct{ Value any }

// An Expectation contains the assertions of a step.
type Expectation struct {
	// Code is the exit code or the HTTP status.
	Code              *int
	Output            *string
	Contains, Matches string
	JSON              *jsonValue
}

// A Capture stores the JSON value at Path, the match of Pattern, or else the whole output, as the variable Name.
type Capture struct {
	Name, Path, Pattern string
}

// ReadsOutput reports whether an assertion or a capture needs the step's output.
func (s Step) ReadsOutput() bool {
	return s.Expect != Expectation{Code: s.Expect.Code} || len(s.Captures) > 0
}
