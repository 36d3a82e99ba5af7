package board

import (
	"html/template"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// renderDiff shows the later of two texts, with what was removed and added marked word by word.
func (p *proseRenderer) renderDiff(before, after string) template.HTML {
	w := &htmlWriter{proseRenderer: p}
	walkDiff(parseBlocks(before), parseBlocks(after), func(b block) string { return b.class + ":" + b.text }, func(unchanged []block) {
		for _, b := range unchanged {
			w.writeBlock(b, "")
		}
	}, w.writeReplacement)
	return template.HTML(w.String())
}

// walkDiff calls unchanged for each common range of before and after, and onChanged for each differing range, in order.
func walkDiff[T any](before, after []T, key func(T) string, unchanged func([]T), onChanged func(before, after []T)) {
	keys := func(list []T) []string {
		keys := make([]string, len(list))
		for i, element := range list {
			keys[i] = key(element)
		}
		return keys
	}
	offset := 0
	for _, edit := range lcs.DiffLines(keys(before), keys(after)) {
		unchanged(before[offset:edit.Start])
		onChanged(before[edit.Start:edit.End], after[edit.ReplStart:edit.ReplEnd])
		offset = edit.End
	}
	unchanged(before[offset:])
}

// writeReplacement pairs each block of before with a similar nearby block of after. Unpaired blocks are deleted or inserted whole.
func (w *htmlWriter) writeReplacement(before, after []block) {
	const lookahead = 12 // keeps the work linear
	for _, b := range before {
		candidates := after[:min(len(after), lookahead)]
		bestIndex, bestScore := -1, 0.4
		for i, candidate := range candidates {
			if shared := computeSimilarity(b, candidate); shared > bestScore {
				bestIndex, bestScore = i, shared
			}
		}
		if bestIndex < 0 {
			w.writeBlock(b, "del")
			continue
		}
		for _, added := range after[:bestIndex] {
			w.writeBlock(added, "ins")
		}
		w.writeWordDiff(b, after[bestIndex])
		after = after[bestIndex+1:]
	}
	for _, added := range after {
		w.writeBlock(added, "ins")
	}
}

// computeSimilarity returns the Dice coefficient of the tokens of a and b, or 0 if their classes differ.
func computeSimilarity(a, b block) float64 {
	if a.class != b.class {
		return 0
	}
	isSpace := func(r span) bool { return r.text == " " }
	first, second, shared := slices.DeleteFunc(tokenize(a), isSpace), slices.DeleteFunc(tokenize(b), isSpace), 0
	unused := map[span]int{}
	for _, token := range first {
		unused[token]++
	}
	for _, token := range second {
		unused[token]--
		if unused[token] >= 0 {
			shared++
		}
	}
	return float64(2*shared) / float64(max(1, len(first)+len(second)))
}

func (w *htmlWriter) writeWordDiff(before, after block) {
	var removed, added []span
	flush := func() {
		for i, tokens := range [][]span{removed, added} {
			if len(tokens) > 0 {
				w.writeElement([]string{"del", "ins"}[i], func() { w.writeSpans(mergeSpans(tokens)) })
			}
		}
		removed, added = nil, nil
	}
	w.writeElement(`p class="`+after.class+` reworded"`, func() {
		walkDiff(tokenize(before), tokenize(after), func(r span) string { return r.tag + ":" + r.text }, func(unchanged []span) {
			// Merge edits that only a space separates, so that a reworded phrase is one edit.
			if len(unchanged) == 1 && unchanged[0].text == " " && len(removed) > 0 && len(added) > 0 {
				removed, added = append(removed, unchanged...), append(added, unchanged...)
				return
			}
			flush()
			w.writeSpans(mergeSpans(unchanged))
		}, func(before, after []span) { removed, added = append(removed, before...), append(added, after...) })
		flush()
	})
}

// tokenize cuts a block into words and single other characters. In a script without spaces, each character is a word.
func tokenize(b block) (tokens []span) {
	inWord := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}
	for _, r := range b.parseSpans() {
		start, wasInWord := 0, false
		for i, char := range r.text {
			if i > 0 && (!wasInWord || !inWord(char)) {
				tokens, start = append(tokens, span{r.tag, r.text[start:i]}), i
			}
			wasInWord = inWord(char)
		}
		if r.text != "" {
			tokens = append(tokens, span{r.tag, r.text[start:]})
		}
	}
	return tokens
}

// mergeSpans concatenates adjacent tokens that have the same tag.
func mergeSpans(tokens []span) (spans []span) {
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(r span) bool { return r.tag != tokens[0].tag })
		if end < 0 {
			end = len(tokens)
		}
		var content strings.Builder
		for _, token := range tokens[:end] {
			content.WriteString(token.text)
		}
		spans, tokens = append(spans, span{tokens[0].tag, content.String()}), tokens[end:]
	}
	return spans
}
