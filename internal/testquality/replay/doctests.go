package replay

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"clp/internal/files"
	"clp/internal/testquality/syntax"
	"clp/internal/text"
)

// doctestItemPrefix starts the name of each generated item that carries a doctest of the base.
const doctestItemPrefix = "example_of_the_base_"

var (
	rustDoc        = text.Pattern(`(?m)(?:^[ \t]*//[/!].*\n?)+|(?s:/\*[*!]\s.*?\*/)`)
	rustDocMarker  = text.Pattern(`(?m)^[ \t]*(?://[/!]|/\*[*!]|\*/|\*(?: |$)) ?|\*/$`)
	rustExample    = text.Pattern("(?ms)^ *(?:```.*?^ *```|~~~.*?^ *~~~)[`~]*|^\n(?:    [^\n]*\n?)+")
	docstring      = text.Pattern(`(?s)[rR]?(?:""".*?"""|'''.*?''')`)
	doctestSession = text.Pattern(`(?m)^[ \t]*>>>.*\n(?:.*\S.*\n?)*`)
)

// A doctest is a test in a doc comment: its code, and a generated item that makes the runner execute it.
type doctest struct{ code, item string }

func findDoctests(s fileVersion) (doctests []doctest) {
	content := text.Normalize(string(s.content))
	switch path.Ext(s.path) {
	case ".rs":
		for _, doc := range rustDoc().FindAllString(content, -1) {
			doc = rustDocMarker().ReplaceAllString(doc, "")
			if code := rustExample().FindAllString(doc, -1); code != nil {
				item := "\n" + text.Indent(doc, "/// ") + "\n#[cfg(doctest)]\npub mod " + doctestItemPrefix + "\x00 {}\n"
				doctests = append(doctests, doctest{strings.Join(code, "\n"), item})
			}
		}
	case ".py":
		for _, doc := range docstring().FindAllString(content, -1) {
			if code := doctestSession().FindAllString(doc, -1); code != nil {
				doctests = append(doctests, doctest{strings.Join(code, "\n"), "\ndef " + doctestItemPrefix + "\x00():\n    " + doc + "\n"})
			}
		}
	}
	return doctests
}

// addDoctests appends the doctests that the change edits or removes to the files of the code side.
func (o overlay) addDoctests(pairs []filePair, code files.Source) {
	retained := map[string]bool{}
	for _, p := range pairs {
		for _, e := range findDoctests(p.code) {
			retained[text.OneLine(e.code)] = true
		}
	}
	for i, p := range pairs {
		for j, e := range findDoctests(p.tests) {
			if retained[text.OneLine(e.code)] || p.rank == certain {
				continue
			}
			if destination := cmp.Or(p.code.path, findCrateRoot(p.tests.path, code)); destination != "" {
				content := o[destination].content
				if content == nil {
					content, _ = code.Read(destination) // the diff has already read this file
				}
				o[destination] = fileVersion{entry: p.code.entry}.withContent([]byte(string(content) + "\n" + strings.Replace(e.item, "\x00", fmt.Sprint(i, "_", j), 1)))
			}
		}
	}
}

// findCrateRoot returns the nearest lib.rs above a Rust file, or "". A doctest compiles in any file of its crate.
func findCrateRoot(file string, code files.Source) string {
	for directory := file; directory != "." && syntax.HasExtension(file, "rs"); {
		directory = path.Dir(directory)
		if content, _ := code.Read(path.Join(directory, "lib.rs")); content != nil {
			return path.Join(directory, "lib.rs")
		}
	}
	return ""
}
