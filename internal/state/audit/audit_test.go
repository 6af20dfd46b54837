package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/keysweep/keysweep/internal/approval"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func logOf(t *testing.T, records ...Record) (dir string) {
	dir = t.TempDir()
	for _, record := range records {
		must(0, Append(dir, record))
	}
	return dir
}

var threeSteps = []Record{{Type: Execution, Step: 1, Text: "one"}, {Type: Execution, Step: 2, Text: "two"}, {Type: Execution, Step: 3, Text: "three"}}

func TestEveryChangedByteIsFound(t *testing.T) {
	dir := logOf(t, threeSteps...)
	whole := must(os.ReadFile(Path(dir)))
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		must(0, os.WriteFile(Path(dir), changed, 0o600))
		if log, err := Read(dir); err == nil && len(log.Faults) == 0 {
			t.Fatalf("a change of byte %d, %q, passed", i, whole[i])
		}
	}
}

func TestDamageIsNamedAndOutlastsTheNextRecord(t *testing.T) {
	resealed := func(line string) string {
		var record Record
		must(0, json.Unmarshal([]byte(line), &record))
		record.Text = "other"
		return string(record.seal())
	}
	for name, test := range map[string]struct {
		change func(lines []string) string
		fault  string
	}{
		"edited":            {func(l []string) string { return l[0] + strings.Replace(l[1], "two", "too", 1) + l[2] }, "record 2 has been edited"},
		"edited and hashed": {func(l []string) string { return l[0] + resealed(l[1]) + l[2] }, "record 3 was not written after"},
		"the last, hashed":  {func(l []string) string { return l[0] + l[1] + resealed(l[2]) }, "should end with record 3"},
		"first removed":     {func(l []string) string { return l[1] + l[2] }, "record 2 is where record 1"},
		"swapped":           {func(l []string) string { return l[0] + l[2] + l[1] }, "record 3 is where record 2"},
		"repeated":          {func(l []string) string { return l[0] + l[1] + l[1] + l[2] }, "record 2 is where record 3"},
		"end removed":       {func(l []string) string { return l[0] + l[1] }, "should end with record 3"},
		"end cut":           {func(l []string) string { return l[0] + l[1] + l[2][:40] }, "should end with record 3"},
		"emptied":           {func([]string) string { return "" }, "should end with record 3"},
		"a line added":      {func(l []string) string { return l[0] + "{}\n" + l[1] + l[2] }, "not a valid record"},
		"from Windows":      {func(l []string) string { return "\ufeff" + strings.ReplaceAll(strings.Join(l, "\n"), "\n", "\r\n") }, ""},
		"no last line end":  {func(l []string) string { return strings.TrimSpace(strings.Join(l, "")) }, ""},
		"torn by a crash":   {func(l []string) string { return strings.Join(l, "") + l[2][:40] }, ""},
	} {
		dir := logOf(t, threeSteps...)
		must(0, os.WriteFile(Path(dir), []byte(test.change(slices.Collect(strings.Lines(string(must(os.ReadFile(Path(dir)))))))), 0o600))
		before, found := must(os.ReadFile(Path(dir))), must(Read(dir)).Faults
		must(0, Append(dir, Record{Type: Ledger}))
		later := must(Read(dir)).Faults
		if intact := test.fault == ""; !strings.Contains(fmt.Sprint(found), test.fault) || intact != (len(found) == 0) || intact != (len(later) == 0) {
			t.Errorf("%s: want %q, got %v, and then %v", name, test.fault, found, later)
		}
		if !bytes.HasPrefix(must(os.ReadFile(Path(dir))), before) {
			t.Errorf("%s: the log was not only appended to", name)
		}
	}
}

func TestTheChainHoldsThroughACrashAndManyWriters(t *testing.T) {
	dir := logOf(t, threeSteps[0])
	stale := must(os.ReadFile(headPath(dir)))
	must(0, Append(dir, threeSteps[1]))
	must(0, os.WriteFile(headPath(dir), stale, 0o600))
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { must(0, Append(dir, threeSteps[2])) })
	}
	writers.Wait()
	if log := must(Read(dir)); len(log.Records) != 10 || len(log.Faults) > 0 {
		t.Errorf("%d records, with the faults %v", len(log.Records), log.Faults)
	}
	must(0, os.Remove(headPath(dir)))
	if len(must(Read(dir)).Faults) == 0 {
		t.Error("a missing head passed")
	}
}

func TestEntries(t *testing.T) {
	approved := Record{Type: Decision, Run: "r", Result: Allowed, Requester: "sre", Approvers: []string{"security"}}
	refused := Record{Type: Decision, Run: "r", Result: Refused, Reasons: []approval.Reason{{Text: "why"}}}
	step, request := Record{Type: Execution, Run: "r", Step: 1}, Record{Type: Request}
	end := func(status string) Record { return Record{Type: Execution, Run: "r", Result: status} }
	for i, test := range []struct {
		records []Record
		want    string
	}{
		{[]Record{request}, Requested},
		{[]Record{request, {Type: Approval}}, ApprovedNeverRun},
		{[]Record{request, refused}, Requested + "; " + Refused},
		{[]Record{request, approved}, ApprovedNeverRun},
		{[]Record{approved, end("refused")}, ApprovedNeverRun},
		{[]Record{{Type: Decision, Run: "r", Result: Allowed}}, AllowedNeverRun},
		{[]Record{approved, refused}, Refused},
		{[]Record{approved, step}, CutShort},
		{[]Record{approved, step, end("interrupted")}, CutShort},
		{[]Record{approved, step, end("stopped"), refused}, RanAndFailed},
		{[]Record{approved, step, end("incomplete")}, RanInPart},
		{[]Record{approved, step, end("stopped"), approved, step, end("done")}, Ran},
		{[]Record{approved, step, end("done"), {Type: Decision, Run: "r", Command: "undo", Result: Allowed}}, Ran + "; " + AllowedNeverRun},
	} {
		var states []string
		for _, entry := range (&Log{Records: test.records}).Entries() {
			states = append(states, entry.State)
		}
		if got := strings.Join(states, "; "); got != test.want {
			t.Errorf("case %d: got %q, want %q", i, got, test.want)
		}
	}
}
