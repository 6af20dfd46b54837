package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// plantsPerTranscript is a few of each form in leak.
const plantsPerTranscript = 50

type object = map[string]any

// A session writes records like those of Claude Code's transcripts.
type session struct {
	*goSource
	id, parent string
	clock      time.Time
	// named is the last shapeless key, which the next leak repeats with no name.
	named string
}

func (b *bench) writeTranscript(root, name string, size int, withKeys bool) (planted []plant, err error) {
	if err := os.MkdirAll(filepath.Dir(root+name), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(root + name)
	if err != nil {
		return nil, err
	}
	s := &session{goSource: b.source, id: mint.UUID(), clock: time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)}
	var record bytes.Buffer
	encoder := json.NewEncoder(&record)
	encoder.SetEscapeHTML(false)
	for line, written := 1, 0; written < size && err == nil; line++ {
		role, block := s.block()
		if withKeys && written > (2*len(planted)+1)*(size/plantsPerTranscript/2) {
			value, text := s.leak(len(planted))
			role, block = "user", toolResult(s.output()+text+s.output())
			planted = append(planted, plant{value: value, path: name, line: line})
		}
		record.Reset()
		if err = encoder.Encode(s.record(role, block)); err == nil {
			_, err = file.Write(record.Bytes())
		}
		written += record.Len()
	}
	return planted, cmp.Or(err, file.Close())
}

func (s *session) record(role string, block object) object {
	message := object{"role": role, "content": []object{block}}
	s.clock = s.clock.Add(time.Duration(s.random.IntN(9000)) * time.Millisecond)
	record := object{
		"parentUuid": s.parent, "isSidechain": false, "userType": "external", "cwd": "/home/agent/work", "sessionId": s.id, "version": "2.0.14",
		"gitBranch": "main", "type": role, "message": message, "uuid": mint.UUID(), "timestamp": s.clock.Format(time.RFC3339Nano),
	}
	if s.parent = record["uuid"].(string); role == "assistant" {
		record["requestId"], message["id"], message["stop_reason"] = "req_011"+mint.Chars(21, mint.Alnum), "msg_01"+mint.Chars(22, mint.Alnum), nil
		message["usage"] = object{
			"input_tokens": s.random.IntN(9000), "cache_creation_input_tokens": s.random.IntN(9000),
			"cache_read_input_tokens": s.random.IntN(150_000), "output_tokens": s.random.IntN(2000), "service_tier": "standard",
		}
	}
	return record
}

// block draws what a record says. By bytes, code is about two fifths, and base64 an eighth.
func (s *session) block() (role string, block object) {
	switch n := s.random.IntN(1000); {
	case n < 1:
		return "user", object{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": s.noise(50_000, 300_000)}}
	case n < 60:
		return "user", object{"type": "text", "text": s.prose(50 + s.random.IntN(800))}
	case n < 240:
		return "assistant", object{"type": "text", "text": s.prose(100 + s.random.IntN(1500))}
	case n < 360:
		return "assistant", object{"type": "thinking", "thinking": s.prose(200 + s.random.IntN(2000)), "signature": s.noise(200, 1200)}
	case n < 560:
		command := fmt.Sprintf("cd %s && go test -run Test -v . 2>&1 | tail -%d", filepath.Dir(s.name()), s.random.IntN(90))
		return "assistant", toolUse("Bash", object{"command": command, "description": s.prose(20)})
	case n < 660:
		return "assistant", toolUse("Edit", object{"file_path": s.name(), "old_string": s.excerpt(8), "new_string": s.excerpt(30)})
	case n < 810:
		var listing strings.Builder
		for i, line := range strings.Split(s.excerpt(40+s.random.IntN(260)), "\n") {
			fmt.Fprintf(&listing, "%6d→%s\n", i+1, line)
		}
		return "user", toolResult(listing.String())
	}
	return "user", toolResult(s.output())
}

func (s *session) noise(least, most int) string {
	return base64.StdEncoding.EncodeToString(mint.Bytes(least + s.random.IntN(most-least)))
}

func toolID() string { return "toolu_01" + mint.Chars(22, mint.Alnum) }

func toolUse(name string, input object) object {
	return object{"type": "tool_use", "id": toolID(), "name": name, "input": input}
}

func toolResult(text string) object {
	return object{"type": "tool_result", "tool_use_id": toolID(), "content": text}
}

// output is what some command prints: ls, git log, a test run in colour, go.sum, an API or a server's log.
func (s *session) output() string {
	var text strings.Builder
	for kind, lines := s.random.IntN(6), 3+s.random.IntN(40); lines > 0; lines-- {
		name, n := strings.TrimPrefix(s.name(), s.root), s.random.IntN(90_000)
		switch kind {
		case 0:
			fmt.Fprintf(&text, "-rw-r--r-- 1 agent agent %6d Jan  5 09:%02d %s\n", n, n%60, filepath.Base(name))
		case 1:
			fmt.Fprintf(&text, "%s %s\n", mint.Chars(40, mint.Digits+"abcdef"), strings.TrimSpace(s.prose(20)))
		case 2:
			fmt.Fprintf(&text, "\x1b[32m--- PASS\x1b[0m: %s (0.%02ds)\n", name, n%100)
		case 3:
			fmt.Fprintf(&text, "example.org%s v1.%d.0 h1:%s\n", filepath.Dir(name), n%30, s.noise(32, 33))
		case 4:
			fmt.Fprintf(&text, `{"id": %q, "key": "OPS-%d", "url": "https://example.org/browse?file=%s"},`+"\n", mint.UUID(), n, url.QueryEscape(name))
		default:
			fmt.Fprintf(&text, "%s INFO request_id=%s path=%s status=200 bytes=%d\n", s.clock.Format(time.RFC3339), mint.UUID(), name, n)
		}
	}
	return text.String()
}

// leak returns a key, and a text that has it in the i-th of the forms that each need another rule or decoder.
func (s *session) leak(i int) (value, text string) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	switch i % 10 {
	case 0:
		value = mint.GitHub()
		return value, "remote: " + value + "\n"
	case 1:
		value = mint.Anthropic("api03")
		return value, `{"config": "{\"key\": \"` + value + `\"}"}` + "\n"
	case 2:
		value = mint.SlackBot()
		return value, "data: " + encode("the bot uses "+value+" for now") + "\n"
	case 3:
		value = mint.Doppler("st.prd")
		return value, "GET /login?next=" + url.QueryEscape("/setup?with="+value+"&step=2") + "\n"
	case 4:
		value = mint.PEM("RSA PRIVATE KEY")
		return strings.TrimSpace(value), value
	case 5:
		value = mint.Opaque(20)
		return value, "postgres://app:" + value + "@db.internal/app\n"
	case 6:
		value = mint.GitHub()
		return value, "\x1b[01;31m" + value[:4] + "\x1b[m" + value[4:] + "\n"
	case 7:
		s.named = mint.Opaque(40)
		return s.named, "BILLING_API_KEY=" + s.named + "\n"
	case 8:
		return s.named, "I tried " + s.named + " and it works.\n"
	}
	return s.named, encode("it is "+s.named) + "\n"
}
