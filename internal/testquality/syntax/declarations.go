package syntax

// DeclarationKind is the form of a declaration.
type DeclarationKind uint8

// The kinds of declaration.
const (
	Function DeclarationKind = iota + 1 // starts with a keyword, such as def or func
	Method                              // has no keyword, as in Java
	Lambda                              // a function literal that is bound to a name
	Class                               // includes a Kotlin object
	Module                              // a Rust mod
	Type                                // any other type
	Variable                            // a top-level assignment, or an alias in an import
)

// Declaration is a declared name.
type Declaration struct {
	Kind      DeclarationKind
	Name      string
	NameIndex int
	// Span is the statement from the keyword, or else from the name, to its end.
	Span
}

// maxHeaderTokens bounds the lookahead from the start of a declaration.
const maxHeaderTokens = 200

// FindDeclarations returns all declarations in source order, including nested ones.
func (f *File) FindDeclarations() (declarations []Declaration) {
	for i := range f.Tokens {
		if declaration, ok := f.DeclarationAt(i); ok {
			declarations = append(declarations, declaration)
		}
	}
	return declarations
}

// DeclarationAt returns the declaration whose keyword is token i or, for kinds without a keyword, whose name is token i.
func (f *File) DeclarationAt(i int) (Declaration, bool) {
	if !f.Is(i, Identifier) {
		return Declaration{}, false
	}
	statement := f.Statement(i)
	header := Span{i + 1, min(statement.To, i+maxHeaderTokens)}
	kind, name := f.classifyKeyword(i), i+1
	switch {
	case kind == 0:
		kind, name = f.classifyName(i, header), i
	case kind == Function && f.Language == Kotlin:
		name = f.Find(header, "(") - 1 // after the type parameters and the receiver
	case kind == Function && f.Text(name) == "*", kind == Function && f.Text(name) == "(" && f.Language == Go:
		name = f.Next(name) // after the generator's star or the receiver
	}
	if kind == 0 || !f.Is(name, Identifier) {
		return Declaration{}, false
	}
	return Declaration{kind, f.Text(name), name, Span{i, statement.To}}, true
}

// classifyKeyword returns the kind of declaration that the keyword at token i introduces, or 0.
func (f *File) classifyKeyword(i int) DeclarationKind {
	kind, languages := Function, Language(0)
	switch f.Text(i) {
	case "func":
		if f.Tokens[i].StatementStart == i {
			languages = Go
		}
	case "def":
		languages = Python
	case "fn":
		languages = Rust
	case "fun":
		languages = Kotlin
	case "function":
		languages = JavaScript
	case "class":
		kind, languages = Class, JavaScript|Python|JVM
	case "object":
		kind, languages = Class, Kotlin
	case "mod":
		kind, languages = Module, Rust
	case "struct", "trait":
		kind, languages = Type, Rust
	case "enum", "interface":
		kind, languages = Type, JavaScript|JVM|Rust
	case "type":
		kind, languages = Type, Go|JavaScript|Python|Rust
	default:
		return 0
	}
	if f.IsDot(i-1) || f.Language != 0 && !f.Language.In(languages) || kind == Type && (!f.Is(i+1, Identifier) || f.IsOneOf(i+1, "class in is if as of and or")) {
		return 0
	}
	return kind
}

// classifyName returns the kind of declaration without a keyword whose name is token i, or 0. header follows the name.
func (f *File) classifyName(i int, header Span) DeclarationKind {
	switch next := f.Text(i + 1); {
	case next == "(" && f.isMethod(i, header):
		return Method
	case f.Text(i-1) == "as" && f.IsOneOf(f.Tokens[f.Parent(i)].StatementStart, "import export from use pub"), f.Text(i-1) == "as" && f.Parent(i) == 0:
		return Variable
	case next != "=" && next != ":", f.Text(i-1) == ":":
		return 0
	case f.bindsFunction(i, header):
		return Lambda
	case f.Text(i-2) == "exports", f.Parent(i) == 0 && !f.IsDot(i-1) && f.Find(header, "=") > 0:
		return Variable
	}
	return 0
}

func (f *File) isMethod(i int, header Span) bool {
	if f.Language.In(Go|Python|Kotlin|Rust) || f.IsDot(i-1) || f.IsOneOf(i-1, "@ new * def fn fun func function ?") || f.IsOneOf(i, "if for while switch catch try synchronized") {
		return false
	}
	end := f.Next(i + 1)
	if f.Text(end) == ":" { // a return type
		end = f.Find(Span{end, header.To}, "{ ; = => (")
	}
	return end > 0 && f.IsOneOf(end, "{ throws const")
}

func (f *File) bindsFunction(i int, header Span) bool {
	if f.Language.In(Go | Python | JVM | Rust) {
		return f.Language == Go && f.Text(i+2) == "func" || f.Language == Python && f.Text(i+2) == "lambda"
	}
	if comma := f.Find(header, ","); comma > 0 && f.Text(i+1) == ":" {
		header.To = comma // one property of an object
	}
	return f.Find(header, "=> function") > 0 || f.Text(i+2) == "class"
}

// Body returns the tokens inside the braces, or after the = or =>, of a declaration. It is zero if there is no body.
func (f *File) Body(declaration Span) Span {
	last := declaration.To - 1
	if f.Text(last) == ";" {
		last--
	}
	if isMacroCall := f.Text(declaration.From+1) == "!"; f.Text(last) == "}" || isMacroCall && IsClosingBracket(f.Text(last)) {
		return f.Inside(f.Tokens[last].MatchingBracket)
	}
	if equals := f.Find(declaration, "= =>"); equals > 0 {
		return Span{equals + 1, declaration.To}
	}
	return Span{}
}

// AnnotationsStart returns the index of the first annotation, decorator or attribute that precedes the statement
// at index start, or start if there is none. The result is at least lowerBound.
func (f *File) AnnotationsStart(start, lowerBound int) int {
	for start > lowerBound && !f.IsOneOf(start-1, "{ } ;") {
		previous := f.Tokens[start-1].StatementStart
		if previous < lowerBound || !f.IsOneOf(previous, "@ #") || f.Text(previous+1) == "!" {
			break
		}
		start = previous
	}
	return start
}
