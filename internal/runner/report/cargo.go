package report

import (
	"errors"
	"strconv"
	"strings"

	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/text"
)

var (
	cargoRunning      = text.Pattern(`^running \d+ tests?$`)
	cargoBinary       = text.Pattern(`^Running (?:unittests )?(.+?) \(.*?([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)$`)
	cargoTest         = text.Pattern(`^test (.+?)( - should panic| - compile fail| - compile)? \.\.\. (ok|FAILED|ignored)\b`)
	cargoDocTest      = text.Pattern(`^(.+?) - (.*?) ?\(line \d+\)$`)
	cargoOutput       = text.Pattern(`^---- (.+) stdout ----$`)
	cargoTotals       = text.Pattern(`^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored`)
	cargoBuildFailure = text.Pattern("^error: could not compile `([^`]+)`")
)

// docTestSuffix ends the suite name of a crate's doc-tests.
const docTestSuffix = " doc-tests"

func startsCargo(line string) bool {
	return matchWithPrefix(line, "running ", cargoRunning) != nil || matchWithPrefix(line, "error: ", cargoBuildFailure) != nil
}

// A cargoBlock is the output of one test binary.
type cargoBlock struct {
	suite   string
	cases   []Case
	names   []string
	budget  *budget
	outputs map[string]*secret.Buffer
	// currentOutputTest is the test whose captured output is being read.
	currentOutputTest string
	// isPastResults is set after the last result line; later lines of that form are test output.
	isPastResults bool
}

// A cargoReader takes suites from the "Running" lines, which cargo writes to
// standard error. Without them the suites are empty.
type cargoReader struct {
	budget *budget
	cases  []Case
	block  *cargoBlock
	suite  string
	// diagnostics contains the lines outside the blocks, which explain a failed build.
	diagnostics secret.Buffer
}

func newCargoReader(b *budget) *cargoReader {
	return &cargoReader{budget: b, diagnostics: secret.Buffer{Limit: maxOutputSize}}
}

func (r *cargoReader) readLine(line string) error {
	if r.block != nil {
		isFinished, err := r.block.readLine(line)
		if isFinished {
			r.cases, r.block = append(r.cases, r.block.collectCases()...), nil
		}
		return err
	}
	appendLine(&r.diagnostics, line)
	trimmed := strings.TrimSpace(line)
	if match := matchWithPrefix(trimmed, "Running ", cargoBinary); match != nil {
		r.suite = match[2] + " " + strings.ReplaceAll(match[1], `\`, "/")
	} else if crate, ok := strings.CutPrefix(trimmed, "Doc-tests "); ok {
		r.suite = crate + docTestSuffix
	} else if match := matchWithPrefix(trimmed, "error: ", cargoBuildFailure); match != nil {
		r.cases = append(r.cases, newBrokenSuite(match[1], r.budget.retainOutput(r.diagnostics.String())))
		r.budget.addEntry(line)
	} else if matchWithPrefix(trimmed, "running ", cargoRunning) != nil {
		r.block = &cargoBlock{suite: r.suite, budget: r.budget, outputs: map[string]*secret.Buffer{"": {}}}
		r.budget.addEntry(r.suite)
	}
	return nil
}

func (r *cargoReader) finish() ([]Case, error) {
	if r.block != nil {
		return nil, newDamagedReportError("cargo", errors.New(`a test binary has no "test result" line`))
	}
	return r.cases, nil
}

func (b *cargoBlock) readLine(line string) (isFinished bool, err error) {
	if match := matchWithPrefix(line, "test result: ", cargoTotals); match != nil && b.currentOutputTest == "" {
		return true, b.checkTotals(match[1:])
	}
	if !b.isPastResults && strings.HasPrefix(line, "error: test failed") { // the binary crashed
		b.cases = append(b.cases, newBrokenSuite(b.suite, b.budget.retainOutput(b.outputs[""].String())+line))
		return true, nil
	}
	if line == "failures:" || line == "successes:" {
		b.isPastResults, b.currentOutputTest = true, ""
	} else if match := matchWithPrefix(line, "---- ", cargoOutput); match != nil {
		b.currentOutputTest = match[1]
		if b.outputs[b.currentOutputTest] == nil {
			b.outputs[b.currentOutputTest] = &secret.Buffer{}
			b.budget.addEntry(line)
		}
	} else if match := matchWithPrefix(line, "test ", cargoTest); match != nil && !b.isPastResults {
		b.addResult(match[1], match[2], match[3])
	} else {
		b.budget.appendOutput(b.outputs[b.currentOutputTest], line+"\n")
	}
	return false, nil
}

func (b *cargoBlock) addResult(name, mode, result string) {
	c := Case{Suite: b.suite, Path: strings.Split(name, "::"), Status: Skipped}
	if match := cargoDocTest().FindStringSubmatch(name); match != nil {
		c.File, c.Path = match[1], []string{strings.TrimSuffix(match[1]+" - "+match[2], " - ")}
	}
	if result == "FAILED" {
		c.Status = Failed
	} else if result == "ok" && mode == "" {
		c.Status = Passed
	}
	b.cases, b.names = append(b.cases, c), append(b.names, name)
	b.budget.addEntry(name)
}

func (b *cargoBlock) checkTotals(counts []string) error {
	totalCount := 0
	for _, count := range counts {
		value, _ := strconv.Atoi(count)
		totalCount += value
	}
	if totalCount == len(b.cases) {
		return nil
	}
	return finding.New("report-damaged", "cargo counts %d tests but lists %d", totalCount, len(b.cases)).
		WithFix("run cargo test without --quiet and --nocapture").Invalid()
}

func (b *cargoBlock) collectCases() []Case {
	for i, name := range b.names {
		if output := b.outputs[name]; output != nil && b.cases[i].Status == Failed {
			b.cases[i].Output = output.String()
			delete(b.outputs, name)
		}
	}
	for _, output := range b.outputs {
		b.budget.releaseOutput(output)
	}
	return b.cases
}
