package weakening

import (
	"fmt"
	"slices"
	"strings"

	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// row is one case of a table-driven test.
type row struct {
	syntax.Span
	code, name string
}

func (r row) text() string { return r.code }

func inRows(rows []row, index int) bool {
	i, _ := slices.BinarySearchFunc(rows, index, func(r row, index int) int { return r.To - 1 - index })
	return i < len(rows) && rows[i].From <= index
}

// findIteratedNames finds the variables that the file loops over or feeds to a parametrised test.
func (s *source) findIteratedNames() map[string]bool {
	names := map[string]bool{}
	for i, t := range s.Tokens {
		if t.Kind != syntax.Identifier {
			continue
		}
		caller := s.Text(t.Parent - 1)
		inLoop := s.Keyword(i) == "for" || caller == "for"
		if inLoop && (s.IsOneOf(i-1, "range in of : &") || s.IsOneOf(i-2, "self this") && s.Text(i-3) == "in") && s.Text(i+1) != "(" ||
			s.Text(i+1) == "." && s.IsOneOf(i+2, "forEach every") ||
			syntax.InList(caller, "each parametrize entries") && s.IsOneOf(i+1, ", )") {
			names[t.Text] = true
		}
	}
	return names
}

// collectTable records the elements of the list that opens at i, if a test loops over it.
func (s *source) collectTable(i int, iterated map[string]bool) {
	statement, next := s.Statement(i), s.Next(i)
	if !s.isList(i) {
		return
	}
	inLoop := s.Keyword(i) == "for" && next < statement.To || s.Text(s.Parent(i)-1) == "for" || s.Text(next+1) == "forEach"
	if !inLoop {
		name := statement.From
		for s.IsOneOf(name, "var const let val mut static export private") {
			name++
		}
		if !iterated[s.Text(name)] && (s.owners[i].role != group || !caseListName().MatchString(s.Text(name))) || next < statement.To-3 || s.Find(span(name, i), "= :=") == 0 {
			return
		}
	}
	rows := s.Arguments(i)
	if !inLoop && s.owners[i].role != group && !tableName().MatchString(s.Render(span(statement.From, min(i, statement.From+4)))) && (len(rows) == 0 || !syntax.IsClosingBracket(s.Text(rows[0].To-1))) {
		return
	}
	for _, r := range rows {
		s.addRow(r)
	}
}

var caseListName = text.Pattern(`(?i)^_*(tests|\w*cases|\w*examples|\w*samples)$`)

var tableName = text.Pattern(`(?i)test|case|table|input|example|scenario|\btcs?\b`)

func (s *source) isList(open int) bool {
	before := s.Text(open - 1)
	switch s.Text(open) {
	case "{":
		if s.Language == syntax.Go {
			return s.Text(s.Next(open)) != "{" && before != "struct" && s.Count(span(s.Tokens[open].StatementStart, min(open, s.Tokens[open].StatementStart+12)), "[") > 0 ||
				s.Text(s.Next(open)) == "{" && s.Keyword(open) == "for" && before != "struct"
		}
		return syntax.InList(before, "= ]")
	case "[":
		return s.Language != syntax.Go && (syntax.InList(before, "= in of & ! ; {") || s.Tokens[open].StartsLine)
	}
	return s.Language == syntax.Python && syntax.InList(before, "= in") || syntax.InList(before, "listOf arrayOf asList") || before == "of" && s.Text(open-2) == "."
}

// collectArgumentRows records the rows that a call such as parametrize("a", […]) or it.each([…]) is given.
func (s *source) collectArgumentRows(i int) {
	_, open := s.QualifiedName(i)
	if s.Text(open) == "<" {
		open = s.SkipTypeArguments(open)
	}
	if s.Is(open, syntax.String) {
		s.addTextRows(open, 1) // Jest's table has a heading
	}
	for _, argument := range s.Arguments(open) {
		if s.Language == syntax.Kotlin && s.Is(argument.From, syntax.String) {
			s.addRow(argument)
		}
		if s.Text(argument.From) == "textBlock" {
			s.addTextRows(argument.To-1, 0)
		}
		list := s.Find(argument, "[ { (")
		if list == 0 || s.Next(list) != argument.To || s.Is(list-1, syntax.Identifier) || s.IsOneOf(argument.From, "ids indirect") ||
			s.Language == syntax.Python && argument.From == open+1 && s.Text(open-1) == "parametrize" {
			continue
		}
		for _, r := range s.Arguments(list) {
			s.addRow(r)
		}
	}
}

// addTextRows records the lines of a table that is written as one string.
func (s *source) addTextRows(i, headings int) {
	u := s.owners[i]
	for raw := range strings.Lines(strings.Trim(s.Text(i), `"`)) {
		if code := strings.Join(strings.Fields(raw), ""); code != "" && code[0] != '#' {
			headings--
			if headings < 0 {
				u.rows = append(u.rows, row{Span: span(i, i+1), code: code})
			}
		}
	}
}

func (s *source) addRow(r syntax.Span) {
	added := row{Span: r, code: s.Render(r)}
	for i := r.From; i < r.To; i++ {
		if !s.Is(i, syntax.String) {
			continue
		}
		if label := syntax.InList(strings.ToLower(s.Text(i-2)), "name id desc description title"); label || added.name == "" {
			added.name = s.renderTitle(span(i, i+1))
			if label {
				break
			}
		}
	}
	u := s.owners[r.From]
	u.rows = append(u.rows, added)
}

// compareRows reports the rows removed from a table, and records renamed rows.
func (c *change) compareRows(base, head *unit) {
	removed, added := diffMultisets(base.rows, head.rows, row.text)
	unnamed := func(r row) string { return strings.Replace(r.code, `"`+r.name+`"`, "", 1) }
	renamed := map[string]row{}
	for _, r := range added {
		renamed[unnamed(r)] = r
	}
	for _, r := range removed {
		if to, ok := renamed[unnamed(r)]; ok && r.name != "" && unnamed(r) != "" {
			c.recordRename(&unit{src: base.src, parent: base}, r.name, &unit{src: head.src, parent: head}, to.name)
		}
	}
	if i := slices.IndexFunc(removed, func(r row) bool { return c.isCommentedOutWithoutCause(base, r.Span) }); i >= 0 {
		c.report(rowRemoved, head, head.line, head.displayName()+" now has the row "+quoteCode(removed[i].code)+" only in a comment", removed[i].code)
		return
	}
	if len(head.rows) == 0 && len(removed) <= c.additions.helperRowCount {
		c.additions.helperRowCount -= len(removed)
		return
	}
	if len(head.rows) == 0 && len(removed) > 1 && (head.unrollsRows(len(removed)) || head.retainsRowList()) {
		return
	}
	baseRows, retained := groupBy(base.rows, row.text), groupBy(head.rows, row.text)
	added = slices.DeleteFunc(added, func(r row) bool { return baseRows[r.code] != nil }) // a duplicate row is no new case
	removed = slices.DeleteFunc(removed, func(r row) bool {
		return len(removed) > len(added) && (retained[r.code] != nil || c.additions.consume(r.code) || c.usesRemovedName(base.src, r.Span) || !strings.Contains(base.src.Text(r.From), "\n") && c.isRowMoved(base, r))
	})
	if len(removed) > len(added) {
		var codes []string
		for _, r := range removed {
			codes = append(codes, r.code)
		}
		c.report(rowRemoved, head, head.line,
			fmt.Sprintf("%s: removed %s, such as %s", head.displayName(), text.Count(len(removed)-len(added), "table row"), quoteCode(removed[0].code)), strings.Join(codes, "\n"))
	}
}

// unrollsRows reports whether u repeats the assertions of its counterpart once per removed row.
func (u *unit) unrollsRows(rows int) bool {
	return len(u.counterpart.assertions) > 0 && len(u.assertions) >= rows*len(u.counterpart.assertions)
}

// retainsRowList reports whether u still contains all rows of its counterpart, unfiltered, in an unrecognised form.
func (u *unit) retainsRowList() bool {
	base := u.counterpart
	list := base.src.Render(span(base.rows[0].From, base.rows[len(base.rows)-1].To))
	return u.src.Count(u.Span, filterMethods) <= base.src.Count(base.Span, filterMethods) && strings.Contains(u.src.Render(u.Span), list)
}
