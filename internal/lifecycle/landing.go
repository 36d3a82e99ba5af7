package lifecycle

import (
	"clp/changes"
	"clp/internal/finding"
	"clp/internal/lifecycle/risk"
)

// A Landing records how a change came to merge. It is committed in the archived
// directory, so it reads the same in every clone and survives a squash.
type Landing struct {
	Change string       `json:"change"`
	Kind   changes.Kind `json:"kind"`
	// By is the person who approved the merge, or who ran an automatic one.
	changes.Attribution
	Automatic bool   `json:"automatic"`
	Autonomy  string `json:"autonomy"`
	risk.Rating
	// GitignoreGlobs is set if risk and ui.paths were matched as .gitignore does. Otherwise they were anchored.
	GitignoreGlobs bool         `json:"gitignore_globs"`
	Concerns       finding.List `json:"concerns"`
	// Base is the base's commit before the landing, and Head the branch's.
	Base string `json:"base"`
	Head string `json:"head"`
	// Commits contains the branch's commits, without merges and clp's own.
	Commits []WorkCommit `json:"commits"`
}

// A WorkCommit is one commit of a change's code.
type WorkCommit struct {
	ID string `json:"id"`
	// AI is set if a trailer says that an agent wrote it, or it was made while an agent of clp run was at work.
	AI bool `json:"ai"`
}
