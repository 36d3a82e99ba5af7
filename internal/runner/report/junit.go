package report

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"clp/internal/text"
)

// A junitSuite is a <testsuites> or <testsuite> element.
type junitSuite struct {
	Name       string       `xml:"name,attr"`
	Suites     []junitSuite `xml:"testsuite"`
	Cases      []junitCase  `xml:"testcase"`
	Comment    string       `xml:",comment"`
	Properties []struct {
		Name string `xml:"name,attr"`
	} `xml:"properties>property"`
	junitFailures
}

type junitCase struct {
	Name       string       `xml:"name,attr"`
	Class      string       `xml:"classname,attr"`
	File       string       `xml:"file,attr"`
	Status     string       `xml:"status,attr"`
	Assertions string       `xml:"assertions,attr"`
	Skipped    *junitDetail `xml:"skipped"`
	junitFailures
}

type junitFailures struct {
	Failures []junitDetail `xml:"failure"`
	Errors   []junitDetail `xml:"error"`
}

type junitDetail struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

var (
	junitStart = text.Pattern(`^(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<testsuites?(\s|/|>|$)`)
	nodeTotals = text.Pattern(` fail (\d+) +cancelled (\d+) .* duration_ms `)
)

func startsJUnit(content string) bool {
	line, _, _ := strings.Cut(content, "\n")
	return strings.Contains(line, "<testsuite") && junitStart().MatchString(line)
}

func readJUnit(in *source, b *budget) ([]Case, error) {
	filter := xmlFilter{source: in}
	limiter := junitLimiter{decoder: xml.NewDecoder(&tokenStream{readToken: filter.readToken}), budget: b}
	var root junitSuite
	if err := xml.NewTokenDecoder(&limiter).Decode(&root); err != nil {
		return nil, newDamagedReportError("JUnit", err)
	}
	return root.toCases(), nil
}

func (s junitSuite) toCases() []Case {
	totals := nodeTotals().FindStringSubmatch(s.Comment)
	if totals == nil {
		return s.collectFlatCases()
	}
	cases, listedFailures := s.collectNodeCases(nil)
	failed, _ := strconv.Atoi(totals[1])
	cancelled, _ := strconv.Atoi(totals[2])
	if failed+cancelled > listedFailures {
		cases = append(cases, newBrokenSuite("", "a test failed after its subtests passed; node names it only with --test-reporter=tap"))
	}
	return cases
}

// collectNodeCases also returns the number of failures that node counts for them, which includes their parents.
func (s junitSuite) collectNodeCases(parents []string) (cases []Case, failureCount int) {
	unquote := func(name string) string { return strings.ReplaceAll(name, "&quot;", `"`) }
	for _, raw := range s.Cases {
		c := raw.toUnnamedCase()
		c.Suite, c.Path = raw.File, append(slices.Clone(parents), unquote(raw.Name))
		cases = append(cases, normalizeNodeCase(c))
		if c.Status == Failed {
			failureCount++
		}
	}
	for _, child := range s.Suites {
		childCases, childFailures := child.collectNodeCases(append(slices.Clone(parents), unquote(child.Name)))
		cases, failureCount = append(cases, childCases...), failureCount+childFailures
	}
	if failureCount > 0 && len(parents) > 0 {
		failureCount++
	}
	return cases, failureCount
}

func (s junitSuite) collectFlatCases() []Case {
	var cases []Case
	isGoReport := false
	for _, property := range s.Properties {
		isGoReport = isGoReport || property.Name == "go.version"
	}
	for _, raw := range s.Cases {
		if isGoReport {
			cases = append(cases, raw.toGoCase(s.Name))
		} else {
			cases = append(cases, raw.toCase(s.Name))
		}
	}
	if isGoReport {
		nestGoTests(cases)
	}
	if output, failed := s.formatFailures(); failed {
		cases = append(cases, newBrokenSuite(s.Name, output))
	}
	for _, child := range s.Suites {
		cases = append(cases, child.collectFlatCases()...)
	}
	return cases
}

func (raw junitCase) toGoCase(name string) Case {
	c := raw.toUnnamedCase()
	if raw.Name == "TestMain" && c.Status == Failed {
		return newBrokenSuite(name, c.Output)
	}
	c.Suite, c.Path = name, []string{raw.Name}
	return c
}

// toCase derives the suite and path from the naming convention of the runner that wrote raw.
func (raw junitCase) toCase(suite string) Case {
	c := raw.toUnnamedCase()
	c.Suite, c.Path = cmp.Or(raw.Class, suite), []string{raw.Name}
	switch {
	case raw.Name == suite && scriptFilePattern().MatchString(suite): // Vitest, jest-junit
		return c.toFileCase(suite)
	case raw.Class == "" && raw.isCollectionResult(): // pytest
		c = c.toFileCase(raw.Name)
		c.File = raw.File
	case raw.Class == raw.Name: // jest-junit; the suite is the file's first describe
		c.Suite, c.Path, c.Separator = raw.File, []string{strings.TrimSpace(raw.Name)}, " "
		if title, nested := strings.CutPrefix(raw.Name, suite+" "); nested && suite != "" {
			c.Path = []string{suite, title}
		}
	case raw.Class == suite && scriptFilePattern().MatchString(suite): // Vitest
		c.File, c.Path, c.Separator = suite, strings.Split(raw.Name, " > "), " > "
	case parametrizedTestPattern().MatchString(raw.Name): // pytest
		c.Path[0] = unescapeName(raw.Name, func(rune) bool { return true })
	}
	return c
}

func (raw junitCase) isCollectionResult() bool {
	return len(raw.Errors) > 0 && raw.Errors[0].Message == "collection failure" ||
		raw.Skipped != nil && raw.Skipped.Message == "collection skipped"
}

func (raw junitCase) toUnnamedCase() Case {
	c := Case{File: raw.File, Status: Passed}
	output, failed := raw.formatFailures()
	switch {
	case raw.Skipped != nil && (!failed || raw.Skipped.Type == "todo"):
		c.Status = Skipped
	case failed, raw.Status == "fail", raw.Status == "failed":
		c.Status, c.Output = Failed, output
	case slices.Contains([]string{"notrun", "disabled", "skipped"}, raw.Status):
		c.Status = Skipped
	default:
		c.NoAssertions = raw.Assertions == "0"
	}
	return c
}

func (f junitFailures) formatFailures() (output string, failed bool) {
	var texts []string
	for _, detail := range slices.Concat(f.Failures, f.Errors) {
		texts = append(texts, cmp.Or(strings.TrimSpace(detail.Text), detail.Message))
	}
	return strings.Join(texts, "\n"), len(texts) > 0
}
