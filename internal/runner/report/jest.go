package report

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"

	"clp/internal/text"
)

type jestReport struct {
	TestResults    []jestFile
	WasInterrupted bool
}

type jestFile struct {
	Name, Status     string
	Message          jestOutput
	AssertionResults []jestTest
}

type jestTest struct {
	AncestorTitles    []string
	Title, Status     string
	Failing           bool
	FailureMessages   []jestOutput
	NumPassingAsserts *int // Vitest does not count them
}

// jestOutput is a failure's text.
type jestOutput string

var jestStart = text.Pattern(`^\{\s*"(num\w+Test\w*|testResults)"\s*:`)

func startsJest(content string) bool {
	return strings.HasPrefix(content, "{") && jestStart().MatchString(content)
}

func readJest(in *source, b *budget) ([]Case, error) {
	var report jestReport
	filter := jsonFilter{source: in}
	err := json.UnmarshalRead(&tokenStream{readToken: filter.readToken}, &report, json.WithUnmarshalers(newJestLimiter(b)),
		json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	switch {
	case err != nil:
		return nil, newDamagedReportError("JSON", err)
	case report.TestResults == nil:
		return nil, newDamagedReportError("JSON", errors.New("it has no testResults"))
	case report.WasInterrupted:
		return nil, newDamagedReportError("JSON", errors.New("the run was interrupted"))
	}
	var cases []Case
	for _, file := range report.TestResults {
		cases = append(cases, file.toCases()...)
	}
	return cases, nil
}

// newJestLimiter returns unmarshalers that charge what a jestReport retains to b.
func newJestLimiter(b *budget) *json.Unmarshalers {
	// errors.ErrUnsupported selects the default unmarshaler.
	addEntry := func() error {
		b.entryCount++
		return cmp.Or(b.checkLimits(), errors.ErrUnsupported)
	}
	readString := func(decoder *jsontext.Decoder) (value string, err error) {
		const headerSize = 16
		b.nameBytes += headerSize
		err = json.UnmarshalDecode(decoder, &value, json.WithUnmarshalers(nil))
		return value, cmp.Or(err, b.checkLimits())
	}
	return json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(*jsontext.Decoder, *jestFile) error { return addEntry() }),
		json.UnmarshalFromFunc(func(*jsontext.Decoder, *jestTest) error { return addEntry() }),
		json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, name *string) (err error) {
			*name, err = readString(decoder)
			b.nameBytes += len(*name)
			return err
		}),
		json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, output *jestOutput) error {
			value, err := readString(decoder)
			*output = jestOutput(b.retainOutput(value))
			return err
		}),
	)
}

func (f jestFile) toCases() []Case {
	var cases []Case
	for _, test := range f.AssertionResults {
		c := Case{Suite: f.Name, File: f.Name, Path: append(test.AncestorTitles, test.Title), Status: Skipped}
		switch {
		case test.Status == "failed":
			var output strings.Builder
			for _, message := range test.FailureMessages {
				output.WriteString(string(message) + "\n")
			}
			c.Status, c.Output = Failed, output.String()
		case test.Status == "passed" && !test.Failing:
			c.Status, c.NoAssertions = Passed, test.NumPassingAsserts != nil && *test.NumPassingAsserts == 0
		}
		cases = append(cases, c)
	}
	if f.Status == "failed" && !slices.ContainsFunc(cases, isFailed) {
		cases = append(cases, Case{Status: Failed, Output: string(f.Message)}.toFileCase(f.Name))
	}
	return cases
}
