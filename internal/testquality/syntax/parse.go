package syntax

// MaxNesting is the deepest bracket nesting that Parse accepts. It bounds the recursion of all callers.
const MaxNesting = 200

// File is a source file as tokens with balanced brackets, grouped into statements.
// Tokens starts and ends with an inserted pair of braces, and Python's blocks are in braces too.
type File struct {
	Path     string
	Language Language
	Tokens   []Token
	Comments []Token
}

// Parse tokenizes source in the language of path. ok is false, and the File has no tokens, if brackets nest deeper than MaxNesting.
func Parse(path, source string) (f *File, ok bool) {
	f = &File{Path: path, Language: DetectLanguage(path)}
	f.Tokens, f.Comments = Tokenize(f.Language, source)
	if f.Language == Python {
		f.Tokens = convertIndentation(f.Tokens)
	}
	f.Tokens, ok = balanceBrackets(f.Tokens)
	if ok {
		f.splitStatements(0)
	}
	return f, ok
}

// IsOpeningBracket reports whether text is (, [ or {.
func IsOpeningBracket(text string) bool { return text == "(" || text == "[" || text == "{" }

// IsClosingBracket reports whether text is ), ] or }.
func IsClosingBracket(text string) bool { return text == ")" || text == "]" || text == "}" }

// appendBracket appends a bracket that is not in the source.
func appendBracket(tokens []Token, bracket string, line int) []Token {
	end := tokens[len(tokens)-1].End
	return append(tokens, Token{Text: bracket, Line: line, Offset: end, End: end})
}

// convertIndentation replaces the colon that opens a Python block with {, and inserts } where the block ends.
func convertIndentation(tokens []Token) []Token {
	converted := make([]Token, 0, len(tokens)+len(tokens)/8)
	var indents []int
	var keyword Token
	depth := 0
	for _, t := range tokens {
		t.StartsLine = t.StartsLine && depth == 0
		if t.StartsLine {
			for len(indents) > 0 && t.Column <= indents[len(indents)-1] {
				indents, converted = indents[:len(indents)-1], appendBracket(converted, "}", t.Line)
			}
			keyword = t
		}
		switch {
		case IsOpeningBracket(t.Text):
			depth++
		case IsClosingBracket(t.Text):
			depth = max(0, depth-1)
		case t.Text == ":" && depth == 0 && InList(keyword.Text, "def class if elif else for while try except finally with async match case"):
			t.Text, keyword.Text = "{", ""
			indents = append(indents, keyword.Column)
		}
		converted = append(converted, t)
	}
	for range indents {
		converted = appendBracket(converted, "}", 0)
	}
	return converted
}

// balanceBrackets wraps tokens in a pair of braces and links each bracket to its match. It drops unmatched closing
// brackets, and inserts missing ones with Line 0. It returns false if the nesting exceeds MaxNesting.
func balanceBrackets(tokens []Token) ([]Token, bool) {
	balanced := append(make([]Token, 0, len(tokens)+2), Token{Text: "{", Line: 1})
	stack := []int{0}
	expectedBracket := func() string {
		switch balanced[stack[len(stack)-1]].Text {
		case "(":
			return ")"
		case "[":
			return "]"
		}
		return "}"
	}
	closeBracket := func() *Token {
		open := stack[len(stack)-1]
		balanced, stack = appendBracket(balanced, expectedBracket(), 0), stack[:len(stack)-1]
		closing := &balanced[len(balanced)-1]
		balanced[open].MatchingBracket, closing.MatchingBracket, closing.Parent = len(balanced)-1, open, balanced[open].Parent
		return closing
	}
	for _, t := range tokens {
		if IsClosingBracket(t.Text) {
			for t.Text == "}" && expectedBracket() != "}" {
				closeBracket()
			}
			if len(stack) > 1 && expectedBracket() == t.Text {
				closing := closeBracket()
				closing.Line, closing.Offset, closing.End = t.Line, t.Offset, t.End
			}
			continue
		}
		t.Parent = stack[len(stack)-1]
		if IsOpeningBracket(t.Text) {
			stack = append(stack, len(balanced))
		}
		if len(stack) > MaxNesting {
			return nil, false
		}
		balanced = append(balanced, t)
	}
	for len(stack) > 0 {
		closeBracket()
	}
	return balanced, true
}

// splitStatements assigns each token inside the bracket at index open to its statement or list element.
func (f *File) splitStatements(open int) {
	start := open + 1
	for i := range f.TopLevel(f.Inside(open)) {
		if i > start && f.startsStatement(i, start) {
			start = i
		}
		last := f.Next(i) - 1
		f.Tokens[i].StatementStart, f.Tokens[last].StatementStart, f.Tokens[start].statementLast = start, start, last
		if last > i {
			f.splitStatements(i)
		}
	}
}

// startsStatement reports whether the statement that starts at index current ends before token i.
func (f *File) startsStatement(i, current int) bool {
	t, previous := f.Tokens[i], f.Text(i-1)
	switch {
	case previous == ";":
		return f.Language != Go || !f.IsOneOf(current, "if for switch else")
	case f.Text(t.Parent) != "{":
		return previous == ","
	case previous == "}" && InList(t.Text, "else catch finally"):
		return true
	case !t.StartsLine:
		return false
	case f.Language == Python:
		return true
	case f.Language == Java:
		return previous == "}" || previous == ":"
	case f.Language == Kotlin && previous == ",", f.Language.In(JavaScript|Kotlin) && f.Text(current) == "if" && f.Next(current+1) == i:
		return false
	case f.Language == Rust && (previous == "where" || previous == "," && f.Find(Span{current, min(i, current+6)}, "fn impl") > 0):
		return false
	}
	return !InList(previous, ". ?. = := == != && || + - => -> public void static") &&
		!InList(t.Text, ". ?. && || ? : + = => -> { throws extends implements where")
}
