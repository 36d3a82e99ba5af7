package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/text"
)

type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

type goTest struct {
	name   string
	status Status // empty while it runs
	output secret.Buffer
}

type goPackage struct {
	goTest
	tests        []*goTest
	latestByName map[string]*goTest
}

type goReader struct {
	budget   *budget
	packages []*goPackage
	running  map[string]*goPackage
	// buildOutputs contains the compiler's output by import path.
	buildOutputs map[string]*secret.Buffer
	// buildFailures contains the build failures that are reported outside the JSON events.
	buildFailures []Case
}

func newGoReader(b *budget) *goReader {
	return &goReader{budget: b, running: map[string]*goPackage{}, buildOutputs: map[string]*secret.Buffer{}}
}

var (
	goCached = text.Pattern(`^ok\s+\S+\s+\(cached\)`)
	// Before Go 1.24, this line was not a JSON event.
	goBuildFailed     = text.Pattern(`^FAIL\s+(\S+) \[(build|setup) failed\]`)
	goDuplicateSuffix = text.Pattern(`#\d{2,}$`)
)

func startsGoEvent(line string) bool {
	return strings.HasPrefix(line, `{"Action":"`) ||
		(strings.HasPrefix(line, `{"Time":"`) || strings.HasPrefix(line, `{"ImportPath":"`)) && strings.Contains(line, `"Action":"`)
}

func (r *goReader) readLine(line string) error {
	line = strings.TrimSpace(line)
	if !startsGoEvent(line) {
		if match := matchWithPrefix(line, "FAIL", goBuildFailed); match != nil {
			r.buildFailures = append(r.buildFailures, newBrokenSuite(match[1], line))
			r.budget.addEntry(line)
		}
		return nil
	}
	var event goEvent
	if err := json.Unmarshal([]byte(line), &event, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		if len(line) > maxTokenSize/2 && strings.Contains(line, `output",`) { // truncation split an escape sequence
			return nil
		}
		return newDamagedReportError("go test", err)
	}
	if event.Test == "" && matchWithPrefix(event.Output, "ok", goCached) != nil {
		return finding.New("report-cached", "go test replayed cached results for %s", event.Package).
			WithFix("add -count=1 to the go test command").Invalid()
	}
	r.recordEvent(event)
	return nil
}

func (r *goReader) finish() ([]Case, error) {
	cases := r.buildFailures
	for _, pkg := range r.packages {
		packageCases, err := pkg.collectCases(r.budget)
		if err != nil {
			return nil, err
		}
		cases = append(cases, packageCases...)
	}
	return cases, nil
}

func (r *goReader) recordEvent(event goEvent) {
	if event.ImportPath != "" {
		if r.buildOutputs[event.ImportPath] == nil {
			r.buildOutputs[event.ImportPath] = &secret.Buffer{}
			r.budget.addEntry(event.ImportPath)
		}
		r.budget.appendOutput(r.buildOutputs[event.ImportPath], event.Output)
		return
	}
	pkg := r.running[event.Package]
	if pkg == nil || event.Action == "start" {
		pkg = &goPackage{name: event.Package, latestByName: map[string]*goTest{}}
		r.packages, r.running[event.Package] = append(r.packages, pkg), pkg
		r.budget.addEntry(event.Package)
	}
	test := pkg.resolveTest(event, r.budget)
	if build := r.buildOutputs[event.FailedBuild]; build != nil {
		r.budget.appendOutput(&test.output, build.String())
	}
	switch event.Action {
	case "output":
		if !strings.HasPrefix(event.Output, "=== ") {
			r.budget.appendOutput(&test.output, event.Output)
		}
	case "pass":
		test.setStatus(Passed)
	case "skip":
		test.setStatus(Skipped)
	case "fail":
		test.setStatus(Failed)
	}
	if test.status == Passed || test.status == Skipped {
		r.budget.releaseOutput(&test.output)
	}
}

// setStatus never overwrites Failed.
func (t *goTest) setStatus(status Status) {
	if t.status != Failed {
		t.status = status
	}
}

func (p *goPackage) resolveTest(event goEvent, b *budget) *goTest {
	// Benchmarks start, but report no end.
	if event.Test == "" || strings.HasPrefix(event.Test, "Benchmark") {
		if event.Test != "" && event.Action != "output" {
			return &goTest{}
		}
		return &p.goTest
	}
	if p.latestByName[event.Test] == nil || event.Action == "run" {
		p.latestByName[event.Test] = &goTest{name: event.Test}
		p.tests = append(p.tests, p.latestByName[event.Test])
		b.addEntry(event.Test)
	}
	return p.latestByName[event.Test]
}

func (p *goPackage) collectCases(b *budget) ([]Case, error) {
	packageOutput := p.output.String()
	var cases []Case
	hasUnfinishedTest := false
	for _, test := range p.tests {
		c := Case{Suite: p.name, Path: []string{test.name}, Status: test.status, Output: test.output.String()}
		if c.Status == "" {
			hasUnfinishedTest = true
			c.Status, c.Output = Failed, "the test started and did not finish\n"+c.Output+b.retainOutput(packageOutput)
		}
		cases = append(cases, c)
	}
	if p.status == "" && !hasUnfinishedTest {
		return nil, newDamagedReportError("go test", fmt.Errorf("package %s has no result", p.name))
	}
	nestGoTests(cases)
	if p.status == Failed && !slices.ContainsFunc(cases, isFailed) {
		cases = append(cases, newBrokenSuite(p.name, packageOutput))
	}
	return cases, nil
}

func isFailed(c Case) bool { return c.Status == Failed }

// nestGoTests splits the full names of one package's tests into paths. It changes a parent from Passed to Skipped if none of its
// subtests passed.
func nestGoTests(cases []Case) {
	testNames := map[string]bool{}
	for _, c := range cases {
		testNames[strings.Join(c.Path, "")] = true
	}
	parents := make([][]string, len(cases))
	isParent, hasPassedSubtest := map[string]bool{}, map[string]bool{}
	for i, c := range cases {
		parents[i] = findGoParents(strings.Join(c.Path, ""), testNames)
		for _, parent := range parents[i] {
			isParent[parent] = true
		}
	}
	for i, c := range cases {
		if c.Status == Passed && !isParent[strings.Join(c.Path, "")] {
			for _, parent := range parents[i] {
				hasPassedSubtest[parent] = true
			}
		}
	}
	for i := range cases {
		c := &cases[i]
		if c.Broken {
			continue
		}
		name := c.Path[0]
		if c.Status == Passed && isParent[name] && !hasPassedSubtest[name] {
			c.Status = Skipped
		}
		c.Path, c.Separator = buildGoPath(append(parents[i], name), testNames), "/"
	}
}

// findGoParents returns the prefixes of name that are in testNames. A slash after any other prefix is part of a title.
func findGoParents(name string, testNames map[string]bool) []string {
	var parents []string
	for i, slashCount := 0, 0; i < len(name) && slashCount <= maxDepth; i++ {
		if name[i] == '/' {
			slashCount++
			if testNames[name[:i]] {
				parents = append(parents, name[:i])
			}
		}
	}
	return parents
}

func buildGoPath(fullNames []string, testNames map[string]bool) []string {
	path, start := make([]string, len(fullNames)), 0
	for i, name := range fullNames {
		baseName := name
		if withoutSuffix := goDuplicateSuffix().ReplaceAllString(name, ""); testNames[withoutSuffix] && len(withoutSuffix) > start {
			baseName = withoutSuffix
		}
		// Go escapes only what is not printable.
		path[i] = unescapeName(baseName[start:], func(r rune) bool { return !strconv.IsPrint(r) })
		start = len(name) + 1
	}
	return path
}
