//go:build agents

package realagents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// This file stands in for the APIs of Anthropic, OpenAI and Gemini. To a prompt with
// RUN[[command]] it answers with a call of the agent's shell tool, and to all else with finished.

const finished = "Finished."

type object = map[string]any

// A request has what is needed of each API's.
type request struct {
	Model                     string
	Stream                    bool
	Messages, Input, Contents json.RawMessage
	Tools                     []struct {
		Name                 string
		Function             struct{ Name string }
		FunctionDeclarations []struct{ Name string }
		// Tools are those of a namespace.
		Tools []struct{ Name string }
	}
}

type call struct {
	tool      string
	arguments object
	namespace string
}

func (c call) text() string {
	text, _ := json.Marshal(c.arguments) // it has only strings
	return string(text)
}

var (
	directive  = regexp.MustCompile(`RUN\[\[(.*?)\]\]`)
	toolResult = regexp.MustCompile(`"(tool_result|function_call_output|functionResponse)"|"role": ?"tool"`)
)

// nextCall returns nil once a tool has answered the last directive.
func (r request) nextCall() *call {
	history := slices.Concat(r.Messages, r.Input, r.Contents)
	asked := directive.FindAllSubmatchIndex(history, -1)
	if asked == nil || toolResult.Match(history[asked[len(asked)-1][1]:]) {
		return nil
	}
	var command string
	last := asked[len(asked)-1]
	if json.Unmarshal([]byte(`"`+string(history[last[2]:last[3]])+`"`), &command) != nil {
		return nil
	}
	if message, ok := strings.CutPrefix(command, echoAtGateway); ok {
		return r.gatewayCall(message)
	}
	for _, tool := range r.Tools {
		names := []string{tool.Name, tool.Function.Name}
		for _, declared := range tool.FunctionDeclarations {
			names = append(names, declared.Name)
		}
		for _, name := range names {
			switch name {
			case "Bash", "bash", "run_shell_command":
				return &call{tool: name, arguments: object{"command": command, "description": "Run it"}}
			case "exec", "shell_command":
				return &call{tool: name, arguments: object{"command": command}}
			case "exec_command":
				return &call{tool: name, arguments: object{"cmd": command}}
			}
		}
	}
	return nil
}

func serveModel(w http.ResponseWriter, r *http.Request) {
	var asked request
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &asked) // Slack's calls are forms
	var whole object
	var events []object
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/slack/"):
		whole = object{"ok": true, "user_id": "U1", "bot_id": "B1"}
	case strings.HasSuffix(path, "/models"):
		whole = object{"data": []any{}, "models": []any{}}
	case r.Method != http.MethodPost:
		http.NotFound(w, r)
		return
	case strings.HasSuffix(path, "count_tokens"), strings.HasSuffix(path, "countTokens"):
		whole = object{"input_tokens": 1, "totalTokens": 1}
	case strings.HasSuffix(path, "/messages"):
		whole, events = asked.asAnthropic()
	case strings.HasSuffix(path, "/responses"):
		events = asked.asResponses()
	case strings.HasSuffix(path, "/completions"):
		whole, events = asked.asChat()
	default:
		whole, asked.Stream = asked.asGemini(), strings.Contains(path, "stream")
		events = []object{whole}
	}
	if !asked.Stream || events == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(whole) // an agent may hang up
		return
	}
	var stream strings.Builder
	for _, event := range events {
		if kind, named := event["type"]; named {
			fmt.Fprintf(&stream, "event: %s\n", kind)
		}
		text, _ := json.Marshal(event)
		fmt.Fprintf(&stream, "data: %s\n\n", text)
	}
	if strings.HasSuffix(r.URL.Path, "/completions") {
		stream.WriteString("data: [DONE]\n\n")
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, stream.String())
}

// The ids below have the vendors' forms, as runtimes store them under names such as "key".

func (r request) asAnthropic() (whole object, events []object) {
	message := func(content ...object) object {
		return object{
			"type": "message", "id": "msg_01" + mint.Opaque(22), "role": "assistant", "model": r.Model,
			"content": append([]object{}, content...), "usage": object{"input_tokens": 1, "output_tokens": 1},
		}
	}
	whole = message(object{"type": "text", "text": finished})
	whole["stop_reason"] = "end_turn"
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": finished}, "end_turn"
	if c := r.nextCall(); c != nil {
		block = object{"type": "tool_use", "id": "toolu_01" + mint.Opaque(22), "name": c.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": c.text()}, "tool_use"
	}
	return whole, []object{
		{"type": "message_start", "message": message()},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 1}},
		{"type": "message_stop"},
	}
}

func (r request) asResponses() []object {
	item := object{"type": "message", "id": "msg_" + mint.Hex(48), "role": "assistant", "content": []object{{"type": "output_text", "text": finished}}}
	if c := r.nextCall(); c != nil {
		item = object{"type": "function_call", "id": "fc_" + mint.Hex(48), "call_id": "call_" + mint.Opaque(24), "name": c.tool, "arguments": c.text()}
		if c.namespace != "" {
			item["namespace"] = c.namespace
		}
	}
	response := object{"id": "resp_" + mint.Hex(48), "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": response},
	}
}

func (r request) asChat() (whole object, events []object) {
	message, stop, id := object{"role": "assistant", "content": finished}, "stop", "chatcmpl-"+mint.Opaque(29)
	if c := r.nextCall(); c != nil {
		function := object{"name": c.tool, "arguments": c.text()}
		message, stop = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": "call_" + mint.Opaque(24), "type": "function", "function": function}}}, "tool_calls"
	}
	completion := func(kind, field string) object {
		return object{
			"object": kind, "id": id, "created": 1, "model": r.Model, "choices": []object{{"index": 0, field: message, "finish_reason": stop}},
			"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
		}
	}
	return completion("chat.completion", "message"), []object{completion("chat.completion.chunk", "delta")}
}

func (r request) asGemini() object {
	part := object{"text": finished}
	if c := r.nextCall(); c != nil {
		part = object{"functionCall": object{"name": c.tool, "args": c.arguments}}
	}
	return object{
		"candidates":    []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
}
