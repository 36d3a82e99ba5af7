package lifecycle

import "clp/internal/finding"

// A Replay contains the findings for one verified tree.
type Replay struct {
	Key      string       `json:"key"`
	Findings finding.List `json:"findings"`
	// Retry is set if something could not run, so that the next landing runs it again.
	Retry bool `json:"retry,omitempty"`
}
