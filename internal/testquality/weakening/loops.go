package weakening

import (
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// A loop runs assertions for each case.
type loop struct {
	header      syntax.Span
	filterCount int // slices and filters in the header, plus an unconditional break
}

const filterMethods = "slice filter take skip drop subList"

// compareLoops reports a loop that now omits some of its cases.
func (c *change) compareLoops(base, head *unit) {
	before, after := base.findLoops(), head.findLoops()
	if len(before) != len(after) {
		return
	}
	for i, l := range after {
		if l.filterCount <= before[i].filterCount {
			continue
		}
		header := head.src.Render(l.header)
		dropped, _ := diffMultisets(anyName().FindAllString(base.src.Render(before[i].header), -1), anyName().FindAllString(header, -1), identity)
		if len(dropped) == 0 {
			c.report(rowRemoved, head, head.src.Tokens[l.header.From].Line, head.displayName()+" now omits cases of "+quoteCode(header), header)
		}
	}
}

var anyName = text.Pattern(`\w+`)

func (u *unit) findLoops() (loops []loop) {
	s := u.src
	for i := u.body.From; i < u.body.To && len(loops) < syntax.MaxNesting; i++ {
		statement := s.Statement(i)
		if s.owners[i] != u || s.Text(i) != "for" || i != statement.From || s.Text(statement.To-1) != "}" {
			continue
		}
		body := s.Inside(s.Tokens[statement.To-1].MatchingBracket)
		if l := (loop{header: span(i, body.From-1)}); s.mayFailIn(body) || strings.Contains(s.Render(span(body.From, min(body.To, body.From+maxDefinitionTokens))), "t.Run(") {
			for j := l.header.From; j < l.header.To; j++ {
				if s.Text(j) == ":" && s.Text(s.Parent(j)) == "[" || s.IsDot(j-1) && s.IsOneOf(j, filterMethods) {
					l.filterCount++
				}
			}
			if end := s.Find(body, "break"); end > 0 && s.Tokens[end].StatementStart == end {
				l.filterCount++
			}
			loops = append(loops, l)
		}
	}
	return loops
}
