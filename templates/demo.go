package templates

import (
	"embed"

	"golang.org/x/tools/txtar"
)

//go:embed demo
var demo embed.FS

// Demo returns the files of one stage of the demo, by path.
func Demo(stage string) map[string][]byte {
	archive, err := demo.ReadFile("demo/" + stage + ".txtar")
	if err != nil {
		panic(err) // stages are named by the code
	}
	contents := map[string][]byte{}
	for _, file := range txtar.Parse(archive).Files {
		contents[file.Name] = file.Data
	}
	return contents
}
