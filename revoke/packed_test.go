package revoke

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const (
	rotatedLog = "/home/agent/app.log.1.gz"
	machineID  = "00000000000000000000000000000001"
)

func (b *bench) writeGzip(name, text string) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(b.fill(text))) // a Buffer does not fail
	b.Must(w.Close())
	b.Write(name, packed.String())
}

func packedIn(path, packing, member string) scan.Sighting {
	return scan.Sighting{Source: scan.SourceFile, Path: path, Packing: packing, Member: member}
}

// stepsFor plans for made-up sightings of the key to delete.
func (b *bench) stepsFor(sightings ...scan.Sighting) (steps []Step) {
	b.t.Helper()
	p, err := b.newPlanner(Request{})
	b.Must(err)
	p.seen = &sweep{&inventory.Sweep{Result: &scan.Result{}}, &inventory.Report{}}
	var toClear []placeToClear
	for _, s := range sightings {
		toClear = append(toClear, placeToClear{inventory.Sighting{Sighting: s}, &inventory.Row{Status: inventory.Pending, Action: "delete"}})
	}
	b.Must(p.planFiles(b.t.Context(), toClear))
	for _, t := range p.tasks {
		steps = append(steps, t.Step)
	}
	return steps
}

func (b *bench) hasStatus(when string, want inventory.Status) {
	b.t.Helper()
	if got := b.status("KEY_TO_GO"); got != want {
		b.t.Fatalf("%s: the status is %s, want %s", when, got, want)
	}
}

func TestEachPackedCopyHasOneStepByHand(t *testing.T) {
	const repository, journal = "/home/agent/app/.git", "/var/log/journal/" + machineID
	blob := "blob " + strings.Repeat("ab", 20)
	for name, test := range map[string]struct {
		copies     []scan.Sighting
		path, ends string
	}{
		"loose and packed objects": {
			[]scan.Sighting{packedIn(repository+"/objects/ab/cd", "git", blob), packedIn(repository+"/objects/pack/p.pack", "git/gzip", blob+"!x")}, repository, "sh " + repository,
		},
		"a bundle":                       {[]scan.Sighting{packedIn("/srv/a.bundle", "git", blob)}, "/srv/a.bundle", "rm -f -- /srv/a.bundle"},
		"a repository in an archive":     {[]scan.Sighting{packedIn("/srv/a.tgz", "gzip/tar/git", "x!"+blob)}, "/srv/a.tgz", "rm -f -- /srv/a.tgz"},
		"two files of the journal":       {[]scan.Sighting{packedIn(journal+"/system.journal", "journal", ""), packedIn(journal+"/user-1.journal", "journal", "")}, journal, "journalctl --rotate --vacuum-size=1"},
		"a journal's namespace":          {[]scan.Sighting{packedIn(journal+".bots/system.journal", "journal", "")}, journal + ".bots", "--namespace=bots"},
		"another machine's journal":      {[]scan.Sighting{packedIn("/var/log/journal/remote/a.journal", "journal", "")}, "/var/log/journal/remote/a.journal", "rm -f -- /var/log/journal/remote/a.journal"},
		"plain bytes after an archive":   {[]scan.Sighting{packedIn("/srv/a.log", "tar", "a"), packedIn("/srv/a.log", "", "")}, "/srv/a.log", "rm -f -- /srv/a.log"},
		"a member whose name is masked":  {[]scan.Sighting{packedIn("/srv/a.zip", "zip", secret.Redacted)}, "/srv/a.zip", "rm -f -- /srv/a.zip"},
		"a zip file with no extension":   {[]scan.Sighting{packedIn("/srv/a", "zip", "b")}, "/srv/a", "rm -f -- /srv/a"},
		"a file whose name is masked":    {[]scan.Sighting{packedIn("/srv/"+secret.Redacted, "gzip", "")}, "/srv/" + secret.Redacted, "Rename the file or folder, then plan again."},
		"a name that a command may mask": {[]scan.Sighting{packedIn("/srv/https://u:pw@host/a", "gzip", "")}, "/srv/https://u:pw@host/a", "Rename the file or folder, then plan again."},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, deleteKey, map[string]string{repository + "/HEAD": "", "/etc/machine-id": machineID + "\n"})
			steps := b.stepsFor(test.copies...)
			if len(steps) != 1 || steps[0].Action != Manual || steps[0].Path != test.path {
				t.Fatalf("%+v: got %+v, want one step by hand for %s", test.copies, steps, test.path)
			}
			if notes := strings.ReplaceAll(strings.Join(steps[0].Notes, " "), "'", ""); !strings.HasSuffix(notes, test.ends) || !strings.Contains(notes, "settles it too") {
				t.Errorf("%+v: got %q, want the advice to revoke, and %q at the end", test.copies, notes, test.ends)
			}
		})
	}
}

func TestALogInATarFileIsNotOverwritten(t *testing.T) {
	const name = "/home/agent/old.log"
	b := newBench(t, deleteKey, map[string]string{dotenv: "A=1\nGITHUB_TOKEN=<KEY>\n"})
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	b.Must(w.WriteHeader(&tar.Header{Name: "app.log", Size: int64(len(b.key))}))
	_, _ = w.Write([]byte(b.key)) // a Buffer does not fail
	b.Must(w.Close())
	b.Write(name, archive.String())
	before := b.read(name)
	b.apply(b.planned(Request{}, "edit "+dotenv, "manual "+name), Incomplete, "only packed copies are left")
	b.is(name, before)
}

// issuedAndPacked adds a compressed log that has the key.
func issuedAndPacked(t *testing.T, issuer string) (*bench, *issuertest.Server) {
	b, server := issued(t, issuer, "action: delete")
	b.writeGzip(rotatedLog, "using <KEY>\n")
	return b, server
}

func TestRevokingAtTheIssuerSettlesPackedCopies(t *testing.T) {
	b, server := issuedAndPacked(t, "github")
	plan := b.planned(Request{AtIssuer: true}, "edit "+dotenv, "manual "+rotatedLog, "at-issuer ")
	// A log that is rotated meanwhile is no reason to stop.
	b.Must(os.Rename(b.Path(rotatedLog), b.Path("/home/agent/app.log.2.gz")))
	if run := b.apply(plan, Done, ""); server.Live(b.key) || run.Verdict != inventory.Clean || len(run.Remaining) != 1 {
		t.Fatalf("live: %t, got %+v, want a dead key that remains on a clean machine", server.Live(b.key), run)
	}
	b.write(dotenv, "KEY_TO_GO=<KEY>\n")
	b.hasStatus("back in a config", inventory.Reappeared)
	b.write(dotenv, "")
	b.hasStatus("only packed again", inventory.Revoked)
	b.planned(Request{AtIssuer: true})
	b.apply(plan, Done, "")
}

func TestFinalizeSettlesPackedCopies(t *testing.T) {
	b, _ := issuedAndPacked(t, "github")
	plan := b.planned(Request{}, "edit "+dotenv, "manual "+rotatedLog)
	run := b.apply(plan, Incomplete, "only packed copies are left")
	b.hasStatus("before finalize", inventory.Pending)
	if final := b.finalize(run.Run, Done, ""); !run.OnlyPackedLeft || final.Verdict != inventory.Clean {
		t.Errorf("got %+v and then %+v, want only packed copies left, and then a clean machine", run, final)
	}
	b.hasStatus("after finalize", inventory.Revoked)
	b.write(history, "echo <KEY>\n")
	b.hasStatus("back in a history", inventory.Reappeared)
}

func TestAKeyThatWasNeverAcceptedIsNotSettled(t *testing.T) {
	b, server := issuedAndPacked(t, "github")
	server.Kill(b.key)
	b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "manual "+rotatedLog, "at-issuer "), Incomplete, "only packed copies are left")
	b.hasStatus("refused at first sight", inventory.Pending)
}

func TestAKeyThatIsRevokedByHandIsSettledByTheNextAttempt(t *testing.T) {
	b, server := issuedAndPacked(t, "openai")
	plan := b.planned(Request{AtIssuer: true}, "edit "+dotenv, "manual "+rotatedLog, "at-issuer ")
	run := b.apply(plan, Incomplete, "only packed copies are left")
	server.Kill(b.key)
	b.apply(plan, Done, "")
	// An unclear answer does not take back what has been proved.
	server.SetFaults(issuertest.Faults{Down: true})
	b.finalize(run.Run, Done, "")
	b.hasStatus("after an unclear answer", inventory.Revoked)
}

func TestAPlainCopyStillHoldsUpTheRevocation(t *testing.T) {
	const others = "/home/deploy/.env"
	b, server := issuedAndPacked(t, "github")
	b.write(others, "TOKEN=<KEY>\n")
	run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "manual "+rotatedLog, "manual "+others, "at-issuer "), Incomplete, "no key was revoked")
	if !server.Live(b.key) || run.OnlyPackedLeft {
		t.Errorf("live: %t, got %+v, want a live key", server.Live(b.key), run)
	}
}

// Field case: cognee 4910.
func TestAContainersLogIsOverwrittenInPlace(t *testing.T) {
	id := strings.Repeat("0123abcd", 8)
	for name, test := range map[string]struct{ path, line string }{
		"Docker":                  {"/var/lib/docker/containers/" + id + "/" + id + "-json.log", `{"log":"cloning with <KEY>\n","stream":"stdout"}` + "\n"},
		"Docker, rotated":         {"/var/lib/docker/containers/" + id + "/" + id + "-json.log.1", `{"log":"GITHUB_TOKEN=<KEY>\n","stream":"stdout"}` + "\n"},
		"Kubernetes":              {"/var/log/pods/ns_bot_1/bot/0.log", "2027-01-01T00:00:00Z stdout F cloning with <KEY>\n"},
		"Kubernetes, with a date": {"/var/log/pods/ns_bot_1/bot/0.log.20270101-000000", "2027-01-01T00:00:00Z stdout F cloning with <KEY>\n"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, deleteKey, map[string]string{dotenv: "A=1\nGITHUB_TOKEN=<KEY>\n", test.path: test.line})
			// The engine goes on writing to the file that it has open.
			log, err := os.OpenFile(b.Path(test.path), os.O_WRONLY|os.O_APPEND, 0)
			b.Must(err)
			defer log.Close()
			plan := b.planned(Request{}, "edit "+dotenv, "blank "+test.path)
			b.apply(plan, Done, "")
			_, err = log.WriteString("next\n")
			b.Must(err)
			b.is(test.path, strings.ReplaceAll(test.line, "<KEY>", strings.Repeat("x", len(b.key)))+"next\n")
		})
	}
}
