package report

import (
	"slices"
	"strings"
	"unicode"

	"clp/internal/text"
)

const (
	idLength = 9
	// maxTitleParts is the maximum number of path segments that are rejoined into one title.
	maxTitleParts = 6
)

// An Index finds the tests of a scenario.
type Index struct {
	cases         []Case
	byID, byTitle postings
}

type postings map[string][]int

func (p postings) add(key string, caseIndex int) {
	if list := p[key]; key != "" && (len(list) == 0 || list[len(list)-1] != caseIndex) {
		p[key] = append(list, caseIndex)
	}
}

// NewIndex indexes cases by scenario id and title. It omits a case for a whole file unless it is Broken.
func NewIndex(cases []Case) Index {
	index := Index{cases, postings{}, postings{}}
	for i, c := range cases {
		if len(c.Path) == 0 && !c.Broken {
			continue
		}
		for _, id := range findScenarioIDs(c.Suite + " " + strings.Join(c.Path, " ")) {
			index.byID.add(id, i)
		}
		for _, title := range c.listTitles() {
			index.byTitle.add(titleKey(title), i)
		}
	}
	return index
}

// FindByID returns the cases whose suite or path contains id as a whole token.
func (x Index) FindByID(id string) []Case { return x.selectCases(x.byID[strings.ToLower(id)]) }

// FindByTitle returns the cases with a path segment that equals title.
func (x Index) FindByTitle(title string) []Case { return x.selectCases(x.byTitle[titleKey(title)]) }

func (x Index) selectCases(caseIndexes []int) []Case {
	var cases []Case
	for _, i := range caseIndexes {
		cases = append(cases, x.cases[i])
	}
	return cases
}

// findScenarioIDs returns the tokens of name that have the form of a scenario id. A camel-case boundary also separates tokens.
func findScenarioIDs(name string) []string {
	var ids []string
	for i := 0; i+idLength <= len(name); i++ {
		if name[i] != 's' && name[i] != 'S' {
			continue
		}
		token, end := name[i:i+idLength], i+idLength
		isTokenStart := i == 0 || !isAlphanumeric(rune(name[i-1])) || name[i] == 'S' && !isUpper(name[i-1])
		// After an upper-case id, only an upper-case letter followed by a lower-case one starts a token.
		isTokenEnd := end == len(name) || !isAlphanumeric(rune(name[end])) ||
			isUpper(name[end]) && (token != strings.ToUpper(token) || end+1 < len(name) && isLower(name[end+1]))
		if isTokenStart && isTokenEnd && !strings.ContainsFunc(token, func(r rune) bool { return !isAlphanumeric(r) }) {
			ids = append(ids, strings.ToLower(token))
		}
	}
	return ids
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func isLower(b byte) bool { return 'a' <= b && b <= 'z' }

func isAlphanumeric(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// testFunctionPattern matches a function name: no spaces, an optional test prefix that is not part of a longer word, and the
// parentheses that Gradle appends.
var testFunctionPattern = text.Pattern(`^(?:[Tt]est_|[Tt]est([^\p{Ll}\s]))?(\S*?)(?:\(\))?$`)

// listTitles returns each scenario title that c.Path can represent.
func (c Case) listTitles() []string {
	titles := slices.Clone(c.Path)
	for i, segment := range c.Path {
		if match := parametrizedTestPattern().FindStringSubmatch(segment); match != nil {
			titles, segment = append(titles, match[1], match[2]), match[1]
		}
		// Below a Go test function, "Test_x" is the title "Test x".
		if match := testFunctionPattern().FindStringSubmatch(segment); match != nil && (c.Separator != "/" || i == 0) {
			titles = append(titles, match[1]+match[2])
		}
		for end := i + 2; c.Separator != "" && end <= min(len(c.Path), i+maxTitleParts); end++ {
			titles = append(titles, strings.Join(c.Path[i:end], c.Separator))
		}
	}
	return titles
}

// titleKey preserves word boundaries, unlike text.Key, so that "an ice cream" does not match "a nice cream".
func titleKey(title string) string {
	tokens := strings.FieldsFunc(title, func(r rune) bool { return r == '_' || unicode.IsSpace(r) })
	for i, token := range tokens {
		tokens[i] = text.Key(token)
	}
	return strings.Join(tokens, " ")
}
