package gateway

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
)

// A trace words the exchange of one call for --debug: its form, and none of its values. A nil one says nothing.
type trace struct {
	write func(line string)
	mask  *mask
}

func (c Checker) newTrace(k call, m *mask) *trace {
	if c.Debug == nil {
		return nil
	}
	title := fmt.Sprintf("probe %s of %s", k.Name, k.agent.Name)
	if k.listOnly {
		title = "the tools of " + k.agent.Name
	} else if k.anonymous {
		title += ", with no identity"
	}
	c.Debug(title)
	return &trace{c.Debug, m}
}

func (t *trace) printf(format string, args ...any) {
	if t != nil {
		t.write("  " + fmt.Sprintf(format, args...))
	}
}

func (t *trace) roundTrip(transport http.RoundTripper, request *http.Request, body []byte) (*http.Response, error) {
	if t == nil {
		return transport.RoundTrip(request)
	}
	t.printf("> %s; headers: %s", strings.TrimSpace(request.Method+" "+t.method(body)), t.headerNames(request.Header))
	response, err := transport.RoundTrip(request)
	if err != nil {
		t.printf("< no HTTP answer")
	} else {
		t.printf("< %s; headers: %s", (&answer{status: response.StatusCode}).httpStatus(), t.headerNames(response.Header))
	}
	return response, err
}

type tracedTransport struct {
	http.RoundTripper
	trace *trace
}

func (t tracedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.trace.roundTrip(t.RoundTripper, request, nil)
}

func (t *trace) headerNames(header http.Header) string {
	names := slices.Sorted(maps.Keys(header))
	for i, name := range names {
		names[i] = t.mask.name(name)
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func (t *trace) method(body []byte) string {
	var m message
	if json.Unmarshal(body, &m) != nil || m.Method == "" {
		return ""
	}
	return t.mask.name(m.Method)
}

// sent is for a message to a stdio gateway.
func (t *trace) sent(body []byte) {
	if t != nil && t.method(body) != "" {
		t.printf("> %s", t.method(body))
	}
}

func (t *trace) messages(received []byte) {
	if t == nil {
		return
	}
	for _, m := range messagesIn(slices.Clip(received)) {
		switch {
		case m.Error != nil && m.Error.Code != nil:
			t.printf("< JSON-RPC error %d", *m.Error.Code)
		case m.ID != nil && m.Result != nil:
			t.printf("< JSON-RPC result")
		}
	}
}

func (t *trace) structure(a *answer) {
	if t == nil || len(a.parts) == 0 {
		return
	}
	t.printf("the answer%s:", map[bool]string{true: ", marked isError"}[a.isError])
	const mostLines = 200
	for _, line := range a.structure(mostLines) {
		t.printf("  %s", line)
	}
}

// structure gives the paths and types in an answer, in about as many lines as most.
func (a *answer) structure(most int) (lines []string) {
	seen, more := map[string]bool{}, 0
	add := func(line string) {
		if !seen[line] && len(lines) < most {
			lines = append(lines, line)
		} else if !seen[line] {
			more++
		}
		seen[line] = true
	}
	var visit func(path string, value any, depth int)
	visit = func(path string, value any, depth int) {
		const deepest = 12
		if add(path + ": " + typeOf(value)); depth == deepest {
			return
		}
		fields, _ := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if shown := a.mask.name(name); strings.ContainsAny(shown, "-/") {
				visit(path+"['"+shown+"']", fields[name], depth+1)
			} else {
				visit(path+"."+shown, fields[name], depth+1)
			}
		}
		items, _ := value.([]any)
		for _, item := range items {
			visit(path+"[*]", item, depth+1)
		}
	}
	for _, part := range a.parts {
		if document, ok := parseJSON([]byte(part)); ok {
			visit("$", document, 0)
		} else {
			add("text that is not JSON, " + display.Count(len(part), "byte"))
		}
	}
	if more > 0 {
		lines = append(lines, "and "+display.Count(more, "more path"))
	}
	return lines
}

func typeOf(value any) (name string) {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		name = "string"
	case []any:
		name = "array"
	default:
		name = "object"
	}
	if isEmptyValue(value) {
		return "empty " + name
	}
	return name
}

func isEmptyValue(value any) bool {
	fields, isObject := value.(map[string]any)
	items, isArray := value.([]any)
	return value == "" || isObject && len(fields) == 0 || isArray && len(items) == 0
}
