package weakening

import (
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// setting is one match of a rule.
type setting struct {
	line
	rule  int
	value string
}

var (
	listValue  = text.Pattern(`[^\s"',\[\]{}()›»\x01]+`)
	otherStep  = text.Pattern(`(?i)upload|codecov|coveralls|publish|report`)
	outputPath = text.Pattern(`node_modules|dist|build|coverage|venv|\.git|vendor|\.tox|\.next|target|configDefaults|defaultExclude|^make$`)
)

// readSettings matches each line as "outer › inner » line", so that a rule sees which key or step it belongs to.
func readSettings(lines []line) []setting {
	var found []setting
	for _, l := range lines {
		if strings.Contains(l.code, " -fuzz") || strings.Contains(l.code, " -bench") || strings.HasPrefix(l.code, "continue-on-error") && otherStep().MatchString(l.parent()) {
			continue
		}
		subject, kind := l.context+" » "+l.code, syntax.DetectConfigKind(l.file)
		if syntax.HasName(l.file, "*[mM]akefile *.mk") {
			subject += " \x01make"
		}
		for i, rule := range settingRules() {
			if rule.kinds&kind != 0 {
				for _, value := range rule.findValues(subject, len(l.context)) {
					found = append(found, setting{l, i, value})
				}
			}
		}
	}
	return found
}

// findValues returns the rule's matches in subject from the offset start.
func (r settingRule) findValues(subject string, start int) []string {
	var values []string
	for rest := subject; len(values) < syntax.MaxNesting; {
		match := r.re.FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		for len(match) > 4 && match[2] < 0 {
			match = slices.Delete(match, 2, 4)
		}
		captured := rest[min(max(match[2], start), match[3]):match[3]]
		switch {
		case r.effect == excludes || r.effect == includes:
			values = append(values, slices.DeleteFunc(listValue().FindAllString(captured, -1), outputPath().MatchString)...)
		case captured != "":
			values = append(values, captured)
		}
		if r.effect != excludes || match[3] == len(rest) || r.kinds != syntax.Script {
			break
		}
		rest, start = "pytest"+rest[match[3]:], max(0, start-match[3]) // a command can contain several such flags
	}
	return values
}

// scanSettings compares the settings of all files at once, so that one which moves between files is no finding.
func (c *change) scanSettings(lines lineDiff, commands commandDiff) []Weakening {
	found := slices.Concat(compareSettings(lines, commands), c.checkCommands(lines, commands), scanExclusionKeywords(lines, commands), checkErrexit(lines))
	if len(found) == 0 {
		found = c.scanTestScripts(commands)
	}
	slices.SortStableFunc(found, compareLocations)
	return slices.CompactFunc(found, func(a, b Weakening) bool { return compareLocations(a, b) == 0 })
}

// compareSettings applies settingRules. It ignores a command that is only added to the existing ones.
func compareSettings(lines lineDiff, commands commandDiff) (found []Weakening) {
	rules := settingRules
	key := func(s setting) string { return rules()[s.rule].message + s.value }
	base, head := diffMultisets(readSettings(lines.removedInContext), readSettings(lines.addedInContext), func(s setting) string { return key(s) + s.code })
	removed, added := diffMultisets(base, head, key)
	if len(removed)+len(added) == 0 {
		return nil
	}
	seen, remaining, widened := map[string]bool{}, map[int]bool{}, map[int][]string{}
	for _, s := range readSettings(lines.base) {
		seen[key(s)] = commands.hasMore
	}
	for _, s := range readSettings(lines.head) {
		remaining[s.rule] = true
	}
	report := func(s setting) { found = append(found, s.toWeakening(runnerSetting, rules()[s.rule].message)) }
	for _, s := range added {
		switch e := rules()[s.rule].effect; {
		case commands.onlyAdded && !lines.created[s.file] && len(findTestCommands([]line{s.line})) > 0:
		case e == includes:
			widened[s.rule] = append(widened[s.rule], s.value)
		case e == appended:
			if plain := strings.ReplaceAll(s.code, s.value, ""); slices.ContainsFunc(lines.removed, func(l line) bool { return l.code == plain }) {
				report(s)
			}
		case (!seen[key(s)] || e == enables) && (!lines.created[s.file] || syntax.IsRunnerConfig(s.file)):
			report(s)
		}
	}
	for _, s := range removed {
		others := widened[s.rule]
		narrower := len(others) == 0 || len(others) == 1 && strings.HasPrefix(others[0], strings.TrimSuffix(strings.TrimSuffix(s.value, "..."), "/")+"/")
		if rules()[s.rule].effect == includes && !lines.deleted[s.file] && remaining[s.rule] && narrower {
			report(s)
		}
	}
	return found
}
