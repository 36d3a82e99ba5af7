//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

type jsonObject map[string]any

func encodeJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func sendEvent(w io.Writer, kind string, fields jsonObject) {
	fields["type"] = kind
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encodeJSON(fields))
}

func replyAsAnthropic(w io.Writer, m modelReply, turn string) {
	block, delta, stop := jsonObject{"type": "text", "text": ""}, jsonObject{"type": "text_delta", "text": m.text}, "end_turn"
	call := func(tool, input string) {
		block = jsonObject{"type": "tool_use", "id": "toolu_" + turn, "name": tool, "input": jsonObject{}}
		delta, stop = jsonObject{"type": "input_json_delta", "partial_json": input}, "tool_use"
	}
	switch {
	case m.shell != "":
		call("Bash", encodeJSON(jsonObject{"command": m.shell}))
	case m.path != "":
		call("Write", encodeJSON(jsonObject{"file_path": m.path, "content": m.content}))
	case m.structured:
		call("StructuredOutput", m.text)
	}
	sendEvent(w, "message_start", jsonObject{"message": jsonObject{
		"id": "msg_" + turn, "type": "message", "role": "assistant", "model": "scripted", "content": []jsonObject{},
		"usage": jsonObject{"input_tokens": 10, "output_tokens": 0},
	}})
	sendEvent(w, "content_block_start", jsonObject{"index": 0, "content_block": block})
	sendEvent(w, "content_block_delta", jsonObject{"index": 0, "delta": delta})
	sendEvent(w, "content_block_stop", jsonObject{"index": 0})
	sendEvent(w, "message_delta", jsonObject{"delta": jsonObject{"stop_reason": stop}, "usage": jsonObject{"output_tokens": 5}})
	sendEvent(w, "message_stop", jsonObject{})
}

// Codex's default model calls its tools from JavaScript.
func replyAsOpenAI(w io.Writer, m modelReply, turn string) {
	item := jsonObject{"type": "message", "role": "assistant", "id": "msg_" + turn, "content": []jsonObject{{"type": "output_text", "text": m.text}}}
	call := func(tool string, input any) {
		script := fmt.Sprintf("text(JSON.stringify(await tools.%s(%s)))", tool, encodeJSON(input))
		item = jsonObject{"type": "custom_tool_call", "call_id": "call_" + turn, "name": "exec", "input": `// @exec: {"yield_time_ms": 120000}` + "\n" + script}
	}
	switch {
	case m.shell != "":
		call("exec_command", jsonObject{"cmd": m.shell, "yield_time_ms": 30000})
	case m.path != "":
		added := strings.ReplaceAll(strings.TrimSuffix(m.content, "\n"), "\n", "\n+")
		call("apply_patch", "*** Begin Patch\n*** Add File: "+m.path+"\n+"+added+"\n*** End Patch\n")
	}
	sendEvent(w, "response.created", jsonObject{"response": jsonObject{"id": "resp_" + turn}})
	sendEvent(w, "response.output_item.done", jsonObject{"item": item})
	sendEvent(w, "response.completed", jsonObject{"response": jsonObject{
		"id": "resp_" + turn, "usage": jsonObject{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15},
	}})
}

// The file tools are Copilot CLI's. OpenCode has the same bash tool.
func replyAsChatCompletion(w io.Writer, m modelReply, turn string) {
	delta, finishReason := jsonObject{"role": "assistant", "content": m.text}, "stop"
	callTool := func(name string, input jsonObject) {
		delta["tool_calls"] = []jsonObject{{"index": 0, "id": "call_" + turn, "type": "function", "function": jsonObject{"name": name, "arguments": encodeJSON(input)}}}
		finishReason = "tool_calls"
	}
	switch {
	case m.shell != "":
		callTool("bash", jsonObject{"command": m.shell, "description": "scripted"})
	case m.path != "":
		callTool("create", jsonObject{"path": m.path, "file_text": m.content})
	case m.patch != "":
		callTool("apply_patch", jsonObject{"input": m.patch})
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", encodeJSON(jsonObject{
		"id": "chat_" + turn, "object": "chat.completion.chunk", "choices": []jsonObject{{"index": 0, "delta": delta, "finish_reason": finishReason}},
	}))
}

func replyAsGoogle(w io.Writer, m modelReply, _ string) {
	part := jsonObject{"text": m.text}
	switch {
	case m.shell != "":
		part = jsonObject{"functionCall": jsonObject{"name": "run_shell_command", "args": jsonObject{"command": m.shell}}}
	case m.path != "":
		part = jsonObject{"functionCall": jsonObject{"name": "write_file", "args": jsonObject{"file_path": m.path, "content": m.content}}}
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", formatGoogleResponse(part))
}

// Gemini CLI sends a separate loop-detection request in a long conversation.
func replyToLoopCheck(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, formatGoogleResponse(jsonObject{"text": `{"unproductive_state_analysis":"","unproductive_state_confidence":0}`}))
}

func formatGoogleResponse(part jsonObject) string {
	return encodeJSON(jsonObject{
		"candidates":    []jsonObject{{"content": jsonObject{"role": "model", "parts": []jsonObject{part}}, "finishReason": "STOP"}},
		"usageMetadata": jsonObject{"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
	})
}
