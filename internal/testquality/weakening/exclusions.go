package weakening

import (
	"maps"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

const exclusionKeywords = `(?i:skip([^p]|$)|exclu|ignore([^de]|$)|disable_?tests?|deselect|xfail|blacklist|allow(ed)?.fail|["']not |=!)`

var (
	exclusionKeyword = text.Pattern(exclusionKeywords)
	exclusionFlag    = text.Pattern(`\S*(?:` + exclusionKeywords + `)\S*( +\S+)?`)
	nonTestSection   = text.Pattern(`(?i)lint|cov|nyc|"xo"|"standard"|spotless|ruff|mypy|black|hatch|\[package\]|setuptools|poetry|flit|wheel|bench|licen[sc]e|[.-]rat\b`)
	nonTestOption    = text.Pattern(`(?i)lint|cov|jacoco|nyc|istanbul|format|\bfmt|flake8|ruff|mypy|isort|black|spell|licen[sc]e|\brat\b|checkstyle|pmd|bugs|javadoc|dependenc|exclusion|group *[:=]|manifest|packag(e\b|ing)|wheel|dist|deploy|publish|release|paths|branch|matrix|clean|strict|warning|^ *"?ignore:\S| ignore:\S|missing.interp|ignore-(scripts|engines|installed)|install|echo|\bname:|description|ipv6|cache|ci skip|skip ci|resource|META-INF`)
)

// scanExclusionKeywords reports added configuration lines that match no settingRule, but whose keywords indicate
// that they exclude tests. It ignores large edits, which contain such keywords for other reasons.
func scanExclusionKeywords(lines lineDiff, commands commandDiff) (found []Weakening) {
	const maxAddedLines = 25
	if commands.hasMore || len(lines.added) > maxAddedLines {
		return nil
	}
	isExclusion := func(l line) bool { return !lines.created[l.file] && l.excludesTests() }
	added, baseWords := filter(lines.added, isExclusion), collectExcludedWords(filter(lines.removed, isExclusion)...)
	if len(collectExcludedWords(added...)) <= len(baseWords) {
		return nil
	}
	maps.Copy(baseWords, collectWords(filter(lines.removed, func(l line) bool { return exclusionKeyword().MatchString(l.parent() + l.code) })...))
	for _, l := range added {
		if words := collectExcludedWords(l); countShared(words, baseWords) < len(words) {
			found = append(found, l.toWeakening(runnerSetting, excludedMessage))
		}
	}
	return found
}

func (l line) excludesTests() bool {
	parent, kind := l.parent(), syntax.DetectConfigKind(l.file)
	subject := l.file + " " + l.context + " " + l.code
	if kind == syntax.Script { // in a CI file, nearly every line has a test job as its context
		subject = strings.Join(exclusionFlag().FindAllString(l.code, -1), " ") + " " + knownRunner().FindString(parent+l.code)
	}
	return kind != syntax.Requirements && exclusionKeyword().MatchString(parent+l.code) && mentionsTesting().MatchString(subject) &&
		!nonTestOption().MatchString(parent+" "+l.code) && !nonTestSection().MatchString(l.context+l.file) && !strings.HasSuffix(l.code, "false")
}

// collectExcludedWords returns the words of lines. In a command, only the exclusion flags and their values count.
func collectExcludedWords(lines ...line) map[string]bool {
	lines = slices.Clone(lines)
	for i, l := range lines {
		if flags := exclusionFlag().FindAllString(l.code, -1); len(flags) > 0 && syntax.DetectConfigKind(l.file) == syntax.Script {
			lines[i].code = strings.Join(flags, " ")
		}
	}
	return collectWords(lines...)
}
