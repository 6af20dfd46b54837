package logaudit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keysweep/keysweep/rules"
)

const day = 24 * time.Hour

var (
	end      = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	allRules = sync.OnceValues(func() (*rules.Set, error) { return rules.New() })
)

// logs are the reference gateway's. Times are given as how long before end.
type logs struct {
	decisions, executions []string
	permits               int
}

func stamp(ago time.Duration) string { return end.Add(-ago).Format(time.RFC3339) }

func (l *logs) permit() string {
	l.permits++
	return fmt.Sprint("P", l.permits)
}

func (l *logs) allow(ago time.Duration, tool string) (permit string) {
	permit = l.permit()
	l.decisions = append(l.decisions, fmt.Sprintf(`{"time":%q,"decision":"allowed","agent":"bot","requester":"alice","tool":%q,"call":"c","permit":%q}`, stamp(ago), tool, permit))
	return permit
}

func (l *logs) run(ago time.Duration, tool, permit string, status int) {
	l.executions = append(l.executions, fmt.Sprintf(`{"time":%q,"tool":%q,"call":"c","permit":%q,"status":%d}`, stamp(ago), tool, permit, status))
}

// call makes a call of tool with each status, a second apart.
func (l *logs) call(ago time.Duration, tool string, statuses ...int) {
	for i, status := range statuses {
		at := ago - time.Duration(i)*time.Second
		l.run(at, tool, l.allow(at, tool), status)
	}
}

func (l *logs) deny(ago time.Duration, agent string, times int) {
	line := fmt.Sprintf(`{"time":%q,"decision":"denied","agent":%q,"tool":"deploy","reason":"no"}`, stamp(ago), agent)
	l.decisions = append(l.decisions, slices.Repeat([]string{line}, times)...)
}

// healthy has a call each hour of three days.
func healthy() *logs {
	l := &logs{}
	for ago := 3 * day; ago >= 0; ago -= time.Hour {
		l.call(ago, "search", 200)
	}
	return l
}

func text(lines []string) string { return strings.Join(lines, "\n") + "\n" }

func (l *logs) audit(t *testing.T, options Options) *Result {
	t.Helper()
	return audit(t, options, text(l.decisions), text(l.executions))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write returns files that are no longer being written.
func write(t *testing.T, contents ...string) (paths []string) {
	dir := t.TempDir()
	for i, content := range contents {
		paths = append(paths, filepath.Join(dir, fmt.Sprint("log.", i)))
		must(t, os.WriteFile(paths[i], []byte(content), 0o600))
		must(t, os.Chtimes(paths[i], end.Add(-time.Hour), end.Add(-time.Hour)))
	}
	return paths
}

func withDefaults(t *testing.T, options Options) Options {
	set, err := allRules()
	must(t, err)
	options.Window, options.Now, options.Rules, options.WorkDir = cmp.Or(options.Window, day), end, set, cmp.Or(options.WorkDir, t.TempDir())
	return options
}

func audit(t *testing.T, options Options, contents ...string) *Result {
	t.Helper()
	result, err := Audit(t.Context(), write(t, contents...), withDefaults(t, options))
	must(t, err)
	return result
}

// outcome has each finding and gap in a few words.
func outcome(r *Result) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, fmt.Sprintf("%s %s %d", f.Kind, f.Subject(), f.Count))
	}
	for _, gap := range r.Gaps {
		all = append(all, strings.TrimSuffix(fmt.Sprint("gap ", gap.Code, " ", gap.Lines), " 0"))
	}
	return strings.Join(all, "; ")
}

func wantOutcome(t *testing.T, r *Result, want string) {
	t.Helper()
	if got := outcome(r); got != want || (r.Verdict == "clean") != (want == "") {
		t.Errorf("got %s with %q, want %q", r.Verdict, got, want)
	}
}
