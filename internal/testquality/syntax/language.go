// Package syntax classifies a project's files by path, and splits its source files into tokens, statements and declarations.
// It builds no syntax tree, so one lexer serves Go, JavaScript, TypeScript, Python, Java, Kotlin and Rust, and accepts invalid code.
package syntax

import "path"

// Language is a bit set of programming languages. The zero value is any other language, which is lexed like C.
type Language uint8

// The supported languages. TypeScript counts as JavaScript.
const (
	Go Language = 1 << iota
	JavaScript
	Python
	Java
	Kotlin
	Rust

	JVM         = Java | Kotlin
	AnyLanguage = Go | JavaScript | Python | JVM | Rust
)

// In reports whether l is a member of set.
func (l Language) In(set Language) bool { return l&set != 0 }

// DetectLanguage returns the language for the extension of file, or 0.
func DetectLanguage(file string) Language {
	switch path.Ext(file) {
	case ".go":
		return Go
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JavaScript
	case ".py":
		return Python
	case ".java":
		return Java
	case ".kt":
		return Kotlin
	case ".rs":
		return Rust
	}
	return 0
}
