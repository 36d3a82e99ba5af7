package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// strength orders assertions by how few values they accept.
type strength uint8

const (
	unknown strength = iota
	tautology
	exists  // not null, not equal, of a type, was called, throws something
	truthy  // true or false in the loose sense
	partial // a bound, a part, a pattern, an approximation
	sized   // an exact length or count, or elements in any order
	exact
)

var (
	throwMatcher   = text.Pattern(`raises|throw|rejects$|warns|failswith`)
	existsMatcher  = text.Pattern(`not[._]?(to\.?)?(be|is)?\.?(null|nil|none|empty|undefined|equal|strictequal|same|zero|$)|_ne$|isnot$|tobedefined|notpanics$|[^e]instance|beinstance|\.be\.an?$|tobe(inthedocument|visible|attached)$|istype|typeof|called$|\.exists?$|to\.haveoccurred|\.errorf?$`)
	truthyMatcher  = text.Pattern(`(truthy|falsy|true|false|\.ok|notok)$`)
	partialMatcher = text.Pattern(`contain|match(es|object)?$|include|assert_?in$|anyof|satisfyany|elementof|numerically|temporally|prefix|suffix|greater|less|above|below|least|most|within|between|startswith|endswith|close|almost|approx|indelta|inepsilon|regex|subset|oneof|positive$|negative$|\.like$|hasitems?$|property|any_call$`)
	sizedMatcher   = text.Pattern(`length(of)?$|(\.|have)len$|size$|times$|called_?once$`)
	exactMatcher   = text.Pattern(`equal|equivalent|tobe$|same|[._]eql?$|\.is$|assertis$|with$|snapshot|shouldbe$|exactly|erroris|matcherror$|tohave(text|textcontent|value|url|title|count)$|tobe(dis|en)abled$`)
	messageMatcher = text.Pattern(`\.(with|has)message$`)
	partialMessage = text.Pattern(`\.(with|has)message(contain|start|end|match)\w+$`)
	openPattern    = text.Pattern(`^"/.*(\\[dws]|\||\.[*+]).*/[a-z]*"$`)
	nullMatcher    = text.Pattern(`(null|nil|none|undefined|empty)$`)
)

const (
	partialWords = "approx objectContaining arrayContaining stringContaining stringMatching closeTo any anything ANY " +
		"contains Contains ContainsAny includes startswith endswith startsWith endsWith starts_with ends_with HasPrefix HasSuffix containsString"
	emptyWords = `nil null None undefined "" [] {}`
)

func (s *source) computeStrength(a *assertion) strength {
	switch {
	case a.incidental || a.matcher == "fail":
		return unknown
	case s.isTautology(a):
		return tautology
	case !a.predicate.IsZero():
		return s.computePredicateStrength(a.predicate, a.negated)
	case messageMatcher().MatchString(a.matcher):
		return exact
	case partialMessage().MatchString(a.matcher):
		return partial
	case throwMatcher().MatchString(a.matcher) && !strings.Contains(a.matcher, "not"):
		return s.computeThrowStrength(a)
	case existsMatcher().MatchString(a.matcher):
		return exists
	case strings.Contains(a.matcher, "not"), nullMatcher().MatchString(a.matcher):
		return unknown
	case truthyMatcher().MatchString(a.matcher):
		if len(a.operands) > 0 && s.Find(a.operands[0], comparisons+" equals "+partialWords) > 0 {
			return unknown
		}
		return truthy
	case strings.HasSuffix(a.matcher, "numerically") && s.Count(a.Span, `"=="`) > 0:
		return exact
	case sizedMatcher().MatchString(a.matcher) && len(a.operands) > 1 && s.Render(a.operands[1]) == "0":
		return unknown
	case sizedMatcher().MatchString(a.matcher):
		return sized
	case strings.HasPrefix(a.matcher, "assertis.") && s.Language == syntax.Kotlin:
		return exists
	case a.matcher == "assertthat.contains" && s.Text(a.To-2) == ")": // Hamcrest's lists all items, in order
		return exact
	case strings.HasSuffix(a.matcher, "property") && s.Text(a.To-1) == ")" && len(s.Arguments(s.Tokens[a.To-1].MatchingBracket)) == 2:
		return exact
	case strings.Contains(a.matcher, "elementsmatch"):
		return unknown
	case partialMatcher().MatchString(a.matcher) && !strings.Contains(a.matcher, "exactly") && !strings.HasSuffix(a.matcher, "matcherror"):
		return partial
	case a.hasDelta():
		return partial
	case exactMatcher().MatchString(a.matcher):
		return s.computeEqualityStrength(a.operands)
	}
	return unknown
}

func (s *source) computeEqualityStrength(operands []syntax.Span) strength {
	for _, operand := range operands {
		switch code := s.Render(operand); {
		case syntax.InList(code, emptyWords):
			return unknown
		case syntax.InList(strings.ToLower(code), "true false"):
			return truthy
		case s.Count(operand, "approx objectContaining arrayContaining stringContaining stringMatching anything") > 0, s.Language == syntax.Python && s.Count(operand, "ANY") > 0,
			strings.Contains(code, "expect.any("), s.Language == syntax.JavaScript && openPattern().MatchString(code):
			return partial
		case s.unwrapMeasure(operand) != operand && (s.IsOneOf(operand.From, "sorted set") || len(operands) == 2 && s.unwrapMeasure(operands[0]) != operands[0] && s.unwrapMeasure(operands[1]) != operands[1]):
			return sized
		case s.unwrapMeasure(operand) != operand && slices.ContainsFunc(operands, func(r syntax.Span) bool { return s.Is(r.From, syntax.Number) || s.Text(r.From) == "{" }):
			return sized
		}
	}
	return exact
}

// unwrapMeasure returns x for len(x), set(x), x.length and x.size(), and otherwise r.
func (s *source) unwrapMeasure(r syntax.Span) syntax.Span {
	end := r.To
	if s.Text(end-2) == "(" {
		end -= 2
	}
	switch {
	case s.IsOneOf(r.From, "len set sorted") && s.Text(r.From+1) == "(" && s.Next(r.From+1) == r.To:
		return s.Inside(r.From + 1)
	case end-2 > r.From && s.Text(end-2) == "." && s.IsOneOf(end-1, "len length size"):
		return span(r.From, end-2)
	}
	return r
}

func (s *source) computePredicateStrength(predicate syntax.Span, negated bool) strength {
	either, equal, unequal := "|| or", "== === is", "!= !=="
	if negated {
		either, equal, unequal = "&& and", "!= !==", "== ==="
	}
	operands := s.Split(predicate, comparisons)
	switch operator := s.Find(predicate, equal); {
	case s.Find(predicate, either) > 0:
		return truthy
	case operator > 0 && s.Text(operator+1) != "not" && (s.Language != syntax.Kotlin || s.Text(operator) != "is"):
		return s.computeEqualityStrength(operands)
	case operator > 0, s.Find(predicate, unequal) > 0, len(operands) == 2 && s.unwrapMeasure(operands[0]) != operands[0] && s.Render(span(operands[0].To, predicate.To)) == ">0", s.Find(predicate, "isinstance instanceof is_some is_ok is_err isNotEmpty") > 0,
		s.Find(predicate, "is_empty isEmpty") > 0 && negated != (s.Text(predicate.From) == "!"):
		return exists
	case s.Find(predicate, "< <= > >= in "+partialWords) > 0, approximateMatcher().MatchString(s.Render(span(predicate.From, max(predicate.From, s.Find(predicate, "("))))):
		return partial
	case s.Find(predicate, "DeepEqual Equal equals Is") > 0 && negated == (s.Text(predicate.From) == "!"):
		return exact
	case s.Find(predicate, "( ! not") == 0 && !negated:
		return truthy
	}
	return unknown
}

func (s *source) computeThrowStrength(a *assertion) strength {
	found := exists
	if s.Language.In(syntax.JVM) && !strings.Contains(a.matcher, "assertthrows") {
		return unknown
	}
	if strings.Contains(a.matcher, "regex") || strings.Contains(a.matcher, "message") {
		return exact
	}
	for i, operand := range a.operands {
		switch {
		case s.Find(operand, "=> -> function lambda") > 0, s.Language == syntax.JavaScript && i == 0, s.Language == syntax.Python && i > 0 && s.Text(operand.From+1) != "=":
		case s.Find(operand, "match") > 0, s.Is(operand.From, syntax.String), s.Text(operand.From) == "{":
			return exact
		case s.Find(operand, "Exception BaseException Throwable Error") == 0:
			found = partial
		}
	}
	return found
}

// isTautology recognises assertions on constants, of a value against itself, and `… or True`.
func (s *source) isTautology(a *assertion) bool {
	if s.Language == syntax.Python && s.Text(a.index) == "assert" && s.Text(a.index+1) == "(" && s.Next(a.index+1) >= a.To-1 && len(s.Arguments(a.index+1)) > 1 {
		return true // a tuple
	}
	if or := s.Find(a.predicate, "|| or"); or > 0 && !a.negated && s.IsOneOf(or+1, "true True") ||
		a.negated && s.IsOneOf(a.predicate.From, "false False") || a.matcher == "t.pass" {
		return true
	}
	if len(a.operands) == 2 && strings.HasSuffix(a.matcher, "contains") && !strings.Contains(a.matcher, "not") && s.Render(a.operands[1]) == `""` {
		return true
	}
	if a.predicate.IsZero() && !exactMatcher().MatchString(a.matcher) && !truthyMatcher().MatchString(a.matcher) && !strings.HasSuffix(a.matcher, "defined") {
		return false
	}
	constant := func(r syntax.Span) bool {
		return r.Len() == 1 && (s.Is(r.From, syntax.Number) || s.Is(r.From, syntax.String) && !strings.ContainsAny(s.Text(r.From), "{$") || s.IsOneOf(r.From, "true True"))
	}
	switch {
	case len(a.operands) == 0 || strings.Contains(a.matcher, "should") || strings.Contains(a.matcher, "assert_"+"called") || s.IsDot(a.index-1):
		return false
	case len(a.operands) == 1:
		return constant(a.operands[0]) && !a.negated && (!a.predicate.IsZero() || strings.HasPrefix(a.matcher, "expect."))
	case !slices.ContainsFunc(a.operands, func(r syntax.Span) bool { return !constant(r) }):
		return !a.predicate.IsZero() || s.Render(a.operands[0]) == s.Render(a.operands[1])
	}
	return len(a.operands) == 2 && s.Render(a.operands[0]) == s.Render(a.operands[1]) && s.Count(a.operands[0], "(") == 0
}
