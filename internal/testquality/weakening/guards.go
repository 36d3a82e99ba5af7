package weakening

import "clp/internal/testquality/syntax"

// guard returns the condition under which token i runs, given the enclosing branches in u.
func (u *unit) guard(i int) condition {
	when := always()
	for index := i; u.body.Contains(index); index = u.src.Parent(index) {
		when = u.src.readBranchCondition(index).and(when)
	}
	return when
}

// readBranchCondition returns the condition that the statement containing the token at index, and its preceding branches, impose on it.
func (s *source) readBranchCondition(index int) condition {
	when, cached := s.branches[index]
	if cached {
		return when
	}
	statement := s.Statement(index)
	when = s.readCaseCondition(index).and(s.readCfgCondition(statement.From, index))
	if predicate, body := s.splitIf(statement); body > 0 && index >= body {
		when = when.and(s.readIf(predicate))
	}
	for _, previous := range s.listPrecedingBranches(statement) {
		predicate, _ := s.splitIf(previous)
		when = when.and(s.readIf(predicate).not())
	}
	if s.Language == syntax.Rust && s.Text(statement.From) == "let" && s.Text(index-1) == "else" {
		when = when.and(s.readCondition(span(statement.From, index-1)).not())
	}
	if s.isSafeCall(index) {
		when = when.and(newFlag(s.Render(span(statement.From, index))))
	}
	if s.IsOneOf(statement.From, "catch except") && s.Text(index) == "{" {
		when = when.and(s.readCaughtCondition(span(statement.From+1, index)))
	}
	if operator := s.Find(span(statement.From, min(index, statement.From+maxDefinitionTokens)), "?"); operator > 0 && s.Language == syntax.JavaScript {
		predicate := s.readCondition(span(max(statement.From, s.Find(span(statement.From, operator), "= return")+1), operator))
		if s.Find(span(operator, min(index, operator+maxDefinitionTokens)), ":") > 0 {
			predicate = predicate.not()
		}
		when = when.and(predicate)
	}
	s.branches[index] = when
	return when
}

// isSafeCall recognises the block of Kotlin's `found?.let { … }`, which does not run for null.
func (s *source) isSafeCall(index int) bool {
	return s.Language == syntax.Kotlin && s.Text(index) == "{" && s.Text(index-2) == "?." && s.IsOneOf(index-1, "let also apply run")
}

// splitIf returns the condition of an `if` or `else if` statement and the start of its body, or 0.
func (s *source) splitIf(statement syntax.Span) (predicate syntax.Span, body int) {
	keyword := s.Find(span(statement.From, min(statement.To, statement.From+8)), "if elif")
	last := statement.To - 1
	if s.IsOneOf(last, "; ,") {
		last--
	}
	switch {
	case keyword == 0 || s.Language == syntax.Python && keyword != statement.From:
	case s.Language.In(syntax.JavaScript|syntax.JVM) && s.Text(keyword+1) == "(":
		return s.Inside(keyword + 1), s.Next(keyword + 1)
	case s.Text(last) == "}":
		if parts := s.Split(span(keyword+1, s.Tokens[last].MatchingBracket), ";"); len(parts) > 0 {
			return parts[len(parts)-1], s.Tokens[last].MatchingBracket
		}
	}
	return syntax.Span{}, 0
}

// readIf reads the condition of an `if`.
func (s *source) readIf(predicate syntax.Span) condition {
	if outcomes := parseRelation(s.Text(predicate.From + 1)); outcomes != 0 && s.Find(predicate, "|| or && and not") == 0 && predicate.To > predicate.From+2 {
		return s.readBinary(s.resolveAssignment(span(predicate.From, predicate.From+1)), outcomes, span(predicate.From+2, predicate.To))
	}
	return s.readCondition(predicate)
}

// resolveAssignment returns the expression just assigned to the name that an `if` tests, as in Go's `if v := f(); v != nil`.
// An err assigned by the preceding statement is not resolved: it concerns a step of the test, not the environment.
func (s *source) resolveAssignment(name syntax.Span) syntax.Span {
	statement := s.Statement(name.From)
	if name.To != name.From+1 || s.Text(statement.From) != "if" {
		return name
	}
	assignment := span(statement.From+1, name.From-1)
	if s.Text(name.From-1) != ";" {
		if statement.From-1 == s.Parent(statement.From) || s.Text(name.From) == "err" {
			return name
		}
		assignment = s.Statement(statement.From - 1)
	}
	if equals := s.Find(assignment, ":= ="); equals > 0 && s.Text(equals-1) == s.Text(name.From) && assignment.To-equals < maxDefinitionTokens {
		return span(equals+1, assignment.To)
	}
	return name
}

// maxBranchChain bounds the preceding branches of an `if` whose conditions are negated for a later one.
const maxBranchChain = 6

// listPrecedingBranches lists the statements that an `else` continues, the nearest first.
func (s *source) listPrecedingBranches(statement syntax.Span) (previous []syntax.Span) {
	for s.IsOneOf(statement.From, "else elif") && statement.From-1 > s.Parent(statement.From) && len(previous) < maxBranchChain {
		statement = s.Statement(statement.From - 1)
		previous = append(previous, statement)
	}
	return previous
}

// readCfgCondition returns the condition of the cfg attributes of a Rust statement.
func (s *source) readCfgCondition(start, index int) condition {
	when := always()
	if s.Language == syntax.Rust {
		for i := range s.TopLevel(span(s.AnnotationsStart(start, s.Parent(start)+1), min(index, start+maxDefinitionTokens))) {
			if s.Text(i-1) == "#" && s.Text(i+1) == "cfg" {
				when = when.and(s.readCondition(s.Inside(i)))
			}
		}
	}
	return when
}

// readCaseCondition returns the condition of the case or match arm that contains the token at index.
func (s *source) readCaseCondition(index int) condition {
	block := s.Parent(index)
	keyword := s.Find(span(max(s.Tokens[block].StatementStart, block-maxDefinitionTokens), block), "switch select match when")
	if s.Text(block) != "{" || keyword == 0 || s.IsDot(keyword-1) {
		return always()
	}
	var values []syntax.Span
	if arrow := s.Find(span(s.Tokens[index].StatementStart, index), "=> ->"); arrow > 0 && s.Language.In(syntax.Rust|syntax.Kotlin) {
		values = s.Split(span(s.Tokens[index].StatementStart, arrow), "| ,")
	} else {
		values = s.listCaseValues(index)
	}
	if subject := s.stripParentheses(span(keyword+1, block)); len(values) == 0 {
		return newFlag("default")
	} else if subject.From < subject.To {
		return s.readMembership(subject, values)
	}
	return anyOf(values, s.readCondition)
}

// listCaseValues lists the values of the labels that lead to a token in a switch.
func (s *source) listCaseValues(index int) (values []syntax.Span) {
	block := s.Parent(index)
	for i, end := index-1, index; i > max(block, index-maxConditionTokens) && s.Text(i) != "default"; i-- {
		switch {
		case syntax.IsClosingBracket(s.Text(i)):
			i = s.Tokens[i].MatchingBracket
		case s.IsOneOf(i, ": ->"):
			end = i
		case s.Text(i) == "case":
			values = append(values, s.Split(span(i+1, end), ", |")...)
			if s.Text(i-1) != ":" || s.Language == syntax.Go {
				return values
			}
		}
	}
	return values
}

// readCaughtCondition returns the condition on the error type under which a handler runs.
func (s *source) readCaughtCondition(header syntax.Span) condition {
	var types condition
	for i := header.From; i < header.To; i++ {
		if isGenericError(s.Text(i)) {
			return newFlag("throws")
		}
		if name := s.Text(i); s.Is(i, syntax.Identifier) && !s.IsDot(i+1) && (name[0] < 'a' || s.IsDot(i-1)) && name != "_" {
			types = append(types, atom{"thrown", name, equal}.toCondition()...)
		}
	}
	if len(types) == 0 {
		return newFlag("throws")
	}
	return newFlag("throws").and(types)
}

// findIfHeader returns the header of the innermost `if` around token i, within its unit.
func (s *source) findIfHeader(i int) (syntax.Span, bool) {
	lowerBoundIndex := s.owners[i].From
	if i == lowerBoundIndex && s.owners[i].parent != nil {
		lowerBoundIndex = s.owners[i].parent.From
	}
	if start := s.Tokens[i].StatementStart; s.IsOneOf(start, "if else") && s.Language.In(syntax.JavaScript|syntax.JVM) && start < i {
		return span(start, i), true // without braces
	}
	for p := s.Parent(i); p > lowerBoundIndex; p = s.Parent(p) {
		if s.Text(p) == "{" && syntax.InList(s.Keyword(p), "if elif else") {
			return span(s.Tokens[p].StatementStart, p), true
		}
	}
	return syntax.Span{}, false
}
