package gateway

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A message is as much of JSON-RPC as a recorder reads.
type message struct {
	ID     json.RawMessage
	Method string
	Result *struct{ StructuredContent json.RawMessage }
	Error  *struct {
		Code    *int
		Message string
	}
}

func isRequest(data []byte) bool {
	var m message
	return json.Unmarshal(data, &m) == nil && m.ID != nil && m.Method != ""
}

// messagesIn reads a JSON body, JSON lines or a stream of events.
func messagesIn(received []byte) (messages []message) {
	add := func(data []byte) bool {
		var m message
		err := json.Unmarshal(data, &m)
		if err == nil {
			messages = append(messages, m)
		}
		return err == nil
	}
	if add(received) {
		return messages
	}
	var event []byte
	for line := range bytes.Lines(append(received, "\n\n"...)) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			event = append(event, data...)
		} else if len(bytes.TrimSpace(line)) > 0 {
			add(line)
		} else if len(event) > 0 {
			add(event)
			event = nil
		}
	}
	return messages
}

var inputRequired = finding{reasonInput, "the tool asks for more input, such as a login or a confirmation"}

// readMessages takes the JSON-RPC error out of what a recorder has recorded, and returns the structured content of a result as it was sent.
func (a *answer) readMessages() (structured json.RawMessage) {
	for _, m := range messagesIn([]byte(a.parts[0])) {
		const loginAtURLRequired = -32042
		switch {
		case strings.HasPrefix(m.Method, "elicitation/"), m.Error != nil && m.Error.Code != nil && *m.Error.Code == loginAtURLRequired:
			a.broken = inputRequired
		case m.Error != nil && m.Error.Code != nil:
			a.code, a.parts = m.Error.Code, []string{m.Error.Message}
		case m.Result != nil:
			structured = m.Result.StructuredContent
		}
	}
	return structured
}
