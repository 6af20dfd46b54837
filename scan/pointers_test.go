package scan

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestPointersLeadOutOfTheUsualPlaces(t *testing.T) {
	result := checkPlantings(t, []planting{
		{"/etc/systemd/system/bot.service", "[Service]\nUser=agent\nEnvironmentFile=-/data/unit/*.vars\nEnvironment=CODEX_HOME=/data/codex\n" +
			"LoadCredential=db:/data/db\nWorkingDirectory=/data/app\nExecStart=/data/bin/start --config /data/app.cfg\nStandardOutput=append:/var/log/bot.log\n"},
		{"/data/unit/a.vars", "a_password=<PASSWORD>"},
		{"/data/codex/auth.json", `{"agent_identity": "<OPAQUE>"}`},
		{"/data/db", "<OPAQUE>\n"},
		{"/data/app/config/prod/app.yaml", "token: <OPAQUE>"},
		{"/data/bin/start", "#!/bin/sh\nDIR=/data/more\n. \"$DIR/first\"\nsource \"$(dirname \"$0\")/beside\"\n"},
		{"/data/more/first", "A_TOKEN=<SHORT>\n. /data/more/first\n. /data/more/second"},
		{"/data/more/second", "B_TOKEN=<SHORT>"},
		{"/data/bin/beside", "C_TOKEN=<SHORT>"},
		{"/data/app.cfg", "password = <PASSWORD>"},
		{"/var/log/bot.log", "<GH>"},
		{".bashrc", "[ -f /data/rc ] && source /data/rc\nexport KUBECONFIG=/data/k1:/data/k2 DB_PASSWORD_FILE=/data/pw\n"},
		{"/data/rc", "export D_TOKEN=<SHORT>"},
		{"/data/k1", "users: [{user: {token: <SHORT>}}]"},
		{"/data/k2", "users: [{user: {token: <SHORT>}}]"},
		{"/data/pw", "<PASSWORD>\n"},
		{"/etc/cron.d/job", "0 9 * * * deploy . /data/cron-vars && cd /data/job && ./run\n"},
		{"/data/cron-vars", "E_TOKEN=<SHORT>"},
		{"/data/job/.env", "F_TOKEN=<SHORT>"},
		{"app/compose.yaml", "services:\n  a:\n    env_file: [/data/compose-vars]\nsecrets:\n  upstream: {file: ../../../data/upstream}\n"},
		{"/data/compose-vars", "G_TOKEN=<SHORT>"},
		{"/data/upstream", "<OPAQUE>"},
		{"/etc/vault.d/agent.hcl", "auto_auth {\n sink \"file\" {\n  config = { path = \"/ram/sink\" }\n }\n method { config = { secret_id_file_path = \"/ram/id\" } }\n}"},
		{"/ram/sink", "<UUID>"},
		{"/ram/id", "<UUID>"},
		{".gitconfig", "[include]\npath = /data/git\n[credential]\nhelper = store --file /data/git-store\n"},
		{"/data/git", "[github]\ntoken = <HEX>"},
		{"/data/git-store", "https://me:<SHORT>@h"},
		{"/etc/docker/daemon.json", `{"data-root": "/data/docker"}`},
		{"/data/docker/containers/1a/config.v2.json", `{"Config": {"Env": ["H_TOKEN=<SHORT>"]}}`},
		{".profile", "export $(grep -v '^#' /data/grepped | xargs)\nI_TOKEN=$(cat /data/catted)\nfor f in /data/d/*.sh; do . $f; done\ncd /data/j && . ./lib/vars\n"},
		{"/data/grepped", "J_TOKEN=<SHORT>"},
		{"/data/catted", "<UUID>"},
		{"/data/d/a.sh", "K_TOKEN=<SHORT>"},
		{"/data/j/lib/vars", "L_TOKEN=<SHORT>"},
		{".mcp.json", `{"mcpServers": {"a": {"command": "/data/m/run.sh"}}}`},
		{"/data/m/run.sh", "M_TOKEN=<SHORT> exec a"},
		{"/data/m/.env", "N_TOKEN=<SHORT>"},
		{"/data/app/src/settings.py", "T = '<GH>'"},
		{"/data/unrelated", "<GH|decoy>"},
		{"/data/app/node_modules/a/.env", "X=<GH|decoy>"},
	}, likely)
	for _, key := range result.Keys {
		seen := key.Sightings[0]
		if seen.Path == "/data/more/second" && (!slices.Equal(seen.ForUsers, []string{"agent"}) || !slices.Equal(seen.ForUnits, []string{"bot.service"})) {
			t.Errorf("a file three pointers from a unit serves %v and %v", seen.ForUsers, seen.ForUnits)
		}
		if seen.Path == "/data/cron-vars" && !slices.Equal(seen.ForUsers, []string{"deploy"}) {
			t.Errorf("a cron job's file serves %v", seen.ForUsers)
		}
	}
}

func TestALinkedFileIsReportedAtItsOwnPathAndReadByTheLinksName(t *testing.T) {
	h := fixture.New(t)
	netrc, inFolder := h.Plant("/data/blob", "machine h password <PASSWORD>"), h.Plant("/data/dotfiles/token", "<OPAQUE>")
	h.Link("/home/agent/.netrc", "/data/blob")
	h.Link("/home/agent/dotfiles", "../../data/dotfiles")
	h.Link("/home/agent/everything", "/")
	h.Plant("/var/elsewhere", "<GH>")
	result := sweepHost(t, h, likely)
	result.only(netrc[0], inFolder[0])
	seen := result.at(netrc[0], "/data/blob")
	if !slices.Equal(seen.Aliases, []string{"/home/agent/.netrc"}) || !slices.Equal(seen.ForUsers, []string{"agent"}) || seen.Source != SourceLogin {
		t.Errorf("got %+v", seen)
	}
}

func TestAReaderIsANameAnIDOrAUnit(t *testing.T) {
	h := fixture.New(t)
	h.Write("/etc/systemd/system/bot.service", "[Service]\nUser=deploy\n")
	key := h.Plant("/etc/environment", "X=<GH>")[0]
	for _, name := range []string{h.Root, h.Path("/etc"), h.Path("/etc/environment")} {
		h.Must(os.Chmod(name, 0o755))
	}
	result := sweepHost(t, h, func(o *Options) { declared.GuideOf(o).Readers = []string{"70001", "bot.service", "agnet"} })
	if !maps.Equal(result.Readers, map[string]string{"70001": "agent", "bot.service": "deploy"}) ||
		!slices.Equal(result.at(key, "/etc/environment").ReadableBy, []string{"agent", "agnet", "deploy"}) {
		t.Errorf("got %v and %+v", result.Readers, result.Keys)
	}
}

func TestNoPathLeadsOutOfTheRoot(t *testing.T) {
	h, outside := fixture.New(t), fixture.New(t)
	outside.Plant("/.env", "X=<GH>")
	h.Link("/home/agent/absolute", outside.Root)
	h.Link("/home/agent/relative", "../../../../../../../.."+outside.Root)
	h.Link("/proc", outside.Root)
	h.Write("/home/agent/.bashrc", ". "+outside.Root+"/.env\n. ../../../../../../../.."+outside.Root+"/.env\n")
	result := sweepHost(t, h, likely)
	result.only()
	result.noGaps()
}

func TestGivenPathsAreAllThatIsRead(t *testing.T) {
	h := fixture.New(t)
	inside := h.Plant("/work/a/run.sh", "A_TOKEN=<OPAQUE>\n. /work/b/vars\n")
	asked := h.Plant("/work/node_modules/x", "<GH>")
	h.Plant("/work/b/vars", "X=<GH>")
	h.Plant("/home/agent/.env", "X=<GH>")
	h.Link("/work/a/link", "/home/agent")
	result := sweepHost(t, h, func(o *Options) { o.Paths = []string{"/work/a", h.Path("/work/node_modules")} })
	result.only(inside[0], asked[0])
	if result.Coverage.Whole || result.skipped(skippedOutside) != 1 {
		t.Errorf("coverage: %+v", result.Coverage)
	}
	if _, err := Sweep(t.Context(), Options{FingerprintKey: testKey, Root: h.Root, Paths: []string{"/typo"}}); err == nil {
		t.Error("a path that does not exist passed for clean")
	}
}

func TestALongCrontabIsNoGap(t *testing.T) {
	var crontab strings.Builder
	for i := range 300 {
		fmt.Fprintf(&crontab, "0 9 * * * agent cd /srv/site%d && ./run.sh --config app.yaml\n", i)
	}
	h := fixture.New(t)
	h.Write("/etc/cron.d/sites", crontab.String())
	sweepHost(t, h).noGaps()
}

func TestARelativePathIsTriedFromTheLatestOfManyFolders(t *testing.T) {
	var script, crontab strings.Builder
	var plantings []planting
	for i := range 40 {
		fmt.Fprintf(&script, "cd /data/sourced%d\n. ./vars\n", i)
		fmt.Fprintf(&crontab, "0 9 * * * agent cd /data/job%d && . ../shared%d/vars\n", i, i)
		plantings = append(plantings, planting{fmt.Sprintf("/data/sourced%d/vars", i), "A_TOKEN=<OPAQUE>"}, planting{fmt.Sprintf("/data/shared%d/vars", i), "B_TOKEN=<OPAQUE>"})
	}
	checkPlantings(t, append(plantings, planting{".profile", script.String()}, planting{"/etc/cron.d/jobs", crontab.String()}))
}

func TestAFunctionsPathIsTriedFromEveryFolder(t *testing.T) {
	script := "load() { . ./vars; }\n"
	var plantings []planting
	for i := range 40 {
		script += fmt.Sprintf("cd /data/app%d && load\n", i)
		plantings = append(plantings, planting{fmt.Sprintf("/data/app%d/vars", i), "A_TOKEN=<OPAQUE>"})
	}
	checkPlantings(t, append(plantings, planting{".profile", script})).noGaps()
}

func TestTooManyPathsFromTooManyFoldersAreAGap(t *testing.T) {
	var script, crontab strings.Builder
	for i := range limits.PointersInFolders/100 + 1 {
		fmt.Fprintf(&script, "cd /data/app%d && . ./vars%[1]d\n", i)
		fmt.Fprintf(&crontab, "0 9 * * * agent cd /data/app%d && . ./vars%[1]d\n", i)
	}
	h := fixture.New(t)
	h.Write("/root/.profile", script.String())
	h.Write("/etc/cron.d/jobs", crontab.String())
	if gaps := sweepHost(t, h).Gaps; len(gaps) != 1 || gaps[0].Path != "/root/.profile" {
		t.Errorf("the gaps %+v", gaps)
	}
}

func TestTheRescueShellHasNoClaimOnRootsHome(t *testing.T) {
	h := fixture.New(t)
	for _, unit := range []string{"rescue", "emergency", "bot"} {
		h.Write("/etc/systemd/system/"+unit+".service", "[Service]\nWorkingDirectory=-/root\n")
	}
	key := h.Plant("/root/.env", "A=<GH>")[0]
	if units := sweepHost(t, h).at(key, "/root/.env").ForUnits; !slices.Equal(units, []string{"bot.service"}) {
		t.Errorf("it serves %v", units)
	}
}

func TestAUnitsEncryptedCredentialsAreSealedStores(t *testing.T) {
	h := fixture.New(t)
	sealed := func() string { return base64.StdEncoding.EncodeToString(mint.Bytes(90)) }
	h.Write("/data/db.cred", sealed()+"\n"+sealed()+"\n")
	h.Write("/etc/systemd/system/a.service", "[Service]\nUser=agent\nLoadCredentialEncrypted=db:/data/db.cred\n"+
		"SetCredentialEncrypted=api-token: \\\n  "+sealed()+" \\\n  "+sealed()+"\n")
	var got []string
	for _, key := range sweepHost(t, h).Keys {
		seen := key.Sightings[0]
		got = append(got, fmt.Sprint(key.Kinds, seen.Path, " ", seen.Name, seen.ForUnits))
	}
	want := []string{"[sealed-store]/data/db.cred [a.service]", "[sealed-store]/etc/systemd/system/a.service api-token[a.service]"}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
