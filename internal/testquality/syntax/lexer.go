package syntax

import (
	"strings"

	"clp/internal/text"
)

// Kind is the lexical class of a token.
type Kind uint8

// The kinds of token.
const (
	Punctuation Kind = iota
	Identifier       // includes keywords
	Number
	String    // also a regular expression or character literal; Text is in double quotes, whichever the source used
	Directive // a Go comment that the toolchain interprets
	Comment
)

// Token is a lexical token. Parse sets the fields that are indexes into File.Tokens.
type Token struct {
	Text         string
	Kind         Kind
	StartsLine   bool
	Line, Column int
	Offset, End  int // the byte range in the source; empty for a bracket that Parse inserts

	MatchingBracket int // set on brackets
	Parent          int // the innermost enclosing opening bracket
	StatementStart  int // the first token of the statement or list element
	statementLast   int // set on the first token of a statement
}

type lexer struct {
	language         Language
	source           string
	offset           int
	line, lineOffset int
	atLineStart      bool
	tokens, comments []Token
}

// Decode converts a source file to normalized UTF-8. A file in a legacy encoding keeps its bytes, which lex as identifiers.
func Decode(file string, content []byte) string {
	source, err := text.Decode(file, content)
	if err != nil {
		source = string(content)
	}
	return text.Normalize(source)
}

// Tokenize splits source into tokens and comments.
func Tokenize(language Language, source string) (tokens, comments []Token) {
	x := lexer{language: language, source: source, line: 1, atLineStart: true, tokens: make([]Token, 0, len(source)/5)}
	for x.offset < len(source) {
		x.scanToken(source[x.offset:])
	}
	return x.tokens, x.comments
}

// MaskLiterals returns source with its comments and strings replaced by spaces, so that all offsets are preserved.
func MaskLiterals(language Language, source string) string {
	masked := []byte(source)
	tokens, comments := Tokenize(language, source)
	for _, token := range append(tokens, comments...) {
		if token.Kind >= String {
			copy(masked[token.Offset:], strings.Repeat(" ", token.End-token.Offset))
		}
	}
	return string(masked)
}

func (x *lexer) scanToken(rest string) {
	switch c := rest[0]; {
	case c == '\n':
		x.advance(1)
		x.atLineStart = true
	case c <= ' ':
		x.offset++
	case HasAnyPrefix(rest, "\\\n", "\\\r\n"):
		x.advance(strings.IndexByte(rest, '\n') + 1)
	case x.language == Python && c == '#', x.language != Python && strings.HasPrefix(rest, "//"):
		comment, _, _ := strings.Cut(rest, "\n")
		if x.language == Go && HasAnyPrefix(comment, "//go:build ", "// +build ", "//+build ", "// Output:", "// Unordered output:") {
			x.emit(Directive, strings.TrimSpace(comment), len(comment))
		} else {
			x.emitComment(comment)
		}
	case x.language != Python && strings.HasPrefix(rest, "/*"):
		x.emitComment(rest[:x.blockCommentLength(rest)])
	case c == '"' || c == '\'' || c == '`':
		x.scanString(rest)
	case isDigit(c):
		x.emit(Number, rest[:numberLength(rest)], numberLength(rest))
	case isLetter(c):
		x.scanIdentifier(rest)
	case c == '/' && x.language == JavaScript && x.expectsOperand() && regexpLength(rest) > 0:
		x.emit(String, `"`+rest[:regexpLength(rest)]+`"`, regexpLength(rest))
	default:
		length := operatorLength(rest)
		x.emit(Punctuation, rest[:length], length)
	}
}

func (x *lexer) emit(kind Kind, text string, length int) {
	x.tokens = append(x.tokens, Token{
		Text: text, Kind: kind, StartsLine: x.atLineStart, Line: x.line, Column: x.offset - x.lineOffset, Offset: x.offset, End: x.offset + length,
	})
	x.atLineStart = false
	x.advance(length)
}

func (x *lexer) emitComment(comment string) {
	x.comments = append(x.comments, Token{Text: comment, Kind: Comment, Line: x.line, Offset: x.offset, End: x.offset + len(comment)})
	x.atLineStart = x.atLineStart || strings.Contains(comment, "\n")
	x.advance(len(comment))
}

func (x *lexer) advance(length int) {
	consumed := x.source[x.offset : x.offset+length]
	if i := strings.LastIndexByte(consumed, '\n'); i >= 0 {
		x.line += strings.Count(consumed, "\n")
		x.lineOffset = x.offset + i + 1
	}
	x.offset += length
}

func (x *lexer) blockCommentLength(rest string) int {
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		switch pair := rest[i : i+2]; {
		case pair == "*/" && depth == 1:
			return i + 2
		case pair == "*/":
			i, depth = i+1, depth-1
		case pair == "/*" && x.language.In(Rust|Kotlin):
			i, depth = i+1, depth+1
		}
	}
	return len(rest)
}

func (x *lexer) scanIdentifier(rest string) {
	length := identifierLength(rest)
	name, after := rest[:length], rest[length:]
	if x.language == Rust && InList(name, "r br cr") {
		if literal := strings.TrimLeft(after, "#"); strings.HasPrefix(literal, `"`) {
			hashes := after[:len(after)-len(literal)]
			body, _, _ := strings.Cut(literal[1:], `"`+hashes)
			x.emit(String, `"`+body+`"`, min(len(rest), length+len(body)+2*len(hashes)+2))
			return
		}
	}
	if x.language.In(Python|Rust) && length <= 2 && strings.Trim(name, "rbufRBUF") == "" && HasAnyPrefix(after, `"`, "'") {
		x.offset += length // a string prefix is part of no token
		return
	}
	x.emit(Identifier, name, length)
}

func (x *lexer) scanString(rest string) {
	delimiter := rest[:1]
	if x.language.In(Python|JVM) && HasAnyPrefix(rest, `"""`, "'''") {
		delimiter = rest[:3]
	}
	length := x.stringLength(rest, delimiter, 0)
	if length == 0 {
		x.emit(Punctuation, delimiter, len(delimiter))
		return
	}
	body := strings.TrimSuffix(rest[len(delimiter):length], delimiter)
	if x.language == Kotlin && delimiter == "`" {
		x.emit(Identifier, body, length)
		return
	}
	body = strings.ReplaceAll(strings.ReplaceAll(body, `\'`, "'"), `\"`, `"`)
	x.emit(String, `"`+body+`"`, length)
}

// stringLength returns 0 if delimiter opens no string, as in a Rust lifetime or an apostrophe in JSX text.
func (x *lexer) stringLength(rest, delimiter string, depth int) int {
	if x.language == Rust && delimiter == "'" && identifierLength(rest[1:]) > 0 && !strings.HasPrefix(rest[1+identifierLength(rest[1:]):], "'") {
		return 0
	}
	raw := x.language == Go && delimiter == "`" || x.language == Kotlin && len(delimiter) == 3
	multiline := len(delimiter) == 3 || delimiter == "`" || x.language == Rust && delimiter == `"`
	interpolates := depth < MaxNesting && (x.language == JavaScript && delimiter == "`" || x.language == Kotlin && delimiter == `"`)
	for i, openBraces := len(delimiter), 0; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\' && !raw:
			i++
		case interpolates && strings.HasPrefix(rest[i:], "${"):
			i, openBraces = i+1, openBraces+1
		case openBraces > 0 && c == '{':
			openBraces++
		case openBraces > 0 && c == '}':
			openBraces--
		case openBraces > 0 && c == delimiter[0]:
			nested := x.stringLength(rest[i:], delimiter, depth+1)
			if nested == 0 {
				return 0
			}
			i += nested - 1
		case strings.HasPrefix(rest[i:], delimiter):
			return i + len(delimiter)
		case c == '\n' && !multiline:
			return 0
		}
	}
	return len(rest)
}

// expectsOperand distinguishes a slash that starts a regular expression from a division operator.
func (x *lexer) expectsOperand() bool {
	return len(x.tokens) == 0 || InList(x.tokens[len(x.tokens)-1].Text, "( [ { , ; : = == === => ! && || ? return")
}

func regexpLength(rest string) int {
	const maxLength = 1000
	inClass := false
	for i := 1; i < min(len(rest), maxLength) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1 + identifierLength(rest[i+1:])
		}
	}
	return 0
}

func operatorLength(rest string) int {
	if HasAnyPrefix(rest, "===", "!==") {
		return 3
	}
	switch rest[:min(2, len(rest))] {
	case "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "::", ":=", "?.", "++", "--":
		return 2
	}
	return 1
}

func numberLength(rest string) int {
	n := identifierLength(rest)
	for n+1 < len(rest) && isDigit(rest[n+1]) && (rest[n] == '.' || rest[n] == '-' && rest[n-1]|' ' == 'e') {
		n += 1 + identifierLength(rest[n+1:])
	}
	return n
}

func identifierLength(s string) int {
	n := 0
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n])) {
		n++
	}
	return n
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|' ' && c|' ' <= 'z' || c == '_' || c == '$' || c >= 0x80 }
