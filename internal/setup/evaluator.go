package setup

import (
	"clp/changes"
	"clp/internal/files"
	"clp/internal/finding"
	"clp/internal/text"
	"clp/templates"
)

// PlanEvaluator returns the bundled evaluator's files under dir. It refuses if tree has one of them with other content.
func PlanEvaluator(tree *changes.Tree, dir string) (files.Edits, error) {
	edits := files.Edits{}
	for name, content := range templates.Evaluator() {
		edits[dir+"/"+name] = content
	}
	for _, name := range edits.Paths() {
		if existing, err := tree.Source.Read(name); err != nil || existing != nil && !text.Equivalent(existing, edits[name]) {
			return nil, finding.New("evaluator-edited", "this file differs from the bundled evaluator, so nothing was written").At(name, 0).WithFix("move or delete it").Refuse()
		}
	}
	return edits, nil
}
