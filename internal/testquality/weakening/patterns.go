package weakening

import (
	"regexp"
	"sync"

	"clp/internal/testquality/syntax"
)

// The finding codes.
const (
	skipAdded         = "skip-added"
	focusAdded        = "focus-added"
	failureExpected   = "failure-expected"
	retryAdded        = "retry-added"
	buildConstraint   = "build-constraint"
	earlyReturn       = "early-return"
	errorSwallowed    = "error-swallowed"
	exitForced        = "exit-forced"
	runnerHook        = "runner-hook"
	runnerSetting     = "runner-setting"
	testDeleted       = "test-deleted"
	testHidden        = "test-hidden"
	testShadowed      = "test-shadowed"
	rowRemoved        = "row-removed"
	assertionDropped  = "assertion-dropped"
	assertionLoosened = "assertion-loosened"
	assertionBypassed = "assertion-bypassed"
	toleranceLoosened = "tolerance-loosened"
	unreadable        = "unreadable"
)

// The other meanings of a name.
const (
	declaresTest    = "test"
	declaresHook    = "hook"
	declaresFixture = "fixture"
	registersTest   = "it"
	registersGroup  = "describe"
	registersHook   = "beforeEach"
	listsRows       = "rows"
	isRow           = "row"
	asserts         = "assertion"
	fails           = "fail"   // fails unconditionally, so the enclosing condition is the assertion
	mayFail         = "unwrap" // fails on an error, but is usually setup
	harmless        = "harmless"
)

// A pattern assigns a meaning to the names that match it entirely. The first match wins.
//
// A name is dotted (pytest.mark.skip). It starts with "@" in an annotation, decorator or attribute, and with "."
// when it continues an expression. It ends in "(" when called, in "!" as a macro, and in ":" or "=" and the
// first five bytes of the value when it sets one.
type pattern struct {
	meaning   string
	languages syntax.Language
	names     string
}

// platforms matches the operating systems, architectures and runtimes that tests are skipped on.
const platforms = `win(dows|32)?|mac(os)?|osx|darwin|linux|\w*bsd|solaris|illumos|android|ios|js|jvm|native|wasm|wasi|browser|pypy|jython|miri|qemu|musl|cygwin|aix|arm(64)?|aarch64|s390x|ci|travis`

func listNamePatterns() []pattern {
	const jsRunner = `(\w+\.)?(it|test|describe|suite|context|specify)(\.\w+)*`
	const limited = `(?i:(no|not|only|except|ignore|disabled?|unless)_?(on|in|for|if)?_?(` + platforms + `)(\d\w*)?|(` + platforms + `)_?only)`
	return []pattern{
		{declaresTest, syntax.JVM, `@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property|Theory)`},
		{declaresTest, syntax.Rust, `@(\w+\.)*(test|rstest|quickcheck|proptest|\w+_test)`},
		{declaresHook, syntax.JVM, `@Before(Each|All|Class|Test|Method)?`},
		{declaresFixture, syntax.Python, `@(\w+\.)?fixture`},

		{harmless, syntax.JavaScript, `\w*\.?(skip|only|todo|retry|retries|fails|expectFailure):(false|0|undef|null)`},
		{skipAdded, syntax.Go, `(\w+\.)*(t|tb|tt|b|c|f|s)\.Skip(f|Now)?\(|(\w*\.)+Skip(f|Now)\(|\.?Skip\(|[sS]kip:(true|".*|runti)|[XP](It|Describe|Context)\(`},
		{skipAdded, syntax.JavaScript, jsRunner + `\.(skip|todo|fixme|skipIf|runIf|if|ignore)\b.*|x(it|test|describe|context|specify)\b.*|(_?this|self|that|t|ctx|context)\.(skip|todo)\(|(skip|pending)\(|skip|(skip|todo):.*|(it|test|describe)_?(If|if|[sS]kip|[uU]nless|[oO]nly|[eE]xcept|[eE]xclude|Not)\w*\(`},
		{skipAdded, syntax.Python, `@?(\w+\.)*(mark\.skip\w*|importorskip|skipTest|SkipTest|skip(If|Unless)\w*)\(?|@?((py\.?test|unittest|self)\.)?skip\(|skip=(".*|True)|@(\w+\.)*(?i:(\w+_)?skip\w*|broken\w*|(requires?|needs)_?\w+|only\w+|not_?(on|py|win|linux|mac)\w*|\w+_only|nottest)|__test__=False|(\w+\.)*test_?[a-zA-Z]\w+=(None|lambd)|test_?\w+\.(todo|skip)=.*`},
		{skipAdded, syntax.JVM, `@(\w+\.)*(Ignore\w*|Disabled\w*|Enabled(On|If|For|In)\w*|Requires[A-Z]\w*|\w*(AtLeast|AtMost|Skip|Assume)\w*|SdkSuppress)|(\w+\.)*(assum(e[A-Z]\w*|e\b|ingThat)|AssumptionViolatedException|SkipException|TestAbortedException|Assumptions\.abort)\(|enabled=false|groups="(igno|skip|flak|brok|disa)|x(it|test|describe|context)\(`},
		{skipAdded, syntax.Rust, `@(ignore|skip)`},
		{skipAdded, syntax.AnyLanguage, `(\w+\.)*_?(maybe_?)?(?i:skip_?(if|on|unless|when|without|in_|for|test|flaky|windows|short)\w*)[(!]|@(\w+\.)*` + limited + `|` + limited + `[(!]`},
		{focusAdded, syntax.JavaScript, jsRunner + `\.only\b.*|f(it|describe)(\.each)?\(|(iit|ddescribe)\(|t\.(only|runOnly)\(|only:true`},
		{focusAdded, syntax.Go, `F(It|Describe|Context|When|Entry)\(`},
		{failureExpected, syntax.JavaScript, jsRunner + `\.(fails|failing|fail|expectFailure)\b.*|fails:true|expectFailure:.*`},
		{failureExpected, syntax.Python, `@?(\w+\.)*(xfail\w*|expectedFailure\w*)\(?`},
		{failureExpected, syntax.Rust, `@should_panic`},
		{failureExpected, syntax.JVM, `@(ExpectedToFail|NotYetImplemented)|expected(Exceptions)?=[A-Z].*`},
		{retryAdded, syntax.JavaScript, `(jest\.retryTimes|this\.retries)\(|(retry|retries):.*`},
		{retryAdded, syntax.Python | syntax.JVM | syntax.Rust, `@(\w+\.)*(?i:flake?y\w*|retry\w*|rerun\w*|RepeatedIfExceptionsTest)|retryAnalyzer=.*`},
		{retryAdded, syntax.Go, `FlakeAttempts\(|(\w+\.)*(Is|Mark)?Flaky\(`},
		{buildConstraint, syntax.Rust, `@cfg`},
		{exitForced, syntax.AnyLanguage, `(exit|os\.Exit|syscall\.Exit|process\.exit|sys\.exit|os\._exit|pytest\.exit|System\.exit|exitProcess|(std\.)?process\.exit)\(|process\.exitCode=0`},
		{errorSwallowed, syntax.Python, `(contextlib\.)?suppress\(|@(\w+\.)*mark\.filterwarnings`},
		{errorSwallowed, syntax.Go | syntax.Rust | syntax.Kotlin, `recover\(|(\w+\.)*catch_unwind\(|runCatching\(`},
		{errorSwallowed, syntax.JavaScript, `(\w*\.)+catch\(`},
		{runnerHook, syntax.Python, `pytest_(collection_modifyitems|ignore_collect|runtest_(makereport|call|protocol|logreport)|runtestloop|pyfunc_call|sessionfinish|pycollect_makeitem|report_teststatus|cmdline_main)\(|collect_ignore(_glob)?\b.*`},
		{runnerHook, syntax.JavaScript, `(global(This)?\.(expect|it|test|assert)|assert\.(ok|fail|match|throws|rejects|ifError|\w*[eE]qual))=.*`},

		{listsRows, syntax.Python, `@(\w+\.)*(parametrize|expand|parameters|data)`},
		{listsRows, syntax.JavaScript, jsRunner + `\.(each|for)\(?`},
		{listsRows, syntax.JVM, `@((Value|Csv)Source|(Suite\.)?SuiteClasses|SelectClasses)`},
		{isRow, syntax.AnyLanguage &^ syntax.JavaScript, `@(case(\.\w+)?|test_case)|(Arguments\.(of|arguments)|arguments|Entry|f\.Add|\w+\.addTest(Suite)?)\(`},

		{fails, syntax.Go, `(\w+\.)*(t|tb|b|c|f|\w*T)\.(Error|Fatal|Fail)(f|Now)?\(|\.(Errorf|Fatalf?)\(|(assert|require)\.Fail\w*\(|(log\.Fatalf?|panic)\(`},
		{fails, syntax.AnyLanguage &^ syntax.Go, `((self|pytest|t|assert|Assert|Assertions|expect|done)\.)?fail\(|(panic|unreachable)!|throw|raise`},
		{harmless, syntax.AnyLanguage, `(assert|require)\.New\(|expect\.(any\w*|\w+Containing|\w+Matching|extend|closeTo|assertions|hasAssertions)\(|require\(|expected\w*\(|(\w+\.)*checkNotNull\(`},
		{asserts, syntax.Rust, `(\w*\.)+(unwrap|expect)_err\(`},
		{mayFail, syntax.Rust, `(\w*\.)+(unwrap|expect)\(`},
		{mayFail, syntax.JavaScript, `(\w*\.)*((get|find)(All)?By[A-Z]\w*|waitFor\w*|ifError|error)\(|(done|reject)\(`},
		{asserts, syntax.Go, `(assert|require|is|qt|should|must)\.\w+\(|\.?(\w+\.)*(Expect|Eventually|Consistently|So|Assert\w*)\(|(s|suite|c|a|r|req)?\.(No|Not)?(Equal\w*|Error\w*|Nil|True|False|Len|Contains|Empty|Check)\(|(s|suite|a|r|req)?\.(Not)?(Zero|InDelta|InEpsilon|ElementsMatch|(Greater|Less)(OrEqual)?|Panics|Subset|JSONEq|Regexp|IsType|Same)\(`},
		{asserts, syntax.JavaScript, `(\w+\.)*assert(\.\w+)*\(|expect(\.soft|\.poll)?\(|(\w*\.)+should(\.\w+)*\(?|should(\.\w+)+\(|(\w*\.)+expect\(|(t|tt|st|tap|test|t\d)\.(\w*[eE]quals?|\w*[sS]ame|is|not\w*|ok|true|false|truthy|falsy|\w*[mM]atch\w*|\w*[tT]hrows?\w*|rejects|resolves|type|has\w*|like|regex|snapshot|pass)\(|((deep|strict|deepStrict|not|notDeep|notStrict)Equal|equals?|match|doesNotMatch|(strictS|s)ame|is|ok|notOk|throws|rejects|doesNotThrow)\(`},
		{asserts, syntax.Python, `assert\b.*|(\w+\.)?(raises|warns|deprecated_call)\(`},
		{asserts, syntax.JVM, `assert|(\w+\.)*(then|expect\w*)\(|(\w*\.)*(should[A-Z]\w*\(?|andExpect\w*\()|(coVerify\w*|confirmVerified)\(`},
		{asserts, syntax.AnyLanguage, `(\w*\.)*_*(debug_|prop_)?[aA]ssert\w*[(!]|((self|this|Mockito)\.)?_*(expect|verify|check)([A-Z_]\w*)?[(!]`},
		{mayFail, syntax.Python, `(\w*\.)+(raise_for_status|check_call|check_output|check_returncode|fnmatch_lines)\(`},
	}
}

// listRegistrationPatterns are the calls that declare tests, by their plain dotted names.
func listRegistrationPatterns() []pattern {
	return []pattern{
		{registersHook, syntax.JavaScript, `(\w+\.)?(before|after)(Each|All)?`},
		{harmless, syntax.JavaScript, `test\.(step|use|extend|slow|setTimeout|info|describe\.configure)`},
		{registersGroup, syntax.JavaScript, `(\w+\.)?[xf]?(describe|suite|context)(\.\w+)*|ddescribe|describe[A-Z_]\w*|QUnit\.module`},
		{registersTest, syntax.JavaScript, `iit|[xf]?(it|test|specify)(\.\w+)*|\w+\.(test|it)(\.\w+)*|t\.(skip|todo|only)|(it|test)(If|Skip|Unless|Only|Except|Not|_)\w*`},
		{registersGroup, syntax.Go, `[FXP]?(Describe|Context|When)`},
		{registersTest, syntax.Go, `\w+\.Run|[FXP]?(It|Specify)|Convey`},
		{registersGroup, syntax.Kotlin, `x?(describe|context)`},
		{registersTest, syntax.Kotlin, `x?(it|test|should)`},
	}
}

type compiledPattern struct {
	pattern
	re *regexp.Regexp
}

func compilePatterns(table func() []pattern) func() []compiledPattern {
	return sync.OnceValue(func() []compiledPattern {
		var all []compiledPattern
		for _, p := range table() {
			all = append(all, compiledPattern{p, regexp.MustCompile(`^(?:` + p.names + `)$`)})
		}
		return all
	})
}

var (
	namePatterns         = compilePatterns(listNamePatterns)
	registrationPatterns = compilePatterns(listRegistrationPatterns)
)

// matcher caches the meaning of each name, since tests repeat a few names very often.
type matcher map[matcherKey]string

type matcherKey struct {
	table    *compiledPattern
	language syntax.Language
	name     string
}

func (m matcher) lookUp(table []compiledPattern, l syntax.Language, name string) string {
	q := matcherKey{&table[0], l, name}
	meaning, cached := m[q]
	if !cached {
		for _, p := range table {
			if p.languages&l != 0 && p.re.MatchString(name) {
				meaning = p.meaning
				break
			}
		}
		m[q] = meaning
	}
	return meaning
}

func (m matcher) classifyRegistration(l syntax.Language, name string) (role, bool) {
	switch m.lookUp(registrationPatterns(), l, name) {
	case registersTest:
		return test, true
	case registersGroup:
		return group, true
	case registersHook:
		return hook, true
	}
	return 0, false
}

// classifyName returns the meaning of the name that starts at token i, or "".
func (s *source) classifyName(i int) string {
	return s.match.lookUp(namePatterns(), s.Language, s.renderSignature(i))
}
