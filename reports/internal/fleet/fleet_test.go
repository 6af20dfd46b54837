package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

var now = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

func row(status inventory.Status) inventory.Row {
	r := inventory.Row{Name: "K", Fingerprint: "of-K", Status: status}
	if !slices.Contains([]inventory.Status{inventory.Gone, inventory.Unseen, inventory.Missing}, status) {
		r.Count, r.Sightings = 1, []inventory.Sighting{{Sighting: scan.Sighting{Source: scan.SourceFile, Path: "/srv/.env"}}}
	}
	return r
}

func report(host string, age time.Duration, rows ...inventory.Row) *inventory.Report {
	r := &inventory.Report{
		Schema: inventory.Schema, Host: host, Verdict: inventory.Clean, Started: now.Add(-age), KeyID: "shared", Inventory: "inventory.yaml",
		Keys: list(rows), Gaps: []scan.Gap{}, Coverage: scan.Coverage{Whole: true, Memory: true, Folders: []string{"/srv"}},
	}
	if slices.ContainsFunc(rows, func(r inventory.Row) bool { return r.Status.IsFinding() }) {
		r.Verdict = inventory.Findings
	}
	return r
}

func with(r *inventory.Report, edit func(*inventory.Report)) *inventory.Report {
	edit(r)
	return r
}

func merge(want Expectations, reports ...*inventory.Report) *Fleet {
	saved := &Saved{}
	for i, r := range reports {
		saved.hosts = append(saved.hosts, newHost(r, fmt.Sprint(i)))
	}
	want.Now = now
	return Merge(saved, want)
}

func TestWhichReportsSpeakForAMachine(t *testing.T) {
	dirty := func(age time.Duration) *inventory.Report { return report("a", age, row(inventory.Pending)) }
	newer := func(edit func(*inventory.Report)) []*inventory.Report {
		return []*inventory.Report{dirty(time.Hour), with(report("a", 0), edit)}
	}
	const both = "findings: a (0) findings current, a (1) clean current"
	day := Expectations{MaxAge: 24 * time.Hour}
	for name, test := range map[string]struct {
		want    Expectations
		reports []*inventory.Report
		result  string
	}{
		"a later report":       {Expectations{}, newer(func(*inventory.Report) {}), "clean: a clean current"},
		"the same twice":       {Expectations{}, []*inventory.Report{dirty(0), dirty(0)}, "findings: a findings current"},
		"later, of paths":      {Expectations{}, newer(func(r *inventory.Report) { r.Coverage.Whole = false }), both},
		"later, no memory":     {Expectations{}, newer(func(r *inventory.Report) { r.Coverage.Memory = false }), both},
		"later, of one agent":  {Expectations{}, newer(func(r *inventory.Report) { r.Agent = "bot" }), both},
		"later, another root":  {Expectations{}, newer(func(r *inventory.Report) { r.Coverage.Root = "/mnt" }), both},
		"later, another key":   {Expectations{}, newer(func(r *inventory.Report) { r.KeyID = "other" }), both},
		"from the future":      {Expectations{}, newer(func(r *inventory.Report) { r.Started = now.Add(time.Hour) }), both},
		"later, with a gap":    {Expectations{}, newer(func(r *inventory.Report) { r.Gaps = []scan.Gap{{}} }), "findings: a (0) findings current, a (1) incomplete current"},
		"later, no inventory":  {Expectations{}, newer(func(r *inventory.Report) { r.Inventory = "" }), both},
		"later, other folders": {Expectations{}, newer(func(r *inventory.Report) { r.Coverage.Folders = []string{"/etc"} }), both},
		"later, with a gap and a decoy": {Expectations{}, newer(func(r *inventory.Report) {
			r.Gaps, r.Keys = []scan.Gap{{}}, []inventory.Row{{Name: "OTHER", Status: inventory.Missing}}
		}), "findings: a (0) findings current, a (1) findings current"},
		"later, with a gap and the key": {Expectations{}, []*inventory.Report{dirty(time.Hour), with(dirty(0), func(r *inventory.Report) { r.Gaps = []scan.Gap{{}} })}, "findings: a findings current"},
		"later, not probed": {Expectations{}, []*inventory.Report{
			with(report("a", time.Hour), func(r *inventory.Report) { r.Probes = []inventory.Probe{{Result: inventory.Fail}} }), report("a", 0),
		}, both},
		"later, rights not asked": {Expectations{}, []*inventory.Report{
			report("a", time.Hour, row(inventory.Excessive)),
			with(report("a", 0, row(inventory.Expected)), func(r *inventory.Report) { r.Keys[0].Rights = &inventory.Rights{Verdict: inventory.RightsUnverified} }),
		}, both},
		"edited to clean":     {Expectations{}, []*inventory.Report{with(dirty(0), func(r *inventory.Report) { r.Verdict = inventory.Clean })}, "findings: a findings current"},
		"just in time":        {day, []*inventory.Report{report("a", 24*time.Hour)}, "clean: a clean current"},
		"stale":               {day, []*inventory.Report{report("a", 25*time.Hour)}, "incomplete: a incomplete stale"},
		"stale with findings": {day, []*inventory.Report{dirty(25 * time.Hour)}, "findings: a findings stale"},
		"dated ahead":         {day, []*inventory.Report{report("a", -time.Hour)}, "incomplete: a incomplete stale"},
		"listed in any case":  {Expectations{Hosts: []string{"A.Corp.", "a.corp"}}, []*inventory.Report{report("a.corp", 0)}, "clean: a.corp clean current"},
		"a short name":        {Expectations{Hosts: []string{"a"}}, []*inventory.Report{report("a.corp", 0)}, "incomplete: a incomplete missing, a.corp clean current"},
	} {
		f := merge(test.want, test.reports...)
		var hosts []string
		for _, h := range f.Hosts {
			hosts = append(hosts, fmt.Sprint(h.Name, " ", h.Verdict, " ", h.State))
		}
		if got := string(f.Verdict) + ": " + strings.Join(hosts, ", "); got != test.result {
			t.Errorf("%s: %s, want %s", name, got, test.result)
		}
	}
}

func TestAValueIsOneRowOnlyUnderOneFingerprintKey(t *testing.T) {
	f := merge(Expectations{}, report("a", 0, row(inventory.Expected)), report("b", 0, row(inventory.Misplaced)), report("c", 0, row(inventory.Missing)),
		with(report("d", 0, row(inventory.Expected)), func(r *inventory.Report) { r.KeyID = "other" }))
	var got []string
	for _, key := range f.Keys {
		got = append(got, fmt.Sprint(key.KeyID, " ", key.Status, " ", key.Hosts()))
	}
	if want := []string{"shared misplaced [a b]", "other expected [d]"}; !slices.Equal(got, want) || !slices.Equal(f.KeyIDs, []string{"shared", "other"}) {
		t.Errorf("%q under %q", got, f.KeyIDs)
	}
}

func saveAs(t *testing.T, data []byte) []string {
	name := filepath.Join(t.TempDir(), "saved.json")
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{name}
}

func TestAReportAsPeopleSaveIt(t *testing.T) {
	clean, _ := json.MarshalIndent(report("a", 0, row(inventory.Pending)), "", " ")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
	edited := func(old, text string) []byte { return bytes.ReplaceAll(clean, []byte(old), []byte(text)) }
	for name, test := range map[string]struct {
		data   []byte
		damage string
	}{
		"CRLF and a BOM":  {append([]byte("\ufeff\r\n"), edited("\n", "\r\n")...), ""},
		"UTF-16":          {wide, ""},
		"empty":           {nil, "empty"},
		"cut":             {clean[:len(clean)/2], "cut short"},
		"two in a file":   {slices.Concat(clean, clean), "not one JSON document"},
		"another's":       {[]byte(`{"token": "x"}`), "no report"},
		"a later release": {edited("report/1", "report/2"), "newer keysweep"},
		"no keys":         {edited(`"keys"`, `"lost"`), `lacks its "keys"`},
		"no gaps":         {edited(`"gaps"`, `"lost"`), `"gaps" is missing`},
		"no key id":       {edited(`"key_id"`, `"lost"`), `"key_id" is missing`},
		"another verdict": {edited(`"findings"`, `"fine"`), `"verdict" is missing or not valid`},
		"another date":    {edited("2026-12-25T12:00:00Z", "25.12.2026"), "date"},
	} {
		saved, err := Load(saveAs(t, test.data))
		if err != nil {
			t.Fatal(err)
		}
		f := Merge(saved, Expectations{})
		if test.damage == "" && (len(f.Keys) != 1 || len(f.Damaged) > 0) ||
			test.damage != "" && (f.Verdict != inventory.Incomplete || len(f.Damaged) != 1 || !strings.Contains(f.Damaged[0].Reason, test.damage)) {
			t.Errorf("%s: %s, %d keys, %v", name, f.Verdict, len(f.Keys), f.Damaged)
		}
	}
}

func TestAMergedReportAddsNothingToItsOwnFiles(t *testing.T) {
	own, shared := row(inventory.Pending), row(inventory.Pending)
	own.Fingerprint = "own"
	dir := t.TempDir()
	save := func(name string, data []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	read := func(path string) []byte {
		var out bytes.Buffer
		saved, err := Load([]string{path})
		if err != nil || Merge(saved, Expectations{Now: now}).WriteJSON(&out) != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	for i, r := range []*inventory.Report{report("a", 0, own, shared), report("b", 0, shared), report("b", time.Hour, shared), nil} {
		data, _ := json.Marshal(r)
		save(fmt.Sprint(i, ".json"), data)
	}
	want := read(dir)
	save("merged.json", want)
	for _, path := range []string{dir, filepath.Join(dir, "merged.json")} {
		if got := read(path); !bytes.Equal(got, want) {
			t.Errorf("%s:\n%s\nwant\n%s", path, got, want)
		}
	}
}

func TestAFolderWithNoReportIsNamed(t *testing.T) {
	data, _ := json.Marshal(report("a", 0))
	empty := t.TempDir()
	saved, err := Load(append(saveAs(t, data), empty))
	if err != nil {
		t.Fatal(err)
	}
	if f := Merge(saved, Expectations{}); f.Verdict != inventory.Incomplete || len(f.Damaged) != 1 || f.Damaged[0].File != empty {
		t.Errorf("%s, %v", f.Verdict, f.Damaged)
	}
}

func TestTheListOfHostsAsPeopleSaveIt(t *testing.T) {
	if names, err := ReadHostList(saveAs(t, []byte("\ufeffa.corp\r\n\r\n# spare\r\n  B  # new\rc"))[0]); err != nil || !slices.Equal(names, []string{"a.corp", "B", "c"}) {
		t.Errorf("%q, %v", names, err)
	}
	for text, want := range map[string]string{"a\nb, c\n": "line 2", "[agents]\na\n": "line 1", "# none\n": "names no host"} {
		if _, err := ReadHostList(saveAs(t, []byte(text))[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	one, _ := json.Marshal(report("a", 0, row(inventory.Pending)))
	var merged bytes.Buffer
	if err := merge(Expectations{Hosts: []string{"a", "b"}}, report("a", 0, row(inventory.Pending))).WriteJSON(&merged); err != nil {
		f.Fatal(err)
	}
	f.Add(one)
	f.Add(merged.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		saved, err := decode(data, "file")
		if err != nil {
			return
		}
		merged := Merge(saved, Expectations{Now: now})
		if merged.Verdict == inventory.Clean && slices.ContainsFunc(merged.Keys, func(k *Key) bool { return k.Status.IsFinding() }) {
			t.Error("clean, with a finding")
		}
	})
}

func TestAKeysService(t *testing.T) {
	for want, r := range map[string]inventory.Row{
		"github": {Kind: "github-pat", Name: "CI_TOKEN"}, "datadog": {Kind: "secret", Name: "DD_API_KEY"}, "redash": {Kind: "secret", Name: "PROD_REDASH_KEY"},
		"ssh":        {Kind: "private-key", Name: "id_rsa", Sightings: []inventory.Sighting{{Sighting: scan.Sighting{Source: scan.SourceLogin, Tool: "SSH"}}}},
		OtherService: {Kind: "password", Name: "API_TOKEN"},
	} {
		if got := Service(&r); got != want {
			t.Errorf("%s is for %s, want %s", r.Name, got, want)
		}
	}
}
