package glossary

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clp/internal/text"
)

// A token is one word of prose or of an identifier, in lower case.
type token struct {
	text       string
	start, end int
	// joined is set if only spaces, "_" or "-" precede the token, and spaced if a space does.
	joined, spaced bool
}

type script int

const (
	separator script = iota
	alphabet
	digit
	hangul
	katakana
	ideograph
)

func scriptOf(r rune) script {
	switch {
	case unicode.IsDigit(r):
		return digit
	case !unicode.IsLetter(r) && !unicode.IsMark(r):
		return separator
	case r < 0x1100:
		return alphabet
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Katakana, r) || r == 'ー':
		return katakana
	case unicode.In(r, unicode.Han, unicode.Hiragana):
		return ideograph
	}
	return alphabet
}

// tokenize splits line at separators, changes of script and camelCase boundaries.
// Chinese and Japanese have no word delimiters, so each ideograph is a token.
func tokenize(line string) []token {
	var tokens []token
	previous := ' '
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		next, _ := utf8.DecodeRuneInString(line[min(end, len(line)):])
		kind := scriptOf(r)
		if previous == '\\' && strings.ContainsRune("nt", r) { // an escape in a string literal
			previous = '\n'
			continue
		}
		isCaseBoundary := unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsUpper(previous) && unicode.IsLower(next) && !isFinalS(line[end:]))
		switch {
		case kind == separator:
		case kind == scriptOf(previous) && kind != ideograph && !isCaseBoundary:
			tokens[len(tokens)-1].end = end
		default:
			gap := line[:i]
			if len(tokens) > 0 {
				gap = line[tokens[len(tokens)-1].end:i]
			}
			tokens = append(tokens, token{"", i, end, strings.Trim(gap, " \t\u00a0\u3000_-") == "", strings.Trim(gap, "_-") != ""})
		}
		previous = r
	}
	for i, t := range tokens {
		tokens[i].text = strings.ToLower(line[t.start:t.end])
	}
	return tokens
}

// isFinalS reports whether rest starts with the plural suffix of an acronym, as in SKUs.
func isFinalS(rest string) bool {
	after, found := strings.CutPrefix(rest, "s")
	next, _ := utf8.DecodeRuneInString(after)
	return found && !unicode.IsLower(next)
}

// wordKey is the same for "ship prep", shipPrep and ship_prep.
func wordKey(word string) string {
	var key strings.Builder
	for _, t := range tokenize(strings.ToValidUTF8(text.Normalize(word), "")) {
		key.WriteString(t.text)
	}
	return key.String()
}

// listStems returns word, followed by the stems that it may be an inflection of.
func listStems(word string) []string {
	found := []string{word}
	if first, _ := utf8.DecodeRuneInString(word); scriptOf(first) == hangul {
		for i := range word {
			if i > 0 && isKoreanSuffix(word[:i], word[i:]) {
				found = append(found, word[:i])
			}
		}
		return found
	}
	if stem, hasSuffix := strings.CutSuffix(word, "ies"); hasSuffix {
		found = append(found, stem+"y")
	}
	if stem, hasSuffix := strings.CutSuffix(word, "es"); hasSuffix && slices.ContainsFunc([]string{"s", "x", "z", "ch", "sh", "o"}, func(end string) bool { return strings.HasSuffix(stem, end) }) {
		found = append(found, stem)
	}
	if stem, hasSuffix := strings.CutSuffix(word, "s"); hasSuffix && !strings.HasSuffix(stem, "s") {
		found = append(found, stem)
	}
	return found
}

// Suffixes that inflect a Korean noun without deriving another word.
const (
	particles = " 의 에 에서 에게 에게서 께 께서 한테 로 으로 로서 으로서 로써 으로써 도 만 만큼 까지 부터 마다 보다 처럼 조차 마저 밖에 뿐 대로 들 별 랑 이랑 나 이나 든 이든 든지 이든지" +
		" 다 이다 이고 고 이며 며 이면 면 라면 이라면 라는 이라는 란 이란 라고 이라고 라서 이라서 라도 이라도 여야 이어야 인 인지 일 임 입니다 였다 이었다 예요 이에요 인가 중 중인 시 전 후" +
		" 한 할 함 된 될 됨 해 돼 "
	afterConsonant = " 은 이 을 과 "
	afterVowel     = " 는 가 를 와 "
	verbPrefixes   = "하는 하다 하고 하며 하면 하여 하지 하기 하려 하도 하세 하시 하였 하거 하므 하게 하던 하자 하라 한다 합니 했 해야 해서 해도 해요 해주 할까 할지 할수" +
		" 되 된다 됩니 됐 돼야 돼요 될까 시키 시킨 시킬 받는 받은 받을 받았 받지"
)

func isKoreanSuffix(stem, ending string) bool {
	const maxParticleBytes = 24 // eight syllables
	for start := range strings.SplitSeq(verbPrefixes, " ") {
		if strings.HasPrefix(ending, start) {
			return true
		}
	}
	last, _ := utf8.DecodeLastRuneInString(stem)
	agreeingParticles := afterVowel
	if (last-'가')%28 != 0 {
		agreeingParticles = afterConsonant
	}
	for i, r := range ending {
		end := i + utf8.RuneLen(r)
		if particle := " " + ending[:end] + " "; len(ending) <= maxParticleBytes && strings.Contains(particles+agreeingParticles, particle) &&
			(end == len(ending) || isKoreanSuffix(ending[:end], ending[end:])) {
			return true
		}
	}
	return false
}

// SuggestCodeName returns a term in CamelCase, or "" if it is not in Latin letters.
func SuggestCodeName(term string) string {
	var name strings.Builder
	for _, t := range tokenize(term) {
		if len(t.text) != utf8.RuneCountInString(t.text) {
			return ""
		}
		name.WriteString(strings.ToUpper(t.text[:1]) + t.text[1:])
	}
	return name.String()
}
