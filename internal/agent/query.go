package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"clp/internal/config"
	"clp/internal/finding"
	"clp/internal/secret"
	"clp/internal/text"
)

// A Request is the only input of an isolated agent process.
type Request struct {
	// System replaces the client's system prompt. An agent given as a command receives it before Prompt.
	System, Prompt string
	// Schema is the JSON Schema of the response, an object. Codex requires that every property is required and that
	// additionalProperties is false.
	Schema string
	// Timeout of zero means no limit.
	Timeout time.Duration
}

// ErrTransient is wrapped by errors that a retry may resolve, such as a rate limit.
var ErrTransient = errors.New("transient agent failure")

// maxPromptBytes is below the size at which Gemini CLI silently truncates its input.
const maxPromptBytes = 7 << 20

// Query sends request to a new process in an empty directory, with no tools, memory or hooks. It returns one JSON object, which the
// caller must validate against request.Schema; any other output is an error. The caller must make a relative path in
// settings.Command absolute.
func Query(ctx context.Context, settings config.AgentProgram, request Request) ([]byte, error) {
	client, err := resolveClient(settings)
	if err != nil {
		return nil, err
	}
	if err := client.checkPromptSize(request.escapePrompt()); err != nil {
		return nil, err
	}
	tempDir, err := os.MkdirTemp("", "clp-query-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(tempDir) }()
	cmd, err := client.driver.buildQueryCommand(settings, request, tempDir)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Timeout = filepath.Join(tempDir, "empty"), request.Timeout
	if err := os.Mkdir(cmd.Dir, 0o700); err != nil {
		return nil, err
	}
	result, err := client.execute(ctx, cmd)
	if err != nil {
		return nil, err
	}
	return client.extractResponse(result)
}

func (c Client) extractResponse(result Result) ([]byte, error) {
	if result.Failure != "" {
		err := finding.New("agent-failed", "%s failed: %s", c.Title, result.Failure).
			WithFix("check that it runs standalone and is signed in, then try again").Invalid()
		if result.IsTransient {
			err = transientError{err}
		}
		return nil, err
	}
	response := []byte(strings.TrimSpace(result.response))
	if !json.Valid(response) || response[0] != '{' {
		return nil, finding.New("agent-answer", "%s did not answer with a JSON object", c.Title).
			WithDetail(text.Truncate(secret.Mask(result.Text), 2000)).WithFix("try again").Invalid()
	}
	return response, nil
}

type transientError struct{ error }

func (e transientError) Unwrap() []error { return []error{e.error, ErrTransient} }

func (r Request) schemaOrDefault() string { return cmp.Or(r.Schema, `{"type":"object"}`) }

func (r Request) systemPrompt() string { return cmp.Or(r.System, "Answer the question.") }

func (r Request) newPromptReader() io.Reader { return strings.NewReader(r.escapePrompt()) }

// escapePrompt prevents the client from parsing Prompt as a slash command or a shell escape.
func (r Request) escapePrompt() string {
	if start := strings.TrimSpace(r.Prompt); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "!") {
		return "Question:\n" + r.Prompt
	}
	return r.Prompt
}

func (c Client) checkPromptSize(prompt string) error {
	const fix = "split the change, or have a person review it"
	if len(prompt) > maxPromptBytes {
		return finding.New("prompt-too-large", "the prompt has %d bytes, and the limit is %d MB", len(prompt), maxPromptBytes>>20).WithFix(fix).Invalid()
	}
	if count := utf8.RuneCountInString(prompt); c.maxPromptCharacters > 0 && count > c.maxPromptCharacters {
		return finding.New("prompt-too-large", "the prompt has %d characters, and %s accepts at most %d", count, c.Title, c.maxPromptCharacters).
			WithFix(fix).Invalid()
	}
	return nil
}
