package report

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/text"
)

// A Parser reads the reports of one check as streams. Its memory is bounded whatever their size.
type Parser struct {
	// Dir is the directory that paths are made relative to.
	Dir    string
	budget budget
}

// Parse reads JUnit XML, go test -json, Jest or Vitest JSON, TAP or cargo's text from input, and ignores surrounding log lines. A
// complete report without tests returns no cases and no error. After an error, input may have unread data.
func (p *Parser) Parse(input io.Reader) ([]Case, error) {
	stream := &source{Reader: bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), 2*peekLength)}
	cases, err := p.detectAndRead(stream)
	if stream.err != nil {
		return nil, stream.err
	} else if err != nil {
		return nil, err
	}
	relativize := newPathRelativizer(p.Dir)
	for i := range cases {
		c := &cases[i]
		if len(c.Path) > maxDepth {
			return nil, newDepthError()
		}
		c.Suite, c.File = relativize(c.Suite), relativize(c.File)
		if c.Status != Failed {
			c.Output = ""
		}
		c.Output = truncateOutput(relativize(strings.TrimSpace(c.Output)))
	}
	return cases, nil
}

// A lineReader parses a line-oriented format. After an error it must not be called again.
type lineReader interface {
	readLine(line string) error
	finish() ([]Case, error)
}

// detectAndRead selects the format by the first line that matches one, because later test output may quote another. The
// line-oriented formats also need the lines before that one.
func (p *Parser) detectAndRead(stream *source) ([]Case, error) {
	goTests, cargo := newGoReader(&p.budget), newCargoReader(&p.budget)
	// TAP without a version line is only known at the end, so until then its entries and errors do not count.
	tapBudget := p.budget
	tap, log := newTAPReader(&tapBudget), secret.Buffer{Limit: maxOutputSize}
	var tapErr error
	isEmpty, hasPlan := true, false
	for {
		switch start := stream.peekDocumentStart(); {
		case startsJUnit(start):
			return readDocuments(stream, &p.budget, startsJUnit, readJUnit)
		case startsJest(start):
			return readDocuments(stream, &p.budget, startsJest, readJest)
		}
		line, ok := stream.readLine()
		if !ok {
			break
		}
		trimmed := strings.TrimSpace(line)
		switch {
		case startsGoEvent(trimmed):
			return readLines(stream, &p.budget, goTests, line)
		case strings.HasPrefix(trimmed, "TAP version "):
			return readLines(stream, &p.budget, newTAPReader(&p.budget), line)
		case startsCargo(trimmed):
			return readLines(stream, &p.budget, cargo, line)
		}
		if err := cmp.Or(goTests.readLine(line), cargo.readLine(line), p.budget.checkLimits()); err != nil {
			return nil, err
		}
		if tapErr == nil {
			tapErr = cmp.Or(tap.readLine(line), tapBudget.checkLimits())
		}
		appendLine(&log, line)
		isEmpty, hasPlan = isEmpty && trimmed == "", hasPlan || matchWithPrefix(trimmed, "1..", tapPlan) != nil
	}
	switch {
	case isEmpty:
		return nil, finding.New("report-empty", "the test report is empty").
			WithFix("check that the command writes to the path in the check's `report`").Invalid()
	case !hasPlan:
		return nil, finding.New("report-unknown", "the output is not a test report that clp reads").
			WithDetail(text.Tail(log.String(), 10)).
			WithFix("have the runner write JUnit XML, go test -json, Jest or Vitest JSON, TAP, or cargo test's text").Invalid()
	case tapErr != nil:
		return nil, tapErr
	}
	p.budget = tapBudget
	return tap.finish()
}

// readLines passes firstLine and the rest of in to reader.
func readLines(stream *source, b *budget, reader lineReader, firstLine string) ([]Case, error) {
	for line, ok := firstLine, true; ok; line, ok = stream.readLine() {
		if err := cmp.Or(reader.readLine(line), b.checkLimits()); err != nil {
			return nil, err
		}
	}
	return reader.finish()
}

// readDocuments reads every document that starts a line; a workspace prints one for each package.
func readDocuments(stream *source, b *budget, startsDocument func(string) bool, read func(*source, *budget) ([]Case, error)) ([]Case, error) {
	var cases []Case
	for {
		if startsDocument(stream.peekDocumentStart()) {
			documentCases, err := read(stream, b)
			if err != nil {
				return nil, err
			}
			cases = append(cases, documentCases...)
		} else if _, ok := stream.readLine(); !ok {
			return cases, nil
		}
	}
}

// matchWithPrefix is FindStringSubmatch for a pattern whose matches start with prefix. It is much faster on log lines.
func matchWithPrefix(line, prefix string, pattern func() *regexp.Regexp) []string {
	if !strings.HasPrefix(line, prefix) {
		return nil
	}
	return pattern().FindStringSubmatch(line)
}

// newDamagedReportError wraps cause in a finding, unless it is one already.
func newDamagedReportError(format string, cause error) error {
	if findingErr, ok := errors.AsType[*finding.Error](cause); ok {
		return findingErr
	}
	return finding.New("report-damaged", "the %s report is truncated or malformed: %v", format, cause).
		WithFix("run the check's command manually to see why its report is incomplete").Invalid()
}

// newPathRelativizer returns a function that removes the prefix dir from the paths in a text. Runners may print dir with its
// symlinks resolved.
func newPathRelativizer(dir string) func(string) string {
	var pairs []string
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, root := range []string{resolved, dir} {
		root = text.Normalize(strings.TrimRight(root, `/\`))
		if root != "" && root != "." {
			slashed := filepath.ToSlash(root)
			pairs = append(pairs, "file://"+slashed+"/", "", slashed+"/", "", root+`\`, "")
		}
	}
	return strings.NewReplacer(pairs...).Replace
}
