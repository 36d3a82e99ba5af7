package templates

import _ "embed"

// TaskPrompt is the template of the prompt that clp run gives an agent.
//
//go:embed prompts/task.md
var TaskPrompt string

// AlignPrompt instructs the agent that leads an interview.
//
//go:embed prompts/align.md
var AlignPrompt string

// AlignSchema is the JSON Schema of that agent's responses.
//
//go:embed prompts/align.json
var AlignSchema string
