//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A modelReply is the scripted model's response in one turn.
type modelReply struct {
	text          string
	shell         string
	path, content string
	patch         string
	structured    bool
	status        int
}

func newTextReply(text string) modelReply { return modelReply{text: text} }

func newShellReply(shell string) modelReply { return modelReply{shell: shell} }

// newWriteReply creates a file, given relative to the agent's directory or absolute.
func newWriteReply(path, content string) modelReply { return modelReply{path: path, content: content} }

// newPatchReply calls Copilot CLI's apply_patch.
func newPatchReply(patch string) modelReply { return modelReply{patch: patch} }

// newJSONReply returns object in the client's format for structured output.
func newJSONReply(object string) modelReply { return modelReply{text: object, structured: true} }

// newErrorReply answers with an HTTP error.
func newErrorReply(status int) modelReply { return modelReply{status: status} }

// A scriptedModel serves the clients' protocols on loopback.
type scriptedModel struct {
	url      string
	mu       sync.Mutex
	next     func(request string) modelReply
	received []string
}

// startScriptedModel starts a model that sends replies in order, and then "done".
func startScriptedModel(t *testing.T, replies ...modelReply) *scriptedModel {
	return startModel(t, func(string) modelReply {
		if len(replies) == 0 {
			return newTextReply("done")
		}
		first := replies[0]
		replies = replies[1:]
		return first
	})
}

// startModel starts a model that chooses each reply from the request's body, one request at a time.
func startModel(t *testing.T, next func(request string) modelReply) *scriptedModel {
	model := &scriptedModel{next: next}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	model.url = server.URL
	return model
}

// requests returns the body of each turn's request so far.
func (m *scriptedModel) requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.received)
}

// hasReceived reports whether any request contained text.
func (m *scriptedModel) hasReceived(text string) bool {
	return slices.ContainsFunc(m.requests(), func(body string) bool { return requestContains(body, text) })
}

// requestContains reports whether a string anywhere in the JSON body contains text.
func requestContains(body, text string) bool {
	for decoder := json.NewDecoder(strings.NewReader(body)); ; {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if s, ok := token.(string); ok && strings.Contains(s, text) {
			return true
		}
	}
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var reply func(io.Writer, modelReply, string)
	switch path := r.URL.Path; {
	case path == "/v1/messages":
		reply = replyAsAnthropic
	case path == "/v1/responses":
		reply = replyAsOpenAI
	case path == "/v1/chat/completions":
		reply = replyAsChatCompletion
	case strings.HasSuffix(path, ":streamGenerateContent"):
		reply = replyAsGoogle
	case strings.HasSuffix(path, ":generateContent"):
		replyToLoopCheck(w)
		return
	default:
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	next, turn := m.recordRequest(string(body))
	if next.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(next.status)
		_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","code":%d,"message":"scripted failure"}}`, next.status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	reply(w, next, fmt.Sprint(turn))
}

func (m *scriptedModel) recordRequest(request string) (next modelReply, turn int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.received = append(m.received, request)
	return m.next(request), len(m.received)
}
