package evaluation

import (
	"os"
	"path"

	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/lifecycle"
	"clp/internal/text"
)

// AddToArchive adds an evaluation, which may be nil, and its screenshots to the records of an archived change.
// It deletes screenshots that the branch committed under content-addressed names.
func AddToArchive(r *lifecycle.Evaluation, local lifecycle.Records, archive *changes.ArchivePlan, records files.Edits) error {
	for name := range archive.Edits {
		relativePath, _ := files.CutDir(archive.Dir, name)
		if isGenerated, _ := path.Match(changes.ScreenshotsDir+"/????????????????.png", relativePath); isGenerated {
			records[name] = nil
		}
	}
	lifecycle.ArchivedEvaluation.Write(records, archive.Dir, r)
	if r == nil {
		return nil
	}
	for _, scenario := range r.Scenarios {
		for _, name := range scenario.Screenshots {
			content, _ := os.ReadFile(local.GetPath(lifecycle.Attachment(name)))
			if formatScreenshotPath(content) != name {
				return finding.New("screenshot-changed", "the screenshot was modified or deleted after the evaluation").At(local.GetPath(lifecycle.Attachment(name)), 0).
					WithFix("delete %s, and run clp land again", text.ShellQuote(local.GetEvaluationsPath())).Refuse()
			}
			records[archive.Dir+"/"+name] = content
		}
	}
	return nil
}
