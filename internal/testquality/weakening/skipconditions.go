package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// Name patterns that indicate when a suppression applies.
var (
	plainSkip      = text.Pattern(`(^|\.)(skip(f|now|test)?|ignore|disabled|todo|fixme|x\w+|p(it|describe|context)|enabled|__test__)(\.each)?$`)
	takesCondition = text.Pattern(`(if|unless|xfail|assum\w+(true|false)|^require|\.require)$`)
	requirement    = text.Pattern(`unless|runif|\.if$|assume(true|that|notnull)|assumingthat|enabled|require|needs|import|only|without|minim|least|most|version|since|must_?(have|support)`)
	lowerLimit     = text.Pattern(`(?i)(_|\b)(gte?|ge|min)|greater|above|after|newer|least|since|minim`)
	upperLimit     = text.Pattern(`(?i)(_|\b)(lte?|le|max)|[^n]less|below|before|older|most|until`)
)

// readDeclaredCondition returns the condition of the suppression at token i, given its name and arguments.
func (s *source) readDeclaredCondition(rule string, i int, code syntax.Span) condition {
	name, next := s.QualifiedName(i)
	name = strings.ToLower(name)
	switch parent := s.Parent(i); {
	case s.Text(parent-1) == "cfg_attr":
		return s.readCondition(s.Arguments(parent)[0])
	case rule == buildConstraint:
		return s.readCondition(code).not()
	case rule != skipAdded && rule != failureExpected:
		return always()
	case s.Language == syntax.JavaScript && s.IsOneOf(next, ": , }") && !s.Is(next+1, syntax.String): // an option
		return s.readCondition(span(min(next+1, code.To-1), code.To))
	case s.Language == syntax.Python && s.Text(next) == "=" && strings.Contains(name, "test_"): // an inherited test is replaced
		return newFlag(name)
	case s.Language == syntax.JavaScript && s.IsOneOf(i-1, "? :") && s.Text(next) != "(":
		return always()
	case s.Language != syntax.Python && s.owners[i].role == group && s.owners[i].body.From <= i && i < s.owners[i].body.To:
		return newFlag(s.Render(s.Statement(i))) // a test in an unrecognised form
	}
	arguments := slices.DeleteFunc(s.Arguments(next), func(r syntax.Span) bool { return s.isReason(r) || s.testingParameters[s.Render(r)] })
	predicates := len(arguments) > 0 && (!s.Is(arguments[0].From, syntax.String) || arguments[0].To > arguments[0].From+2) && (s.Text(arguments[0].From+1) != "=" || s.Text(arguments[0].From) == "condition")
	var when condition
	switch {
	case predicates && (takesCondition().MatchString(name) || s.Language == syntax.JavaScript && i != s.owners[i].From && strings.HasPrefix(name, "test.")):
		when = s.readCondition(s.stripKeyword(arguments[0]))
		for _, more := range arguments[1:] {
			if strings.HasSuffix(name, "mark.skipif") && s.Text(more.From+1) != "=" {
				when = when.or(s.readCondition(more))
			}
		}
	case plainSkip().MatchString(name) || rule == failureExpected || s.Text(next) == "=":
		return always()
	default:
		when = s.readCustomCondition(name, arguments)
	}
	if namesRequirement(name) {
		return when.not()
	}
	return when
}

// namesRequirement reports whether name states where a test runs, as opposed to where it is skipped.
func namesRequirement(name string) bool {
	return requirement().MatchString(name) && (!skipKeyword().MatchString(name) || strings.Contains(name, "unless") || strings.Contains(name, "without") || strings.Contains(name, "import"))
}

// isReason reports whether argument r is only an explanation.
func (s *source) isReason(r syntax.Span) bool {
	if s.Text(r.From+1) == "=" {
		return strings.Contains(strings.ToLower(s.Text(r.From)), "reason") || s.IsOneOf(r.From, "msg message")
	}
	return s.Is(r.From, syntax.String) && s.Find(r, "in == !=") == 0 && strings.Count(s.Text(r.From), " ")+strings.Count(s.Text(r.From), "/") > 1
}

func (s *source) stripKeyword(argument syntax.Span) syntax.Span {
	if s.Text(argument.From+1) == "=" {
		return span(argument.From+2, argument.To)
	}
	return argument
}

// readCustomCondition returns the condition of a custom skip, such as @DisabledOnOs({MAC, WINDOWS}), requires("root", "swap") or skipBelow(t, 14).
func (s *source) readCustomCondition(name string, arguments []syntax.Span) condition {
	name = name[strings.LastIndexByte(name, '.')+1:]
	limits, listed := always(), condition{}
	for _, argument := range arguments {
		value := s.stripKeyword(argument)
		hint := name + " " + s.Render(span(argument.From, value.From))
		switch code := s.Render(value); {
		case digits().MatchString(code) && upperLimit().MatchString(hint):
			limits = limits.and(atom{name, code, less | equal}.toCondition())
		case digits().MatchString(code) && (lowerLimit().MatchString(hint) || len(arguments) == 1 && namesRequirement(name) && !strings.HasSuffix(name, "onjre")):
			limits = limits.and(atom{name, code, greater | equal}.toCondition())
		case strings.Contains(name, "require") || syntax.HasAnyPrefix(name, "need", "import"):
			limits = limits.and(newFlag(code))
		case s.IsOneOf(value.From, "{ [") && s.Next(value.From) == value.To:
			listed = append(listed, anyOf(s.Arguments(value.From), func(r syntax.Span) condition { return atom{name, s.renderLastSegment(r), equal}.toCondition() })...)
		case s.isConstant(value):
			listed = append(listed, atom{name, s.renderLastSegment(value), equal}.toCondition()...)
		}
	}
	if len(listed) > 0 {
		return limits.and(listed)
	}
	if limits.isAlways() {
		return newFlag(name)
	}
	return limits
}

// renderLastSegment returns MAC for OS.MAC, so that a static import changes nothing.
func (s *source) renderLastSegment(r syntax.Span) string {
	if _, end := s.QualifiedName(r.From); end == r.To {
		return s.Text(end - 1)
	}
	return s.Render(r)
}

// Name patterns for project-specific skips.
var (
	skipKeyword     = text.Pattern(`(?i)flak|broken|ignor|skip|disab|unstable|quarantin`)
	knownAnnotation = text.Pattern(`(?i)^@(allow|expect|deny|warn|doc|inline|track_caller|derive|macro_use|path|cfg_attr|rustfmt|override|suppress|opt_?in|experimental|deprecated|throws|jvm|js|display|nested|tag$|order|serial|isolated|execution|resource|run_?with|extend|category|transactional|dirties|with|no_type|static|class|dataclass|given|example|settings|freez|time|respon|inlineCall|gen_test|coroutine)|(?i)mock|patch|stub|param|source|fixture|timeout|test|async|anyio|trio|django_db|override_|scenario|allure|repeat|default|filterwarn`)
)

// isUnknownAnnotation reports whether token i starts an annotation of a test that no well-known library defines.
func (s *source) isUnknownAnnotation(i int) bool {
	u := s.owners[i]
	return (u.role == test || u.role == group) && i < u.body.From && s.Language != syntax.JavaScript && s.renderSignature(i)[0] == '@' && s.Text(s.Parent(i)) != "(" &&
		!knownAnnotation().MatchString(s.renderSignature(i))
}

// receiver returns the receiver type of a Go method, or "".
func (u *unit) receiver() string {
	if s := u.src; s.Language == syntax.Go && s.Text(u.From) == "func" && s.Text(u.From+1) == "(" {
		return s.Text(s.Tokens[u.From+1].MatchingBracket - 1)
	}
	return ""
}

// callsSkipHelper reports whether token i starts a Go call such as dbtest.SkipCockroach(t).
func (s *source) callsSkipHelper(i int) bool {
	_, open := s.QualifiedName(i)
	return s.Language == syntax.Go && syntax.HasAnyPrefix(s.Text(open-1), "skip", "Skip") && s.Text(open) == "(" && s.testingParameters[s.Text(open+1)] && s.IsOneOf(open+2, ", )")
}
