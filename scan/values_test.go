package scan

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

func TestAValueIsOneKeyUnderAnyNameAndEncoding(t *testing.T) {
	h := fixture.New(t)
	value := mint.Opaque(20) + "/+" + mint.Opaque(18)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("x\r\n" + value)
	copies := map[string]string{
		"/home/agent/.env": "GATEWAY_TOKEN=" + value, "/etc/app.yaml": "a:\n  upstream: " + value, "/tmp/note": "it was " + value + ".",
		"/tmp/a.jsonl": `{"a":"\n` + strings.ReplaceAll(value, "/", `\/`) + `"}`, "/tmp/url": "https://h/?x=" + url.QueryEscape(value),
		"/tmp/b64": base64.StdEncoding.EncodeToString([]byte("x " + value)), "/tmp/wide.txt": wide, "/tmp/appended.txt": wide[:6] + value,
		"/tmp/large": strings.Repeat("filler\n", extract.ChunkSize/3) + value,
	}
	for name, content := range copies {
		h.Write(name, content)
	}
	result := sweepHost(t, h)
	result.only(value)
	for name := range copies {
		result.at(value, name)
	}
	if seen := result.at(value, "/etc/app.yaml"); seen.Field != "a.upstream" || seen.Line != 2 {
		t.Errorf("got %+v", seen)
	}
	if seen := result.at(value, "/tmp/large"); seen.Line != extract.ChunkSize/3+1 {
		t.Errorf("line %d", seen.Line)
	}
}

func TestAGuessableValueCountsOnlyWhereItStandsAsASecret(t *testing.T) {
	h := fixture.New(t)
	symbols := "k#" + mint.Chars(1, mint.Digits) + "!v%Lm@2*q"
	h.Write("/home/agent/.pypirc", "[pypi]\npassword = "+symbols+"\n")
	h.Write("/home/agent/.pgpass", `db:5432:app:bot:a\:b#c`)
	h.Write("/home/agent/.netrc", "machine h login me password hunter")
	h.Write("/home/agent/hunter/story", "the hunter left")
	result := sweepHost(t, h)
	result.only(symbols, "a:b#c", "hunter")
	if key := result.key("hunter"); len(key.Sightings) != 1 || !key.Guessable {
		t.Errorf("got %+v", key)
	}
}

func TestOfSevenReferencesOnlyTheLiteralDefaultIsAKey(t *testing.T) {
	checkPlantings(t, []planting{
		{"a.json", `[{"apiKey": "${K}"}, {"apiKey": "$K"}, {"apiKey": "MY_API_KEY"}, {"apiKey": "op://v/i/f"}, {"apiKey": "${K:-<GH>}"}]`},
		{".env", "TOKEN_FILE=/x\nMAX_TOKENS=4096"},
	})
}

func TestABackupThatDoesNotParseIsSearchedAndShownAsOne(t *testing.T) {
	h := fixture.New(t)
	const backup = "/home/agent/.openclaw/openclaw.json.bak.1"
	h.Write("/home/agent/.openclaw/openclaw.json", "{}")
	key := h.Plant(backup, `{gateway: {token: "<OPAQUE>", mo`)[0]
	if seen := sweepHost(t, h).at(key, backup); seen.Role != places.Backup {
		t.Errorf("got %+v", seen)
	}
}

func TestValuesInPathsAndFieldNamesAreMasked(t *testing.T) {
	h := fixture.New(t)
	token, opaque, password := mint.GitHub(), mint.Opaque(32), mint.Password()
	h.Write("/home/agent/"+token, "")
	h.Write("/home/agent/"+opaque+"/"+password+".env", "A_TOKEN="+opaque+"\nDB_PASS="+password)
	h.Write("/home/agent/cut-"+opaque[5:25]+".json", `{"`+token+`": {"`+password+`": {"token": "`+opaque+`"}}}`)
	h.Write("/home/agent/"+token+"-x/node_modules/a", "")
	sweepHost(t, h).only(token, opaque, password)
}

func TestCustomRulesAndSoughtNames(t *testing.T) {
	h := fixture.New(t)
	inHouse, unnamed, pinned := "acme_"+mint.Chars(10, mint.Digits), "blue green words", mint.Opaque(30)
	h.Write("/tmp/note", "see "+inHouse)
	h.Write("/data/app/settings.env", "UPSTREAM="+unnamed+"\nOTHER="+pinned+"\nTHIRD="+mint.Opaque(30))
	result := sweepHost(t, h, func(o *Options) {
		o.Rules = []rules.Rule{{Kind: "acme-token", Pattern: `acme_\d{10}`}}
		declared.GuideOf(o).Globs, declared.GuideOf(o).Names, declared.GuideOf(o).Fingerprints = []string{"/data/*/*.env"}, []string{"UPSTREAM"}, []string{fingerprintOf(pinned)}
	})
	result.only(inHouse, unnamed, pinned)
	if !slices.Equal(result.key(inHouse).Kinds, []string{"acme-token"}) || !result.key(unnamed).Sought {
		t.Errorf("got %+v", result.Keys)
	}
}

func TestOneKeyOnManyLinesIsOneRowWithACount(t *testing.T) {
	h := fixture.New(t)
	const lines = 200_000
	token := mint.GitHub()
	h.Write("/tmp/many.log", strings.Repeat("t "+token+"\n", lines))
	result := sweepHost(t, h)
	result.only(token)
	if seen := result.key(token).Sightings; len(seen) != limits.Locations || seen[len(seen)-1].More != lines-limits.Locations {
		t.Errorf("%d sightings, the last with %d more", len(seen), seen[len(seen)-1].More)
	}
}

func TestAKeyAcrossTheBorderOfTwoChunksIsFoundOnce(t *testing.T) {
	h := fixture.New(t)
	var keys []string
	for i, before := range []int{1, 4, 20, 39, 40, 41} {
		keys = append(keys, mint.GitHub(), mint.GitHub())
		name := "/tmp/" + string(rune('a'+i)) + ".jsonl"
		h.Write(name, strings.Repeat(" ", extract.ChunkSize+limits.Overlap-before)+keys[2*i]+strings.Repeat(" ", 4<<20)+"\n"+keys[2*i+1])
	}
	result := sweepHost(t, h)
	result.only(keys...)
	for i, key := range keys {
		if seen := result.key(key).Sightings; len(seen) != 1 || seen[0].Line != 1+i%2 {
			t.Errorf("key %d: %+v", i, seen)
		}
	}
}

func TestWordsRoundAKeyAreNoPartOfIt(t *testing.T) {
	for name, template := range map[string]string{
		"notes.txt": "API_KEY=<OPAQUE> python run.py --id " + mint.Opaque(20) + "\nDB_PASSWORD=<OPAQUE> psql -h db\nA_KEY=<OPAQUE> \\\n  run\n",
		".env":      "API_KEY=<OPAQUE> (the old one)\nA_TOKEN=<OPAQUE>\told\nB_TOKEN=(old one) <OPAQUE>\nAPI_KEYS=<OPAQUE> <OPAQUE>\nAUTH_TOKEN=ask the team\n",
		"app.ini":   "[a]\napi_key = <OPAQUE> (old one)\n",
		"a.yaml":    "api_key: <OPAQUE> (old one)\n",
		"a.json":    `{"password": "<OPAQUE>, until May"}`,
		"named.env": "UPSTREAM=<OPAQUE> (old one)\n",
	} {
		h := fixture.New(t)
		keys := h.Plant("/srv/"+name, template)
		h.Write("/srv/chat.log", "I used "+keys[0]+" today\n")
		result := sweepHost(t, h, func(o *Options) { declared.GuideOf(o).Names = []string{"API_KEY", "UPSTREAM"} })
		result.only(keys...)
		result.at(keys[0], "/srv/chat.log")
	}
}

func TestAKeyWithSymbolsThatWordsFollowIsFound(t *testing.T) {
	h := fixture.New(t)
	key := mint.Opaque(20) + "!^@" + mint.Opaque(20)
	h.Write("/srv/.env", "SECRET_KEY="+key+" python manage.py\n")
	sweepHost(t, h).only(key)
}

func TestAWordWithAnExclamationMarkIsAPasswordAndNoLabel(t *testing.T) {
	h := fixture.New(t)
	const word = "Wintertime!"
	h.Write("/srv/config.json", `{"db": {"password": "`+word+`"}, "form": {"password": "Passwort:"}}`)
	sweepHost(t, h).only(word)
}

func TestASecondVariableOnALineHasAFieldOfItsOwn(t *testing.T) {
	h := fixture.New(t)
	keys := h.Plant("/srv/.env", "API_KEY=<OPAQUE> MODEL_TOKEN=<OPAQUE> python run.py\n")
	result := sweepHost(t, h)
	result.only(keys...)
	if first, second := result.at(keys[0], "/srv/.env"), result.at(keys[1], "/srv/.env"); first.Field != "API_KEY" || second.Name != "MODEL_TOKEN" || second.Field != "API_KEY.MODEL_TOKEN" {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestADotenvValueMayHoldTheStartOfACommandByChance(t *testing.T) {
	h := fixture.New(t)
	open, closed, short := mint.Opaque(24)+"!@$("+mint.Opaque(20), mint.Opaque(12)+"!$(a)^"+mint.Opaque(24), mint.Opaque(8)+"$("+mint.Opaque(8)
	h.Write("/srv/.env", "SECRET_KEY="+open+" # a remark\nAPP_SECRET=\""+closed+"\"\nDB_PASSWORD="+short+"\n"+
		"A_PASSWORD=$(get)\nB_PASSWORD=pre-$(hostname)\nC_PASSWORD=\"pre $(op read x)\"\nD_PASSWORD=$(pwd)/x\nE_PASSWORD=$(\n")
	sweepHost(t, h).only(open, closed, short)
}

func TestARemovedKeyIsListedThoughARuleReadsOnPastIt(t *testing.T) {
	h, key := fixture.New(t), mint.Opaque(36)
	h.Write("/srv/notes.md", "run ACME_TOKEN="+key+"|tee\n")
	sweepHost(t, h, func(o *Options) {
		declared.GuideOf(o).Traces = []string{rules.Trace(o.FingerprintKey, rules.NewValue(key))}
	}).at(key, "/srv/notes.md")
}
