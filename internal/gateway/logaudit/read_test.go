package logaudit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/declared"
)

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

func tarred(contents ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i, content := range contents {
		_ = w.WriteHeader(&tar.Header{Name: fmt.Sprint("log.", i), Size: int64(len(content)), Mode: 0o600})
		_, _ = w.Write([]byte(content))
	}
	_ = w.Close()
	return out.String()
}

func TestLogsAsPeopleKeepThem(t *testing.T) {
	l := healthy()
	l.call(time.Hour, "t", 500, 500, 500)
	want := l.audit(t, Options{})
	all, old, recent := text(l.executions), text(l.executions[:60]), text(l.executions[60:])
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(all)
	for name, files := range map[string][]string{
		"rotated":                {recent, gzipped(old), ""},
		"zstd":                   {string(zstd.EncodeTo(nil, []byte(all)))},
		"a tar of rotated files": {gzipped(tarred(recent, gzipped(old)))},
		"text after gzip":        {gzipped(old) + recent},
		"with a compressed copy": {gzipped(old), all, gzipped(all)},
		"CRLF and blank lines":   {"\ufeff" + strings.ReplaceAll(all, "\n", "\r\n\r\n")},
		"UTF-16":                 {utf16},
		"no last line end":       {strings.TrimSpace(all)},
		"truncated under zeros":  {strings.Repeat("\x00", 200_000) + all},
		"with large arguments":   {strings.Replace(all, `"call"`, `"arguments":{"tool":"`+strings.Repeat("x", 1<<20)+`"},"call"`, 1)},
	} {
		t.Run(name, func(t *testing.T) {
			got := audit(t, Options{}, append(files, text(l.decisions))...)
			if got.Coverage.Files, got.Coverage.Bytes = want.Coverage.Files, want.Coverage.Bytes; !reflect.DeepEqual(got, want) {
				t.Errorf("got\n%+v\nwant\n%+v", got, want)
			}
		})
	}
}

func TestALineThatCannotBeReadIsAGap(t *testing.T) {
	now := `{"time":"` + stamp(0) + `",`
	for problem, lines := range map[string][]string{
		cutShort:  {`{"time":`, `{`, now, `{"ti`, `{"a":tr`, `{"a":1`},
		notJSON:   {"text", "[]", now + `"decision":"denied"} {}`, `{"a":` + strings.Repeat("[", 1<<20)},
		noTime:    {`{"decision":"denied"}`, `{"time":"noon"}`, `{"time":7}`, `{"time":"1969-01-01T00:00:00Z"}`},
		inFuture:  {`{"time":"2099-01-01T00:00:00Z","decision":"denied"}`},
		noMatch:   {now + `"decision":"maybe"}`},
		noPermit:  {now + `"decision":"allowed"}`},
		lineLimit: {now + `"decision":"denied","a":"` + strings.Repeat("x", maxLine) + `"}`},
	} {
		for _, line := range lines {
			l := healthy()
			l.decisions = slices.Insert(l.decisions, 60, line)
			got := l.audit(t, Options{})
			if outcome(got) != "gap not-parsed 1" || got.Gaps[0].Line != 61 || !strings.HasSuffix(got.Gaps[0].Reason, problem) || !got.To.Equal(end) {
				t.Errorf("%.60s gave %+v up to %s, want one gap at line 61 that %s", line, got.Gaps, got.To, problem)
			}
		}
	}
}

func TestDamage(t *testing.T) {
	l := healthy()
	decisions, executions := text(l.decisions), text(l.executions)
	t.Run("before the window", func(t *testing.T) { wantOutcome(t, audit(t, Options{}, "torn\n"+decisions, executions), "") })
	t.Run("a gzip that is cut short", func(t *testing.T) {
		packed := gzipped(executions)
		wantOutcome(t, audit(t, Options{}, decisions, packed[:len(packed)-4]), "gap damaged")
	})
	t.Run("both logs truncated under their writers", func(t *testing.T) {
		zeros := strings.Repeat("\x00", 5*headSize)
		wantOutcome(t, audit(t, Options{}, zeros+decisions, zeros+executions), "")
	})
	t.Run("a rotated log that ends in a torn line", func(t *testing.T) {
		for changed, want := range map[time.Time]string{end.Add(-2 * day): "", end.Add(-time.Hour): "gap not-parsed 1", time.Unix(1, 0): "gap not-parsed 1"} {
			paths := write(t, text(l.decisions[:10])+`{"ti`, text(l.decisions[10:]), executions)
			must(t, os.Chtimes(paths[0], changed, changed))
			got, err := Audit(t.Context(), paths, withDefaults(t, Options{}))
			must(t, err)
			wantOutcome(t, got, want)
		}
	})
	t.Run("empty logs", func(t *testing.T) { wantOutcome(t, audit(t, Options{}, ""), "gap no-calls") })
	t.Run("half a last line", func(t *testing.T) {
		wantOutcome(t, audit(t, Options{}, decisions+`{"ti`, executions), "gap not-parsed 1")
	})
	t.Run("a fresh file that is no log", func(t *testing.T) {
		paths := write(t, decisions, executions, "{}\r{}\r")
		must(t, os.Chtimes(paths[2], end, end))
		got, err := Audit(t.Context(), paths, withDefaults(t, Options{}))
		must(t, err)
		wantOutcome(t, got, "gap not-parsed 1")
	})
	t.Run("a line that is being written", func(t *testing.T) {
		paths := write(t, decisions+`{"ti`, executions)
		must(t, os.Chtimes(paths[0], end, end))
		got, err := Audit(t.Context(), paths, withDefaults(t, Options{}))
		must(t, err)
		wantOutcome(t, got, "")
	})
}

func TestTimes(t *testing.T) {
	for _, written := range []string{
		"2026-03-10T12:00:00.5Z", "2026-03-10T14:00:00+02:00", "2026-03-10T14:00:00+0200", "2026-03-10 12:00:00", "1773144000", "1773144000.25", "1773144000250", "1773144000250000000",
	} {
		if got := parseTime(written); got.Unix() != end.Unix() {
			t.Errorf("%s gave %s, want %s", written, got, end)
		}
	}
}

// Each gateway's lines have the fields that its source writes. T stands for the time.
func TestOtherGateways(t *testing.T) {
	const (
		request = `{"level":"info","time":"T","scope":"request","http.method":"POST","jwt.sub":"bot","protocol":"mcp","mcp.method.name":"tools/call","mcp.target":"srv",`
		event   = `{"time":"T","level":"AUDIT","msg":"audit_event","logged_at":"T","component":"srv","subjects":{"user":"alice","user_id":"u1"},"delegation":{"chain":[{"sub":"bot"}]},`
	)
	for name, c := range map[string]struct {
		mapping                      declared.LogMapping
		works, fails, denied, noCall string
	}{
		"agentgateway": {
			declared.LogMapping{Format: "agentgateway"},
			request + `"gen_ai.tool.name":"good","http.status":200,"duration":"3ms"}`,
			request + `"gen_ai.tool.name":"bad","http.status":200,"mcp.error.code":-32603,"mcp.error.message":"no"}`,
			request + `"gen_ai.tool.name":"deploy","http.status":400,"error":"mcp: Unknown tool: deploy","reason":"MCP"}`,
			`{"level":"info","time":"T","scope":"agent_core::readiness","message":"ready"}`,
		},
		"toolhive": {
			declared.LogMapping{Format: "toolhive"},
			event + `"type":"mcp_tool_call","outcome":"success","target":{"name":"good"},"data":{"request":{"outcome":"denied"}}}`,
			event + `"type":"mcp_tool_call","outcome":"application_error","target":{"name":"bad"},"metadata":{"extra":{"jsonrpc_error_code":-32603}}}`,
			event + `"type":"mcp_tool_call","outcome":"denied","target":{"name":"deploy"}}`,
			event + `"type":"mcp_tools_list","outcome":"success"}`,
		},
		"one's own": {
			declared.LogMapping{
				Time: []string{"ts"}, Agent: []string{"who.id"}, Server: []string{"at"}, Tool: []string{"op"}, Status: []string{"code"},
				Denied: patterns{{"verdict": "deny"}}, Ran: patterns{{"op": "*"}}, Failed: patterns{{"ok": "false"}},
			},
			`{"ts":"T","who":{"id":"bot"},"at":"srv","op":"good","ok":true}`, `{"ts":"T","who":{"id":"b\u006ft"},"at":"srv","op":"bad","ok":false,"code":-32603}`,
			`{"ts":"T","who.id":"bot","op":"deploy","verdict":"DENY"}`, `{"ts":"T","op":null}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			at := func(ago time.Duration, times int, line string) string {
				return strings.Repeat(strings.ReplaceAll(line, `"T"`, `"`+stamp(ago)+`"`)+"\n", times)
			}
			sound := at(2*day, 1, c.works) + at(time.Hour, 5, c.works) + at(0, 1, c.noCall)
			options := Options{Mapping: c.mapping, Fleet: map[string]bool{"bot": true}}
			wantOutcome(t, audit(t, options, sound), "")
			got := audit(t, options, sound+at(0, 3, c.fails)+at(0, 10, c.denied))
			if wantOutcome(t, got, "failing-tool srv/bad 3; denial-rise bot 10"); got.Findings[0].Status != -32603 {
				t.Errorf("the status is %d, want -32603", got.Findings[0].Status)
			}
			if got := audit(t, Options{}, sound); got.Verdict != "incomplete" {
				t.Errorf("read as the reference gateway's, they are %s, want incomplete", got.Verdict)
			}
		})
	}
	if got := slices.Sorted(maps.Keys(formats)); !slices.Equal(got, slices.Sorted(slices.Values(declared.LogFormats))) {
		t.Errorf("there are mappings for %v, and inventories take %v", got, declared.LogFormats)
	}
}

func FuzzPick(f *testing.F) {
	for _, seed := range []string{`{"a":{"b":["x"]}}`, `{"a.b.0":"\ud800"}`, `{"a":`, `{} {}`, `{"a":{"b":[}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var p picker
		p.want("a.b.0")
		want := json.Valid(line) && bytes.TrimSpace(line)[0] == '{'
		if got := p.pick(line) == nil; got != want {
			t.Errorf("%q: got %t, want %t", line, got, want)
		}
	})
}
