package templates

import "embed"

//go:embed scaffolds
var scaffolds embed.FS

// Scaffold returns the initial content of the file name. language must be a valid value of the language setting.
func Scaffold(language, name string) []byte {
	content, err := scaffolds.ReadFile("scaffolds/" + language + "/" + name)
	if err != nil {
		panic(err) // names come from the code, and the language is validated
	}
	return content
}
