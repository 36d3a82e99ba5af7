// Package finding defines diagnostics about files, and the errors that map them to an exit code.
package finding

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity determines whether a finding fails a gate.
type Severity string

// Only errors fail a gate.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// A Finding is one diagnostic, with its location and its fix.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`
	// Detail is quoted material of several lines, such as a test's output.
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// New returns a finding of severity error.
func New(code, format string, args ...any) Finding {
	return Finding{Code: code, Severity: SeverityError, Message: fmt.Sprintf(format, args...)}
}

// At sets the finding's location. A line of 0 means the whole file.
func (f Finding) At(file string, line int) Finding {
	f.File, f.Line = file, line
	return f
}

// WithFix sets the suggested fix.
func (f Finding) WithFix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// WithDetail attaches quoted material.
func (f Finding) WithDetail(detail string) Finding {
	f.Detail = detail
	return f
}

// AsWarning returns the finding with severity warning.
func (f Finding) AsWarning() Finding {
	f.Severity = SeverityWarning
	return f
}

// Location is "file:line", "file", or empty.
func (f Finding) Location() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}

func (f Finding) String() string {
	if f.File == "" {
		return f.Message
	}
	return f.Location() + ": " + f.Message
}

// A List is the findings of one run.
type List []Finding

// Add appends findings.
func (l *List) Add(more ...Finding) { *l = append(*l, more...) }

// Errors returns the findings of severity error.
func (l List) Errors() List { return l.filterBySeverity(SeverityError) }

// Warnings returns the findings of severity warning.
func (l List) Warnings() List { return l.filterBySeverity(SeverityWarning) }

// Failed reports whether any finding is an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Severity == SeverityError })
}

func (l List) filterBySeverity(severity Severity) List {
	var matching List
	for _, f := range l {
		if f.Severity == severity {
			matching = append(matching, f)
		}
	}
	return matching
}

// AsWarnings returns the list with every finding a warning.
func (l List) AsWarnings() List {
	warnings := make(List, len(l))
	for i, f := range l {
		warnings[i] = f.AsWarning()
	}
	return warnings
}

// Sorted returns a copy sorted by severity, file and line, without duplicates.
func (l List) Sorted() List {
	sorted := append(List{}, l...)
	slices.SortStableFunc(sorted, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}
