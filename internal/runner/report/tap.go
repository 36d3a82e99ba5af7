package report

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clp/internal/secret"
	"clp/internal/text"
)

var (
	tapPlan      = text.Pattern(`^1\.\.(\d+)\s*(#.*)?$`)
	tapPoint     = text.Pattern(`^(not )?ok(?:\s+\d+\b)?(?:\s+-)?(?:\s+(.*))?$`)
	tapDirective = text.Pattern(`(?i)(?:^|\s)#\s*(skip|todo|expected failure)`)
	tapTime      = text.Pattern(`\s+# time=\S+$`)
)

// A tapResult is one "ok" or "not ok" line, with the subtests printed before it.
type tapResult struct {
	name   string
	indent int
	status Status
	// output is retained for a failure only.
	output string
	// isSuite and hasOwnFailure come from node's diagnostics.
	isSuite, hasOwnFailure bool
	children               []tapResult
}

// A tapState determines how the next line is parsed.
type tapState int

const (
	tapBetweenResults tapState = iota
	tapAfterResult
	tapInDiagnostics
	tapBailedOut
)

type tapReader struct {
	budget  *budget
	state   tapState
	results []tapResult // results whose parent has not been read
	// output contains the comments before a result, and then its YAML diagnostics.
	output                    secret.Buffer
	diagnosticsIndent         int
	plannedCount, resultCount int
	hasPlan                   bool
	bailOutLine               string
}

func newTAPReader(b *budget) *tapReader {
	return &tapReader{budget: b, output: secret.Buffer{Limit: maxOutputSize}}
}

func (r *tapReader) readLine(line string) error {
	trimmed, indent := strings.TrimSpace(line), len(line)-len(strings.TrimLeft(line, " \t"))
	switch {
	case r.state == tapBailedOut:
		return nil
	case r.state == tapAfterResult && trimmed == "---":
		r.state, r.diagnosticsIndent = tapInDiagnostics, indent
		fallthrough
	case r.state == tapInDiagnostics && (trimmed == "" || indent >= r.diagnosticsIndent):
		r.addDiagnostic(line)
		if trimmed == "..." && indent == r.diagnosticsIndent {
			r.finishResult()
		}
		return nil
	}
	r.finishResult()
	if strings.HasPrefix(trimmed, "Bail out!") {
		r.state, r.bailOutLine = tapBailedOut, trimmed
	} else if match := matchWithPrefix(trimmed, "ok", tapPoint); match != nil {
		return r.addResult(match[2], true, indent)
	} else if match := matchWithPrefix(trimmed, "not ok", tapPoint); match != nil {
		return r.addResult(match[2], false, indent)
	} else if match := matchWithPrefix(trimmed, "1..", tapPlan); match != nil && indent == 0 {
		planned, _ := strconv.Atoi(match[1])
		r.plannedCount, r.hasPlan = r.plannedCount+planned, true
	} else if comment, ok := strings.CutPrefix(trimmed, "# "); ok && !strings.HasPrefix(comment, "Subtest") {
		appendLine(&r.output, comment)
	}
	return nil
}

func (r *tapReader) finish() ([]Case, error) {
	r.finishResult()
	switch {
	case r.state == tapBailedOut:
		return append(r.collectCases(), newBrokenSuite("", r.bailOutLine)), nil
	case !r.hasPlan:
		return nil, newDamagedReportError("TAP", errors.New("it has no plan line"))
	case r.plannedCount != r.resultCount:
		return nil, newDamagedReportError("TAP", fmt.Errorf("its plan has %d tests, but it contains %d", r.plannedCount, r.resultCount))
	}
	return r.collectCases(), nil
}

func (r *tapReader) addDiagnostic(line string) {
	appendLine(&r.output, line)
	result := &r.results[len(r.results)-1]
	switch strings.TrimSpace(line) {
	case "failureType: 'hookFailed'", "failureType: 'testCodeFailure'":
		result.hasOwnFailure = true
	case "type: 'suite'":
		result.isSuite = true
	}
}

// finishResult assigns the buffered output to the last result, at most once.
func (r *tapReader) finishResult() {
	if r.state != tapAfterResult && r.state != tapInDiagnostics {
		return
	}
	if result := &r.results[len(r.results)-1]; result.status == Failed {
		result.output = r.budget.retainOutput(r.output.String())
	}
	r.state, r.output = tapBetweenResults, secret.Buffer{Limit: maxOutputSize}
}

func (r *tapReader) addResult(description string, ok bool, indent int) error {
	if indent > 4*maxDepth {
		return newDepthError()
	}
	r.budget.addEntry(description)
	result := tapResult{indent: indent, status: Passed}
	if offsets := tapDirective().FindStringSubmatchIndex(description); offsets != nil {
		// A failed test with a TODO directive is Skipped; with a SKIP directive it remains Failed.
		if ok || !strings.EqualFold(description[offsets[2]:offsets[3]], "skip") {
			result.status = Skipped
		}
		description = description[:offsets[0]]
	}
	if !ok && result.status == Passed {
		result.status = Failed
	}
	result.name = unescapeTAPName(tapTime().ReplaceAllString(description, ""))
	firstChild := len(r.results)
	for firstChild > 0 && r.results[firstChild-1].indent > indent {
		firstChild--
	}
	result.children = slices.Clone(r.results[firstChild:])
	r.results, r.state = append(r.results[:firstChild], result), tapAfterResult
	if indent == 0 {
		r.resultCount++
	}
	return nil
}

func unescapeTAPName(name string) string {
	if !strings.Contains(name, `\`) {
		return name
	}
	return strings.NewReplacer(`\\`, `\`, `\#`, "#").Replace(name)
}

func (r *tapReader) collectCases() []Case {
	var cases []Case
	for _, result := range r.results {
		cases = append(cases, result.toCases(nil, false)...)
	}
	return cases
}

// toCases omits a parent whose subtests determine its status, as node's JUnit reporter does.
func (t tapResult) toCases(parents []string, skipped bool) []Case {
	path := append(slices.Clone(parents), t.name)
	skipped = skipped || t.status == Skipped
	var cases []Case
	for _, child := range t.children {
		cases = append(cases, child.toCases(path, skipped)...)
	}
	isOwnFailure := t.hasOwnFailure || !slices.ContainsFunc(cases, isFailed)
	if len(cases) > 0 && (t.status != Failed || !isOwnFailure) {
		return cases
	}
	c := Case{Path: path, Status: t.status, Output: t.output}
	if c.Status == Passed && (skipped || t.isSuite) {
		c.Status = Skipped
	}
	return append(cases, normalizeNodeCase(c))
}
