package syntax

import (
	"iter"
	"strings"
)

// Span is the half-open range [From, To) of indexes into File.Tokens.
type Span struct{ From, To int }

// IsZero reports whether r is the zero Span, which stands for an absent range.
func (r Span) IsZero() bool { return r == Span{} }

// Len returns the number of tokens in r.
func (r Span) Len() int { return r.To - r.From }

// Contains reports whether token i is in r.
func (r Span) Contains(i int) bool { return r.From <= i && i < r.To }

// Tail returns r without its first token.
func (r Span) Tail() Span { return Span{r.From + 1, r.To} }

// Text returns the text of token i, or "" if i is out of range.
func (f *File) Text(i int) string {
	if i < 0 || i >= len(f.Tokens) {
		return ""
	}
	return f.Tokens[i].Text
}

// Is reports whether token i exists and has the given kind.
func (f *File) Is(i int, kind Kind) bool {
	return i >= 0 && i < len(f.Tokens) && f.Tokens[i].Kind == kind
}

// IsOneOf reports whether the text of token i is in the space-separated list.
func (f *File) IsOneOf(i int, list string) bool { return InList(f.Text(i), list) }

// Parent returns the index of the innermost opening bracket that encloses token i.
func (f *File) Parent(i int) int { return f.Tokens[i].Parent }

// Next returns the index that follows token i or, for an opening bracket, its matching bracket.
func (f *File) Next(i int) int {
	if IsOpeningBracket(f.Text(i)) {
		return f.Tokens[i].MatchingBracket + 1
	}
	return i + 1
}

// Inside returns the tokens between the bracket at index open and its matching bracket.
func (f *File) Inside(open int) Span { return Span{open + 1, f.Tokens[open].MatchingBracket} }

// Statement returns the statement or list element that contains token i.
func (f *File) Statement(i int) Span {
	start := f.Tokens[i].StatementStart
	return Span{start, max(f.Tokens[start].statementLast, i) + 1}
}

// Keyword returns the text of the first token of the statement that contains token i.
func (f *File) Keyword(i int) string { return f.Text(f.Tokens[i].StatementStart) }

// TopLevel yields the index of each token in r that no bracket in r encloses.
func (f *File) TopLevel(r Span) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := r.From; i < r.To; i = f.Next(i) {
			if !yield(i) {
				return
			}
		}
	}
}

// Find returns the index of the first top-level token of r that is in the space-separated list, or 0.
func (f *File) Find(r Span, list string) int {
	for i := range f.TopLevel(r) {
		if f.IsOneOf(i, list) {
			return i
		}
	}
	return 0
}

// Count returns the number of tokens in r, at any depth, that are in the space-separated list.
func (f *File) Count(r Span, list string) (count int) {
	for i := r.From; i < r.To; i++ {
		if f.IsOneOf(i, list) {
			count++
		}
	}
	return count
}

// Split splits r at its top-level separators and omits empty parts.
func (f *File) Split(r Span, separators string) (parts []Span) {
	from := r.From
	for i := range f.TopLevel(r) {
		if f.IsOneOf(i, separators) {
			if i > from {
				parts = append(parts, Span{from, i})
			}
			from = i + 1
		}
	}
	if from < r.To {
		parts = append(parts, Span{from, r.To})
	}
	return parts
}

// Arguments returns the comma-separated elements inside the bracket at index open, or nil if that is no opening bracket.
func (f *File) Arguments(open int) []Span {
	if !IsOpeningBracket(f.Text(open)) {
		return nil
	}
	return f.Split(f.Inside(open), ",")
}

// Render returns the canonical text of r, which is independent of whitespace, quote style, semicolons and trailing commas.
// Waiver ids are digests of this text, so a change to it invalidates stored waivers.
func (f *File) Render(r Span) string {
	isSpaced := func(t Token) bool {
		return t.Kind == Punctuation && InList(t.Text, "== != === !== <= >= && || = := => ->")
	}
	var out strings.Builder
	for i := r.From; i < r.To; i++ {
		t, previous := f.Tokens[i], f.Tokens[max(i-1, 0)]
		if t.Text == ";" || t.Text == "," && IsClosingBracket(f.Text(i+1)) {
			continue
		}
		if i > r.From && (t.Kind != Punctuation && (previous.Kind != Punctuation || IsClosingBracket(previous.Text)) ||
			previous.Text == "," && !IsClosingBracket(t.Text) || isSpaced(t) || isSpaced(previous)) {
			out.WriteByte(' ')
		}
		out.WriteString(t.Text)
	}
	return out.String()
}

// IsDot reports whether token i is a member access operator.
func (f *File) IsDot(i int) bool {
	text := f.Text(i)
	return text == "." || text == "?." || text == "::"
}

// StartsName reports whether a qualified name, such as pytest.mark.skip, starts at token i.
func (f *File) StartsName(i int) bool {
	return f.Is(i, Identifier) && (!f.IsDot(i-1) || !f.Is(i-2, Identifier))
}

// QualifiedName returns the name that starts at token i, joined with dots, and the index after it.
func (f *File) QualifiedName(i int) (name string, end int) {
	end = i + 1
	for f.IsDot(end) && f.Is(end+1, Identifier) {
		end += 2
	}
	if end == i+1 {
		return f.Text(i), end
	}
	parts := make([]string, 0, (end-i+1)/2)
	for ; i < end; i += 2 {
		parts = append(parts, f.Text(i))
	}
	return strings.Join(parts, "."), end
}

// IsAttribute reports whether token open is the opening bracket of a Rust attribute.
func (f *File) IsAttribute(open int) bool {
	return f.Text(open) == "[" && (f.Text(open-1) == "#" || f.Text(open-1) == "!" && f.Text(open-2) == "#")
}

// CallEnd returns the index after the qualified name at token i and its arguments, if any.
func (f *File) CallEnd(i int) int {
	_, end := f.QualifiedName(i)
	if f.Text(end) == "!" {
		end++
	}
	end = f.SkipTypeArguments(end)
	if f.Text(end) == "(" || f.Text(end-1) == "!" && IsOpeningBracket(f.Text(end)) {
		end = f.Next(end)
	}
	return end
}

// SkipTypeArguments returns the index after the type arguments that start at token i, or i if there are none.
func (f *File) SkipTypeArguments(i int) int {
	const maxTokens = 50
	if f.Text(i) != "<" {
		return i
	}
	if closing := f.Find(Span{i, min(i+maxTokens, len(f.Tokens))}, ">"); closing > 0 && f.Find(Span{i, closing}, "; && || ) }") == 0 {
		return closing + 1
	}
	return i
}

// ChainEnd returns the index after a chain of calls, such as expect(a).not.toBe(b), that starts at token i.
func (f *File) ChainEnd(i int) int {
	end := f.CallEnd(i)
	for f.IsDot(end) && f.Is(end+1, Identifier) {
		end = f.CallEnd(end + 1)
	}
	return end
}
