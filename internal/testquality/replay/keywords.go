package replay

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// Words in a path that indicate the purpose of a file outside the test directories.
const (
	dataExtensions = "json jsonl ndjson json5 yaml yml toml xml csv tsv txt text out stdout stderr log dat bin png jpg svg pdf xlsx parquet npy"

	testWords       = "test tests testing testlib testkit expected golden goldens fixture fixtures snapshot snapshots"
	checkWords      = "check checks verify probe prove proof smoke accept acceptance assert asserts assertions lint ci"
	helperWords     = "helper helpers support expect expectations mock mocks fake fakes stub stubs matchers factories oracle cases"
	toolDirectories = "scripts script tools hack steps"
	codeDirectories = "src lib bin app cmd"
	productionWords = "schema schemas migrations config settings openapi docs locales templates static public assets main " +
		"package lock requirements tsconfig cargo pyproject pom dockerfile compose"
)

var (
	testLibrary = text.Pattern(`(?m)^\s*(?:import|from)\s+(?:static\s+)?(?:pytest|unittest|org\.junit|org\.assertj|org\.hamcrest|kotlin\.test)\b|` +
		`(?:from|require\()\s*['"](?:vitest|chai|sinon|node:test|@jest/globals|@playwright/test)['"]`)
	comparison = text.Pattern(`AssertionError|\bassert .*==|\bassert(?:_eq!|\.\w*[eE]qual)|\bexpect\(.*\)\.to`)
	mockCall   = text.Pattern(`\b(?:jest|vi)\.(?:mock|doMock|spyOn)\(`)
	assertion  = text.Pattern(`\bassert\b`)
	function   = text.Pattern(`\b(?:def|fn|fun|func|function|class|lambda)\b|=>|\)\s*\{`)
	testAffix  = text.Pattern(`^test_|[._-](?:test|spec)s?$|Tests?$`)
)

func splitWords(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// pathContainsWord reports whether name contains a word of the space-separated list, ignoring case and trailing digits.
func pathContainsWord(name, list string) bool {
	return slices.ContainsFunc(splitWords(name), func(word string) bool {
		return syntax.InList(strings.ToLower(strings.TrimRight(word, "0123456789")), list)
	})
}

func trimExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
