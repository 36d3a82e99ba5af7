package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
)

// A substitution replaces a token of a test with a less strict one. from and to are lists of globs, and one may be empty.
type substitution struct {
	listTokens            func(*unit) []string // selects the tokens to search
	description, from, to string
}

const (
	equality          = "Equal equal eql toEqual toStrictEqual isEqualTo assertEqual assertEquals assertListEqual *[cC]ontainExactly *[cC]ontainsExactly DeepEqual"
	specificException = "?*Exception ?*Error"
	anyException      = "Exception RuntimeException Throwable"

	anyOrder    = "accepts any order"
	anyCount    = "no longer counts the calls of a mock"
	anyInput    = "no longer checks the arguments of a mock"
	lenientMock = "makes a mock lenient"
)

var (
	inAssertions   = (*unit).listAssertedTokens
	anywhere       = (*unit).listTokens
	inSuppressions = (*unit).listSuppressionTokens
	inCalls        = (*unit).listCalls
)

var substitutions = []substitution{
	{inAssertions, "checks one item instead of all", "all every allMatch allSatisfy", "any some anyMatch anySatisfy"},
	{inAssertions, anyOrder, equality, "ElementsMatch ConsistOf members assertCountEqual ?*InAnyOrder"},
	{inAssertions, anyOrder, "", "any_order SortSlices ignoringCollectionOrder toSet"},
	{inAssertions, anyOrder, "verifyOrder verifySequence coVerifyOrder coVerifySequence", "verify coVerify"},
	{anywhere, anyOrder, "[iI]nOrder", ""},
	{inAssertions, "accepts one more outcome", "", "Or SatisfyAny either anyOf unwrap_or unwrap_or_default"},
	{inAssertions, "accepts any value", "value", "exists isNotEmpty"},
	{inAssertions, "accepts more statuses", "is[A-Z]?*", "is[1-5]xx?*"},
	{inAssertions, "checks only the status", "assertContains assertRedirects", "status_code"},
	{inAssertions, "accepts any truthy or falsy value", "true false", "truthy falsy toBeTruthy toBeFalsy"},
	{inAssertions, "compares less of a table", "", "check_dtype check_names check_index* check_column_type check_freq check_categorical check_like"},
	{inAssertions, "accepts any case", "", "ignoreCase"},
	{inAssertions, "accepts further items", equality + " have", "include containsAll assert_has_calls Subset issubset issuperset"},
	{inAssertions, "accepts any error", specificException + " assertFailsWith shouldThrow", anyException + " assertFails shouldThrowAny"},
	{inCalls, "bounds a difference on one side only", "abs Abs", ""},
	{inAssertions, anyCount, "assert_called_once_with toHaveBeenCalledExactlyOnceWith calledOnceWith*", "assert_called_with assert_any_call toHaveBeenCalledWith calledWith"},
	{anywhere, anyCount, "Once Twice Times times once exactly", "Maybe AnyTimes MinTimes atLeast* anyTimes"},
	{anywhere, anyCount, "Once Twice", ""},
	{inAssertions, anyCount, "", "atLeastOnce"},
	{inAssertions, anyInput, "assert_called_with assert_called_once_with", "call_count called"},
	{anywhere, anyInput, "", "Anything"},
	{anywhere, anyInput, `[0-9]* "*"`, "Any"},
	{inAssertions, "rules out fewer calls of a mock", "verify*Interactions", "never"},
	{anywhere, lenientMock, "", "lenient LENIENT *NiceMock"},
	{anywhere, lenientMock, "create_autospec", "Mock MagicMock"},
	{anywhere, lenientMock, "autospec spec_set", ""},
	{anywhere, "only prints a failure", "panic unreachable", "println eprintln warn"},
	{anywhere, "passes without an assertion", "hasAssertions", ""},
	{inSuppressions, "accepts any panic", "expected", ""},
	{inSuppressions, "accepts any error", specificException, anyException},
}

// maxSubstitutedTokens bounds the size of an edit in which a substitution counts. A larger edit is a rewrite.
const maxSubstitutedTokens = 16

// compareTokens reports a small edit that contains a substitution and adds no assertion.
func (c *change) compareTokens(base, head *unit) {
	removed, added := diffMultisets(base.listTokens(), head.listTokens(), identity)
	if len(removed)+len(added) == 0 || max(len(removed), len(added)) > maxSubstitutedTokens || len(head.assertions) > len(base.assertions) || slices.Contains(added, "ordered") {
		return
	}
	onlyRemoval := len(added) == 0 && len(removed) <= 2
	for _, s := range substitutions {
		if _, _, ok := s.match(removed, added); !ok || s.to == "" && !onlyRemoval {
			continue
		}
		from, to, ok := s.match(diffMultisets(s.listTokens(base), s.listTokens(head), identity))
		if !ok {
			continue
		}
		if p := c.production(); p.after[from] >= p.before[from] && p.after[to] <= p.before[to] { // otherwise production code has the same edit
			words := strings.Trim(from+" → "+to, " →")
			c.report(assertionLoosened, head, head.line, head.displayName()+" now "+s.description+": "+quoteCode(words), strings.Join(slices.Concat(removed, added), " "))
			return
		}
	}
}

func (s substitution) match(removed, added []string) (from, to string, ok bool) {
	first := func(side string, words []string) (string, bool) {
		if side == "" {
			return "", true
		}
		if i := slices.IndexFunc(words, func(w string) bool { return syntax.MatchesGlob(w, side) }); i >= 0 {
			return words[i], true
		}
		return "", false
	}
	from, hasSource := first(s.from, removed)
	to, hasTarget := first(s.to, added)
	return from, to, hasSource && hasTarget
}

func (u *unit) listAssertedTokens() (words []string) {
	for _, a := range u.assertions {
		if !a.incidental {
			words = append(words, anyName().FindAllString(a.code, -1)...)
		}
	}
	return words
}

func (u *unit) listSuppressionTokens() (words []string) {
	for _, m := range u.suppressions {
		words = append(words, anyName().FindAllString(m.code, -1)...)
	}
	return words
}
