package templates

import _ "embed"

var (
	//go:embed evaluator/evaluate.mjs
	evaluateScript []byte
	//go:embed evaluator/steps.mjs
	evaluateSteps []byte
	//go:embed evaluator/package.json
	evaluatePackage []byte
)

// Evaluator returns the files of the screen evaluator that drives Chromium, by name.
func Evaluator() map[string][]byte {
	return map[string][]byte{"evaluate.mjs": evaluateScript, "steps.mjs": evaluateSteps, "package.json": evaluatePackage, ".gitignore": []byte("node_modules/\n")}
}
