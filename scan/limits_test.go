package scan

import (
	"cmp"
	"compress/zlib"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/scan/internal/agents"
)

func inLayers(text string, layers int) string {
	for range layers {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return text
}

func inEscapes(text string) string {
	var escaped strings.Builder
	for _, char := range text {
		fmt.Fprintf(&escaped, `\u%04x`, char)
	}
	return escaped.String()
}

func inStrings(document string, layers int) string {
	for range layers {
		document = fmt.Sprintf(`{"a": %q}`, document)
	}
	return document
}

func privateKeyOf(size int) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PGP PRIVATE KEY BLOCK", Bytes: mint.Bytes(size * 3 / 4)}))
}

func jwtOf(size int) string {
	parts := strings.Split(mint.JWT(), ".")
	parts[1] += mint.Opaque(size)
	return strings.Join(parts, ".")
}

// deflated pads the stream, so that it inflates by no more than ratio.
func deflated(text string, ratio int) string {
	var packed strings.Builder
	w := zlib.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a Builder does not fail
	_ = w.Close()
	return inLayers(packed.String()+strings.Repeat("\xff", max(len(text)/ratio-packed.Len(), 0)), 1) + " "
}

func TestPastALimitThereIsANamedGap(t *testing.T) {
	var sources strings.Builder
	for i := range limits.Pointers + 1 {
		fmt.Fprintf(&sources, "source /data/%d\n", i)
	}
	deep := strings.Repeat("[", limits.Nesting+5) + "1" + strings.Repeat("]", limits.Nesting+5)
	const ratio = limits.Inflation - 2
	nearChunkEdge := strings.Repeat("\n", extract.ChunkSize)
	for _, c := range []struct{ name, content, reason string }{
		{"flood", fakeTokens(limits.Values+1, ""), "different values"},
		{strings.Repeat("d/", limits.FolderDepth+1) + "x", "text", "folders deep"},
		{"a.json", deep, "levels deep"},
		{"a.yaml", "a: " + deep, "levels deep"},
		{"b.yaml", "a: " + strings.Repeat("[", 20_000), "levels deep"},
		{"a.toml", "a = " + deep, "levels deep"},
		{"b.toml", "a = " + strings.Repeat("[", 20_000), "levels deep"},
		{"c.toml", strings.Repeat("a.", limits.Nesting) + "a = 1", "levels deep"},
		{"a.hcl", strings.Repeat("a {\n", limits.Nesting+1), "levels deep"},
		{"a.plist", "<plist>" + strings.Repeat("<array>", limits.Nesting+5), "levels deep"},
		{"a.sh", strings.Repeat("$(", 20_000), "levels deep"},
		{"long.sh", strings.Repeat("$(", limits.ShellLine), "levels deep"},
		{"b.sh", strings.Repeat("a|", 20_000) + "a", "levels deep"},
		{".env", strings.Repeat("\n", limits.ParseSize) + "DB_PASSWORD=hunter", "too large"},
		{".env.local", "A=1\n" + strings.Repeat("a ", limits.ParsedValues), "too large"},
		{"data.yaml", "a: [" + strings.Repeat("a,", limits.ParsedValues) + "]", "too large"},
		{".zshrc", strings.Repeat("\n", limits.TreeSize) + "source /data/vars", "too large"},
		{"long.env", "export A=" + strings.Repeat("a", limits.ShellLine) + " B=1", "too large"},
		{"long.fish", "echo " + strings.Repeat("a", limits.ShellLine) + ";source /data/vars", "too large"},
		{".bash_profile", strings.Repeat("#\n", 2*limits.CommentsInARow), "levels deep"},
		{"settings.yaml", "a: &a " + strings.Repeat("a", limits.ValueSize) + "\n" + strings.Repeat("b: *a\n", limits.Aliased/limits.ValueSize+1), "too large"},
		{".bashrc", sources.String(), "other paths"},
		{".profile", "source ~/" + strings.Repeat("{a,a}", 40), "pattern"},
		{"layers.txt", inLayers(mint.GitHub(), limits.Encodings+1), "encoded"},
		{"long/.env", "KEYSTORE_SECRET=" + mint.Opaque(limits.ValueSize+1), "under a secret's name"},
		{"long/config.json", `{"token": "` + mint.Opaque(limits.ValueSize+1) + `"}`, "under a secret's name"},
		{"long/config.yaml", "a: &a " + mint.Opaque(limits.ValueSize+1) + "\napi_token: *a", "under a secret's name"},
		{"long/api_token", mint.Opaque(limits.ValueSize + 1), "under a secret's name"},
		{"long/key.asc", privateKeyOf(limits.KeySize), "a key of more than"},
		{"long/token.txt", jwtOf(limits.KeySize), "a key of more than"},
		{"long/across.asc", nearChunkEdge[limits.Overlap:] + privateKeyOf(4*limits.Overlap), "a key of more than"},
		{"long/across.txt", nearChunkEdge[limits.Overlap:] + jwtOf(4*limits.Overlap), "a key of more than"},
		{"long/layers.txt", nearChunkEdge + inLayers(privateKeyOf(12<<10), 6), "a key of more than"},
		{"long/escapes.txt", nearChunkEdge + inEscapes(jwtOf(12<<10)), "a key of more than"},
		{"no-payload.sh", strings.Repeat("\n", limits.TreeSize) + "redis-cli -a hunter", "too large"},
		{".kshrc", strings.Repeat("\n", limits.TreeSize) + "\x00\nredis-cli -a hunter", "too large"},
		{"nested.json", inStrings(`{"password": "hunter"}`, limits.NestedDocuments+1), "within a value"},
		{"within.json", inStrings(strings.Replace(deep, "1", `{"password": "hunter"}`, 1), 1), "within a value"},
		{"large.plist", "bplist00" + strings.Repeat("\x00", limits.TreeSize), "too large"},
		{"direnv/.env", "DIRENV_DIFF=" + strings.NewReplacer("+", "-", "/", "_").Replace(deflated(strings.Repeat("some text ", 100_000), 1000)), "encoded"},
		{"dense.txt", deflated(strings.Repeat("some text ", 100_000), 1000), "encoded"},
		{"across.txt", nearChunkEdge + deflated(mint.Hex(200_000), 1000), "encoded"},
		{"bomb.txt", deflated(strings.Repeat(deflated(strings.Repeat("some text ", 1000), ratio), 100), ratio), "encoded"},
	} {
		h := fixture.New(t)
		h.Write("/root/"+c.name, c.content)
		key := h.Plant("/srv/.env", "A=<GH>")[0]
		result := sweepHost(t, h)
		result.at(key, "/srv/.env")
		if !slices.ContainsFunc(result.Gaps, func(g Gap) bool { return strings.HasPrefix(g.Path, "/root") && strings.Contains(g.Reason, c.reason) }) {
			t.Errorf("%.20s: want a gap for %q, got %+v", c.name, c.reason, result.Gaps)
		}
	}
}

func TestWithinTheLimitsAllIsFound(t *testing.T) {
	h := fixture.New(t)
	encoded, underLongName := mint.GitHub(), mint.Password()
	h.Write("/tmp/layers.txt", inLayers(encoded, limits.Encodings))
	h.Write("/tmp/a.json", `{"`+strings.Repeat("a ", 50_000)+`": {"db": {"password": "`+underLongName+`"}}}`)
	h.Write("/tmp/picture.txt", deflated(strings.Repeat("\x00", 100_000), 1000))
	h.Write("/root/.bashrc", strings.Repeat("source /data/vars\n", limits.Pointers+1)+"source /data/last\n")
	h.Write("/root/.profile", strings.Repeat("# a comment\n", 5000))
	pointedAt := h.Plant("/data/last", "A=<GH>")[0]
	result := sweepHost(t, h)
	result.only(encoded, underLongName, pointedAt)
	result.noGaps()
	if field := result.at(underLongName, "/tmp/a.json").Field; field != "(long name).db.password" {
		t.Errorf("the field is %.100q", field)
	}
}

func TestALongNameIsJudgedByItsEnd(t *testing.T) {
	for _, steps := range []int{20, 2000} {
		start := strings.Repeat("service.", steps)
		result := checkPlantings(t, []planting{
			{"/srv/a.json", `{"` + start + `secrets": {"stripe": "<OPAQUE>"}, "` + start + `password.file": "hunter", "` + strings.Repeat("type a ", steps) + `password": "hunter"}`},
		})
		h := fixture.New(t)
		h.Write("/srv/a.properties", start+"password=hunter\n")
		sweepHost(t, h).only("hunter")
		result.noGaps()
	}
}

func TestAliasesOfALongTextCrowdOutNoKey(t *testing.T) {
	h := fixture.New(t)
	key := mint.Opaque(2 * limits.ShortAlias)
	h.Write("/srv/a.yaml", "ca: &ca "+mint.Opaque(200<<10)+"\nt: &t "+key+"\nlist:\n"+strings.Repeat("- *ca\n", 25)+"api_token: *t\n")
	sweepHost(t, h).only(key)
}

func TestWhatIsLongAndLosesNoKeyIsNoGap(t *testing.T) {
	h := fixture.New(t)
	within, longest := mint.GitHub(), privateKeyOf(limits.KeySize-1000)
	header, _, _ := strings.Cut(longest, "\n")
	prose := strings.Repeat("and so the text goes on\n", 5000)
	h.Write("/srv/.env", "BUNDLE_SECRET="+inLayers(prose+within, 1)+"\nLOGO="+mint.Opaque(limits.KeySize)+"\nNOTE_TOKEN='"+prose+"'")
	h.Write("/srv/manual.txt", header+"\n"+prose)
	h.Write("/srv/scrap.txt", longest[:1000])
	h.Write("/srv/across.txt", strings.Repeat("\n", extract.ChunkSize+limits.Overlap-100)+longest+prose)
	result := sweepHost(t, h)
	if result.noGaps(); len(result.Keys) != 2 {
		t.Errorf("%d keys, want the token and the private key", len(result.Keys))
	}
	result.at(within, "/srv/.env")
}

func TestALargeOrdinaryFileIsNoGap(t *testing.T) {
	lines := func(line string, size int) string { return strings.Repeat(line+"\n", size/len(line)) }
	prose := strings.Repeat("and so on ", 100)
	for name, test := range map[string]struct{ file, start, end, want string }{
		"JSON":                     {"a.json", "[" + lines(`{"a": "`+prose+`"},`, limits.ParseSize), `{"password": "hunter"}]`, "hunter"},
		"JSON that is cut off":     {"a.json", "[" + strings.Repeat("1,", limits.LooseLine), `@:, {"password": "hunter"}, "cu`, "hunter"},
		"YAML with a far anchor":   {"a.yaml", "a: &a hunter\nb:\n" + lines("- "+prose, 1<<20), "password: *a", "hunter"},
		"TOML":                     {"a.toml", lines("[[a]]\nb = '"+prose+"'", 6<<20), "password = 'hunter'", "hunter"},
		"an installer":             {"a.sh", "redis-cli -a hunter\n" + lines("# "+prose, 9000), strings.Repeat("\x00a", limits.TreeSize), "hunter"},
		"a larger installer":       {"a.sh", "redis-cli -a hunter\n" + lines("# "+prose, 9000), strings.Repeat("\x00a", limits.ParseSize), "hunter"},
		"a log that starts as INI": {"out", "port=1\n" + lines(prose, limits.ParseSize), mint.GitHub(), ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := fixture.New(t)
			h.Write("/srv/"+test.file, test.start+test.end)
			result := sweepHost(t, h)
			result.only(cmp.Or(test.want, test.end))
			result.noGaps()
		})
	}
}

func TestASourcedScriptThatIsTooLargeToParseIsAGap(t *testing.T) {
	h := fixture.New(t)
	h.Write("/root/.bashrc", "source /srv/vars.sh\n")
	h.Write("/srv/vars.sh", strings.Repeat("\n", limits.TreeSize)+"DB_PASSWORD=hunter")
	if gaps := sweepHost(t, h).Gaps; !slices.ContainsFunc(gaps, func(g Gap) bool {
		return g.Path == "/srv/vars.sh" && strings.HasPrefix(g.Reason, "too large")
	}) {
		t.Errorf("got %+v", gaps)
	}
}

func TestAPathThatTheKernelWouldRefuseIsAGap(t *testing.T) {
	h := fixture.New(t)
	root, err := os.OpenRoot(h.Root)
	h.Must(err)
	defer func() { h.Must(root.Close()) }()
	h.Must(root.MkdirAll("tmp"+strings.Repeat("/"+strings.Repeat("n", 200), limits.PathSize/200+1), 0o755))
	if gaps := sweepHost(t, h).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Reason, "a path of more than") {
		t.Errorf("%d gaps", len(gaps))
	}
}

func TestAPatternThatMultipliesThroughLinksIsAGap(t *testing.T) {
	h := fixture.New(t)
	for i := range 300 {
		h.Link(fmt.Sprint("/data/", i), ".")
	}
	h.Write("/root/.bashrc", "source /data"+strings.Repeat("/*", 12))
	if gaps := sweepHost(t, h).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Reason, "pattern") {
		t.Errorf("gaps: %+v", gaps)
	}
}

func TestOwnersAreListedWithinABudget(t *testing.T) {
	tally, shared := newTally(), fileKey{path: "/opt/app"}
	for i := range 1000 {
		tally.claim(shared, claim{unit: fmt.Sprint(i, ".service")})
	}
	if _, units := tally.ownersOf(fileKey{path: "/opt/app/.env"}, 100); len(units) != 1000 || len(tally.gaps) > 0 {
		t.Errorf("%d units, and the gaps %v", len(units), tally.gaps)
	}
	if _, units := tally.ownersOf(fileKey{path: "/opt/app/flood"}, limits.OwnersInSweep); len(units) != limits.Owners || len(tally.gaps) != 1 {
		t.Errorf("%d units, and the gaps %v", len(units), tally.gaps)
	}
}

func TestOnlyTheOutermostFoldersAreListed(t *testing.T) {
	folders := map[string]bool{"/a": true, "/a-b": true, "/a/c/d": true, "/e/f": true}
	if got := outermost(folders); !slices.Equal(got, []string{"/a", "/a-b", "/e/f"}) {
		t.Errorf("got %q", got)
	}
	if folders["/"] = true; !slices.Equal(outermost(folders), []string{"/"}) {
		t.Errorf("got %q", outermost(folders))
	}
}

func TestAnAgentsProcessesAreItsOwnAtAnyDepth(t *testing.T) {
	const top, generations = 2, 100
	table := &procs.Table{ByPID: map[int]*procs.Process{}}
	for pid := 1; pid < top+generations; pid++ {
		table.ByPID[pid] = &procs.Process{PID: pid, Parent: pid - 1}
	}
	ofRoot := &subject{seen: []agents.Agent{{PIDs: []int{top}}}}
	if own := ofRoot.processes(table); len(own) != generations {
		t.Errorf("%d processes", len(own))
	}
}

func TestAQuotedValueOfAnyLengthIsRead(t *testing.T) {
	h := fixture.New(t)
	const password = "plain-words"
	h.Write("/root/.env", "SETTINGS='{\n"+strings.Repeat(`"a": 1,`+"\n", limits.ShellLine/4)+`"db": {"password":"`+password+`"}}'`)
	result := sweepHost(t, h)
	result.noGaps()
	if field := result.at(password, "/root/.env").Field; field != "SETTINGS.db.password" {
		t.Errorf("the field is %q", field)
	}
}

func TestALongValueIsKnownByTheNameOfItsAlias(t *testing.T) {
	h := fixture.New(t)
	value := mint.Hex(2 * limits.ShortAlias)
	h.Write("/root/config.yaml", "shared: &a "+value+"\npassword: *a\n")
	result := sweepHost(t, h)
	result.only(value)
	result.noGaps()
}

// A store in which nothing is found is opened or stands in for a key, which must not lose the gap.
func TestAStoreThatResemblesManyKeysIsAGap(t *testing.T) {
	const keyring = "/home/agent/.local/share/keyrings/login.keyring"
	h, pattern := fixture.New(t), mint.Opaque(16)
	var keys strings.Builder
	for i := range 100 {
		fmt.Fprintf(&keys, "K%d_TOKEN=%s%s\n", i, mint.Opaque(40), strings.Repeat(pattern, 500)[i:])
	}
	h.Write("/home/agent/.env", keys.String())
	h.Write(keyring, "[1]\nx="+strings.Repeat(pattern, 60_000)+"\n")
	gaps := sweepHost(t, h).Gaps
	if !slices.ContainsFunc(gaps, func(g Gap) bool { return g.Path == keyring && strings.Contains(g.Reason, "resembles") }) {
		t.Errorf("the gaps are %v", gaps)
	}
}
