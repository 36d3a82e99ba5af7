package spec

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clp/internal/finding"
	"clp/internal/markdown"
	"clp/internal/text"
)

// A role is the grammatical function of a keyword. Its value is the key under `keywords` in the settings.
type role string

const (
	roleRequirement  role = "requirement"
	roleRequirements role = "requirements"
	roleScenario     role = "scenario"
	rolePurpose      role = "purpose"
	roleFrom         role = "from"
	roleTo           role = "to"
	roleReason       role = "reason"
	roleNone         role = "none"
	roleGiven        role = "given"
	roleWhen         role = "when"
	roleThen         role = "then"
	roleAnd          role = "and"
)

// A Keywords contains the keywords for headings and steps, in every language that a project uses.
type Keywords struct {
	byRole map[role][]string
	// roles and sections are indexed by the text.Key of a keyword.
	roles    map[string]role
	sections map[string]Operation
}

func newBuiltinKeywords() map[role][]string {
	return map[role][]string{
		roleRequirement:  {"Requirement", "요구사항", "요건", "要件", "要求", "需求"},
		roleRequirements: {"Requirements"},
		roleScenario:     {"Scenario", "시나리오", "シナリオ", "场景", "場景", "情景", "情境"},
		rolePurpose:      {"Purpose", "목적", "目的"},
		role(Added):      {"ADDED", "추가", "추가된", "追加", "追加された", "新增", "添加"},
		role(Modified):   {"MODIFIED", "수정", "수정된", "변경", "변경된", "変更", "変更された", "修正", "修改"},
		role(Removed):    {"REMOVED", "삭제", "삭제된", "제거", "제거된", "削除", "削除された", "移除", "删除", "刪除"},
		role(Renamed):    {"RENAMED", "이름 변경", "이름 변경된", "이름이 변경된", "名前変更", "名称変更", "改名", "重命名"},
		roleFrom:         {"FROM", "이전", "변경 전", "変更前", "旧", "从", "原"},
		roleTo:           {"TO", "이후", "변경 후", "変更後", "新", "到", "改为"},
		roleReason:       {"Reason", "Migration", "이유", "사유", "이전 방법", "마이그레이션", "理由", "移行", "原因", "迁移"},
		roleNone:         {"None", "N/A", "Nothing", "없음", "해당 없음", "なし", "无", "無"},
		roleGiven:        {"GIVEN", "전제", "주어진", "前提", "假设", "假如", "给定"},
		roleWhen:         {"WHEN", "만약", "만일", "조건", "언제", "もし", "条件", "当", "當", "如果"},
		roleThen:         {"THEN", "그러면", "결과", "ならば", "結果", "那么", "那麼", "则", "則"},
		roleAnd:          {"AND", "OR", "BUT", "그리고", "또는", "하지만", "かつ", "または", "しかし", "且", "并且", "而且", "或", "但是"},
	}
}

// NewKeywords returns the built-in keywords, extended by extra, which maps a role to more keywords.
func NewKeywords(extra map[string][]string) (*Keywords, error) {
	v := &Keywords{byRole: newBuiltinKeywords(), roles: map[string]role{}, sections: map[string]Operation{}}
	for name, words := range extra {
		if v.byRole[role(name)] == nil || slices.ContainsFunc(words, func(word string) bool { return text.Key(word) == "" }) {
			return nil, finding.New("settings", "keywords.%s is not a kind of keyword, or contains an empty word", name).At("clp.yaml", 0).
				WithFix("the kinds are %v", slices.Sorted(maps.Keys(v.byRole))).Invalid()
		}
		for _, word := range words {
			v.byRole[role(name)] = append(v.byRole[role(name)], text.Normalize(word))
		}
	}
	for _, role := range slices.Sorted(maps.Keys(v.byRole)) {
		for _, word := range v.byRole[role] {
			v.roles[text.Key(word)] = role
		}
	}
	for _, operation := range operations {
		for _, word := range v.byRole[role(operation)] {
			v.sections[text.Key(word)] = operation
		}
	}
	return v, nil
}

// parseOperation parses a delta's section heading: an operation's keyword,
// optionally preceded or followed by a keyword for "requirements".
func (v *Keywords) parseOperation(title string) Operation {
	key := strings.Trim(text.Key(title), "*:：")
	for _, noun := range slices.Concat(v.byRole[roleRequirements], v.byRole[roleRequirement]) {
		noun = text.Key(noun)
		if operation, found := v.sections[strings.TrimSuffix(strings.TrimPrefix(key, noun), noun)]; found {
			return operation
		}
	}
	return ""
}

func (v *Keywords) hasRole(word string, expected role) bool {
	return word == v.byRole[expected][0] || v.roles[text.Key(word)] == expected
}

// parseTitle parses "Requirement: name" or "Scenario: name".
func (v *Keywords) parseTitle(title string, expected role) (keyword, name string, found bool) {
	keyword, name, found = markdown.SplitLabel(title)
	return keyword, name, found && v.hasRole(keyword, expected)
}

// classifyStep is parseStep without the keyword.
func (v *Keywords) classifyStep(line string) (kind role, rest string) {
	kind, _, rest = v.parseStep(line)
	return kind, rest
}

// parseStep reads a line that starts with a step's keyword. It matches bytes, not
// emphasis, because CommonMark sees no bold in "**WHEN:**한국어".
func (v *Keywords) parseStep(line string) (kind role, keyword, rest string) {
	content, _ := markdown.CutListMarker(strings.TrimLeft(line, "> \t"))
	content = text.Normalize(strings.TrimLeft(content, "*_`[【- "))
	for _, kind := range []role{roleWhen, roleThen, roleAnd, roleGiven} {
		for _, word := range v.byRole[kind] {
			if len(content) >= len(word) && strings.EqualFold(content[:len(word)], word) && endsWord(word, content[len(word):]) {
				return kind, word, strings.TrimSpace(strings.TrimLeft(content[len(word):], "*_:：]】, \t"))
			}
		}
	}
	return "", "", content
}

// endsWord reports whether there is a word boundary between word and following. Chinese and Japanese use no spaces.
func endsWord(word, following string) bool {
	last, _ := utf8.DecodeLastRuneInString(word)
	next, _ := utf8.DecodeRuneInString(following)
	return unicode.In(last, unicode.Han, unicode.Hiragana) || !unicode.IsLetter(next) ||
		unicode.Is(unicode.Latin, last) != unicode.Is(unicode.Latin, next)
}
