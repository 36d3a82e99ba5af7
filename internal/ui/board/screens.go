package board

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"io/fs"
	"path"

	"clp/internal/files"
	"clp/internal/lifecycle"
)

// screenEvaluation is an evaluation with its screenshots, by name.
type screenEvaluation struct {
	*lifecycle.Evaluation
	Images map[string]template.URL
	// IsStale is set if the contract or the code has changed since.
	IsStale bool
}

// newScreenEvaluation embeds only PNG files below dir, whatever the record names.
func newScreenEvaluation(record *lifecycle.Evaluation, source files.Source, dir string) *screenEvaluation {
	const pngSignature = "\x89PNG\r\n\x1a\n"
	s := &screenEvaluation{Evaluation: record, Images: map[string]template.URL{}}
	remainingBytes := 20 << 20
	for _, scenario := range record.Scenarios {
		for _, name := range scenario.Screenshots {
			if !fs.ValidPath(name) {
				continue
			}
			image, _ := source.Read(path.Join(dir, name)) // the page lists a missing image by name
			remainingBytes -= len(image)
			if remainingBytes >= 0 && bytes.HasPrefix(image, []byte(pngSignature)) {
				s.Images[name] = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(image))
			}
		}
	}
	return s
}
